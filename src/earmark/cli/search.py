"""`earmark search`."""

import re
from pathlib import Path
from typing import Annotated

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

commands = typer.Typer()


@commands.command()
def search(
    like: Annotated[
        str | None,
        typer.Option(metavar="FILE[@SECONDS]", help="An example, from inside or outside the project."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="WORD", help="A sound that the network can name.")
    ] = None,
    top: Annotated[
        int, typer.Option("--top", "-n", min=1, max=10_000, help="How many windows to list.")
    ] = 20,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """List the windows most like an example or a named sound."""
    if (like is None) == (name is None):
        raise UsageError("Give either --like FILE[@SECONDS] or --name WORD.")
    start_s = None
    if like and not Path(like).exists() and (moment := re.fullmatch(r"(.+)@(\d*\.?\d+)s?", like)):
        like, start_s = moment[1], float(moment[2])
    opened = open_project(project)
    matches = opened.search(like=like, start_s=start_s, name=name, n=top)
    if as_json:
        found = [
            {"file": clip.file, "start": clip.start_s, "end": clip.end_s, "score": score, "path": clip.path}
            for clip, score in matches
        ]
        print_json({"matches": found, "partial": opened.partial})
        return
    say(f"{'score':>6} {'start':>9} {'end':>9}  file")
    for clip, score in matches:
        say(f"{score:6.3f} {clip.start_s:9.2f} {clip.end_s:9.2f}  {clip.file}")
    if opened.partial:
        note(PARTIAL_NOTE)
