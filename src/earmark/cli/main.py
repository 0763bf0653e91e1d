"""The `earmark` command: joins the commands, and turns errors into messages and exit statuses."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from earmark.cli import detect, fetch, index, label, models, results, search, simulate, status, tables
from earmark.cli.options import note, say
from earmark.errors import EarmarkError, UsageError

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
export = typer.Typer(no_args_is_help=True, help="Write out the answers, their clips or the model.")
for module in (label, index, fetch, status, tables, search, detect, results, models, simulate):
    app.add_typer(module.commands)
export.add_typer(tables.exports)
export.add_typer(models.exports)
app.add_typer(export, name="export")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"earmark {version('earmark')}")
        raise typer.Exit


@app.callback()
def earmark(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Teach a computer a new sound from a few key presses. To try it, run `earmark demo`."""


def _configure_output(stream: io.TextIOWrapper) -> None:
    # Redirected, Windows would use a code page that lacks most letters, and end a table's rows twice.
    if not stream.isatty():
        stream.reconfigure(encoding="utf-8", newline="")
    stream.reconfigure(errors="backslashreplace")  # a console may lack a name's letters


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            _configure_output(stream)
    try:
        app(arguments, prog_name="earmark")
    except (EarmarkError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
