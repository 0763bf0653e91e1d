"""Learn a guard from a pool and what people said of it."""

from collections.abc import Callable

import numpy as np

from earmark.learning.candidates import sample_rows
from earmark.learning.classifier import Classifier
from earmark.learning.evidence import NO, YES, Evidence, no_rows, representative
from earmark.learning.guard.contrast import Contrast, spans
from earmark.learning.guard.novelty import Examples, Novelty
from earmark.learning.guard.rule import Guard
from earmark.learning.pool import Flags, Floats, Pool, Rows

MOST_ANSWERED = 2000
SAMPLED = 1000  # windows of the pool, answered or not
TEMPLATE_EXAMPLES = 48  # for each class
LONGEST_BAG = 256  # windows of a long stretch that are searched for its example
ADMITTED = 0.6  # the most novelty of an unanswered window that counts as known; more lets a new kind in
WELL_TAUGHT = 10  # recordings of an exclusive class, after which unanswered ones add nothing to it


def fit_guard(
    pool: Pool,
    evidence: Evidence,
    classifier: Classifier,
    *,
    n_rows: int | None = None,
    spread: Floats | None = None,
    is_dead: Callable[[Rows], Flags] = lambda rows: np.zeros(len(rows), bool),
) -> Guard:
    """Learn what is familiar: the answered windows, and those of the pool that are like them.

    Only the first `n_rows` of the pool count, if that is given.
    `spread` is each number's spread on sounds in general, and `is_dead` tells which rows are silence.
    """
    n_classes = evidence.labels.shape[1]
    rows, labels = _answered(evidence, exclusive=classifier.exclusive)
    audible = ~is_dead(rows)
    rows, labels = rows[audible], labels[audible]
    chosen = representative(labels, MOST_ANSWERED)
    rows, labels = rows[chosen], labels[chosen]
    answered = Examples(pool.take(rows), _groups(labels == YES), _recordings(pool, rows))

    sample = sample_rows(n_rows or len(pool), SAMPLED, seed=0)
    if (audible := ~is_dead(sample)).any():
        sample = sample[audible]
    vectors = pool.take(sample)
    guessed = classifier.decide(classifier.at(pool, sample))
    unanswered = Examples(vectors, _groups(guessed), _recordings(pool, sample)).at(~np.isin(sample, rows))

    outside, outside_labels = evidence.outside_vectors, evidence.outside_labels
    if outside is None or outside_labels is None:
        outside, outside_labels = vectors[:0], labels[:0]
    novelty = _novelty(answered, unanswered, exclusive=classifier.exclusive)
    if novelty is not None:
        novelty = novelty.with_centres_at(np.concatenate([answered.vectors, outside]))

    usual = vectors.mean(axis=0)
    scale: Floats = np.reciprocal(vectors.std(axis=0) + 1e-6 if spread is None else spread)
    examples = []
    for column in range(n_classes):
        own = _clearest_examples(pool, evidence, classifier, column)
        own = own[~is_dead(own)]
        differences = [_differences(pool, own, usual), outside[outside_labels[:, column] == YES] - usual]
        examples.append(np.concatenate(differences) * scale)
    ordinary = _differences(pool, sample[:: 1 + len(sample) // 100], usual) * scale
    contrast = Contrast.fit(usual, scale, examples, ordinary)
    silent = _taught_on_silence(evidence, is_dead)
    thresholds = classifier.thresholds.clip(0, 1).astype(np.float32)
    return Guard(novelty, contrast, thresholds, silent.astype(np.float32), classifier.exclusive)


def _answered(evidence: Evidence, *, exclusive: bool) -> tuple[Rows, np.ndarray]:
    """The rows that people have heard, with their labels.

    With exclusive classes, a label for a long stretch is taken to hold for each of its windows.
    """
    rows, labels = evidence.rows, evidence.labels
    if exclusive:
        named = (labels == YES).any(axis=1)
        rows, labels = rows[named], labels[named]
    columns = np.arange(labels.shape[1])
    bag_rows = np.concatenate([no_rows(), *(bag for _, bag in evidence.bags)])
    bag_classes = np.repeat([column for column, _ in evidence.bags], [len(bag) for _, bag in evidence.bags])
    kept = sample_rows(len(bag_rows), 4 * MOST_ANSWERED, seed=0)
    bag_labels = np.where(exclusive & (bag_classes[kept, None] == columns), YES, NO).astype(np.int8)
    rows, first = np.unique(np.concatenate([rows, bag_rows[kept]]), return_index=True)
    return rows, np.concatenate([labels, bag_labels])[first]


def _clearest_examples(pool: Pool, evidence: Evidence, classifier: Classifier, column: int) -> Rows:
    """The latest windows that hold a class. Where they are few, the likeliest of each long stretch too."""
    rows = evidence.rows[evidence.labels[:, column] == YES][-TEMPLATE_EXAMPLES:]
    bags = [bag for each, bag in evidence.bags if each == column][: TEMPLATE_EXAMPLES - len(rows)]
    bags = [bag[:: 1 + len(bag) // LONGEST_BAG] for bag in bags]
    likeliest = [bag[classifier.at(pool, bag)[:, column].argmax()] for bag in bags]
    return np.append(rows, likeliest).astype(np.int64)


def _taught_on_silence(evidence: Evidence, is_dead: Callable[[Rows], Flags]) -> Flags:
    """The classes that people gave to most of the silence they heard, and not as a stray answer.

    A label for a longer stretch counts only if all of the stretch is silent.
    """
    dead, yes = is_dead(evidence.rows), evidence.labels == YES
    examples, silent_examples = yes.sum(axis=0), yes[dead].sum(axis=0)
    bag_rows = np.concatenate([no_rows(), *(bag[[0, len(bag) // 2, -1]] for _, bag in evidence.bags)])
    silent_probes = np.count_nonzero(is_dead(bag_rows).reshape(-1, 3), axis=1)
    for (column, bag), probes in zip(evidence.bags, silent_probes, strict=True):
        examples[column] += 1
        silent_examples[column] += bool(probes == 3 and is_dead(bag).all())
    taught: Flags = (2 * silent_examples > silent_examples.sum()) & (4 * silent_examples >= examples)
    return taught


def _novelty(answered: Examples, unanswered: Examples, *, exclusive: bool) -> Novelty | None:
    """Fit to the answered windows, and again with the unanswered ones that the first fit finds familiar."""
    first = Novelty.fit(answered, exclusive=exclusive)
    if exclusive:
        taught_in = np.unique(np.column_stack([answered.groups, answered.recordings]), axis=0)[:, 0]
        groups, counts = np.unique(taught_in, return_counts=True)
        unanswered = unanswered.at(~np.isin(unanswered.groups, groups[counts >= WELL_TAUGHT]))
    if first is not None:
        unanswered = unanswered.at(first.score(unanswered.vectors) <= ADMITTED)
    if not len(unanswered.groups):
        return first
    return Novelty.fit(answered.then(unanswered), exclusive=exclusive, answered=len(answered.groups))


def _groups(present: Flags) -> Rows:
    """Each window's first class, or -1 if it has none."""
    return np.where(present.any(axis=1), present.argmax(axis=1), -1)


def _recordings(pool: Pool, rows: Rows) -> Rows:
    places = pool.places(rows)
    return rows if places is None else places.recording


def _differences(pool: Pool, rows: Rows, usual: Floats) -> Floats:
    """Each row's vector less the mean of its background's, or less `usual` if it has no neighbours."""
    vectors, places = pool.take(rows), pool.places(rows)
    backgrounds = np.tile(usual, (len(rows), 1))
    if places is not None:
        starts, stops = spans(rows - places.first_row, places.stop_row - places.first_row)
        for at in np.flatnonzero(stops - starts > 1):
            span = places.first_row[at] + np.arange(starts[at], stops[at])
            backgrounds[at] = pool.take(span[span != rows[at]]).mean(axis=0)
    return vectors - backgrounds
