"""Wang et al.'s protocol: a balanced labelled set split by sensor, and a pool from other sensors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from earmark.errors import UsageError
from earmark.learning.engine import Engine
from earmark.learning.evidence import Evidence, no_rows
from earmark.learning.methods.forest import Forest
from earmark.learning.metrics import Numbers, best_threshold, f_measure, mean_and_margin
from earmark.learning.pool import Flags, Floats, Rows
from earmark.learning.simulation.dataset import Part, Source
from earmark.learning.simulation.subset import open_subset
from earmark.learning.trial import Annotator, play, starting_rows

FOLDS, SENSORS, EACH = 5, 15, 20  # EACH is a sensor's positives, and its negatives


class Clips(NamedTuple):
    vectors: Floats
    present: Flags


class Fold(NamedTuple):
    training: Clips
    validation: Clips
    test: Clips


def labelled_set(windows: Part, sites: Rows, most_sensors: int, rng: np.random.Generator) -> list[Rows]:
    """For each of up to `most_sensors` sensors, the positions of equally many positives and negatives."""
    present, sure = windows.truth[:, 0], windows.sure[:, 0]
    sensors = []
    for site in rng.permutation(np.unique(sites)):
        kinds = [
            rng.permutation(np.flatnonzero((sites == site) & sure & kind)) for kind in (present, ~present)
        ]
        if each := min(EACH, *map(len, kinds)):
            sensors.append(np.concatenate([kind[:each] for kind in kinds]))
    if len(sensors[:most_sensors]) < FOLDS:
        raise UsageError(
            f"Five folds need the sound at {FOLDS} labelled sites, apart from the pool's, and there are only "
            f"{len(sensors[:most_sensors])}. Put each site's recordings in a folder of its own."
        )
    return sensors[:most_sensors]


def folds_by_sensor(sensors: Sequence[Clips]) -> list[Fold]:
    """Three fifths of the sensors train, one fifth validates and one tests, in turn."""

    def joined(*fifths: int) -> Clips:
        chosen = [sensor for fifth in fifths for sensor in sensors[fifth % FOLDS :: FOLDS]]
        return Clips(*map(np.concatenate, zip(*chosen, strict=True)))

    return [Fold(joined(k + 2, k + 3, k + 4), joined(k + 1), joined(k)) for k in range(FOLDS)]


class Record(NamedTuple):
    """One model's scores after each round, and how many of its queries held the sound."""

    validation: Floats
    test: Floats
    validation_truth: Flags
    test_truth: Flags
    positive_queries: float
    bounded: bool
    watched: dict[int, Floats]  # by round, the scores of some of the pool's windows


@dataclass(frozen=True)
class WangRun:
    """An annotator's rounds with one method, from one positive and one negative of a training fold."""

    source: Source
    pool: Part
    fold: Fold
    method: str
    error_rate: float
    rounds: int
    seed: int
    watch: tuple[Rows, Sequence[int]] | None = None  # positions in the pool, and rounds

    def __call__(self) -> Record:
        training, validation, test = self.fold
        pool = open_subset(self.source, self.pool.rows)
        tuning = validation.vectors, validation.present[:, None]
        engine = Engine(pool, 1, exclusive=False, method=self.method, seed=self.seed, validation=tuning)
        two = starting_rows(training.present[:, None], 1, np.random.default_rng(self.seed), exclusive=False)
        labels = training.present[two, None].astype(np.int8)
        start = Evidence(no_rows(), labels[:0], outside_vectors=training.vectors[two], outside_labels=labels)
        annotator = Annotator(self.pool.truth, error_rate=self.error_rate, seed=self.seed)
        held_out, scores, watched = np.vstack([validation.vectors, test.vectors]), [], {}
        for evidence, classifier in play(engine, annotator, start, range(3, self.rounds + 3)):
            scores.append(classifier.predict_proba(held_out)[:, 0])
            if self.watch and len(evidence.rows) in self.watch[1]:
                watched[len(evidence.rows)] = classifier.predict_proba(pool.take(self.watch[0]))[:, 0]
        halves = np.split(np.array(scores), [len(validation.present)], axis=1)
        share = float(self.pool.truth[evidence.rows].mean())
        return Record(halves[0], halves[1], validation.present, test.present, share, engine.bounded, watched)


def reference(fold: Fold, seed: int) -> Record:
    """The forest trained on all of a fold's training labels."""
    training, validation, test = fold
    forest = Forest(training.vectors, training.present.astype(np.int64), 2, n_trees=100, seed=seed)
    scores = forest(validation.vectors)[None, :, 1], forest(test.vectors)[None, :, 1]
    return Record(*scores, validation.present, test.present, np.nan, False, {})


class Outcome:
    """Models judged together: each round has one threshold, tuned on their mean validation score."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        truths = [record.validation_truth for record in records]
        by_round = zip(*(record.validation for record in records), strict=True)
        self.thresholds = np.array([best_threshold(scores, truths) for scores in by_round], np.float32)
        self.f_measures: Numbers = np.array(  # models by rounds
            [f_measure(record.test >= self.thresholds[:, None], record.test_truth) for record in records]
        )
        self.curve, self.margins = mean_and_margin(self.f_measures)
        self.positive_queries = float(np.mean([record.positive_queries for record in records]))
