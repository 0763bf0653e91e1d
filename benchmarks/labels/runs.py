"""One run of one method. Each gives, for every budget, a dictionary of scores."""

import shutil
import tempfile
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

import earmark
from benchmarks import data
from benchmarks.labels import sounds
from benchmarks.labels.sounds import CLASSES, MINUTE, Sounds
from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence
from earmark.learning.metrics import score
from earmark.learning.pool import ArrayPool
from earmark.learning.trial import Annotator, play, starting_rows

Curve = dict[int, dict[str, float]]


def judge(chances, classifier, test: Sounds) -> dict[str, float]:
    counted = ~test.unclear
    scores = score(chances, classifier.decide(chances), test.truth, counted, exclusive=classifier.exclusive)
    sure = (chances >= 0.8) & counted
    tally = {"sure": sure.sum(), "claimed": chances[sure].sum(), "right": test.truth[sure].sum()}
    return {"score": next(iter(scores.values()))} | scores | {name: float(n) for name, n in tally.items()}


def _play(pool, truth, method, budgets, seed, start, *, exclusive=False, errors=0.0):
    """Play on plain arrays, as `Learner` does. The starting labels are right, and are counted."""
    engine = Engine(pool, truth.shape[1], exclusive=exclusive, method=method, seed=seed)
    annotator = Annotator(truth, exclusive, errors, seed)
    played = play(engine, annotator, Evidence(start, truth[start].astype(np.int8)), budgets)
    return zip(budgets, played, strict=True)


def _curve(played, test: Sounds) -> Curve:
    return {
        n: judge(classifier.predict_proba(test.vectors), classifier, test) for n, (_, classifier) in played
    }


@lru_cache(1)
def _pool(embedder: str) -> ArrayPool:
    """One object for many runs, since rivals keep their kernels with it."""
    return ArrayPool(sounds.soundscapes("pool", embedder).vectors)


def _first_pair(column: int, seed: int) -> np.ndarray:
    pool = sounds.soundscapes("pool").of([column])
    rng = np.random.default_rng([column, seed])
    return starting_rows(pool.truth, 1, rng, exclusive=False, clear=~pool.unclear[:, 0])


def clips(method, budgets, fold, seed, *, name, embedder="mn04", errors=0.0) -> Curve:
    """Exclusive classes from no labels. `dal` cannot start so, and is given one clip of each class."""
    pool, test = sounds.fold(name, fold, embedder)
    pool = pool.at(np.random.default_rng(seed).permutation(len(pool.truth)))
    start = starting_rows(pool.truth, int(method == "dal"), np.random.default_rng(seed), exclusive=True)
    return _curve(
        _play(
            ArrayPool(pool.vectors), pool.truth, method, budgets, seed, start, exclusive=True, errors=errors
        ),
        test,
    )


def one_class(method, budgets, column, seed, *, embedder="mn04", errors=0.0) -> Curve:
    pool, test = (sounds.soundscapes(name, embedder).of([column]) for name in ("pool", "test"))
    return _curve(
        _play(_pool(embedder), pool.truth, method, budgets, seed, _first_pair(column, seed), errors=errors),
        test,
    )


def all_classes(method, budgets, _, seed, *, embedder="mn04", errors=0.0) -> Curve:
    pool, test = sounds.soundscapes("pool", embedder), sounds.soundscapes("test", embedder)
    return _curve(
        _play(_pool(embedder), pool.truth, method, budgets, seed, np.empty(0, int), errors=errors), test
    )


def thinned(method, budgets, column, seed) -> Curve:
    """The score is the number of events found, beyond the one given as an example."""
    vectors, events = sounds.thinned(column, seed)
    truth = events[:, None] > 0
    start = starting_rows(truth, 1, np.random.default_rng(seed), exclusive=False)
    return {
        n: {"score": len(set(events[evidence.rows]) - {0}) - 1, "events": len(set(events)) - 2}
        for n, (evidence, _) in _play(ArrayPool(vectors), truth, method, budgets, seed, start)
    }


def _row(name: str, clip) -> int:
    return sounds.files(name).index(clip.file) * MINUTE + round(clip.start_s / 2)


@cache
def _stored(name: str):
    """A stored pool, with the row of the arrays that each of its rows is."""
    pool = earmark.Project.open(data.indexed(name)).pool
    return pool, np.array([_row(name, clip) for clip in pool.clips(np.arange(len(pool)))])


def project(method, budgets, column, seed, *, named=True, page=False, cold=False) -> Curve:
    """Through `Project`. The page scans in the background, and fetches a clip before the last is answered."""
    name, truth = CLASSES[column] if named else "target", sounds.soundscapes("pool").truth[:, column]
    test_pool, test_rows = _stored("test")
    test, curve = sounds.soundscapes("test").of([column]).at(test_rows), {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(data.indexed("pool"), Path(scratch) / "project")
        with earmark.Project.open(folder, background=page, seed=seed) as survey:
            survey.set_classes([name])
            start = np.argsort(_stored("pool")[1])[_first_pair(column, seed)]
            waiting = [] if cold else survey.pool.clips(start)
            for n in range(1, max(budgets) + 1):
                if len(waiting) <= page:
                    waiting += survey.next_clips(1 + page - len(waiting), keep=waiting)
                clip = waiting.pop(0)
                survey.answer(clip, [name] * int(truth[_row("pool", clip)]))
                if n in budgets:
                    classifier = survey.classifier()
                    curve[n] = judge(classifier.scan(test_pool, 0, len(test_pool)), classifier, test)
    return curve
