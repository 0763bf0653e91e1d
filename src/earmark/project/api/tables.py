"""Labels that come from other tools, and go to them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.files import StrPath
from earmark.project.api.base import ProjectBase
from earmark.project.tables import exporting, exporting_clips, importing, truth


class TableMethods(ProjectBase):
    def import_tables(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        complete: bool = False,
        label: str | None = None,
        label_column: str | None = None,
    ) -> importing.ImportSummary:
        """Import tables of labels, all or none, and say what each gave.

        With `complete`, unmarked time holds none of the classes. `label` is the class of rows that have none.
        """
        return importing.import_tables(
            self._workspace, paths, complete=complete, label=label, label_column=label_column
        )

    def undo_import(self, paths: Sequence[StrPath] = ()) -> list[Path]:
        """Withdraw what these tables or folders gave, or else the latest import. Give the tables."""
        return importing.undo_import(self._workspace, paths)

    def read_truth(
        self, table: StrPath, *, every_recording: bool = False, label_column: str | None = None
    ) -> truth.Truth:
        """What a table says of each window, without teaching from it. Unmarked time holds nothing."""
        return truth.read_truth(
            self._workspace, table, every_recording=every_recording, label_column=label_column
        )

    def export_labels(self, path: StrPath, *, format: str = "csv") -> exporting.Exported:
        """Write what the answers say. CSV holds every yes, no and unsure; other formats only each yes."""
        return exporting.export_labels(self._workspace, self._log.read(), path, format=format)

    def export_clips(self, folder: StrPath) -> exporting.Exported:
        """Write the answered clips as WAV files, in a folder for each class, with a table."""
        return exporting_clips.export_clips(self._workspace, self._log.read(), folder)
