"""`earmark export model` and `earmark predict`."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli import events
from earmark.cli.index import DeviceOption, SchedulerOption, WorkersOption, progress_bar
from earmark.cli.options import (
    DEFAULT_PROJECT,
    JsonOption,
    ProjectOption,
    note,
    open_project,
    print_json,
    say,
)
from earmark.cli.predictions import note_fault, note_file, say_summary, summary_json
from earmark.errors import UsageError

if TYPE_CHECKING:
    from earmark.project.portable.model import Model

commands = typer.Typer()
exports = typer.Typer()

_STANDARD = Path("-")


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
        list[Path],
        typer.Argument(metavar="AUDIO...", readable=False, help="Folders or files, or - for standard input."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The table to write, or - to print it.")
    ] = events.DEFAULT_OUTPUT,
    resume: Annotated[bool, typer.Option("--resume", help="Search only what the table lacks.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Resume, then wait for new recordings.")] = False,
    format: events.FormatOption = "csv",
    by: events.ByOption = "event",
    threshold: events.ThresholdOption = None,
    edges: events.EdgesOption = "calls",
    gap_s: events.GapOption = None,
    min_length_s: events.MinLengthOption = 0.0,
    start: Annotated[
        str | None, typer.Option(metavar="now|TIME", help="When a stream began, for the time column.")
    ] = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    device: DeviceOption = None,
    project: Annotated[Path, typer.Option("--project", "-p", hidden=True)] = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Find a model's sounds in recordings or a stream, with no project."""
    began = _clock_time(start)
    is_stream, is_printed = _STANDARD in audio, output == _STANDARD
    if is_stream and (len(audio) > 1 or sys.stdin.isatty()):
        raise UsageError("Give - alone, and pipe audio in, as in `cat x.wav | earmark predict MODEL - -o -`.")
    if is_printed and as_json:
        raise UsageError("Both -o - and --json print their results. Leave out one of the two.")
    loaded = load_model(model, threshold)
    with ExitStack() as stack:
        is_endless = watch or is_stream
        stop = stack.enter_context(_stopped_by_signal()) if is_endless else None
        show = (lambda _: None) if is_endless or is_printed else stack.enter_context(progress_bar())
        if watch:
            note("Watching for recordings. Stop with Ctrl+C.")
        summary = loaded.predict_to(
            sys.stdout if is_printed else output,
            sys.stdin.buffer if is_stream else audio,
            resume=resume,
            watch=watch,
            format=format,
            by=by,
            edges=edges,
            gap_s=gap_s,
            min_length_s=min_length_s,
            start=began,
            workers=workers,
            scheduler=scheduler,
            device=device,
            stop=stop,
            on_progress=show,
            on_file=note_file if watch else lambda _: None,
            on_fault=note_fault,
        )
    if as_json:
        print_json({"output": output, **summary_json(summary)})
    else:
        say_summary(summary, None if is_printed else output)


def load_model(path: Path, threshold: float | None) -> "Model":
    """Open an exported model, with this threshold for all its classes if one is given."""
    from earmark.project.portable.model import load

    loaded = load(path)
    if threshold is not None:
        if loaded.exclusive or not 0 <= threshold <= 1:
            raise UsageError("A threshold is a probability from 0 to 1, for classes that are not exclusive.")
        loaded.thresholds[:] = threshold
    return loaded


def _clock_time(text: str | None) -> datetime | None:
    if text is None:
        return None
    if text.lower() == "now":
        return datetime.now().astimezone().replace(microsecond=0)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise UsageError(f"--start is `now`, or a time such as 2026-05-01T04:30:00, not {text!r}.") from None


@contextmanager
def _stopped_by_signal() -> Iterator[threading.Event]:
    """An event that Ctrl+C or a service manager sets, so that a run ends in good order. A second kills."""
    stop = threading.Event()

    def handle(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
