"""The guard's rule, which `detect`, `predict` and the exported graph all follow.

A familiar window keeps the classifier's scores. An unfamiliar one holds a class only if it stands out from
its background as that class's examples did. Silence holds no class, unless one was taught on silence.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from earmark.learning.guard.contrast import SPAN, SURE_COSINE, Contrast, span_sums
from earmark.learning.guard.novelty import Novelty
from earmark.learning.pool import Flags, Floats, Pool, Rows, blocks

SHORTEST_BACKGROUND = 4  # windows; against fewer, a match alone reports no call
_ROWS_AT_ONCE = 1024


def unknown_label(classes: Sequence[str]) -> str:
    """The label for a sound like none of these classes, which is never one of their names.

    >>> unknown_label(["normal", "leak"]), unknown_label(["normal", "Unknown"])
    ('unknown', 'unknown (not taught)')
    """
    label, taken = "unknown", {name.casefold() for name in classes}
    while label in taken:
        label += " (not taught)"
    return label


class Judged(NamedTuple):
    """Some windows, after the guard."""

    scores: Floats  # windows by classes; with overlapping classes, 0 for what cannot be judged
    unknown: Flags  # with exclusive classes, windows like none of them; their scores show the nearest
    unfamiliar: Flags  # audible windows to report as unfamiliar: unknown ones, or a new background


def side_by_side(parts: Sequence[Judged], columns: Rows) -> Judged:
    """Join what several classifiers say of the same windows, and take these columns of all their scores."""
    return Judged(
        np.hstack([part.scores for part in parts])[:, columns],
        np.logical_and.reduce([part.unknown for part in parts]),
        np.logical_and.reduce([part.unfamiliar for part in parts]),
    )


@dataclass(frozen=True, eq=False)
class Guard:
    """Corrects a classifier's scores for windows that it cannot judge. Make one with `fit_guard`."""

    novelty: Novelty | None  # None if there were too few windows to tell what is familiar
    contrast: Contrast
    thresholds: Floats  # the classifier's own, which a call found by contrast alone is given as its score
    silent: Floats  # 1 for a class that was taught on silence
    exclusive: bool

    def judge(self, vectors: Floats, scores: Floats, dead: Flags) -> Judged:
        """Judge one recording's consecutive windows, of which the `dead` ones are silence or a flat line.

        A window's result depends on the `SPAN` windows up to it, or on the recording's first `SPAN`.
        """
        strange = self.strange(vectors) & ~dead
        if not strange.any():
            return self._silenced(Judged(scores, strange, strange), dead)
        cosines, matches = self.contrast.match(vectors)
        counts, sizes = span_sums(strange)
        new_background = counts == sizes
        sure = matches & (cosines >= SURE_COSINE) & (self.contrast.distinct > 0)
        sure[~new_background | (sizes < SHORTEST_BACKGROUND)] = False
        if self.exclusive:
            found = np.count_nonzero(sure, axis=1) > 0
            best = np.where(sure, cosines, 0).argmax(axis=1)[:, None] == np.arange(scores.shape[1])
            scores = np.where(found[:, None], (scores + 2 * best) / 3, scores).astype(np.float32)
            return self._silenced(Judged(scores, strange & ~found, strange & ~found), dead)
        scores = np.maximum(scores * (matches | ~strange[:, None]), sure * self.thresholds)
        return self._silenced(Judged(scores, np.zeros_like(dead), new_background), dead)

    def scan(self, pool: Pool, start: int, scores: Floats, thresholds: Floats, dead: Flags) -> Judged:
        """What `judge` gives, for whole recordings of a pool from row `start`, reading few of their vectors.

        With overlapping classes, a score under its threshold may be left as it was.
        """
        result = Judged(scores.copy(), np.zeros_like(dead), np.zeros_like(dead))
        flagged = (np.count_nonzero(scores >= thresholds, axis=1) > 0) | self.exclusive
        for first, last, context in self._doubtful_runs(pool, start, flagged, dead):
            heard = slice(context - start, last - start)
            judged = self.judge(pool.take(np.arange(context, last)), scores[heard], dead[heard])
            for whole, part in zip(result, judged, strict=True):
                whole[first - start : last - start] = part[first - context :]
        return self._silenced(result, dead)

    def strange(self, vectors: Floats) -> Flags:
        """Which windows are far from all that was taught."""
        if self.novelty is None:
            return np.zeros(len(vectors), bool)
        return self.novelty.score(vectors) > 1

    def to_arrays(self) -> dict[str, Floats]:
        """All that `from_arrays` needs. Model files store these, so their names are fixed."""
        parts = {"novelty": self.novelty, "contrast": self.contrast}
        inner = {
            f"{name}.{key}": value
            for name, part in parts.items()
            if part
            for key, value in vars(part).items()
        }
        return inner | {"thresholds": self.thresholds, "silent": self.silent}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats], *, exclusive: bool) -> "Guard":
        """The guard that gave these arrays. Raises KeyError if one is missing."""
        contrast = Contrast(*(arrays[f"contrast.{each.name}"] for each in fields(Contrast)))
        novelty = None
        if "novelty.origin" in arrays:
            novelty = Novelty(*(arrays[f"novelty.{each.name}"] for each in fields(Novelty)))
        return cls(novelty, contrast, arrays["thresholds"], arrays["silent"], exclusive)

    def _silenced(self, judged: Judged, dead: Flags) -> Judged:
        """Give dead windows the class that was taught on silence, or else none."""
        if not dead.any():
            return judged
        if self.exclusive and not self.silent.any():
            return judged._replace(unknown=judged.unknown | dead)
        return judged._replace(scores=np.where(dead[:, None], self.silent, judged.scores))

    def _doubtful_runs(
        self, pool: Pool, start: int, flagged: Flags, dead: Flags
    ) -> Iterator[tuple[int, int, int]]:
        """Runs of rows where `judge` may change a decision: first row, stop, and where its context starts.

        Recordings are taken in pieces of `SPAN` windows. A piece is in doubt if one of its flagged windows is
        strange, or its first, which lies in the background of all the others.
        """
        rows = np.arange(start, start + len(flagged))
        places = pool.places(rows)
        firsts, stops = (rows, rows + 1) if places is None else (places.first_row, places.stop_row)
        pieces = rows - (rows - firsts) % SPAN
        probed = rows[(flagged | (rows == pieces)) & ~dead]
        strange = [self.strange(pool.take(probed[a:b])) for a, b in blocks(0, len(probed), _ROWS_AT_ONCE)]
        doubtful: Rows = np.unique(pieces[probed[np.concatenate([dead[:0], *strange])] - start])
        for first in doubtful.tolist():
            at = first - start
            yield first, min(first + SPAN, int(stops[at])), max(first - SPAN, int(firsts[at]))
