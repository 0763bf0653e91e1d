"""The bounded part of a pool that a key press works on."""

from collections.abc import Iterable

import numpy as np

from earmark.learning.classifier import Classifier
from earmark.learning.method import Candidates
from earmark.learning.pool import Floats, Pool, Rows, blocks

SAMPLED_SHARE = 0.75  # of the candidates; scans and fresh draws supply the rest


def highest(scores: Floats, n: int) -> Rows:
    """The positions of the `n` highest scores, highest first."""
    best = np.argpartition(-scores, n)[:n] if n < len(scores) else np.arange(len(scores))
    return best[np.argsort(-scores[best], kind="stable")]


def highest_rows(scored: Iterable[tuple[int, Floats]], n: int) -> Rows:
    """For each column, the `n` highest rows of a stream of (first row, scores), highest first."""
    kept_rows: list[Rows] = []
    kept_scores: list[Floats] = []
    for first, scores in scored:
        best = np.stack([highest(column, n) for column in scores.T], axis=1)
        kept_rows.append(first + best)
        kept_scores.append(np.take_along_axis(scores, best, axis=0))
    order = np.argsort(-np.concatenate(kept_scores), axis=0, kind="stable")[:n]
    return np.take_along_axis(np.concatenate(kept_rows), order, axis=0)


def sample_rows(size: int, n: int, seed: int) -> Rows:
    """`n` of `size` rows drawn evenly, or all of them, ascending."""
    return np.sort(np.random.default_rng(seed).choice(size, min(n, size), replace=False))


def promising_rows(pool: Pool, classifier: Classifier, classes: Rows, n: int) -> Rows:
    """Scan the whole pool for about `n` rows: the likeliest of each class, and those at its threshold."""

    def scored(first: int, last: int) -> tuple[int, Floats]:
        chances = classifier.screen(pool, first, last, classes)
        return first, np.hstack([chances, -np.abs(chances - classifier.thresholds[classes])])

    stream = (scored(*block) for block in blocks(0, len(pool), 262_144))
    return highest_rows(stream, max(1, n // (2 * len(classes)))).ravel()


def gather(pool: Pool, sample: Rows, others: Rows) -> Candidates:
    """The candidates. Dead rows do not show what the pool's sounds are like, unless there are no others."""
    rows = np.union1d(sample, others)
    if (alive := ~pool.is_dead(sample)).any():
        sample = sample[alive]
    return Candidates(pool, rows, np.isin(rows, sample))


def shared_start(first: Rows, second: Rows) -> int:
    """How many leading rows are the same in both."""
    n = min(len(first), len(second))
    differing = np.flatnonzero(first[:n] != second[:n])
    return int(differing[0]) if len(differing) else n
