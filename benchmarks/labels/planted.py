"""Twenty clips of one sound among a million windows: `python -m benchmarks.labels.planted`.

Counts the labels that find them all from one example, with the engine's rare scans and with a scan of the
whole pool after every answer.
"""

from unittest.mock import patch

import numpy as np

from benchmarks.labels import sounds
from earmark.learning import scout
from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence

WINDOWS, PLANTED, PATIENCE = 1_000_000, 20, 150
ESC50_CLASSES = {"crow": 16, "church_bells": 8, "frog": 25}  # their columns, in order of name


class BlendedPool:
    """Each row is a real vector mixed with up to 30% of another, worked out when it is read."""

    def __init__(self, ordinary: np.ndarray, planted: np.ndarray, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.real, self.width = np.vstack([ordinary, planted]), ordinary.shape[1]
        self.main, self.other = rng.integers(len(ordinary), size=(2, WINDOWS))
        self.share = rng.uniform(0, 0.3, (WINDOWS, 1)).astype(np.float32)
        self.planted = rng.choice(WINDOWS, len(planted), replace=False)
        self.main[self.planted] = len(ordinary) + np.arange(len(planted))

    def __len__(self) -> int:
        return WINDOWS

    def _blend(self, values: np.ndarray, rows) -> np.ndarray:
        return (1 - self.share[rows]) * values[self.main[rows]] + self.share[rows] * values[self.other[rows]]

    def take(self, rows):
        return self._blend(self.real, rows)

    def dot(self, start, stop, weights):
        return self._blend(self.real @ weights, slice(start, stop))

    def places(self, rows):
        return None


def labels_to_find_all(pool: BlendedPool, seed: int) -> tuple[int, int]:
    engine, rows = Engine(pool, 1, exclusive=False, seed=seed), pool.planted[:1]
    while (found := np.isin(rows, pool.planted)).sum() < PLANTED and len(rows) < PATIENCE:
        engine.teach(Evidence(rows, found.astype(np.int8)[:, None]))
        rows = np.append(rows, engine.propose()[0].row)
    return len(rows), int(found.sum())


def main() -> None:
    real, clips = sounds.soundscapes("pool"), sounds.fold("esc50", 5, "mn04")[0]
    print("| Sound | Labels (found), rare scans | A scan for each answer |\n|---|---|---|")
    for seed, (name, column) in enumerate(ESC50_CLASSES.items()):
        ordinary = real.vectors[~(real.truth | real.unclear)[:, sounds.CLASSES.index(name)]]
        pool = BlendedPool(ordinary, clips.vectors[clips.truth[:, column]][:PLANTED], seed)
        bounded = labels_to_find_all(pool, seed)
        with patch.object(scout, "ANSWERS_PER_SCAN", 1):
            full = labels_to_find_all(pool, seed)
        print("| {} | {} ({}) | {} ({}) |".format(name, *bounded, *full), flush=True)


if __name__ == "__main__":
    main()
