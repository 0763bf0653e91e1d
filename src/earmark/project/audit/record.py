"""What an audit keeps of the model that it judges: a sample of windows, and enough to know it again.

The sample names recordings and times, so it needs neither the model nor the vectors afterwards.
"""

import secrets
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from zipfile import BadZipFile

import numpy as np

from earmark.errors import EarmarkError
from earmark.files import whole_file
from earmark.learning.audit.sample import Strata, draw
from earmark.learning.classifier import Classifier
from earmark.learning.evidence import NO, UNKNOWN, YES, Labels
from earmark.learning.pool import Floats, Rows, blocks
from earmark.project.answers.log import Ledger
from earmark.project.core.clip import Stretch
from earmark.project.core.pool import StoredPool
from earmark.project.model.evidence import LABELS, lesson

if TYPE_CHECKING:
    from earmark.project.project import Project

_PROBES = 10


class Drawn(NamedTuple):
    strata: Strata
    stratum: Rows
    stretches: list[Stretch]
    place: dict[Stretch, int]


@dataclass(frozen=True)
class Record:
    file: str  # of its sample, in the project's `audits` folder
    started: str
    last_answer: int  # the log's end when it began
    windows: int
    taught: int  # windows whose answers the model learned from
    taught_yes: int
    exclusive: bool
    threshold: float  # the model's own
    probes: list[tuple[int, float]]  # some rows and their probabilities
    chosen: float | None = None  # the user's threshold
    earlier: tuple[int, float] | None = None  # the windows taught and the F1 of the audit before

    @property
    def in_force(self) -> float:
        return self.threshold if self.chosen is None else self.chosen

    def drawn(self, project: "Project") -> Drawn:
        return _read(project.folder / "audits" / self.file)

    def judges(self, classifier: Classifier, pool: StoredPool, column: int) -> bool:
        """Whether this is the model that was frozen, on the same windows."""
        if (len(pool), classifier.exclusive) != (self.windows, self.exclusive):
            return False
        rows, then = zip(*self.probes, strict=True)
        now = classifier.at(pool, np.array(rows))[:, column]
        return np.allclose([*now, _own_threshold(classifier, column)], [*then, self.threshold], rtol=2e-4)


def latest(project: "Project", class_id: int) -> Record | None:
    saved = project.store.state.get(f"audit of class {class_id}")
    return Record(**saved) if saved else None


def save(project: "Project", class_id: int, record: Record) -> None:
    project.store.state.set(f"audit of class {class_id}", asdict(record))


def freeze(project: "Project", label: str) -> Record:
    """Score every window that the model was not taught, and draw a sample of them."""
    with project.labelling.ledger() as ledger:
        classifier, pool, column = project.classifier(), project.pool, project.column(label)
        class_id = ledger.classes[column].id
        if not any(verdicts.get(class_id) == "yes" for verdicts in ledger.settled.values()):
            raise EarmarkError(
                f"The model has had no example of {label}, so there is nothing to audit. Label some first."
            )
        known = _taught(ledger, pool, class_id)
        last_answer = max(ledger.answers, default=0)
    if not (known == UNKNOWN).any():
        raise EarmarkError(
            f"{project.folder} has no unanswered window on which to judge {label}. Index more."
        )
    scores = np.empty(len(known), np.float32)
    for start, stop in blocks(0, len(known)):
        probabilities = classifier.scan(pool, start, stop)
        # Among exclusive classes, the windows that this one wins rank above all others.
        won = classifier.decide(probabilities)[:, column] if classifier.exclusive else 0
        scores[start:stop] = probabilities[:, column] + won
    scores[known != UNKNOWN] = np.nan

    threshold = _own_threshold(classifier, column)
    strata, rows, stratum = draw(
        scores, threshold, np.random.default_rng([project.seed, last_answer, column])
    )
    places, file = pool.places(rows), f"{secrets.token_hex(6)}.npz"
    with whole_file(project.folder / "audits" / file) as draft:
        times = np.column_stack([places.start_s, places.end_s])
        np.savez(
            draft,
            sizes=strata.sizes,
            floors=strata.floors,
            stratum=stratum,
            ids=places.recording,
            times=times,
        )
    probed = rows[np.searchsorted(stratum, np.linspace(0, stratum[-1], _PROBES).astype(int))]
    return Record(
        file=file,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        last_answer=last_answer,
        windows=len(known),
        taught=int((known != UNKNOWN).sum()),
        taught_yes=int((known == YES).sum()),
        exclusive=classifier.exclusive,
        threshold=threshold,
        probes=list(zip(probed.tolist(), classifier.at(pool, probed)[:, column].tolist(), strict=True)),
    )


def thresholds_in_force(project: "Project", classifier: Classifier) -> tuple[Floats, list[str]]:
    """The model's thresholds, or those chosen from its audits; and a note for each choice that has lapsed."""
    thresholds, notes = classifier.thresholds.astype(np.float32), []
    for column, (class_id, name) in enumerate(project.store.classes.all()):
        record = latest(project, class_id)
        if record is None or record.chosen is None:
            continue
        if record.judges(classifier, project.pool, column):
            thresholds[column] = record.chosen
        else:
            notes.append(
                f"The threshold chosen for {name} was for an earlier model, so today's model uses its own. "
                "Audit again to choose another."
            )
    return thresholds, notes


def _own_threshold(classifier: Classifier, column: int) -> float:
    return 1.0 if classifier.exclusive else float(classifier.thresholds[column])


def _taught(ledger: Ledger, pool: StoredPool, class_id: int) -> Labels:
    """What the model was told of each window."""
    known = np.full(len(pool), UNKNOWN, np.int8)
    for stretch, verdicts in ledger.settled.items():
        said = LABELS[verdicts.get(class_id, "unsure")]
        if said != UNKNOWN and pool.rows_of(stretch.recording_id):
            _, rows, inner, _ = lesson(pool, stretch, np.array([said], np.int8))
            known[rows] = said
            if said == NO:
                known[inner[known[inner] == UNKNOWN]] = NO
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
