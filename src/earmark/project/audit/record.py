"""How an audit begins: it keeps the model that it judges, and draws a sample of windows.

The sample names recordings and times, so it needs neither the model nor the vectors afterwards.
"""

import secrets
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from earmark.errors import EarmarkError
from earmark.files import whole_file
from earmark.learning.audit.bins import Reals
from earmark.learning.audit.sample import Strata, draw
from earmark.learning.classifier import Classifier
from earmark.learning.evidence import NO, UNKNOWN, YES, Labels
from earmark.learning.pool import Floats, Rows, blocks
from earmark.project.answers.account import Account
from earmark.project.audit.effort import clock_seconds
from earmark.project.core.clip import Stretch
from earmark.project.core.workspace import Workspace
from earmark.project.model.audited import AuditedModel, own_threshold
from earmark.project.model.snapshot import Snapshot, Snapshots
from earmark.store import Verdict

TAUGHT_NO, TAUGHT_YES = -1, -2  # in place of a stratum

_PROBES = 10


class Population(NamedTuple):
    """All the windows that there were when an audit began, in order of recording and time."""

    recording_ids: Rows
    window_counts: Rows  # of each recording
    clocks_s: Reals  # at the start and the end of each recording; NaN where it has no clock
    window_stratum: Rows  # or `TAUGHT_NO` or `TAUGHT_YES`
    sampled: Rows  # the sample's windows


@dataclass(frozen=True, eq=False)
class AuditSample:
    """The windows that an audit may ask about, in order of stratum."""

    strata: Strata
    stratum: Rows
    ids: Rows  # of their recordings
    times: Reals  # their starts and ends
    population: Population | None  # a project of format 1 kept none

    def stretch(self, place: int) -> Stretch:
        """The window at a place in the sample."""
        return Stretch.of(int(self.ids[place]), *self.times[place].tolist())

    def verdicts(self, account: Account, class_id: int, model: AuditedModel) -> dict[int, Verdict]:
        """By place in the sample: what the answers now say of each window that this audit asked about."""
        asked = {stretch for stretch in model.asked(class_id, account) if stretch in self._places}
        return {self._places[each]: account.verdict(each, class_id) or "unsure" for each in sorted(asked)}

    @cached_property
    def _places(self) -> dict[Stretch, int]:
        stretches = map(Stretch.of, self.ids.tolist(), *self.times.T.tolist())
        return {stretch: place for place, stretch in enumerate(stretches)}


@dataclass(frozen=True)
class AuditRecord:
    """An audit as the project saves it. Its model is saved as an `AuditedModel`."""

    file: str  # of its sample, in the project's `audits` folder
    started: str
    windows: int
    taught: int  # windows whose answers the model learned from
    taught_yes: int
    earlier: tuple[int, float] | None = None  # the windows taught and the F1 of the audit before

    def sample(self, workspace: Workspace) -> AuditSample:
        """Read the sample, once for each process."""
        return _read(workspace.folder / "audits" / self.file)


def latest(workspace: Workspace, class_id: int) -> AuditRecord | None:
    """A class's audit, if one was ever begun."""
    saved = workspace.store.state.get(f"audit of class {class_id}")
    return AuditRecord(**saved) if saved else None


def begin(
    workspace: Workspace, snapshots: Snapshots, label: str, earlier: tuple[int, float] | None = None
) -> None:
    """Keep today's model, and draw a sample of the windows that it was not taught."""
    snapshot = snapshots.current()
    pool, account, column = snapshot.pool, snapshot.answers, snapshot.column(label)
    class_id = snapshot.classes[column].id
    if class_id not in account.teaching.present:
        raise EarmarkError(
            f"The model has had no example of {label}, so there is nothing to audit. Label some first."
        )
    known = _taught(snapshots, snapshot, account, column)
    if not (known == UNKNOWN).any():
        raise EarmarkError(
            f"{workspace.folder} has no unanswered window on which to judge {label}. Index more."
        )
    fingerprint, classifier = snapshots.to_audit(snapshot, class_id)
    scores = _ranking_scores(snapshot, classifier, column, known)
    strata = Strata.of(scores, own_threshold(classifier, column))
    stratum = strata.holding(scores)
    rows = draw(stratum, np.random.default_rng([workspace.seed, account.last_answer, column]))

    places, file = pool.places(rows), f"{secrets.token_hex(6)}.npz"
    with whole_file(workspace.folder / "audits" / file) as draft:
        np.savez_compressed(
            draft,
            sizes=strata.sizes,
            floors=strata.floors,
            stratum=stratum[rows],
            ids=places.recording,
            times=np.column_stack([places.start_s, places.end_s]),
            **_population(workspace, snapshot, stratum, known, rows)._asdict(),
        )
    record = AuditRecord(
        file=file,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        windows=len(known),
        taught=int((known != UNKNOWN).sum()),
        taught_yes=int((known == YES).sum()),
        earlier=earlier,
    )
    probed = rows[np.searchsorted(stratum[rows], np.linspace(0, stratum.max(), _PROBES).astype(int))]
    model = snapshots.audited.describe(classifier, fingerprint, pool, account, column, probed)
    before = latest(workspace, class_id)
    with workspace.store.transaction():
        workspace.store.state.set(f"audit of class {class_id}", asdict(record))
        snapshots.audited.save(class_id, model)
    if before:
        (workspace.folder / "audits" / before.file).unlink(missing_ok=True)


def with_population(
    sample: AuditSample, workspace: Workspace, snapshots: Snapshots, class_id: int
) -> AuditSample:
    """A sample of format 1 whose audit stands, with its population found again by the audited model."""
    snapshot = snapshots.current()
    model, pool = snapshot.audited[class_id], snapshot.pool
    column = snapshot.answers.rules.class_ids.index(class_id)
    found = [pool.row_of(sample.stretch(place)) for place in range(len(sample.ids))]
    if None in found:
        return sample
    known = _taught(snapshots, snapshot, snapshot.answers.until(model.last_answer), column)
    stratum = sample.strata.holding(_ranking_scores(snapshot, snapshot.classifier, column, known))
    rows = np.array(found)
    stratum[rows] = sample.stratum
    population = _population(workspace, snapshot, stratum, known, rows, model.last_recording)
    sizes = np.bincount(population.window_stratum[population.window_stratum >= 0])
    return replace(sample, strata=sample.strata._replace(sizes=sizes), population=population)


def _population(
    workspace: Workspace,
    snapshot: Snapshot,
    stratum: Rows,
    known: Labels,
    rows: Rows,
    last_id: float = np.inf,
) -> Population:
    """The pool's windows, in recordings up to the id `last_id`. `rows` are the sample's."""
    by_id = {each.id: each for each in workspace.store.recordings.all(None)}
    ids = snapshot.pool.recording_ids
    counts = np.array([len(snapshot.pool.rows_of(each)) for each in ids.tolist()])
    starts_s = np.array([clock_seconds(by_id[each]) for each in ids.tolist()])
    lengths_s = np.array([by_id[each].duration_s / by_id[each].expansion for each in ids.tolist()])
    clocks_s = np.column_stack([starts_s, starts_s + lengths_s])
    stratum = np.where((stratum < 0) & (known == YES), TAUGHT_YES, stratum).astype(np.int8)
    kept = ids <= last_id
    kept_windows = np.repeat(kept, counts)
    sampled = np.cumsum(kept_windows)[rows] - 1
    return Population(ids[kept], counts[kept], clocks_s[kept], stratum[kept_windows], sampled)


def _ranking_scores(snapshot: Snapshot, classifier: Classifier, column: int, known: Labels) -> Floats:
    """NaN for taught windows. Among exclusive classes, those that this one wins rank above all others."""
    scores = np.empty(len(snapshot.pool), np.float32)
    for start, stop in blocks(0, len(scores)):
        judged = snapshot.guarded(classifier, start, stop)
        won = classifier.decide(judged.scores)[:, column] & ~judged.unknown if classifier.exclusive else 0
        scores[start:stop] = judged.scores[:, column] + won
    scores[known != UNKNOWN] = np.nan
    return scores


def _taught(snapshots: Snapshots, snapshot: Snapshot, account: Account, column: int) -> Labels:
    """What the answers of an account told the model of each window. Silence holds nothing."""
    pool = snapshot.pool
    known, builder = np.full(len(pool), UNKNOWN, np.int8), snapshots.trainer.builder(pool, account)
    for recording_id, recording in account.teaching.recordings.items():
        if pool.rows_of(recording_id):
            labelled = builder.window_labels(pool, recording.settled)
            known[labelled.rows] = labelled.labels[:, column]
    known[pool.dead_rows] = NO
    return known


@lru_cache(maxsize=8)
def _read(path: Path) -> AuditSample:
    try:
        with np.load(path, allow_pickle=False) as saved:
            population = Population(*map(saved.get, Population._fields)) if "sampled" in saved else None
            strata = Strata(saved["sizes"], saved["floors"])
            return AuditSample(strata, saved["stratum"], saved["ids"], saved["times"], population)
    except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
        raise EarmarkError(
            f"An audit's sample, {path}, is missing or damaged. Restore it from a backup, or start a new "
            "audit with `earmark audit --restart`. No answer is lost."
        ) from error
