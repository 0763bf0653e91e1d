"""How the project turns audio into vectors, and how it learns."""

from typing import Unpack

from earmark.audio import Windowing
from earmark.embedders import Embedder
from earmark.errors import UsageError
from earmark.learning.method import Task
from earmark.learning.methods import make_method
from earmark.project.api.base import ProjectBase
from earmark.project.core import configuring
from earmark.project.core.settings import Options, Settings


class SettingsMethods(ProjectBase):
    @property
    def settings(self) -> Settings:
        """The embedder and the windowing that the vectors are made with."""
        return self._workspace.settings

    @property
    def windowing(self) -> Windowing:
        """The window's length and hop, the channel and the speed."""
        return self._workspace.windowing

    @property
    def embedder(self) -> Embedder:
        """The network that turns windows into vectors, loaded on first use."""
        return self._workspace.embedder

    @property
    def embedder_note(self) -> str | None:
        """Why the embedder is not the first choice, if it is not."""
        note: str | None = self.store.state.get("embedder_note")
        return note

    def configure(self, **options: Unpack[Options]) -> bool:
        """Change what `create` set. If it gives True, `index` again. Every answer is kept."""
        return configuring.configure(self._workspace, options)

    @property
    def method(self) -> str:
        """How clips are picked and learned from, such as "default" or "ac:every=5"."""
        return self._workspace.method

    @method.setter
    def method(self, text: str) -> None:
        make_method(text, Task(max(1, len(self._workspace.class_names)), self._workspace.exclusive))
        self.store.state.set("method", text)

    @property
    def seed(self) -> int:
        """The saved seed of every random choice."""
        return self._workspace.seed

    @property
    def overlap(self) -> float:
        """The share of clips that a second person is also asked about."""
        return float(self.store.state.get("overlap", 0.0))

    @overlap.setter
    def overlap(self, share: float) -> None:
        if not 0 <= share <= 1:
            raise UsageError(f"The overlap is a share from 0 to 1, not {share}.")
        self.store.state.set("overlap", share)
