"""The recordings, and where the project stands."""

import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from earmark.files import StrPath
from earmark.project.api.base import ProjectBase
from earmark.project.indexing import roots, updating
from earmark.project.indexing.coverage import Coverage, coverage
from earmark.project.indexing.run import IndexProgress, IndexSummary
from earmark.project.results import status
from earmark.store import Recording, Skipped
from earmark.store.recordings import Totals


class IndexingMethods(ProjectBase):
    def index(
        self,
        paths: StrPath | Iterable[StrPath] = (),
        *,
        sites: StrPath | None = None,
        encoding: str | None = None,
        forget_missing: bool = False,
        match_rates: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        device: str | None = None,
        on_progress: Callable[[IndexProgress], None] | None = None,
        stop: threading.Event | None = None,
    ) -> IndexSummary:
        """Embed what is new or changed under `paths`; with none, under the paths that were indexed before.

        `sites` is a table of files, folders or sites with their sites, times or calibrations, and `encoding`
        is that table's. `forget_missing` drops the vectors of recordings whose folder is gone. `match_rates`
        embeds recordings of several sample rates again, for the highest. A run that can be told to `stop`
        leaves others the processor first.
        """
        return updating.index(
            self._workspace,
            paths,
            sites=sites,
            encoding=encoding,
            forget_missing=forget_missing,
            match_rates=match_rates,
            workers=workers,
            scheduler=scheduler,
            device=device,
            on_progress=on_progress,
            stop=stop,
        )

    def check_audio(self, paths: Sequence[Path]) -> None:
        """Raise unless the audio that `index(paths)` would read is within reach."""
        roots.roots_to_walk(self.store, paths)

    def status(self) -> status.Status:
        """What has been indexed, skipped and answered."""
        return status.status(self._workspace)

    def coverage(self) -> Coverage:
        """The recordings' sites and start times, where each came from, and their faults."""
        return coverage(self.store)

    @property
    def partial(self) -> bool:
        """Whether some recordings still wait to be indexed."""
        return self._workspace.partial

    @property
    def roots(self) -> list[Path]:
        """The folders and files that have been given to `index`."""
        return self.store.recordings.roots

    def totals(self) -> Totals:
        """How many recordings, seconds and windows are indexed, and how many recordings wait."""
        return self.store.recordings.totals()

    def skipped_files(self) -> list[Skipped]:
        """The files that were not indexed, each with the reason."""
        return self.store.recordings.skipped()

    def recordings_with_notes(self) -> list[Recording]:
        """Those that were indexed with something to know, such as that they were cut short."""
        return self.store.recordings.with_notes()

    def find_recording(self, file: StrPath) -> Recording | None:
        """The recording with this path, or with this `file` as tables give it."""
        return self._workspace.find_recording(file)

    def find_recordings(self, text: str, *, offset: int = 0, limit: int = 20) -> tuple[int, list[Recording]]:
        """How many indexed recordings have `text` in their path, and a page of them."""
        recordings = self.store.recordings
        return recordings.count_matching(text), recordings.matching(text, limit=limit, offset=offset)
