"""`earmark export model` and `earmark predict`."""

from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import events
from earmark.cli.index import DeviceOption, SchedulerOption, WorkersOption, list_some, progress_bar
from earmark.cli.options import (
    DEFAULT_PROJECT,
    JsonOption,
    ProjectOption,
    count,
    note,
    open_project,
    print_json,
    say,
)
from earmark.errors import UsageError
from earmark.files import refuse_overwrite

commands = typer.Typer()
exports = typer.Typer()


@exports.command()
def model(
    out: Annotated[Path, typer.Argument(help="The file to write, such as model.onnx.")],
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write the model as one ONNX file, from waveform to probabilities."""
    with open_project(project) as opened:
        notes, classes = opened.export_model(out), opened.classes
    for text in notes:
        note(text)
    if as_json:
        print_json({"output": out, "classes": classes, "notes": notes})
    else:
        say(f"Wrote {out}, which knows {', '.join(classes)}. Run it with `earmark predict {out} AUDIO`.")


@commands.command()
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `earmark export model`.")],
    audio: Annotated[
        list[Path], typer.Argument(metavar="AUDIO...", readable=False, help="Folders or files.")
    ],
    output: events.OutputOption = events.DEFAULT_OUTPUT,
    format: events.FormatOption = "csv",
    by: events.ByOption = "event",
    threshold: events.ThresholdOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    device: DeviceOption = None,
    project: Annotated[Path, typer.Option("--project", "-p", hidden=True)] = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Find a model's sounds in any recordings, with no project."""
    from earmark.audio import find_recordings
    from earmark.project.portable.model import load
    from earmark.project.results.detections import check_table

    check_table(output, format, by)
    loaded = load(model)
    if threshold is not None:
        if loaded.exclusive or not 0 <= threshold <= 1:
            raise UsageError("A threshold is a probability from 0 to 1, for classes that are not exclusive.")
        loaded.thresholds[:] = threshold
    refuse_overwrite(output, [model, *find_recordings(audio, on_error=lambda _: None)])
    with progress_bar() as show:
        found = loaded.predict(audio, workers=workers, scheduler=scheduler, device=device, on_progress=show)
    rows = found.write(output, format=format, by=by)
    skipped = [{"file": file, "reason": reason} for file, reason, _ in found.skipped]
    events.say_written(found, output, rows, as_json=as_json, skipped=skipped)
    if skipped and not as_json:
        say(f"Skipped {count(len(skipped), 'file')}:")
        list_some([f"  {file}: {reason}" for file, reason, _ in found.skipped], say, "--json")
    list_some(found.notes, note, "--json")
