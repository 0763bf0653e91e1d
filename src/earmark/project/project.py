"""`earmark.Project`: recordings, their vectors and people's answers, saved as they go."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any, Self, Unpack

from numpy.typing import ArrayLike

from earmark import embedders
from earmark.audio import Windowing
from earmark.errors import EarmarkError, UsageError
from earmark.files import StrPath, refuse_overwrite
from earmark.learning.classifier import Classifier
from earmark.learning.method import Task
from earmark.learning.methods import make_method
from earmark.learning.pool import Floats
from earmark.project.audit.auditing import Audit
from earmark.project.audit.verifying import Verification
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.pool import StoredPool
from earmark.project.core.settings import Options, Settings, changed_windowing
from earmark.project.indexing import updating as indexing
from earmark.project.labelling import review, search
from earmark.project.labelling.queue import Labelling
from earmark.project.model import examples
from earmark.project.results import detecting, status
from earmark.project.tables import exporting, exporting_clips, importing
from earmark.store import Answer, Purpose, Recording, Store, Verdict

_load_embedder = lru_cache(maxsize=2)(embedders.load)


class Project:
    """Make one with `create` or `open`. Threads may share it, and processes may share its folder.

    With `background`, a large pool is scanned on another thread: no answer waits for a scan, but the
    same answers need not bring the same clips.
    """

    def __init__(self, store: Store, *, background: bool = False, seed: int = 0) -> None:
        self.store, self.folder, self.seed = store, store.folder, seed
        self.labelling = Labelling(self, background=background)

    @staticmethod
    def exists(folder: StrPath) -> bool:
        if not Store.exists(Path(folder)):
            return False
        with closing(Store(Path(folder))) as store:
            return store.state.get("settings") is not None

    @classmethod
    def open(cls, folder: StrPath, *, background: bool = False, seed: int = 0) -> Self:
        if not cls.exists(folder):
            raise EarmarkError(
                f"There is no project in {folder}. Start one with `earmark label AUDIO` or "
                "`earmark index AUDIO`, or name another with --project."
            )
        return cls(Store(Path(folder).resolve()), background=background, seed=seed)

    @classmethod
    def create(
        cls, folder: StrPath, *, background: bool = False, seed: int = 0, **options: Unpack[Options]
    ) -> Self:
        """Start a project. With no `embedder`, it takes the best that this machine can get."""
        windowing = changed_windowing(None, options)
        cls._refuse_existing(folder)
        spec, note = embedders.choose(options.get("embedder"), options.get("weights"))
        _load_embedder(spec)
        project = cls(Store(Path(folder).resolve()), background=background, seed=seed)
        project._adopt(spec, windowing, note)
        return project

    @classmethod
    def create_for_vectors(
        cls, folder: StrPath, centre: Floats, spread: Floats, windowing: Windowing
    ) -> Self:
        """Start a project with no embedder, for vectors with about this centre and spread."""
        cls._refuse_existing(folder)
        project = cls(Store(Path(folder).resolve()))
        with project.store.transaction():
            project.store.vectors.reset(centre, spread)
            project.store.state.set("settings", Settings(None, windowing, (len(centre),)).to_json())
        return project

    @staticmethod
    def from_vectors(
        folder: StrPath,
        vectors: ArrayLike | StrPath,
        windows: StrPath | Iterable[StrPath | Sequence[Any]],
        *,
        audio_folder: StrPath | None = None,
    ) -> "Project":
        """Start a project from vectors of your own, and a table or list of their files and times."""
        from earmark.project.indexing.own_vectors import project_from_vectors

        return project_from_vectors(folder, vectors, windows, audio_folder=audio_folder)

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Settings

    @property
    def settings(self) -> Settings:
        return Settings.from_json(self.store.state.get("settings"))

    @property
    def windowing(self) -> Windowing:
        return self.settings.windowing

    @property
    def embedder(self) -> embedders.Embedder:
        spec = self.settings.embedder
        if spec is None:
            raise EarmarkError(f"{self.folder} holds vectors of your own, so it has no embedder for audio.")
        return _load_embedder(spec)

    def configure(self, **options: Unpack[Options]) -> bool:
        """Change how audio becomes vectors. If that differs (True), `index` again; every answer is kept."""
        present = self.settings
        spec, name, weights = present.embedder, options.get("embedder"), options.get("weights")
        if weights is not None or (name is not None and (spec is None or name != spec.name)):
            spec, _ = embedders.choose(name or (spec.name if spec else None), weights)
        windowing = changed_windowing(present.windowing, options)
        if spec is None:
            return False
        old = present.embedder
        if old and (spec.name, spec.sha256, windowing) == (old.name, old.sha256, present.windowing):
            self.store.state.set("settings", Settings(spec, windowing, present.depths).to_json())
            return False
        with self.store.indexing_lock():
            self._adopt(spec, windowing, self.store.state.get("embedder_note") if spec == old else None)
        return True

    @property
    def method(self) -> str:
        return str(self.store.state.get("method", "default"))

    @method.setter
    def method(self, text: str) -> None:
        make_method(text, Task(max(1, len(self.classes)), self.exclusive))
        self.store.state.set("method", text)

    @property
    def overlap(self) -> float:
        """The share of clips that a second person is also asked about."""
        return float(self.store.state.get("overlap", 0.0))

    @overlap.setter
    def overlap(self, share: float) -> None:
        if not 0 <= share <= 1:
            raise UsageError(f"The overlap is a share from 0 to 1, not {share}.")
        self.store.state.set("overlap", share)

    # Recordings

    index = indexing.index
    status = status.status

    @property
    def pool(self) -> StoredPool:
        return self.labelling.pool()

    @property
    def partial(self) -> bool:
        """Whether some recordings still wait to be indexed."""
        self.store.vectors.check()
        return (
            not self.store.state.get("indexing_complete", True) or self.store.recordings.totals().waiting > 0
        )

    def find_recording(self, file: StrPath) -> Recording | None:
        """The recording with this path, or with this `file` as tables give it."""
        recordings = self.store.recordings
        places = (Path(file).absolute(), Path(file).resolve(), recordings.parent / file)
        return next(filter(None, map(recordings.at, places)), None)

    def clip(
        self, recording: int | StrPath, start_s: float = 0.0, end_s: float | None = None, reason: str = ""
    ) -> Clip:
        """Any stretch of a recording, given by its id or its file."""
        found = (
            self.store.recordings.get(recording)
            if isinstance(recording, int)
            else self.find_recording(recording)
        )
        if found is None:
            raise EarmarkError(f"{recording} is not one of the project's recordings. Index it first.")
        end_s = found.duration_s if end_s is None else min(end_s, found.duration_s)
        if not 0 <= start_s < end_s:
            raise UsageError(
                f"{found.file} lasts {found.duration_s:g} s, and has no clip from {start_s:g} to {end_s:g} s."
            )
        return Clip(found, *Stretch.of(found.id, start_s, end_s)[1:], reason)

    def search(
        self,
        *,
        like: Clip | StrPath | None = None,
        start_s: float | None = None,
        name: str | None = None,
        n: int = 20,
    ) -> list[search.Match]:
        """The windows most like a clip or a file (from `start_s`), or most like a sound that has a name."""
        if n < 1 or (like is None) == (name is None):
            raise UsageError("Search for at least one window, by either an example or a name.")
        if like is None:
            return search.named(self, str(name), n)
        return search.like(self, like if isinstance(like, Clip) else Path(like), start_s, n)

    # Classes

    @property
    def classes(self) -> list[str]:
        return [name for _, name in self.store.classes.all()]

    @property
    def exclusive(self) -> bool:
        return bool(self.store.state.get("exclusive", False))

    def set_classes(self, names: Sequence[str], exclusive: bool | None = None) -> None:
        """Make these the classes. One that is left out keeps its answers, in case it is named again."""
        with self.store.transaction():
            self.store.classes.set(_names(names))
            if exclusive is not None:
                self.store.state.set("exclusive", exclusive)

    def add_class(self, name: str) -> None:
        self.store.classes.add([name])

    def rename_class(self, name: str, new_name: str) -> None:
        self.store.classes.rename(name, new_name)

    def merge_class(self, name: str, into: str) -> None:
        self.store.classes.merge(name, into)

    def remove_class(self, name: str) -> None:
        self.store.classes.remove(name)

    def column(self, name: str) -> int:
        """A class's position in `classes`, and so in a classifier's probabilities."""
        (wanted,) = self.store.classes.ids([name])
        return [class_id for class_id, _ in self.store.classes.all()].index(wanted)

    # Labelling

    def next_clip(self, focus: str | None = None, *, person: str = "") -> Clip:
        """The clip that would teach most, about the class `focus` if one is given."""
        for clip in self.next_clips(1, focus, person=person, keep=[]):
            return clip
        raise EarmarkError(f"{self.folder} has no unanswered window. Index more recordings.")

    def next_clips(
        self, n: int, focus: str | None = None, *, person: str = "", keep: Sequence[Clip] | None = None
    ) -> list[Clip]:
        """Up to `n` clips that nobody holds, now held for `person`, who lets go of all but `keep`."""
        return self.labelling.next_clips(n, focus, person, keep)

    def answer(
        self,
        clip: Clip,
        present: Sequence[str],
        *,
        unsure: Sequence[str] = (),
        asked: Sequence[str] | None = None,
        person: str = "",
        key: str | None = None,
        purpose: Purpose = "label",
    ) -> Answer:
        """Say which classes a clip holds. The others of those `asked` (all, by default) are absent.

        The answer is on disk when this returns. A second call with the same `key` changes nothing.
        """
        classes = self.store.classes
        yes = set(classes.ids(_names(present)))
        if self.exclusive and (len(yes) > 1 or not (yes or unsure or asked is not None)):
            raise UsageError(f"The classes are exclusive, so a clip holds exactly one, not {len(yes)}.")
        verdicts: dict[int, Verdict] = dict.fromkeys(
            classes.ids(self.classes if asked is None else asked), "no"
        )
        verdicts |= dict.fromkeys(classes.ids(_names(unsure)), "unsure")
        verdicts |= dict.fromkeys(yes, "yes")
        saved = self.store.answers.add(Answer(*clip.stretch, verdicts, person, purpose, clip.reason, key))
        self.labelling.release(clip)
        return saved

    def skip(self, clip: Clip, *, person: str = "", key: str | None = None) -> Answer:
        """Say nothing of a clip, and never be asked about it again."""
        return self.answer(clip, [], asked=[], person=person, key=key, purpose="skip")

    def undo(
        self, answer: Answer | int | None = None, *, person: str = "", key: str | None = None
    ) -> Clip | None:
        """Withdraw this answer or skip, the one with `key`, or else `person`'s last. Give its clip."""
        if key is not None and (answer := self.store.answers.with_key(key)) is None:
            return None
        gone = self.store.answers.withdraw(answer.id if isinstance(answer, Answer) else answer, person=person)
        return gone and self.clip(gone.recording_id, gone.start_s, gone.end_s, gone.reason)

    def add_example(
        self, path: StrPath, present: Sequence[str], *, start_s: float | None = None, person: str = ""
    ) -> Clip:
        """Teach from a file outside the pool: its window from `start_s`, or else its loudest."""
        self.store.classes.ids(_names(present))
        clip = examples.keep(self, Path(path), start_s)
        self.answer(clip, present, asked=None if self.exclusive else present, person=person)
        return clip

    import_tables = importing.import_tables
    undo_import = importing.undo_import

    def answers(self, *, label: str | None = None, person: str | None = None) -> list[review.Given]:
        """The answers that stand, oldest first."""
        return review.answers(self, label=label, person=person).answers[::-1]

    def classifier(self) -> Classifier:
        return self.labelling.classifier()

    # Results

    detect = detecting.detect
    export_labels = exporting.export_labels
    export_clips = exporting_clips.export_clips

    def audit(self, label: str) -> Audit:
        """Blind questions that measure how well one class is found."""
        return Audit(self, label)

    def verify(self, label: str) -> Verification:
        """One class's events, to be confirmed from the likeliest down."""
        return Verification(self, label)

    def report(self, path: StrPath) -> list[Path]:
        """Write the HTML report, and give the paths of its tables."""
        from earmark.project import report

        return report.write(self, path)

    def export_model(self, path: StrPath) -> list[str]:
        """Write one ONNX file from waveform to probabilities, and give any notes on it."""
        from earmark.project.portable import model as portable

        return portable.export_model(self, path)

    def guard_output(self, path: StrPath) -> None:
        """Refuse to write over a recording, an imported table or a part of the project."""
        if self.store.owns(Path(path)):
            raise EarmarkError(
                f"{path} is part of the project, so it will not be replaced. Choose another name."
            )
        if Path(path).is_file():
            recordings = self.store.recordings
            refuse_overwrite(path, (recording.path for recording in recordings.all()))
            refuse_overwrite(path, (skipped.path for skipped in recordings.skipped()))
            refuse_overwrite(path, (batch.source for batch in self.store.answers.batches()))

    @classmethod
    def _refuse_existing(cls, folder: StrPath) -> None:
        if cls.exists(folder):
            raise EarmarkError(f"{folder} already holds a project. Open it, or choose another folder.")

    def _adopt(self, spec: embedders.EmbedderSpec, windowing: Windowing, note: str | None) -> None:
        embedder = _load_embedder(spec)
        calibration = embedder.calibration()
        with self.store.transaction():
            self.store.vectors.reset(*calibration)
            self.store.state.set("settings", Settings(spec, windowing, tuple(embedder.depths)).to_json())
            self.store.state.set("embedder_note", note)


def _names(names: Sequence[str]) -> Sequence[str]:
    """A lone name is one class, not a class for each of its letters."""
    return [names] if isinstance(names, str) else list(names)
