"""How far a window is from the groups of windows that a model was taught on.

Vectors are whitened by the covariance within the groups (Mahalanobis distance, with shrinkage). Two
measures are taken there, since neither serves alone. The distance to the nearest centre notices fine changes
in a steady sound. The angle to the nearest centre notices a new kind among varied sounds.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from earmark.learning.pool import Floats, Rows

AXES = 64  # directions of variation within groups that are whitened; the rest count as they are
SPARE_AXES = 10
SHRINKAGE = 5.0  # a direction is halved in variance when it has this many times the mean variance
FALSE_ALARMS = 0.003  # the share of held-out windows that each measure's limit leaves outside
FOLDS = 5
ENOUGH_RECORDINGS = 200  # to read a limit from their quantile, with no allowance for a small sample
WIDEST = 2.5  # times the median: the limit where few recordings leave it in doubt
EXTRA_CENTRES = 64
NO_LIMIT = 1e9


class Examples(NamedTuple):
    """Windows of known sound: each one's vector, its group (such as its class), and its recording."""

    vectors: Floats
    groups: Rows
    recordings: Rows

    def at(self, index: np.ndarray) -> "Examples":
        """Those at these positions, or where this mask is set."""
        return Examples._make(column[index] for column in self)

    def then(self, others: "Examples") -> "Examples":
        """These, followed by the others."""
        return Examples._make(np.r_[own, other] for own, other in zip(self, others, strict=True))


@dataclass(frozen=True, eq=False)
class Novelty:
    """Scores windows by their novelty: about 0 for a typical taught one, and over 1 for an unfamiliar one."""

    origin: Floats
    scale: Floats  # for each number, one over its spread within groups
    axes: Floats  # numbers by directions, orthonormal
    damping: Floats  # the share of each direction's square that whitening removes
    centres: Floats  # centres by numbers, less the origin and scaled
    reaches: Floats  # how far each centre's own windows lie from it, relative to the others'
    medians: Floats  # of the logarithms of the two measures, on held-out recordings
    margins: Floats  # from those medians to their limits

    @classmethod
    def fit(cls, examples: Examples, *, exclusive: bool, answered: int = 0) -> "Novelty | None":
        """Learn the groups, and limits from held-out recordings. None if nothing can be held out.

        Only `exclusive` classes all lie away from their common mean, as the second measure needs.
        If only the first `answered` examples were answered, the rest were admitted for being familiar and
        would set the limits too close. So the limits also allow for the answered ones alone.
        """
        scored, measures, n_recordings = _held_out(examples)
        if len(scored) < 3:
            return None
        model = cls._of_groups(examples)
        reaches = _reaches(examples.groups, scored, measures[:, 0])
        positions = np.unique(examples.groups, return_inverse=True)[1]
        measures[:, 0] -= np.log(reaches[positions[scored]])
        medians = np.median(measures, axis=0)
        margins = np.array([_margin(column, n_recordings) for column in measures.T], np.float32)
        if np.count_nonzero(scored < answered) >= 3:
            unselected = measures[scored < answered]
            n_answered = min(n_recordings, len(np.unique(examples.recordings[:answered])))
            limits = np.median(unselected, axis=0) + [_margin(column, n_answered) for column in unselected.T]
            margins = np.maximum(margins, limits - medians, dtype=np.float32)
        if not exclusive or len(reaches) < 2:
            margins[1] = NO_LIMIT
        return replace(model, reaches=reaches, medians=medians, margins=margins)

    def with_centres_at(self, vectors: Floats) -> "Novelty":
        """Also know these windows: the strangest of them, if unfamiliar, become centres of their own."""
        model = self
        for _ in range(EXTRA_CENTRES):
            scores = model.score(vectors)
            if not len(scores) or scores.max() <= 1:
                break
            centre = (vectors[scores.argmax()] - self.origin) * self.scale
            # Two windows of one sound lie further apart than either does from their centre.
            reaches = np.append(model.reaches, np.float32(np.sqrt(2)))
            model = replace(model, centres=np.vstack([model.centres, centre]), reaches=reaches)
            vectors = vectors[scores > 1]
        return model

    def score(self, vectors: Floats) -> Floats:
        """Each window's novelty."""
        scores: Floats = ((self.measures(vectors) - self.medians) / self.margins).max(axis=1)
        return scores

    def measures(self, vectors: Floats) -> Floats:
        """Windows by two: the logarithms of the distance, and of the chord, to the nearest centre."""
        points = (vectors - self.origin) * self.scale
        along = points @ self.axes
        squares = np.einsum("ij,ij->i", points, points) - np.square(along) @ self.damping
        squares = np.maximum(squares, 1e-6)[:, None]
        weights, centre_squares = self.whitened_centres()
        products = points @ weights
        distances = ((squares - 2 * products + centre_squares) / np.square(self.reaches)).min(axis=1)
        chords = 2 - 2 * (products / np.sqrt(squares * centre_squares)).max(axis=1)
        measures: Floats = 0.5 * np.log(np.maximum(np.column_stack([distances, chords]), 1e-6))
        return measures

    def whitened_centres(self) -> tuple[Floats, Floats]:
        """Weights that give a point's whitened product with each centre, and the centres' squared lengths."""
        removed: Floats = np.matmul(self.centres @ self.axes * self.damping, self.axes.T)
        weights = self.centres - removed
        return weights.T, np.maximum(np.einsum("ij,ij->i", weights, self.centres), 1e-6)

    @classmethod
    def _of_groups(cls, examples: Examples) -> "Novelty":
        """The whitening and the centres, with no limits yet."""
        vectors = examples.vectors
        groups, positions = np.unique(examples.groups, return_inverse=True)
        means = np.stack([vectors[positions == at].mean(axis=0) for at in range(len(groups))])
        deviations = vectors - means[positions]
        overall = vectors.std(axis=0)
        typical = np.median(overall[overall > 0]) if overall.any() else np.float32(1)
        # A few windows understate the spread of some numbers, so each borrows a little from the overall one.
        borrowed = np.square(overall + typical) / len(vectors) + np.square(0.05 * typical)
        scale = 1 / np.sqrt(np.square(deviations).mean(axis=0) + borrowed)
        deviations *= scale
        singular, axes = _leading_axes(deviations, min(AXES, *vectors.shape))
        variances = np.square(singular) / len(vectors)
        damping = variances / (variances + SHRINKAGE * np.square(deviations).mean() + 1e-6)
        origin = vectors.mean(axis=0)
        return cls(
            origin=origin,
            scale=scale,
            axes=np.ascontiguousarray(axes.T),
            damping=np.minimum(damping, 0.999),  # beyond that, subtracting it leaves only rounding error
            centres=(means - origin) * scale,
            reaches=np.ones(len(groups), np.float32),
            medians=np.zeros(2, np.float32),
            margins=np.ones(2, np.float32),
        )


def _leading_axes(points: Floats, n: int) -> tuple[Floats, Floats]:
    """The largest singular values and their axes, by a randomised SVD (Halko et al. 2011).

    scikit-learn has one, but importing it would add seconds to every command that gives events.
    """
    is_wide = len(points) < points.shape[1]
    tall = points.T if is_wide else points
    probes = np.random.RandomState(0).normal(size=(tall.shape[1], n + SPARE_AXES)).astype(np.float32)
    basis, _ = np.linalg.qr(tall @ (tall.T @ (tall @ probes)))
    left, singular, right = np.linalg.svd(basis.T @ tall, full_matrices=False)
    axes = (basis @ left).T if is_wide else right
    return singular[:n], axes[:n]


def _held_out(examples: Examples) -> tuple[Rows, Floats, int]:
    """Cross-validate by recording. Gives the examples measured, their measures, and how many recordings.

    An example is measured only if its group is also in other recordings. Where none is, windows are held
    out instead, and count as one recording.
    """
    scored, measures = _cross_validate(examples, examples.recordings)
    if len(scored) >= 3:
        return scored, measures, len(np.unique(examples.recordings[scored]))
    return *_cross_validate(examples, np.arange(len(examples.groups))), 1


def _cross_validate(examples: Examples, units: Rows) -> tuple[Rows, Floats]:
    """Each fold is a run of each group's units: neighbours often share a source, and would flatter."""
    _, first, positions = np.unique(units, return_index=True, return_inverse=True)
    unit_folds = np.zeros(len(first), np.int64)
    for group in np.unique(examples.groups):
        own = np.flatnonzero(examples.groups[first] == group)
        unit_folds[own] = (np.arange(len(own)) * min(FOLDS, len(own)) // max(1, len(own)) + group) % FOLDS
    folds = unit_folds[positions]
    scored, measures = [np.empty(0, np.int64)], [np.empty((0, 2), np.float32)]
    for fold in range(FOLDS):
        rest = examples.at(folds != fold)
        held = np.flatnonzero((folds == fold) & np.isin(examples.groups, rest.groups))
        if len(held):
            scored.append(held)
            measures.append(Novelty._of_groups(rest).measures(examples.vectors[held]))
    return np.concatenate(scored), np.concatenate(measures)


def _reaches(groups: Rows, scored: Rows, log_distances: Floats) -> Floats:
    """Each group's median held-out distance over everyone's, drawn toward 1 where it has few windows."""
    excess = log_distances - np.median(log_distances)
    own = [excess[groups[scored] == group] for group in np.unique(groups)]
    logs = [np.median(each) * len(each) / (len(each) + 10) if len(each) else 0 for each in own]
    return np.exp(np.array(logs, np.float32))


def _margin(measures: Floats, n_recordings: int) -> float:
    """How far above the median of held-out `measures` their limit lies.

    From few recordings a far quantile cannot be read, so it is Student's prediction bound.
    """
    from scipy.special import stdtrit

    median, ninetieth, far = np.quantile(measures, [0.5, 0.9, 1 - FALSE_ALARMS])
    margin = far - median
    if n_recordings < 2:
        margin = np.log(WIDEST)
    elif n_recordings < ENOUGH_RECORDINGS:
        spread = (ninetieth - median) / 1.28  # of the upper side alone, as the measures are skewed
        bound = spread * stdtrit(n_recordings - 1, 1 - FALSE_ALARMS) * np.sqrt(1 + 1 / n_recordings)
        bound = min(bound, np.log(WIDEST))
        margin = np.clip(margin, bound, 2 * bound)  # one stray answer must not set the limit
    return max(float(margin), 0.02)
