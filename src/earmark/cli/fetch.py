"""`earmark fetch`: download an embedder ahead of time, for a machine with no internet."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.options import DEFAULT_PROJECT, JsonOption, ProjectOption, open_project, print_json, say
from earmark.errors import UsageError

if TYPE_CHECKING:
    from earmark.embedders import EmbedderSpec

commands = typer.Typer()


@commands.command()
def fetch(
    embedder: Annotated[
        str | None,
        typer.Argument(metavar="EMBEDDER", help="Such as birdnet+mn04. [default: the project's, or mn04]"),
    ] = None,
    folder: ProjectOption = DEFAULT_PROJECT,
    listing: Annotated[bool, typer.Option("--list", help="List the embedders, and fetch nothing.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Download an embedder, to use it with no internet."""
    from earmark import embedders

    if listing and embedder:
        raise UsageError(f"--list fetches nothing. Leave it out to fetch {embedder}.")
    if listing:
        _list_embedders(as_json)
        return
    spec = _wanted(embedder, folder)
    files, cache = embedders.fetch(spec), embedders.cache_folder()
    if as_json:
        print_json({"embedder": spec.name, "cache": cache, "files": files})
    else:
        say(f"{spec.name} is ready in {cache}.")
        say("To use it on another machine, set EARMARK_CACHE there to this folder, or to a copy of it.")


def _wanted(embedder: str | None, folder: Path) -> "EmbedderSpec":
    """The embedder that was named, or else the project's, or else the default."""
    from earmark.embedders import choose
    from earmark.project.project import Project

    if embedder is None and (folder != DEFAULT_PROJECT or Project.exists(folder)):
        with open_project(folder) as project:
            return project.embedder.spec
    spec, _ = choose(embedder or "mn04")
    return spec


def _list_embedders(as_json: bool) -> None:
    from earmark.embedders import MODELS

    rows = [
        {
            "name": name,
            "use": preset.use,
            "megabytes": preset.published.megabytes if preset.published else 0,
            "downloaded": bool(preset.published and preset.published.path.is_file()),
        }
        for name, preset in MODELS.items()
    ]
    if as_json:
        print_json(rows)
        return
    say(f"{'Embedder':14}{'Download':>8}  Use it for")
    for row in rows:
        download = "done" if row["downloaded"] else f"{row['megabytes']} MB" if row["megabytes"] else "none"
        say(f"{row['name']:14}{download:>8}  {row['use']}")
