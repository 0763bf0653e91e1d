"""What `detect` and `predict` share: the options for a table of events, and the account of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.options import count, print_json, say

if TYPE_CHECKING:
    from earmark.project.results.detecting import DetectProgress, OnProgress
    from earmark.project.results.detections import Detections

DEFAULT_OUTPUT = Path("events.csv")

OutputOption = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The table to write.")]
FormatOption = Annotated[str, typer.Option(metavar="NAME", help="csv, raven, audacity or dcase.")]
ByOption = Annotated[str, typer.Option(metavar="event|file", help="What each row is for.")]
ThresholdOption = Annotated[float | None, typer.Option(metavar="P", help="Flag windows from this score up.")]
EdgesOption = Annotated[
    str, typer.Option(metavar="calls|windows", help="Whose edges events have. Windows need no audio.")
]
GapOption = Annotated[
    float | None,
    typer.Option("--gap", metavar="S", help="Join calls that are closer than this; 0.25 unless given."),
]
MinLengthOption = Annotated[
    float, typer.Option("--min-length", metavar="S", help="Drop events that are shorter than this.")
]


@contextmanager
def reading_progress() -> Iterator["OnProgress"]:
    """Give a function that shows how much audio has been read, where standard error is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns = ("Measuring calls", BarColumn(24), "{task.description}", TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def show(now: "DetectProgress") -> None:
            text = f"{now.hours_done:,.1f} of {now.hours_total:,.1f} hours"
            bar.update(task, description=text, completed=now.hours_done, total=now.hours_total)

        yield show


def say_written(found: "Detections", output: Path, rows: int, *, as_json: bool, **more: object) -> None:
    """`more` adds keys to the JSON."""
    if as_json:
        totals = {"events": len(found), "classes": found.counts(), "recordings": len(found.recordings)}
        print_json({"output": output, "rows": rows, **totals, "notes": found.notes, **more})
        return
    say_counts(output, found.counts(), len(found.recordings))


def say_counts(output: Path, counts: dict[str, int], recordings: int) -> None:
    """Say what was written, given the number of events with each label."""
    say(f"Wrote {output}: {count(sum(counts.values()), 'event')} in {count(recordings, 'recording')}.")
    width = max(map(len, counts))
    for name, events in counts.items():
        say(f"  {name:{width}}  {events:,}")
