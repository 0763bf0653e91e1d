"""One run of one method with a simulated annotator. Each gives, for every budget, a dictionary of scores."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import earmark
from benchmarks import data
from benchmarks.labels import sounds
from benchmarks.labels.sounds import MINUTE, WINDOW_S, Sounds
from earmark.learning.classifier import Classifier
from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence, no_rows
from earmark.learning.metrics import average_precision, score
from earmark.learning.pool import ArrayPool, Pool
from earmark.learning.trial import Annotator, play, starting_rows

Curve = dict[int, dict[str, float]]


@dataclass(frozen=True)
class Run:
    """`case` is a fold, a class or a pump. A `tuning` run is on data that settings may be chosen on."""

    method: str
    budgets: tuple[int, ...]
    case: int
    seed: int
    tuning: bool
    embedder: str = "mn04"
    errors: float = 0.0

    def soundscapes(self) -> tuple[Sounds, Sounds]:
        """The pool and the test."""
        prefix = "tuning-" * self.tuning
        return tuple(sounds.soundscapes(prefix + name, self.embedder) for name in ("pool", "test"))

    def birds(self) -> tuple[Sounds, Sounds]:
        """The pool and the test. Odd seeds swap the halves."""
        halves = sounds.birds(self.embedder)
        return halves[1 - self.seed % 2], halves[self.seed % 2]

    def first_pair(self, pool: Sounds) -> np.ndarray:
        """A window that holds the class, and one that lacks it."""
        rng, truth = np.random.default_rng([self.case, self.seed]), pool.truth[:, [self.case]]
        return starting_rows(truth, 1, rng, exclusive=False, clear=~pool.unclear[:, self.case])

    def play(
        self, pool: Pool, truth, start, *, exclusive=False
    ) -> Iterator[tuple[int, Evidence, Classifier, dict]]:
        """Pause at each budget. The starting labels are right, and are counted."""
        seed = self.seed if exclusive or not len(start) else 0  # runs with one seed share the pool's sample
        engine = Engine(pool, truth.shape[1], exclusive=exclusive, method=self.method, seed=seed)
        annotator = Annotator(truth, exclusive, self.errors, self.seed)
        played = play(engine, annotator, Evidence(start, truth[start].astype(np.int8)), self.budgets)
        for n, (evidence, classifier) in zip(self.budgets, played, strict=True):
            slips = evidence.rows[(evidence.labels != truth[evidence.rows]).any(axis=1)]
            doubted = engine.doubted(2 * len(slips)) if len(slips) else []
            yield (
                n,
                evidence,
                classifier,
                {"slips": len(slips), "doubted": int(np.isin(slips, doubted).sum())},
            )


def judge(chances, classifier: Classifier, test: Sounds, columns=slice(None)) -> dict[str, float]:
    """The scores of probabilities for these classes, and a tally of those of 0.8 or more."""
    truth, counted = test.truth[:, columns], ~test.unclear[:, columns]
    scores = score(chances, classifier.decide(chances), truth, counted, exclusive=classifier.exclusive)
    sure = (chances >= 0.8) & counted
    tally = {"sure": sure.sum(), "claimed": chances[sure].sum(), "right": truth[sure].sum()}
    return {"score": next(iter(scores.values()))} | scores | {name: float(n) for name, n in tally.items()}


def _curve(played, test: Sounds, columns=slice(None)) -> Curve:
    return {
        n: judge(classifier.predict_proba(test.vectors), classifier, test, columns) | slips
        for n, _, classifier, slips in played
    }


def clips(run: Run, *, name: str, parts: bool = True) -> Curve:
    """Exclusive classes from no labels. `dal` cannot start so, and is given one clip of each class."""
    pool, test = sounds.fold(name, run.case, run.embedder)
    start = starting_rows(
        pool.truth, int(run.method == "dal"), np.random.default_rng(run.seed), exclusive=True
    )
    vectors = pool.pool if parts else ArrayPool(pool.vectors)
    return _curve(run.play(vectors, pool.truth, start, exclusive=True), test)


def one_class(run: Run) -> Curve:
    """One of the soundscapes' sounds, from a positive and a negative."""
    pool, test = run.soundscapes()
    return _curve(run.play(pool.pool, pool.truth[:, [run.case]], run.first_pair(pool)), test, [run.case])


def all_classes(run: Run) -> Curve:
    """All of the soundscapes' sounds, from no labels."""
    pool, test = run.soundscapes()
    return _curve(run.play(pool.pool, pool.truth, no_rows()), test)


def one_bird(run: Run) -> Curve:
    """One class from a positive and a negative. A test recording scores as its best window."""
    pool, test = run.birds()
    heard = test.by_recording((test.truth | test.unclear)[:, run.case])
    curve = {}
    for n, _, classifier, slips in run.play(pool.pool, pool.truth[:, [run.case]], run.first_pair(pool)):
        chances = classifier.predict_proba(test.vectors)
        by_recording = average_precision(test.by_recording(chances[:, 0]), heard)
        curve[n] = judge(chances, classifier, test, [run.case]) | slips | {"score": by_recording}
    return curve


def all_birds(run: Run) -> Curve:
    """All 44 classes from no labels. Only the run's half of the species is scored, over windows."""
    pool, test = run.birds()
    scored, curve = sounds.bird_classes(tuning=run.tuning, common=False), {}
    for n, _, classifier, _ in run.play(pool.pool, pool.truth, no_rows()):
        chances, truth = classifier.predict_proba(test.vectors), test.truth[:, scored]
        decided = classifier.decide(chances)[:, scored]
        scores = score(chances[:, scored], decided, truth, np.ones_like(truth), exclusive=False)
        curve[n] = scores | {"score": scores["average_precision"]}
    return curve


def first_positive(run: Run, *, birds: bool) -> Curve:
    """The answers up to a class's first positive, at most the budget, averaged over classes.

    Until then every answer is no, whichever the class, so one series of questions serves them all.
    """
    pool = run.birds()[0] if birds else run.soundscapes()[0]
    truth = pool.truth[:, sounds.bird_classes(tuning=run.tuning, common=True)] if birds else pool.truth
    ((n, evidence, _, _),) = run.play(pool.pool, np.zeros((len(truth), 1), bool), no_rows())
    unfound = ~np.logical_or.accumulate(truth[evidence.rows])
    return {n: {"score": float(1 + unfound[:-1].sum(axis=0).mean())}}


def thinned(run: Run) -> Curve:
    """The score is the number of events found, beyond the one given as an example."""
    pool, events = sounds.thinned(run.soundscapes()[0], run.case, run.seed)
    truth = events[:, None] > 0
    start = starting_rows(truth, 1, np.random.default_rng(run.seed), exclusive=False)
    return {
        n: {"score": len(set(events[evidence.rows]) - {0}) - 1, "events": len(set(events)) - 2}
        for n, evidence, _, _ in run.play(pool, truth, start)
    }


@cache
def _stored(name: str) -> tuple[Pool, np.ndarray]:
    """A stored pool, with the row of the arrays that each of its rows is."""
    pool = earmark.Project.open(data.indexed(name)).pool
    numbers = {path.parts[-2:]: number for number, path in enumerate(sounds.files(name))}
    clips = pool.clips(np.arange(len(pool)))
    return pool, np.array(
        [numbers[clip.path.parts[-2:]] * MINUTE + round(clip.start_s / WINDOW_S) for clip in clips]
    )


def project(run: Run) -> Curve:
    """One sound through `Project`: with 8-bit vectors, sites, times and the class's name."""
    pool, test = run.soundscapes()
    name, (test_pool, test_rows), pool_rows = pool.classes[run.case], _stored("test"), _stored("pool")[1]
    test, curve = test.at(test_rows), {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(data.indexed("pool"), Path(scratch) / "project")
        with earmark.Project.open(folder, seed=run.seed) as survey:
            survey.set_classes([name])
            waiting = survey.pool.clips(np.argsort(pool_rows)[run.first_pair(pool)])
            for n in range(1, max(run.budgets) + 1):
                clip = waiting.pop(0) if waiting else survey.next_clip()
                holds = pool.truth[pool_rows[survey.pool.row_of(clip.stretch)], run.case]
                survey.answer(clip, [name] if holds else [])
                if n in run.budgets:
                    classifier = survey.classifier()
                    curve[n] = judge(
                        classifier.scan(test_pool, 0, len(test_pool)), classifier, test, [run.case]
                    )
    return curve
