"""`earmark detect`."""

import typer

from earmark.cli import evaluate
from earmark.cli.events import (
    DEFAULT_OUTPUT,
    ByOption,
    EdgesOption,
    FormatOption,
    GapOption,
    MinLengthOption,
    OutputOption,
    ThresholdOption,
    reading_progress,
    say_written,
)
from earmark.cli.options import (
    DEFAULT_PROJECT,
    JsonOption,
    ProjectOption,
    open_project,
    say_notes,
)
from earmark.cli.selection import FromOption, SiteOption, ToOption

commands = typer.Typer()


@commands.command()
def detect(
    output: OutputOption = DEFAULT_OUTPUT,
    format: FormatOption = "csv",
    by: ByOption = "event",
    threshold: ThresholdOption = None,
    edges: EdgesOption = "calls",
    gap_s: GapOption = None,
    min_length_s: MinLengthOption = 0.0,
    sites: SiteOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write every event of every class. People's answers override the model."""
    from earmark.project.results import detections

    detections.check_table(output, format, by)
    opened = open_project(project)
    opened.guard_output(output)
    with reading_progress() as show:
        found = opened.detect(
            threshold=threshold,
            edges=edges,
            gap_s=gap_s,
            min_length_s=min_length_s,
            sites=sites,
            from_date=from_date,
            to_date=to_date,
            on_progress=show,
        )
    rows = found.write(output, format=format, by=by)
    say_notes(found.notes, partial=found.partial)
    say_written(found, output, rows, as_json=as_json, partial=found.partial)


commands.add_typer(evaluate.commands)
