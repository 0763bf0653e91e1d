"""People's answers override the calls that the model found."""

from typing import NamedTuple

import numpy as np

from earmark.learning.events import Records, events_at, in_order, places_of
from earmark.learning.spans import Spans, lengths, meets, shared, subtract, union


class Corrections(NamedTuple):
    """What people said of one class in one recording."""

    marks: Records  # calls whose edges they gave
    windows: Spans  # stretches that hold calls, with no word of where
    verified: Spans  # events that they were played, and accepted
    no: Spans
    somewhere: Spans  # the whole recording, if it was labelled as a whole


def corrected(calls: Records, said: Corrections, label: int, window: int) -> Records:
    """One class's calls, which are in order and apart, after the answers. `window` is a length in ticks.

    A no removes its time. A mark replaces the calls that it overlaps. A yes confirms the calls in it, and
    is an event itself only if there are none.
    """
    found, marked = places_of(calls), union(places_of(said.marks))
    vouching = np.concatenate([said.windows, said.verified])
    vouching = vouching[~meets(vouching, marked)]
    yes = union(vouching)

    pieces = subtract(found, union(np.concatenate([said.no, marked])))
    source = np.searchsorted(found[:, 0], pieces[:, 0], side="right") - 1
    confirmed = 2 * shared(pieces, yes) >= np.minimum(lengths(pieces), window // 2)
    confirmed |= meets(pieces, union(said.verified))
    mostly_left = 2 * lengths(pieces) > lengths(found[source])
    kept = (lengths(pieces) >= window) | (~meets(found[source], marked) & (mostly_left | confirmed))
    pieces, source, confirmed = pieces[kept], source[kept], confirmed[kept]

    unexplained = union(vouching[~meets(vouching, pieces[confirmed])])
    confirmed |= meets(pieces, unexplained)
    unplaced = unexplained[~meets(unexplained, pieces)]
    if not (len(pieces) or len(unplaced) or len(marked)):
        unplaced = union(said.somewhere)

    events = events_at(np.concatenate([pieces, unplaced]), label)
    events["confirmed"] = np.append(confirmed, np.ones(len(unplaced), bool))
    for name in ("score", "nearest"):
        events[name][: len(pieces)] = calls[name][source]
    events["score"][events["confirmed"]] = 1
    return in_order([events])
