"""The clips to ask about next, from an engine that keeps in step with the answers."""

import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from earmark.learning.classifier import Classifier
from earmark.learning.engine import Engine
from earmark.project.answers.account import Account
from earmark.project.answers.log import AnswerLog
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.labelling.holds import Holds
from earmark.project.model.evidence import evidence_digest
from earmark.project.model.training import Trainer
from earmark.store import Answer


class ClipQueue:
    """Threads may share it. Its engine picks clips and makes guesses; results come from a snapshot."""

    def __init__(self, workspace: Workspace, log: AnswerLog, trainer: Trainer, *, background: bool) -> None:
        self.log = log
        self._workspace, self._trainer, self._background = workspace, trainer, background
        self._lock = threading.RLock()
        self.holds = Holds()
        self._engine: Engine | None = None
        self._engine_made_for: object = None
        self._taught_from: object = None
        self._taught_digest = ""
        self._rows: dict[Stretch, int] = {}

    def next_clips(
        self, n: int, focus: str | None, person: str, keep: Sequence[Clip] | None, holder: str
    ) -> list[Clip]:
        """Second opinions come first, then the engine's choices."""
        with self._lock, self.holds.answered_meanwhile() as answered:
            pool, account = self._workspace.pool, self.log.read()
            engine = self._taught_engine(pool, account)
            column = None if focus is None else self._workspace.column(focus)
            if keep is not None:
                self.holds.release_all(holder)
                self.holds.take((clip.stretch for clip in keep), holder)
            held = set(self.holds.current()) | answered
            clips = [
                self._workspace.clip(*stretch, "a second opinion is wanted")
                for stretch in islice(self._second_opinions(account, person, held), n)
            ]
            if len(clips) < n:
                passed = (stretch for each in account.recordings.values() for stretch in each.not_teaching)
                barred = self._rows_of(pool, [*held, *passed])
                queries = engine.propose(n - len(clips), held=barred, focus=column)
                proposed = zip(pool.clips([query.row for query in queries]), queries, strict=True)
                clips += [replace(clip, reason=query.reason) for clip, query in proposed]
            self.holds.take((clip.stretch for clip in clips), holder)
            return clips

    def hold(self, find: Callable[[], Iterable[Clip]], holder: str, n: int) -> list[Clip]:
        """The first `n` clips from `find` that nobody else holds, which become all that `holder` holds."""
        with self.holds.answered_meanwhile() as answered:
            clips = find()  # it may be slow, so others do not wait for it
            with self._lock:
                self.holds.release_all(holder)
                held = set(self.holds.current()) | answered
                free = list(islice((clip for clip in clips if clip.stretch not in held), n))
                self.holds.take((clip.stretch for clip in free), holder)
                return free

    def save(self, answer: Answer) -> Answer:
        """Put an answer on disk, and let go of its clip."""
        saved = self._workspace.store.answers.add(answer)
        self.holds.release(Stretch.of(answer.recording_id, answer.start_s, answer.end_s))
        return saved

    def classifier(self) -> Classifier:
        with self._lock:
            return self._taught_engine(self._workspace.pool, self.log.read()).classifier()

    def doubted(self, n: int) -> list[Stretch]:
        """The answered stretches that the model finds hardest to believe, the worst first."""
        with self._lock:
            pool, account = self._workspace.pool, self.log.read()
            if not account.classes or not len(pool):
                return []
            windows = [clip.stretch for clip in pool.clips(self._taught_engine(pool, account).doubted(n))]
        return list(dict.fromkeys(_best_fit(account.teaching, window) for window in windows))

    def _second_opinions(self, account: Account, person: str, held: set[Stretch]) -> Iterator[Stretch]:
        """Of the clips that one other person has answered, a fixed pseudo-random share."""
        share = self._workspace.store.state.get("overlap", 0.0)
        for statement in account.statements if share else ():
            stretch, answer = statement.stretch, statement.answer
            alone = len(account.recordings[stretch.recording_id].asked[stretch]) == 1
            wanted = alone and answer.purpose == "label" and answer.person != person
            if wanted and stretch not in held and zlib.crc32(repr(tuple(stretch)).encode()) < share * 2**32:
                yield stretch

    def _taught_engine(self, pool: StoredPool, account: Account) -> Engine:
        workspace = self._workspace
        made_for = pool, account.classes, account.rules.exclusive, workspace.method, workspace.seed
        if self._engine is None or made_for != self._engine_made_for:
            self._engine = self._trainer.engine(pool, account, background=self._background)
            self._engine_made_for, self._taught_from, self._taught_digest = made_for, None, ""
            self._rows = {}
        if (account, len(pool)) != self._taught_from:
            self._taught_from = account, len(pool)
            evidence = self._trainer.evidence(pool, account)
            if (digest := evidence_digest(evidence)) != self._taught_digest:
                self._engine.teach(evidence)
                self._taught_digest = digest
        return self._engine

    def _rows_of(self, pool: StoredPool, stretches: Iterable[Stretch]) -> Iterator[int]:
        for stretch in stretches:
            if stretch not in self._rows and (row := pool.row_of(stretch)) is not None:
                self._rows[stretch] = row
            if stretch in self._rows:
                yield self._rows[stretch]


def _best_fit(account: Account, window: Stretch) -> Stretch:
    """Of the answered stretches of a window's recording, the one most like it."""
    stretches = account.recordings[window.recording_id].by_stretch
    return min(
        stretches, key=lambda each: abs(each.start_s - window.start_s) + abs(each.end_s - window.end_s)
    )
