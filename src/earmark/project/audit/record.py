"""How an audit begins: it keeps the model that it judges, and draws a sample of windows.

The sample names recordings and times, so it needs neither the model nor the vectors afterwards.
"""

import secrets
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from earmark.errors import EarmarkError
from earmark.files import whole_file
from earmark.learning.audit.sample import Strata, draw
from earmark.learning.classifier import Classifier
from earmark.learning.evidence import UNKNOWN, YES, Labels
from earmark.learning.pool import Floats, Rows, blocks
from earmark.project.answers.account import Account
from earmark.project.core.clip import Stretch
from earmark.project.core.pool import StoredPool
from earmark.project.core.workspace import Workspace
from earmark.project.model.audited import own_threshold
from earmark.project.model.snapshot import Snapshots
from earmark.project.model.training import Trainer

_PROBES = 10


class Drawn(NamedTuple):
    strata: Strata
    stratum: Rows
    stretches: list[Stretch]
    place: dict[Stretch, int]


@dataclass(frozen=True)
class AuditRecord:
    file: str  # of its sample, in the project's `audits` folder
    started: str
    windows: int
    taught: int  # windows whose answers the model learned from
    taught_yes: int
    earlier: tuple[int, float] | None = None  # the windows taught and the F1 of the audit before

    def drawn(self, workspace: Workspace) -> Drawn:
        return _read(workspace.folder / "audits" / self.file)


def latest(workspace: Workspace, class_id: int) -> AuditRecord | None:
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
    known = _taught(snapshots.trainer, pool, account, column)
    if not (known == UNKNOWN).any():
        raise EarmarkError(
            f"{workspace.folder} has no unanswered window on which to judge {label}. Index more."
        )
    fingerprint, classifier = snapshots.to_audit(snapshot, class_id)
    scores = _ranking_scores(classifier, pool, column)
    scores[known != UNKNOWN] = np.nan

    rng = np.random.default_rng([workspace.seed, account.last_answer, column])
    strata, rows, stratum = draw(scores, own_threshold(classifier, column), rng)
    places, file = pool.places(rows), f"{secrets.token_hex(6)}.npz"
    with whole_file(workspace.folder / "audits" / file) as draft:
        times = np.column_stack([places.start_s, places.end_s])
        np.savez(
            draft,
            sizes=strata.sizes,
            floors=strata.floors,
            stratum=stratum,
            ids=places.recording,
            times=times,
        )
    record = AuditRecord(
        file=file,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        windows=len(known),
        taught=int((known != UNKNOWN).sum()),
        taught_yes=int((known == YES).sum()),
        earlier=earlier,
    )
    probed = rows[np.searchsorted(stratum, np.linspace(0, stratum[-1], _PROBES).astype(int))]
    model = snapshots.audited.describe(classifier, fingerprint, pool, account, column, probed)
    before = latest(workspace, class_id)
    with workspace.store.transaction():
        workspace.store.state.set(f"audit of class {class_id}", asdict(record))
        snapshots.audited.save(class_id, model)
    if before:
        (workspace.folder / "audits" / before.file).unlink(missing_ok=True)


def _ranking_scores(classifier: Classifier, pool: StoredPool, column: int) -> Floats:
    """Among exclusive classes, the windows that this one wins rank above all others."""
    scores = np.empty(len(pool), np.float32)
    for start, stop in blocks(0, len(pool)):
        probabilities = classifier.scan(pool, start, stop)
        won = classifier.decide(probabilities)[:, column] if classifier.exclusive else 0
        scores[start:stop] = probabilities[:, column] + won
    return scores


def _taught(trainer: Trainer, pool: StoredPool, account: Account, column: int) -> Labels:
    """What the model was told of each window."""
    known, builder = np.full(len(pool), UNKNOWN, np.int8), trainer.builder(pool, account)
    for recording_id, recording in account.teaching.recordings.items():
        if pool.rows_of(recording_id):
            labelled = builder.window_labels(pool, recording.settled)
            known[labelled.rows] = labelled.labels[:, column]
    return known


@lru_cache(maxsize=8)
def _read(path: Path) -> Drawn:
    try:
        with np.load(path, allow_pickle=False) as saved:
            strata, stratum = Strata(saved["sizes"], saved["floors"]), saved["stratum"]
            stretches = list(map(Stretch.of, saved["ids"].tolist(), *saved["times"].T.tolist()))
    except (OSError, EOFError, ValueError, KeyError, BadZipFile) as error:
        raise EarmarkError(
            f"An audit's sample, {path}, is missing or damaged. Restore it from a backup, or start a new "
            "audit with `earmark audit --restart`. No answer is lost."
        ) from error
    return Drawn(strata, stratum, stretches, {stretch: at for at, stretch in enumerate(stretches)})
