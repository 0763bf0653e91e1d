"""`earmark audit` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.options import (
    DEFAULT_PROJECT,
    JsonOption,
    ProjectOption,
    count,
    note,
    open_project,
    print_json,
    say,
    say_notes,
)
from earmark.errors import UsageError

if TYPE_CHECKING:
    from earmark.project.audit.standing import Standing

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
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Show how good the model is, and what to do next. Answer the audit in the page."""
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
    standings, partial = [each.standing() for each in audits], opened.partial
    say_notes([], partial=partial)
    if as_json:
        print_json({"classes": standings, "partial": partial})
    else:
        say(
            "\n\n".join(map(_in_words, standings))
            or "There are no classes yet. Name some with `earmark label`."
        )


@commands.command()
def report(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")] = Path(
        "report.html"
    ),
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write the results as one HTML file. Its tables go in a folder beside it, as CSV."""
    opened = open_project(project)
    tables, partial = opened.report(output), opened.partial
    say_notes([], partial=partial)
    if as_json:
        print_json({"output": output, "tables": tables, "partial": partial})
    else:
        say(f"Wrote {output}, and its tables in {tables[0].parent}.")


def _in_words(standing: "Standing") -> str:
    from earmark.project.audit.standing import FIGURES, describe, interval

    found = standing.audit
    if found is None:
        return f"{standing.label}: not audited\n  {standing.advice.text}"
    model = "today's model" if found.current else f"AN EARLIER MODEL, frozen on {found.started[:10]}"
    lines = [f"{standing.label}: {count(found.answers, 'blind answer')} about {model}"]
    if found.threshold is not None:
        whose = "chosen from this audit" if found.chosen else "the model's own"
        lines.append(f"Threshold {found.threshold:.3g} ({whose})")
    ahead = f"After {found.forecast.answers:,} more, expect" if found.forecast else ""
    lines.append(f"{'':16}{'Estimate (95% interval)':30}{ahead}")
    for name, title in FIGURES.items():
        ahead = interval(name, getattr(found.forecast.estimate, name)) if found.forecast else ""
        lines.append(f"{title:16}{describe(name, getattr(found.estimate, name)):30}{ahead}")
    precision, recall = (describe(name, getattr(found.untaught, name)) for name in ("precision", "recall"))
    lines.append(
        f"Without the {count(found.taught, 'window')} it was taught: precision {precision}, recall {recall}"
    )
    return "\n  ".join(line.rstrip() for line in [*lines, standing.advice.text])
