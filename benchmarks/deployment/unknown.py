"""How well a model of exclusive classes tells a class that was left out of its pool.

    python -m benchmarks.deployment.unknown

Some recordings of each taught class are labelled, and the rest of the pool is not. The tested recordings are
in no pool. A recording is called unknown if over half of its windows are.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import data
from benchmarks.deployment import machines
from benchmarks.labels import sounds
from benchmarks.labels.vectors import embedded
from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence
from earmark.learning.guard import fit_guard
from earmark.learning.pool import ArrayPool, Places

PUMPS, TAKES, POOL_TAKES = (10, 11, 12, 13), 40, 20


class Trial(NamedTuple):
    """Vectors are recordings by windows by numbers, and labels have a class for each recording."""

    pool: np.ndarray
    pool_labels: np.ndarray
    tested: np.ndarray
    tested_labels: np.ndarray

    def without(self, left_out) -> "Trial":
        kept = ~np.isin(self.pool_labels, left_out)
        return self._replace(pool=self.pool[kept], pool_labels=self.pool_labels[kept])


def clips(name: str, folds: int, left_out: int) -> Iterator[Trial]:
    """Each class is left out once, with `left_out` at a time, and the tested fold goes round."""
    n_classes = sounds.fold(name, 1, "mn04")[0].truth.shape[1]
    for number, classes in enumerate(np.random.default_rng(0).permutation(n_classes).reshape(-1, left_out)):
        pool, tested = sounds.fold(name, 1 + number % folds, "mn04")
        columns = [(each.vectors[:, None], each.truth.argmax(axis=1)) for each in (pool, tested)]
        yield Trial(*columns[0], *columns[1]).without(classes)


def pumps(numbers=PUMPS) -> Iterator[Trial]:
    """The normal state and two faults are taught, and the other three faults are left out."""
    states = np.arange(len(machines.STATES))
    for number in numbers:
        vectors = pump_vectors(number)
        pool, tested = vectors[:, :POOL_TAKES], vectors[:, POOL_TAKES:]
        columns = [(np.concatenate(each), np.repeat(states, each.shape[1])) for each in (pool, tested)]
        for left_out in list(combinations(states[1:], 3))[number % 2 :: 2]:
            yield Trial(*columns[0], *columns[1]).without(left_out)


@cache
def pump_vectors(number: int) -> np.ndarray:
    """States by takes by windows by numbers."""
    folder = data.CACHE / f"pump-{number}"
    takes = [(state, take) for state in machines.STATES for take in range(TAKES)]
    files = [machines.saved(folder / f"{state}-{take}.wav", state, number, take) for state, take in takes]
    vectors = embedded(folder.name, "mn04", files, 2.0).vectors
    return vectors.reshape(len(machines.STATES), TAKES, -1, vectors.shape[1])


def taught(trial: Trial, labelled: int):
    """A classifier and its guard, from so many recordings of each class."""
    n_recordings, windows, width = trial.pool.shape
    classes, labels = np.unique(trial.pool_labels, return_inverse=True)
    owners, start_s = (
        np.repeat(np.arange(n_recordings), windows),
        np.tile(2.0 * np.arange(windows), n_recordings),
    )
    places = Places(owners, 0 * owners, start_s, start_s + 2, owners * windows, (owners + 1) * windows)
    pool = ArrayPool(trial.pool.reshape(-1, width), places)
    rng = np.random.default_rng(0)
    chosen = [rng.permutation(np.flatnonzero(labels == label))[:labelled] for label in range(len(classes))]
    rows = np.flatnonzero(np.isin(owners, np.concatenate(chosen)))
    evidence = Evidence(rows, np.eye(len(classes), dtype=np.int8)[labels[owners[rows]]])
    engine = Engine(pool, len(classes), exclusive=True, method="default", seed=0)
    engine.teach(evidence)
    classifier = engine.classifier()
    return classifier, fit_guard(pool, evidence, classifier)


def score(trial: Trial, labelled: int) -> tuple[float, float, float]:
    """The shares of taught and of left-out recordings called unknown, and the area under the curve."""
    classifier, guard = taught(trial, labelled)
    alive = np.zeros(trial.tested.shape[1], bool)
    judged = [guard.judge(each, classifier.predict_proba(each), alive) for each in trial.tested]
    called = np.array([each.unknown.mean() > 0.5 for each in judged])
    novelty = guard.novelty.score(np.concatenate(trial.tested)).reshape(len(called), -1)
    is_new = ~np.isin(trial.tested_labels, trial.pool_labels)
    return called[~is_new].mean(), called[is_new].mean(), roc_auc_score(is_new, np.median(novelty, axis=1))


def main() -> None:
    print(f"{'':14}{'labelled':>9}{'taught':>9}{'left out':>10}{'area':>7}   (shares called unknown)")
    sets = {
        "pumps": (pumps, (3, 10, 20)),
        "ESC-50": (lambda: clips("esc50", 5, 10), (5, 32)),
        "UrbanSound8K": (lambda: clips("urbansound8k", 2, 1), (10, 200)),
    }
    for name, (trials, counts) in sets.items():
        for labelled in counts:
            known, new, area = np.mean([score(trial, labelled) for trial in trials()], axis=0)
            print(f"{name:14}{labelled:9}{known:9.1%}{new:10.1%}{area:7.3f}", flush=True)


if __name__ == "__main__":
    main()
