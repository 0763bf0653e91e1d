"""Pair found events with true ones."""

import numpy as np
from numpy.typing import NDArray

from earmark.learning.spans import TICKS_PER_S, Spans, lengths

_END_SHARE = 0.2  # of a true event's length, by which the ends may differ where that is more than the collar


def match_events(true: Spans, found: Spans, collar_s: float | None = None) -> NDArray[np.intp]:
    """For each found event, the true one that it is right for, or -1. Each true event is used once.

    The true events are in order and apart. A pair must overlap by at least half their union. With `collar_s`,
    their starts must differ by at most that, and their ends by that or a fifth of the true length, as in the
    DCASE challenges (Mesaros, Heittola and Virtanen 2016).

    >>> from earmark.learning.spans import spans
    >>> true, found = spans(0, [1, 5], [2, 6]), spans(0, [1.3, 5.6], [2.1, 6])
    >>> match_events(true, found).tolist(), match_events(true, found, collar_s=0.2).tolist()
    ([0, -1], [-1, -1])
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    collar = round((collar_s or 0) * TICKS_PER_S)
    first = np.searchsorted(true[:, 1], found[:, 0] - collar)
    counts = (np.searchsorted(true[:, 0], found[:, 1] + collar, side="right") - first).clip(0)
    found_at = np.repeat(np.arange(len(found)), counts)
    true_at = np.arange(len(found_at)) + np.repeat(first - np.cumsum(counts) + counts, counts)
    ours, theirs = found[found_at], true[true_at]
    start_error, end_error = np.abs(ours - theirs).T
    if collar_s is None:
        overlap = np.minimum(ours[:, 1], theirs[:, 1]) - np.maximum(ours[:, 0], theirs[:, 0])
        right = overlap >= start_error + end_error
    else:
        right = (start_error <= collar) & (end_error <= np.maximum(collar, _END_SHARE * lengths(theirs)))
    if not right.any():
        return np.full(len(found), -1)
    pairs = csr_array((right[right], (found_at[right], true_at[right])), shape=(len(found), len(true)))
    return np.asarray(maximum_bipartite_matching(pairs, perm_type="column"), np.intp)
