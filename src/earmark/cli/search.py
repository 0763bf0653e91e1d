"""`earmark search`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.options import (
    DEFAULT_PROJECT,
    PARTIAL_NOTE,
    JsonOption,
    ProjectOption,
    note,
    open_project,
    print_json,
    say,
)
from earmark.errors import UsageError

if TYPE_CHECKING:
    from earmark.project.labelling.search import Match

commands = typer.Typer()


@commands.command()
def search(
    like: Annotated[
        str | None,
        typer.Option(metavar="FILE[@SECONDS]", help="An example, from inside or outside the project."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="WORDS", help='A sound in plain words, such as "door creak".')
    ] = None,
    unusual: Annotated[
        bool, typer.Option("--unusual", help="The strangest windows and recordings, of varied kinds.")
    ] = False,
    top: Annotated[
        int, typer.Option("--top", "-n", min=1, max=10_000, help="How many windows to list.")
    ] = 20,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """List the windows most like an example or a name, or the strangest."""
    if (like is not None) + (name is not None) + unusual != 1:
        raise UsageError("Give one of --like FILE[@SECONDS], --name WORDS and --unusual.")
    start_s = None
    if like and not Path(like).exists() and (moment := re.fullmatch(r"(.+)@(\d*\.?\d+)s?", like)):
        like, start_s = moment[1], float(moment[2])
    opened = open_project(project)
    matches = opened.search(like=like, start_s=start_s, name=name, unusual=unusual, n=top)
    recordings = opened.search(unusual=True, by="file", n=top) if unusual else []
    names = None if name is None else opened.sound_names(name)
    if as_json:
        found: dict[str, object] = {"matches": _records(matches), "partial": opened.partial}
        if unusual:
            found["recordings"] = _records(recordings)
        if names:
            found |= {"names": names.used, "unmatched": names.unmatched}
        print_json(found)
        return
    if names:
        note(f"Listening for: {names}")
    _say_table(matches)
    if len(recordings) > 1 and [each.clip.stretch for each in recordings] != [
        e.clip.stretch for e in matches
    ]:
        say("\nThe strangest recordings, each taken as a whole:")
        _say_table(recordings)
    if opened.partial:
        note(PARTIAL_NOTE)


def _records(matches: "list[Match]") -> list[dict[str, object]]:
    return [
        {"file": clip.file, "start": clip.start_s, "end": clip.end_s, "score": score, "path": clip.path}
        for clip, score in matches
    ]


def _say_table(matches: "list[Match]") -> None:
    say(f"{'score':>7} {'start':>9} {'end':>9}  file")
    for clip, score in matches:
        say(f"{score:7.3f} {clip.start_s:9.2f} {clip.end_s:9.2f}  {clip.file}")
