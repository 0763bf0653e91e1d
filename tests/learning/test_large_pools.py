import time

import numpy as np

from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence
from earmark.learning.pool import ArrayPool
from earmark.learning.search import Search


class CountingPool(ArrayPool):
    taken = 0

    def take(self, rows):
        self.taken += len(rows)
        return super().take(rows)


def haystack(size=400_000):
    rng = np.random.default_rng(0)
    vectors, needles = rng.standard_normal((size, 24), np.float32), rng.choice(size, 5, replace=False)
    vectors[needles] += 3 * rng.standard_normal(24, np.float32)
    return CountingPool(vectors), needles


def test_a_sound_missed_by_the_sample_surfaces_without_reading_the_pool():
    pool, needles = haystack()
    engine, rows = Engine(pool, 1, exclusive=False), [needles[0]]
    for _ in range(12):
        engine.teach(Evidence(np.array(rows), np.isin(rows, needles).astype(np.int8)[:, None]))
        rows.append(engine.propose()[0].row)
    assert engine.bounded
    assert set(needles) <= set(rows)
    assert pool.taken < len(pool) / 20


def test_a_background_scan_brings_the_same_sound_up():
    pool, needles = haystack()
    engine = Engine(pool, 1, exclusive=False, background=True)
    lookalikes = np.setdiff1d(np.argsort(pool.vectors @ pool.vectors[needles[0]])[-9:], needles)
    rows = np.append(needles[0], lookalikes)
    engine.teach(Evidence(rows, np.isin(rows, needles).astype(np.int8)[:, None]))
    deadline = time.monotonic() + 30
    while not np.isin([query.row for query in engine.propose(2)], needles).any():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_search_finds_the_windows_like_an_example():
    pool, needles = haystack()
    rows, cosines = Search(pool).nearest(pool.vectors[needles[0]], 5)
    assert rows[0] == needles[0]
    assert set(rows) == set(needles)
    assert (np.diff(cosines) <= 0).all()


def test_search_by_a_scorer_gives_its_best_without_reading_the_pool():
    pool, _ = haystack()

    def scorer(vectors):
        return np.maximum(vectors[:, 0], 0) + np.tanh(vectors[:, 1]) - 0.1 * vectors[:, 2] ** 2

    rows, ratings = Search(pool).rated(scorer, 10)
    assert rows.tolist() == np.argsort(-scorer(pool.vectors))[:10].tolist()
    np.testing.assert_array_equal(ratings, scorer(pool.vectors[rows]))
    assert pool.taken < len(pool) / 20


def test_rows_added_to_the_pool_are_asked_about():
    vectors = np.random.default_rng(0).normal(size=(30, 8)).astype(np.float32)
    pool = ArrayPool(vectors[:0])
    engine = Engine(pool, 1, exclusive=False)
    assert engine.propose() == []
    for size in (1, 30):
        pool.vectors = vectors[:size]
        assert sorted(query.row for query in engine.propose(50)) == list(range(size))


def test_candidates_are_topped_up_when_all_are_taken():
    pool, _ = haystack(10_000)
    queries = Engine(pool, 1, exclusive=False).propose(5, held=range(3, 10_000))
    assert sorted(query.row for query in queries) == [0, 1, 2]
