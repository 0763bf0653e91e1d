"""`earmark detect`, `audit` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.events import (
    DEFAULT_OUTPUT,
    ByOption,
    FormatOption,
    OutputOption,
    ThresholdOption,
    say_written,
)
from earmark.cli.options import (
    DEFAULT_PROJECT,
    PARTIAL_NOTE,
    JsonOption,
    ProjectOption,
    count,
    note,
    open_project,
    print_json,
    say,
)
from earmark.errors import UsageError

if TYPE_CHECKING:
    from earmark.project.audit.standing import Standing

commands = typer.Typer()


@commands.command()
def detect(
    output: OutputOption = DEFAULT_OUTPUT,
    format: FormatOption = "csv",
    by: ByOption = "event",
    threshold: ThresholdOption = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write every event of every class. People's answers override the model."""
    from earmark.project.results import detecting, detections

    detections.check_table(output, format, by)
    opened = open_project(project)
    opened.guard_output(output)
    found = detecting.detect(opened, threshold=threshold)
    rows = found.write(output, format=format, by=by)
    _remark(found.notes, partial=found.partial)
    say_written(found, output, rows, as_json=as_json, partial=found.partial)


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
    from earmark.project.audit.auditing import Audit

    opened = open_project(project)
    audits = [Audit(opened, name) for name in (opened.classes if label is None else [label])]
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
    _remark([], partial=partial)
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
    from earmark.project.report import write

    opened = open_project(project)
    tables, partial = write(opened, output), opened.partial
    _remark([], partial=partial)
    if as_json:
        print_json({"output": output, "tables": tables, "partial": partial})
    else:
        say(f"Wrote {output}, and its tables in {tables[0].parent}.")


def _remark(notes: list[str], *, partial: bool) -> None:
    for text in [*notes, *[PARTIAL_NOTE] * partial]:
        note(text)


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
