"""Score one recording's or stream's windows as they come, each as soon as later audio cannot change it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.embedders import Session
from earmark.learning.guard import Judged, side_by_side
from earmark.learning.guard.contrast import SPAN
from earmark.learning.pool import Flags, Floats
from earmark.project.portable.head import Head


class WindowScorer:
    """Runs a model's head. Its guards run in NumPy, as they do in a project."""

    def __init__(self, head: Head) -> None:
        self.reach = head.reach
        self._rounding = None if head.rounding is None else Session(head.rounding)
        self._classifiers = [Session(classifier) for classifier in head.classifiers]
        self._guards, self._columns = head.guards, head.columns

    def judge(self, vectors: Floats, dead: Flags) -> Judged:
        """The scores of one recording's consecutive windows, of which the `dead` ones hold no sound."""
        if self._rounding is None:
            return Judged(self._classifiers[0](vectors), np.zeros_like(dead), np.zeros_like(dead))
        rounded = self._rounding(vectors)
        parts = [
            guard.judge(rounded, classifier(rounded), dead)
            for classifier, guard in zip(self._classifiers, self._guards, strict=True)
        ]
        return side_by_side(parts, self._columns)

    def settled_at_start(self, vectors: Floats, dead: Flags) -> int:
        """How many of a recording's first windows need no more of it to show the guard their background."""
        if self._rounding is None or len(vectors) >= SPAN:
            return len(vectors)
        rounded = self._rounding(vectors)
        waits = np.zeros_like(dead)
        for guard in self._guards:
            if not guard.exclusive or guard.contrast.distinct.any():
                waits |= guard.strange(rounded) & ~dead
        return int(np.append(waits, True).argmax())


class EmbeddedWindows(NamedTuple):
    """Consecutive windows of one recording."""

    start_s: NDArray[np.float64]
    end_s: NDArray[np.float64]
    vectors: Floats
    dead: Flags

    def at(self, part: slice) -> "EmbeddedWindows":
        """Those in this range."""
        return EmbeddedWindows._make(column[part] for column in self)

    def then(self, later: "EmbeddedWindows") -> "EmbeddedWindows":
        """These, followed by the later ones."""
        return EmbeddedWindows._make(map(np.concatenate, zip(self, later, strict=True)))


class RollingScorer:
    """Gives what `WindowScorer.judge` gives for a whole recording, holding only a few of its windows."""

    def __init__(self, scorer: WindowScorer) -> None:
        self._scorer = scorer
        self._held: EmbeddedWindows | None = None
        self._given = 0  # of the held windows, those that are kept only as context

    def push(self, windows: EmbeddedWindows | None, *, last: bool) -> tuple[EmbeddedWindows, Judged] | None:
        """Take the next windows, if any, and give those that are now settled, with their scores."""
        if windows is not None:
            self._held = windows if self._held is None else self._held.then(windows)
        if (held := self._held) is None:
            return None
        reach = self._scorer.reach
        settled = len(held.dead)
        if not last:
            settled = min(settled - reach, self._scorer.settled_at_start(held.vectors, held.dead))
        if settled <= self._given:
            return None
        new = slice(self._given, settled)
        judged = Judged._make(column[new] for column in self._scorer.judge(held.vectors, held.dead))
        dropped = max(0, settled - max(reach, SPAN))
        self._held, self._given = held.at(slice(dropped, None)), settled - dropped
        return held.at(new), judged
