"""Runs on labels as people have them in tables: for whole files, or only for what was heard."""

import numpy as np

from benchmarks.labels import sounds
from benchmarks.labels.runs import Curve, Run, judge
from benchmarks.labels.sounds import Sounds
from earmark.learning.engine import Engine
from earmark.learning.evidence import NO, UNKNOWN, YES, Evidence, no_rows


def _fit(run: Run, pool: Sounds, evidence: Evidence):
    engine = Engine(pool.timed_pool, len(pool.classes), exclusive=False, method=run.method)
    engine.teach(evidence)
    return engine.classifier()


def _whole_files(pool: Sounds, labelled: np.ndarray) -> Evidence:
    """A label for each class in each of these rows' recordings, with no word of when, or of the others."""
    recordings = [np.flatnonzero(pool.recording == each) for each in np.unique(pool.recording[labelled])]
    bags = [(column, rows) for rows in recordings for column in np.flatnonzero(pool.truth[rows].any(axis=0))]
    return Evidence(no_rows(), np.empty((0, len(pool.classes)), np.int8), bags)


def _marked(pool: Sounds, labelled: np.ndarray, *, complete: bool) -> Evidence:
    """These rows as a table of events gives them. If it is complete, what it does not mark is absent."""
    labels = np.where(pool.truth, YES, np.where(pool.unclear | (not complete), UNKNOWN, NO)).astype(np.int8)
    rows = labelled[(labels[labelled] != UNKNOWN).any(axis=1)]
    return Evidence(rows, labels[rows])


def _evidence(pool: Sounds, labelled: np.ndarray, table: str) -> Evidence:
    if table == "whole files":
        return _whole_files(pool, labelled)
    return _marked(pool, labelled, complete=table == "complete")


def steady(run: Run, *, table: str) -> Curve:
    """The budget is labelled files. The score is the share of other files whose likeliest class is right."""
    pool, curve = sounds.pump(run.case), {}
    for n in run.budgets:
        labelled = pool.recording // n == run.seed
        classifier = _fit(run, pool, _evidence(pool, np.flatnonzero(labelled), table))
        chances, test = classifier.scan(pool.timed_pool, 0, len(labelled))[~labelled], pool.at(~labelled)
        likeliest = np.add.reduceat(chances, np.unique(test.recording, return_index=True)[1]).argmax(axis=1)
        right = likeliest == test.by_recording(test.truth).argmax(axis=1)
        curve[n] = judge(chances, classifier, test) | {"score": float(right.mean())}
    return curve


def events(run: Run, *, table: str, birds: bool) -> Curve:
    """The budget is labelled recordings. The score is F1 on the test's windows."""
    pool, test = run.birds() if birds else run.soundscapes()
    recordings, curve = np.random.default_rng(run.seed).permutation(np.unique(pool.recording)), {}
    for n in run.budgets:
        labelled = np.flatnonzero(np.isin(pool.recording, recordings[:n]))
        classifier = _fit(run, pool, _evidence(pool, labelled, table))
        scores = judge(classifier.scan(test.timed_pool, 0, len(test.vectors)), classifier, test)
        curve[n] = scores | {"score": scores["f1"]}
    return curve


def steady_answers(run: Run) -> Curve:
    """The same steady sounds, answered clip by clip in a project that does not call them exclusive."""
    pool = sounds.pump(run.case)
    return {
        n: judge(classifier.scan(pool.timed_pool, 0, len(pool.vectors)), classifier, pool)
        for n, _, classifier, _ in run.play(pool.timed_pool, pool.truth, no_rows())
    }
