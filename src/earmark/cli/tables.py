"""`earmark import`, `import-vectors`, `export labels` and `export clips`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli.history import history
from earmark.cli.import_summary import describe_import
from earmark.cli.options import (
    DEFAULT_PROJECT,
    JsonOption,
    ProjectOption,
    count,
    note,
    open_project,
    print_json,
    say,
)
from earmark.cli.table_options import (
    AsOption,
    ColumnOption,
    EncodingOption,
    LabelColumnOption,
    LabelOption,
    table_keywords,
)
from earmark.errors import EarmarkError, UsageError

if TYPE_CHECKING:
    from earmark.project.tables.exporting import Exported

commands = typer.Typer()
exports = typer.Typer()


@commands.command("import")
def import_(
    context: typer.Context,
    tables: Annotated[
        list[Path] | None,
        typer.Argument(metavar="TABLE", help="Tables, folders of tables, or a folder of class folders."),
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="In the recordings named, every occurrence is marked.")
    ] = False,
    exclusive: Annotated[
        bool, typer.Option("--exclusive", help="Every stretch holds exactly one class.")
    ] = False,
    treat_as: AsOption = None,
    label: LabelOption = None,
    column: ColumnOption = None,
    label_column: LabelColumnOption = None,
    encoding: EncodingOption = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Withdraw these tables, or with none, the latest import.")
    ] = False,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Take labels from tables. CSV, Excel, class folders, Raven, Audacity, BirdNET, Praat and more."""
    if undo:
        _undo(project, tables or [], as_json)
        return
    if not tables:
        raise UsageError("Name a table to import, or give --undo.")
    with (
        table_keywords(context, encoding, column, label, label_column, treat_as) as options,
        open_project(project) as opened,
    ):
        summary = opened.import_tables(tables, complete=complete, exclusive=exclusive, **options)
    if as_json:
        print_json(summary)
    else:
        describe_import(summary, encoding_given=encoding is not None)
    if summary.problems and not any(imported.rows for imported in summary.tables):
        raise EarmarkError("No row could be used, so nothing was imported.")


def _undo(project: Path, tables: list[Path], as_json: bool) -> None:
    with open_project(project) as opened:
        undone = opened.undo_import(tables)
    if as_json:
        print_json({"undone": undone})
    else:
        say(f"Undid the import of {undone[0] if len(undone) == 1 else count(len(undone), 'table')}.")


@commands.command()
def import_vectors(
    vectors: Annotated[Path, typer.Argument(help="A .npy file with a row for each window.")],
    table: Annotated[Path, typer.Argument(help="Each row's file, start and end, in the same order.")],
    audio: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the files are, if not beside the table.")
    ] = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Start a project from vectors of your own."""
    from earmark.project.indexing.own_vectors import NO_AUDIO
    from earmark.project.project import Project

    with Project.from_vectors(project, vectors, table, audio_folder=audio) as made:
        totals = made.totals()
        unread = [each for each in made.recordings_with_notes() if each.note == NO_AUDIO]
    if as_json:
        print_json({"recordings": totals.recordings, "windows": totals.windows, "without_audio": len(unread)})
        return
    say(f"Made {project} with {count(totals.windows, 'window')} of {count(totals.recordings, 'recording')}.")
    if unread:
        note(
            f"{count(len(unread), 'recording')} cannot be played, such as {unread[0].path}. "
            "To listen, make the project with --audio DIR."
        )


@exports.command()
def labels(
    out: Annotated[Path, typer.Argument(help="The table to write: text or .xlsx; for Audacity, a folder.")],
    format: Annotated[str, typer.Option(metavar="NAME", help="csv, raven, audacity or dcase.")] = "csv",
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write the answers as a table."""
    with open_project(project) as opened:
        _report(opened.export_labels(out, format=format), "row", out, as_json)


@exports.command()
def clips(
    out: Annotated[Path, typer.Argument(help="A new or empty folder.")],
    events: Annotated[
        bool, typer.Option("--events", help="Cut every detected event, not the answered clips.")
    ] = False,
    pad: Annotated[float, typer.Option(metavar="S", help="Seconds to add before and after each.")] = 0.0,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write the answered clips, or the events, in a folder for each class."""
    with open_project(project) as opened:
        exported = opened.export_clips(out, events=opened.detect() if events else None, pad_s=pad)
    _report(exported, "clip", out, as_json)


exports.command()(history)


def _report(exported: "Exported", noun: str, out: Path, as_json: bool) -> None:
    if as_json:
        print_json({f"{noun}s": exported.count, "path": out, "notes": exported.notes})
        return
    say(f"Wrote {count(exported.count, noun)} to {out}.")
    for text in exported.notes:
        note(text)
