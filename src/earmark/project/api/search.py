"""Finding a first example."""

from functools import cached_property
from pathlib import Path

from earmark.errors import UsageError
from earmark.files import StrPath
from earmark.project.api.base import ProjectBase
from earmark.project.core.clip import Clip
from earmark.project.labelling.search import Match, Searcher
from earmark.project.model import sound_names
from earmark.project.model.sound_names import SoundNames


class SearchMethods(ProjectBase):
    def search(
        self,
        *,
        like: Clip | StrPath | None = None,
        start_s: float | None = None,
        name: str | None = None,
        unusual: bool = False,
        by: str = "window",
        n: int = 20,
    ) -> list[Match]:
        """The `n` best windows, each as a clip and a score, for one of three searches.

        `like` is a clip, or a file (from `start_s`). `name` is a sound in plain words, such as "door creak".
        `unusual` asks for the strangest windows, of varied kinds, or with `by="file"` the strangest whole
        recordings; their score is how many times stranger they are than the usual one.
        """
        if n < 1 or (like is not None) + (name is not None) + unusual != 1:
            raise UsageError("Search for at least one window: by an example, by a name, or for the unusual.")
        if by.lower() not in (("window", "file") if unusual else ("window",)):
            raise UsageError(f"A search is by window or, for the unusual, by file; not by {by!r}.")
        if unusual:
            return self._searcher.unusual(n, whole_recordings=by.lower() == "file")
        if like is None:
            return self._searcher.named(str(name), n)
        return self._searcher.like(like if isinstance(like, Clip) else Path(like), start_s, n)

    def sound_names(self, words: str) -> SoundNames:
        """Which of the network's names `search(name=words)` uses, and which words match none."""
        return sound_names.understand(self._workspace, words)

    def head_starts(self) -> dict[str, SoundNames]:
        """For each class whose name the network understands, the names that help find its first example."""
        classes = self._workspace.class_names
        return {classes[at]: found for at, found in sound_names.understand_classes(self._workspace, classes)}

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self._workspace)
