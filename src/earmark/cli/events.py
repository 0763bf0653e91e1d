"""What `detect` and `predict` share: the options for a table of events, and the account of it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.options import count, print_json, say

if TYPE_CHECKING:
    from earmark.project.results.detections import Detections

DEFAULT_OUTPUT = Path("events.csv")

OutputOption = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The table to write.")]
FormatOption = Annotated[str, typer.Option(metavar="NAME", help="csv, raven, audacity or dcase.")]
ByOption = Annotated[str, typer.Option(metavar="event|file", help="What each row is for.")]
ThresholdOption = Annotated[float | None, typer.Option(metavar="P", help="Flag windows from this score up.")]


def say_written(found: "Detections", output: Path, rows: int, *, as_json: bool, **more: object) -> None:
    """`more` adds keys to the JSON."""
    if as_json:
        totals = {"events": len(found), "classes": found.counts(), "recordings": len(found.recordings)}
        print_json({"output": output, "rows": rows, **totals, "notes": found.notes, **more})
        return
    say(f"Wrote {output}: {count(len(found), 'event')} in {count(len(found.recordings), 'recording')}.")
    width = max(map(len, found.classes))
    for name, events in found.counts().items():
        say(f"  {name:{width}}  {events:,}")
