from typing import NamedTuple

import numpy as np
import pytest

from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence
from earmark.learning.pool import ArrayPool, Places

WIDTH, LENGTH = 48, 40  # numbers in a vector, windows in a recording


class Field(NamedTuple):
    """Recordings of steady backgrounds, with two rare sounds in them. Seeds share the sounds alone."""

    pool: ArrayPool
    truth: np.ndarray

    @classmethod
    def make(cls, seed=0, recordings=30, rate=0.03, loudness=6.0):
        rng, rows = np.random.default_rng(seed), np.arange(recordings * LENGTH)
        recording = rows // LENGTH
        truth = rng.random((len(rows), 2)) < rate
        sounds = np.linalg.qr(np.random.default_rng(99).normal(size=(WIDTH, 2))).Q.T
        vectors = rng.normal(size=(len(rows), WIDTH)) + rng.normal(size=(recordings, WIDTH))[recording]
        vectors += loudness * truth @ sounds
        start_s, first = 2.0 * (rows % LENGTH), recording * LENGTH
        return cls(
            ArrayPool(vectors, Places(recording, recording % 6, start_s, start_s + 2, first, first + LENGTH)),
            truth,
        )

    def told(self, rows, **more):
        rows = np.asarray(rows, np.int64)
        return Evidence(rows, self.truth[rows].astype(np.int8), **more)

    def engine(self, evidence=None, **options):
        engine = Engine(self.pool, self.truth.shape[1], exclusive=False, **options)
        if evidence is not None:
            engine.teach(evidence)
        return engine

    def answer(self, engine, n, rows=(), focus=None):
        rows = list(rows)
        for _ in range(n):
            engine.teach(self.told(rows))
            rows.append(engine.propose(focus=focus)[0].row)
        engine.teach(self.told(rows))
        return rows

    def chances(self, engine):
        return engine.classifier().scan(self.pool, 0, len(self.pool))


@pytest.fixture(scope="session")
def make_field():
    return Field.make


@pytest.fixture(scope="session")
def field():
    return Field.make()
