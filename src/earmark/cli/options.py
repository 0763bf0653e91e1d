"""What every command shares: the project and JSON options, and plain output."""

import json
from dataclasses import asdict, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from earmark.project.project import Project

DEFAULT_PROJECT = Path("earmark-project")

ProjectOption = Annotated[Path, typer.Option("--project", "-p", metavar="DIR", help="The project's folder.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]

PARTIAL_NOTE = "The project is only partly indexed, so this covers part of it. Run `earmark index` to finish."

# Control characters in a file name or a label would be commands to the terminal.
_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def open_project(folder: Path) -> "Project":
    from earmark.project.project import Project

    return Project.open(folder)


def say(text: str = "") -> None:
    typer.echo(text.translate(_ESCAPES))


def note(text: str) -> None:
    """Say something beside the result, on standard error."""
    typer.echo(text.translate(_ESCAPES), err=True)


def say_notes(notes: list[str], *, partial: bool) -> None:
    """What the user should know of a result, on standard error."""
    for text in [*notes, *[PARTIAL_NOTE] * partial]:
        note(text)


def print_json(value: object) -> None:
    """Dataclasses become objects, and paths and times become text."""
    typer.echo(json.dumps(value, indent=2, default=_plain))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _plain(value: object) -> object:
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)
