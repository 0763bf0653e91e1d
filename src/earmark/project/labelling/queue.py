"""The labelling loop's moving parts: the pool, the ledger and the engine, each made when first needed."""

import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING

from earmark.errors import EarmarkError
from earmark.learning.classifier import Classifier
from earmark.learning.engine import Engine
from earmark.learning.search import Search
from earmark.project.answers.log import Ledger
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.pool import StoredPool
from earmark.project.labelling.holds import Holds
from earmark.project.model import examples, sound_names
from earmark.project.model.training import Teacher

if TYPE_CHECKING:
    from earmark.project.project import Project


class Labelling:
    """Safe to call from several threads, and aware of what other processes save."""

    def __init__(self, project: "Project", *, background: bool) -> None:
        self._project, self._background = project, background
        self._lock = threading.RLock()
        self._pool_lock = threading.Lock()  # its own, so that readers never wait for a fit
        self._pool: StoredPool | None = None
        self._search: Search | None = None
        self._ledger = Ledger(project.store)
        self._holds = Holds()
        self._teacher: Teacher | None = None
        self._teaching: object = None

    def pool(self) -> StoredPool:
        with self._pool_lock:
            settings = self._project.settings
            if self._pool is None or self._pool.settings != settings or not self._pool.catch_up():
                self._pool = StoredPool(self._project.store, settings)
            return self._pool

    def search(self) -> Search:
        """A search of the pool, fitted again when that has grown by a tenth."""
        pool, search = self.pool(), self._search
        if search is None or search.pool is not pool or len(pool) > 1.1 * search.size:
            search = self._search = Search(pool)
        return search

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """The ledger, up to date, and unchanged until the block ends."""
        with self._lock:
            self._ledger.catch_up()
            yield self._ledger

    def classifier(self) -> Classifier:
        with self._lock:
            return self._taught().engine.classifier()

    def doubted(self, n: int) -> list[Stretch]:
        with self.ledger() as ledger:
            return self._taught().doubted(n) if ledger.classes and len(self.pool()) else []

    def next_clips(self, n: int, focus: str | None, person: str, keep: Sequence[Clip] | None) -> list[Clip]:
        with self._lock:
            teacher, store = self._taught(), self._project.store
            column = None if focus is None else self._project.column(focus)
            if keep is not None:
                self._holds.release_all(person)
                self._holds.take((clip.stretch for clip in keep), person)
            held = self._holds.current()
            clips = [
                Clip(store.recordings.get(recording_id), start_s, end_s, "a second opinion is wanted")
                for recording_id, start_s, end_s in islice(self._second_opinions(person, set(held)), n)
            ]
            if len(clips) < n:
                clips += teacher.propose(n - len(clips), held, column)
            self._holds.take((clip.stretch for clip in clips), person)
            return clips

    def hold(self, clips: Iterable[Clip], person: str, n: int) -> list[Clip]:
        """The first `n` of these clips that nobody else holds, which become all that `person` holds."""
        with self._lock:
            self._holds.release_all(person)
            held = set(self._holds.current())
            free = list(islice((clip for clip in clips if clip.stretch not in held), n))
            self._holds.take((clip.stretch for clip in free), person)
            return free

    def release(self, clip: Clip) -> None:
        with self._lock:
            self._holds.release(clip.stretch)

    def _second_opinions(self, person: str, held: set[Stretch]) -> Iterator[Stretch]:
        """Of the clips that one other person has answered, a fixed pseudo-random share."""
        share = self._project.overlap
        for stretch, (first, *more) in self._ledger.by_stretch.items() if share else ():
            lone = not more and first.purpose == "label" and first.person != person
            if lone and stretch not in held and zlib.crc32(repr(tuple(stretch)).encode()) < share * 2**32:
                yield stretch

    def _taught(self) -> Teacher:
        project, pool, ledger = self._project, self.pool(), self._ledger
        ledger.catch_up()
        if not ledger.classes:
            raise EarmarkError(
                f"{project.folder} has no classes yet. Name some with `earmark label --classes a,b`, "
                "or import a table of labels."
            )
        teaching = (pool, ledger.classes, project.exclusive, project.method)
        if self._teacher is None or teaching != self._teaching:
            engine = Engine(
                pool,
                len(ledger.classes),
                exclusive=project.exclusive,
                method=project.method,
                seed=project.seed,
                background=self._background,
            )
            for column, scorer in sound_names.head_starts(project, [name for _, name in ledger.classes]):
                engine.hint(column, scorer)
            self._teacher = Teacher(engine, pool, ledger, examples.vector_reader(project))
            self._teaching = teaching
        self._teacher.catch_up()
        return self._teacher
