"""`earmark detect`."""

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
    JsonOption,
    ProjectOption,
    open_project,
    say_notes,
)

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
    from earmark.project.results import detections

    detections.check_table(output, format, by)
    opened = open_project(project)
    opened.guard_output(output)
    found = opened.detect(threshold=threshold)
    rows = found.write(output, format=format, by=by)
    say_notes(found.notes, partial=found.partial)
    say_written(found, output, rows, as_json=as_json, partial=found.partial)
