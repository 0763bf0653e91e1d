"""Labels that come from other tools, and go to them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Unpack

from earmark.files import StrPath
from earmark.formats import Event, TableKeywords
from earmark.project.api.base import ProjectBase
from earmark.project.tables import exporting, exporting_clips, importing, truth

_MOST_ANSWERS_EXAMINED = 20_000  # for signs that the classes are exclusive


class TableMethods(ProjectBase):
    def import_tables(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        complete: bool = False,
        exclusive: bool = False,
        **options: Unpack[TableKeywords],
    ) -> importing.ImportSummary:
        """Import tables of labels, all or none, and say what each gave.

        With `complete`, the recordings named hold the classes nowhere but where they are marked. `exclusive`
        makes the project's classes exclusive. The other options say how to read the tables:

        - `columns` gives the column of each role, as in `{"start": "t0", "ignore": ["a", "b"]}`.
        - `label` is the class of rows that name none.
        - `treat_as` is "answers" or "suggestions". By default, unchecked rows with a score are suggestions.
        - `encoding` names the encoding of the text.

        A table that can be read in two ways raises an `EarmarkError` that says which option settles it.
        """
        summary = importing.import_tables(
            self._workspace, paths, complete=complete, exclusive=exclusive, **options
        )
        is_quick = self._workspace.store.answers.count() < _MOST_ANSWERS_EXAMINED
        if (
            summary.labels
            and is_quick
            and (note := self._trainer.exclusive_note(self.pool, self._log.read()))
        ):
            summary.notes.append(note)
        return summary

    def undo_import(self, paths: Sequence[StrPath] = ()) -> list[Path]:
        """Withdraw what these tables or folders gave, or else the latest import. Give the tables."""
        return importing.undo_import(self._workspace, paths)

    def read_truth(
        self, table: StrPath, *, every_recording: bool = False, **options: Unpack[TableKeywords]
    ) -> truth.Truth:
        """What a table says of each window, without teaching from it. Unmarked time holds nothing."""
        return truth.read_truth(self._workspace, table, every_recording=every_recording, **options)

    def export_labels(self, path: StrPath, *, format: str = "csv") -> exporting.Exported:
        """Write what the answers say. CSV holds every yes, no and unsure; other formats only each yes."""
        return exporting.export_labels(self._workspace, self._log.read(), path, format=format)

    def export_clips(
        self, folder: StrPath, *, events: Iterable[Event] | None = None, pad_s: float = 0.0
    ) -> exporting.Exported:
        """Write the answered clips as WAV files, in a folder for each class, with a table.

        Given `events`, such as those of `detect()`, it cuts those instead. `pad_s` adds time on each side.
        """
        if events is not None:
            return exporting_clips.export_events(self._workspace, events, folder, pad_s=pad_s)
        return exporting_clips.export_clips(self._workspace, self._log.read(), folder, pad_s=pad_s)
