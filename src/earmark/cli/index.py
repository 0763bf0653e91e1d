"""`earmark index`, and the options and progress bar that `label` and `predict` share with it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Unpack

import typer

from earmark.cli.coverage import describe_coverage, length_of_time
from earmark.cli.options import DEFAULT_PROJECT, JsonOption, ProjectOption, count, note, print_json, say
from earmark.errors import EarmarkError, UsageError

if TYPE_CHECKING:
    from earmark.project.core.settings import Options
    from earmark.project.indexing.updating import IndexProgress, IndexSummary
    from earmark.project.project import Project

commands = typer.Typer()


def _channel_number(text: str) -> int:
    """As `Options` has it, 0 stands for the average."""
    if text.strip().lower() in ("average", "mean", "mix", "all"):
        return 0
    if not text.strip().isdecimal() or not int(text):
        raise typer.BadParameter(f"give a channel's number, from 1, or the word average, not {text!r}.")
    return int(text)


AudioArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[AUDIO]...", readable=False, help="Folders or files. With none, those indexed before."
    ),
]
EmbedderOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The network that turns sound into vectors: mn04 for most sounds, birdnet+mn04 for birds "
        "(slower, non-commercial use only). `earmark fetch --list` names them all. [default: mn04]",
    ),
]
WeightsOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A checkpoint of your own; one for each joined embedder."),
]
WindowOption = Annotated[
    str | None, typer.Option(metavar="S|file", help="Seconds in a window, or `file` for clips. [default: 2]")
]
HopOption = Annotated[
    float | None, typer.Option(metavar="S", help="Seconds between windows' starts. [default: the window]")
]
ChannelOption = Annotated[
    int | None,
    typer.Option(
        metavar="N|average", parser=_channel_number, help="The channel to use, from 1. [default: average]"
    ),
]
SpeedOption = Annotated[
    float | None, typer.Option(metavar="FACTOR", help="Change the speed before embedding: 0.1 for bats.")
]
SitesOption = Annotated[
    Path | None,
    typer.Option(
        metavar="TABLE", help="A table of files or folders with their sites, start times or calibrations."
    ),
]
WorkersOption = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="Processes to use. [default: one for each core]")
]
SchedulerOption = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
DeviceOption = Annotated[str | None, typer.Option(metavar="NAME", help="Run on a GPU, such as cuda.")]

_LISTED = 10


@commands.command()
def index(
    audio: AudioArgument = None,
    folder: ProjectOption = DEFAULT_PROJECT,
    embedder: EmbedderOption = None,
    weights: WeightsOption = None,
    window: WindowOption = None,
    hop: HopOption = None,
    channel: ChannelOption = None,
    speed: SpeedOption = None,
    sites: SitesOption = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="That table's encoding, such as cp1250. [default: detected]"),
    ] = None,
    match_rates: Annotated[
        bool,
        typer.Option("--match-rates", help="Embed again, for the highest of the recordings' sample rates."),
    ] = False,
    forget_missing: Annotated[
        bool, typer.Option("--forget-missing", help="Drop recordings whose folder is gone; keep answers.")
    ] = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    device: DeviceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Turn recordings into vectors. Run it again to add what is new, or after a folder has moved."""
    project = prepare_project(
        folder,
        audio or [],
        embedder=embedder,
        weights=weights,
        window_s=window_seconds(window),
        hop_s=hop,
        channel=channel,
        speed=speed,
    )
    try:
        with project, progress_bar() as show:
            summary = project.index(
                audio or [],
                sites=sites,
                encoding=encoding,
                forget_missing=forget_missing,
                match_rates=match_rates,
                workers=workers,
                scheduler=scheduler,
                device=device,
                on_progress=show,
            )
            totals, skipped, coverage = project.totals(), project.skipped_files(), project.coverage()
    except KeyboardInterrupt:
        note("Stopped. Run the command again to carry on from here.")
        raise
    if as_json:
        listed = [{"file": file, "reason": reason} for file, reason, _ in skipped]
        print_json(asdict(summary) | asdict(coverage) | {"recordings": totals.recordings, "skipped": listed})
    else:
        say(summarise(summary))
        recordings, windows = count(totals.recordings, "recording"), count(totals.windows, "window")
        say(f"The project holds {recordings} and {windows}.")
        for line in describe_coverage(coverage, _LISTED):
            say(line)
        if skipped:
            say(f"Skipped {count(len(skipped), 'file')}:")
            list_some([f"  {file}: {reason}" for file, reason, _ in skipped], say, "`earmark status --json`")
        list_some(summary.warnings, note, "--json")
    if not totals.recordings:
        place = ", ".join(map(str, (audio or [])[:3])) or "the project's folders"
        raise EarmarkError(f"Found no audio that could be read in {place}. Name a folder of recordings.")


def window_seconds(text: str | None) -> float | Literal["file"] | None:
    if text is None:
        return None
    if text.strip().lower() == "file":
        return "file"
    try:
        return float(text)
    except ValueError:
        raise UsageError(f"--window takes a number of seconds, or the word file, not {text!r}.") from None


def prepare_project(
    folder: Path, audio: Sequence[Path], *, background: bool = False, **options: "Unpack[Options]"
) -> "Project":
    """Open the project with these settings, or create it. Paths that lead nowhere change nothing."""
    from earmark.audio import existing_paths
    from earmark.project.project import Project

    existing_paths(audio)
    if options.get("window_s") is None:  # on the command line, that means not given
        options.pop("window_s", None)
    if not Project.exists(folder):
        if not audio:
            raise UsageError(
                f"There is no project in {folder} yet. Name a folder of recordings to start one."
            )
        project = Project.create(folder, background=background, **options)
        if remark := project.embedder_note:
            note(remark)
        return project
    project = Project.open(folder, background=background)
    if any(value is not None for value in options.values()):
        project.check_audio(audio)  # new settings drop vectors, which only the audio can restore
        if project.configure(**options):
            note("The settings have changed, so every recording is embedded again. All answers are kept.")
            if remark := project.embedder_note:
                note(remark)
    return project


@contextmanager
def progress_bar() -> Iterator[Callable[["IndexProgress"], None]]:
    """Give a function that shows progress, where standard error is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    console, started = Console(stderr=True), time.monotonic()
    columns = ("Indexing", BarColumn(24), "{task.description}")
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def show(now: "IndexProgress") -> None:
            if not now.hours_done:
                return
            # Rich's own estimate starts afresh whenever the total changes, which here is often.
            left_s = (time.monotonic() - started) * (now.hours_total / now.hours_done - 1)
            text = (
                f"{now.hours_done:,.1f} of {now.hours_total:,.1f} hours, "
                f"{count(now.files_done, 'file')}, {timedelta(seconds=round(left_s))} left"
            )
            bar.update(task, description=text, completed=now.hours_done, total=now.hours_total)

        yield show


def summarise(summary: "IndexSummary") -> str:
    length = length_of_time(3600 * summary.hours)
    sentences = [f"Indexed {count(summary.indexed, 'recording')} ({length})." if summary.indexed else ""]
    if summary.moved:
        sentences.append(f"Found {count(summary.moved, 'recording')} in a new place.")
    if summary.removed:
        sentences.append(f"Set aside {count(summary.removed, 'recording')}, deleted or replaced.")
    return " ".join(filter(None, sentences)) or "Nothing new to index."


def list_some(lines: Sequence[str], write: Callable[[str], None], source: str) -> None:
    for line in lines[:_LISTED]:
        write(line)
    if len(lines) > _LISTED:
        write(f"  and {len(lines) - _LISTED:,} more, which {source} lists")
