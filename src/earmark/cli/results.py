"""`earmark audit`, `compare` and `report`."""

from pathlib import Path
from typing import Annotated

import typer

from earmark.cli.options import (
    DEFAULT_PROJECT,
    JsonOption,
    ProjectOption,
    note,
    open_project,
    print_json,
    say,
    say_notes,
)
from earmark.cli.selection import FromOption, SiteOption, ToOption
from earmark.errors import UsageError

commands = typer.Typer()


@commands.command()
def audit(
    label: Annotated[str | None, typer.Argument(metavar="[CLASS]", help="All classes, if left out.")] = None,
    precision: Annotated[float | None, typer.Option(metavar="P", help="Set the threshold for this.")] = None,
    recall: Annotated[float | None, typer.Option(metavar="R", help="Set the threshold for this.")] = None,
    own_threshold: Annotated[
        bool, typer.Option("--own-threshold", help="Go back to the model's own.")
    ] = False,
    restart: Annotated[bool, typer.Option("--restart", help="Begin a new audit, of today's model.")] = False,
    by: Annotated[
        list[str] | None, typer.Option(metavar="site|hour|date", help="Also list the rates by this.")
    ] = None,
    sites: SiteOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Show how good the model is, the corrected rates, and what to do next."""
    from earmark.cli.figures import rates_in_words, standing_in_words

    opened = open_project(project)
    audits = [opened.audit(name) for name in (opened.classes if label is None else [label])]
    changes = [precision is not None, recall is not None, own_threshold, restart].count(True)
    if changes > 1:
        raise UsageError("Give only one of --precision, --recall, --own-threshold and --restart.")
    if changes and len(audits) != 1:
        raise UsageError("Name the class to change, as in `earmark audit CLASS --precision 0.9`.")
    if restart:
        audits[0].restart()
    elif changes:
        (note if as_json else say)(audits[0].choose_threshold(precision=precision, recall=recall).text + "\n")

    standings = opened.standings() if label is None else [audits[0].standing()]
    rates = []
    if by or sites or from_date or to_date:
        rates = opened.rates(label, by=by, sites=sites, from_date=from_date, to_date=to_date)
    partial = opened.partial
    say_notes(list(dict.fromkeys(text for each in standings for text in each.notes)), partial=partial)
    if as_json:
        print_json({"classes": standings, "rates": rates, "partial": partial})
        return
    parts = [*map(standing_in_words, standings), *([rates_in_words(rates)] if rates else [])]
    say("\n\n".join(parts) or "There are no classes yet. Name some with `earmark label`.")


@commands.command()
def compare(
    label: Annotated[str | None, typer.Argument(metavar="[CLASS]", help="All classes, if left out.")] = None,
    sites: SiteOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    against_sites: Annotated[
        list[str] | None,
        typer.Option("--against-site", metavar="NAME", help="Compare with this site. Repeat it for several."),
    ] = None,
    against_from: Annotated[
        str | None, typer.Option(metavar="DATE", help="Compare with the dates from this day on.")
    ] = None,
    against_to: Annotated[
        str | None, typer.Option(metavar="DATE", help="Compare with the dates up to this day.")
    ] = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Give the ratio of two sites' or seasons' rates.

    With no --against option, the sites are compared with all the others.
    """
    opened = open_project(project)
    comparisons = [
        opened.compare(
            name,
            sites=sites,
            from_date=from_date,
            to_date=to_date,
            against_sites=against_sites,
            against_from=against_from,
            against_to=against_to,
        )
        for name in (opened.classes if label is None else [label])
    ]
    say_notes([], partial=opened.partial)
    if as_json:
        print_json({"comparisons": comparisons, "partial": opened.partial})
    else:
        say("\n".join(map(str, comparisons)) or "There are no classes yet. Name some with `earmark label`.")


@commands.command()
def report(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")] = Path(
        "report.html"
    ),
    events: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Report on what `predict` wrote, with no project.")
    ] = None,
    sites: SiteOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write the results as one HTML file. Its tables go in a folder beside it, as CSV."""
    if events is None:
        opened = open_project(project)
        tables = opened.report(output, sites=sites, from_date=from_date, to_date=to_date)
        partial = opened.partial
    else:
        from earmark.project.report import report_events

        tables = report_events(events, output, sites=sites, from_date=from_date, to_date=to_date)
        partial = False
    say_notes([], partial=partial)
    if as_json:
        print_json({"output": output, "tables": tables, "partial": partial})
    else:
        say(f"Wrote {output}, and its tables in {tables[0].parent}.")
