"""`earmark import`, `import-vectors`, `export labels` and `export clips`."""

from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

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
from earmark.errors import EarmarkError, UsageError

if TYPE_CHECKING:
    from earmark.project.tables.exporting import Exported
    from earmark.project.tables.importing import ImportSummary

commands = typer.Typer()
exports = typer.Typer()


@commands.command("import")
def import_(
    tables: Annotated[
        list[Path] | None,
        typer.Argument(metavar="TABLE", help="Tables, folders of tables, or a folder of class folders."),
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="In the recordings named, every occurrence is marked.")
    ] = False,
    label: Annotated[str | None, typer.Option(metavar="CLASS", help="The class of unlabelled rows.")] = None,
    label_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column with the labels.")
    ] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Withdraw these tables, or with none, the latest import.")
    ] = False,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Take labels from tables. CSV, Excel, class folders, Raven, Audacity, BirdNET, DCASE, Label Studio."""
    if not tables and not undo:
        raise UsageError("Name a table to import, or give --undo.")
    with open_project(project) as opened:
        if undo:
            undone = opened.undo_import(tables or ())
            if as_json:
                print_json({"undone": undone})
            else:
                say(f"Undid the import of {undone[0] if len(undone) == 1 else count(len(undone), 'table')}.")
            return
        summary = opened.import_tables(
            tables or (), complete=complete, label=label, label_column=label_column
        )
    if as_json:
        print_json(summary)
    else:
        _describe(summary)
    if summary.problems and not any(taken.rows for taken in summary.tables):
        raise EarmarkError("No row could be used, so nothing was imported.")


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
    out: Annotated[Path, typer.Argument(help="The table to write; for Audacity, a folder.")],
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
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write the answered clips in a folder for each class, with a table."""
    with open_project(project) as opened:
        _report(opened.export_clips(out), "clip", out, as_json)


def _report(exported: "Exported", noun: str, out: Path, as_json: bool) -> None:
    if as_json:
        print_json({f"{noun}s": exported.count, "path": out, "notes": exported.notes})
        return
    say(f"Wrote {count(exported.count, noun)} to {out}.")
    for text in exported.notes:
        note(text)


def _describe(summary: "ImportSummary") -> None:
    """The problems come first, so that a long list of them cannot push the result off the screen."""
    for (table, reason), alike in groupby(summary.problems, lambda problem: (problem.table, problem.reason)):
        places = ", ".join(dict.fromkeys(filter(None, (problem.where for problem in alike))))
        say(f"Not used: {table}{places and ', '}{places}: {reason}")
    for taken in summary.tables:
        kinds = {"new answer": taken.answers, "new suggestion": taken.suggestions}
        new = " and ".join(count(number, noun) for noun, number in kinds.items() if number)
        say(f"{taken.table} ({taken.format}): {count(taken.rows, 'row')} placed, {new or 'nothing new'}.")
    if summary.labels:
        commonest = Counter(summary.labels).most_common(20)
        more = len(summary.labels) - len(commonest)
        listed = ", ".join(f"{name} {rows:,}" for name, rows in commonest)
        say(f"Classes: {listed}{f' and {more:,} more' if more else ''} ({len(summary.new_classes):,} new).")
    if any(taken.suggestions for taken in summary.tables):
        say("Suggestions are a model's guesses. Check them in the page: `earmark label`.")
    if summary.problems:
        say(f"{count(len(summary.problems), 'row')} could not be used; see above.")
    for text in summary.notes:
        note(text)
