"""`earmark.Project`: recordings, their vectors and people's answers, saved as they go."""

from collections.abc import Iterable, Sequence
from typing import Any, Self, Unpack

from numpy.typing import ArrayLike

from earmark.errors import EarmarkError
from earmark.files import StrPath
from earmark.project.api.answers import AnswerMethods
from earmark.project.api.audit import AuditMethods
from earmark.project.api.classes import ClassMethods
from earmark.project.api.indexing import IndexingMethods
from earmark.project.api.labelling import LabellingMethods
from earmark.project.api.models import ModelMethods
from earmark.project.api.results import ResultMethods
from earmark.project.api.search import SearchMethods
from earmark.project.api.tables import TableMethods
from earmark.project.core import configuring
from earmark.project.core.settings import Options
from earmark.project.core.workspace import Workspace


class Project(
    IndexingMethods,
    ClassMethods,
    SearchMethods,
    LabellingMethods,
    AnswerMethods,
    TableMethods,
    ResultMethods,
    AuditMethods,
    ModelMethods,
):
    """Recordings, their vectors and people's answers, in a folder. Make one with `create` or `open`.

    Every answer is saved as it is given. Threads may share a project, and processes may share its folder.

    >>> import earmark
    >>> project = earmark.Project.create("my-survey", embedder="spectral")
    >>> summary = project.index(["recordings"], workers=1)
    >>> project.set_classes(["whistle"])
    >>> answer = project.answer(project.clip("pond.wav", 4, 6), ["whistle"])
    >>> answer = project.answer(project.clip("pond.wav", 0, 2), [])
    >>> project.detect().counts()["whistle"] >= 1
    True
    >>> project.close()
    """

    @staticmethod
    def exists(folder: StrPath) -> bool:
        """Whether `folder` holds a project."""
        return Workspace.exists(folder)

    @classmethod
    def open(cls, folder: StrPath, *, background: bool = False, seed: int | None = None) -> Self:
        """Open a project. A `seed` replaces the saved one.

        With `background`, a large pool is scanned on another thread: no answer waits for a scan, but the
        same answers need not bring the same clips. They still give the same results.
        """
        if not cls.exists(folder):
            raise EarmarkError(
                f"There is no project in {folder}. Start one with `earmark label AUDIO` or "
                "`earmark index AUDIO`, or name another with --project."
            )
        workspace = Workspace(folder)
        if seed is not None and seed != workspace.seed:
            workspace.store.state.set("seed", int(seed))
        return cls(workspace, background=background)

    @classmethod
    def create(
        cls, folder: StrPath, *, background: bool = False, seed: int = 0, **options: Unpack[Options]
    ) -> Self:
        """Start a project in `folder`. With no `embedder`, it takes the best that this machine can get.

        The options are `embedder`, `weights`, `window_s`, `hop_s`, `channel` and `speed`.
        """
        workspace = configuring.create(folder, options)
        workspace.store.state.set("seed", int(seed))
        return cls(workspace, background=background)

    @classmethod
    def from_vectors(
        cls,
        folder: StrPath,
        vectors: ArrayLike | StrPath,
        windows: StrPath | Iterable[StrPath | Sequence[Any]],
        *,
        audio_folder: StrPath | None = None,
    ) -> Self:
        """Start a project from an array, or a .npy file, with a row for each window.

        `windows` is a table, or a list of (file, start_s, end_s) or of whole files, in the same order.
        Files are counted from `audio_folder`, or else from the table's folder. Only listening needs them.
        """
        from earmark.project.indexing.own_vectors import workspace_from_vectors

        return cls(workspace_from_vectors(folder, vectors, windows, audio_folder=audio_folder))
