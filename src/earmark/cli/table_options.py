"""The options that say how to read a table, for every command that reads one."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.errors import EarmarkError

if TYPE_CHECKING:
    from earmark.formats import TableKeywords

EncodingOption = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="The table's encoding, such as utf-8 or cp1250."),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=NAME",
        help="What a column holds, as in start=t0. Roles include file, start, end, duration, label, score, "
        "verdict, site and ignore. Repeat it for several.",
    ),
]
LabelOption = Annotated[
    str | None, typer.Option("--label", metavar="CLASS", help="The class of rows that name none.")
]
LabelColumnOption = Annotated[
    str | None, typer.Option("--label-column", metavar="NAME", help="Short for --column label=NAME.")
]
AsOption = Annotated[
    str | None,
    typer.Option(
        "--as",
        metavar="answers|suggestions",
        help="Take every row as this. By default, rows with a score that nobody checked are suggestions.",
    ),
]


@contextmanager
def table_keywords(
    context: typer.Context,
    encoding: str | None = None,
    column: list[str] | None = None,
    label: str | None = None,
    label_column: str | None = None,
    treat_as: str | None = None,
) -> Iterator["TableKeywords"]:
    """Give the options as Python's keywords. A table refused in the block shows the commands that read it."""
    from earmark.formats import TableRefused
    from earmark.formats.options import parse_columns

    try:
        yield {
            "encoding": encoding,
            "columns": parse_columns(column or ()),
            "label": label,
            "label_column": label_column,
            "treat_as": treat_as,
        }
    except TableRefused as refusal:
        if not refusal.choices:
            raise
        join = subprocess.list2cmdline if os.name == "nt" else shlex.join
        commands = [f"  {join([*_words_typed(context), *choice])}" for choice in refusal.choices]
        advice = "Run:" if len(commands) == 1 else "Run the one that fits:"
        raise EarmarkError("\n".join([f"{refusal.cause} {advice}", *commands])) from refusal


def _words_typed(context: typer.Context) -> Iterator[str]:
    """The command that is running, with its arguments and the options that it was given."""
    yield from context.command_path.split()
    for parameter in context.command.params:
        source = context.get_parameter_source(parameter.name or "")
        if source is None or source.name != "COMMANDLINE":
            continue
        given = context.params[parameter.name or ""]
        for value in given if isinstance(given, list | tuple) else [given]:
            if parameter.param_type_name == "option":
                yield (parameter.secondary_opts if value is False else parameter.opts)[0]
            if not isinstance(value, bool):
                yield str(value)
