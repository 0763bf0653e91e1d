"""Finding a first example."""

from functools import cached_property
from pathlib import Path

from earmark.errors import UsageError
from earmark.files import StrPath
from earmark.project.api.base import ProjectBase
from earmark.project.core.clip import Clip
from earmark.project.labelling.search import Match, Searcher


class SearchMethods(ProjectBase):
    def search(
        self,
        *,
        like: Clip | StrPath | None = None,
        start_s: float | None = None,
        name: str | None = None,
        n: int = 20,
    ) -> list[Match]:
        """The `n` windows most like a clip or a file (from `start_s`), or most like a sound with a `name`."""
        if n < 1 or (like is None) == (name is None):
            raise UsageError("Search for at least one window, by either an example or a name.")
        if like is None:
            return self._searcher.named(str(name), n)
        return self._searcher.like(like if isinstance(like, Clip) else Path(like), start_s, n)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self._workspace)
