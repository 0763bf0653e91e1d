"""A project's stored vectors as a learner's pool, and the way between its rows and recordings."""

import hashlib
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.learning.pool import Floats, Places, Rows
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.settings import Settings
from earmark.store import Store
from earmark.store.vectors import Run

Seconds = NDArray[np.float64]


class _Layout(NamedTuple):
    """An entry for each recording, in row order. It is replaced whole, so threads need no lock."""

    recording: Rows
    site: Rows
    duration_s: Seconds
    stored_row: Rows  # its first row in the shards, which keep gaps where vectors were dropped
    edges: Rows  # its first row in the pool; the last entry is the pool's length
    bounds: Seconds  # every window's start and end, if they follow no grid


class StoredPool:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.settings = settings
        self.width, self.parts = sum(settings.depths), tuple(settings.depths)
        self.origin = self  # a frozen pool shares the rows of the one that it was taken from
        self.sites: dict[str | None, int] = {}
        self._store = store
        store.vectors.check()
        self._revision = store.vectors.revision
        self._shards = store.vectors.shards()
        self._position: dict[int, int] = {}
        self._frozen: StoredPool | None = None
        self._last_bounds: tuple[int, Seconds, Seconds] | None = None
        nothing = np.empty(0, np.int64)
        empty = _Layout(nothing, nothing, np.empty(0), nothing, np.zeros(1, np.int64), np.empty((0, 2)))
        self._layout = self._extended(empty, store.vectors.runs())

    def catch_up(self) -> bool:
        """Take in newly indexed recordings. False means that rows were dropped, so a new pool is needed."""
        revision, layout = self._store.vectors.revision, self._layout
        if revision[0] != self._revision[0]:
            runs = self._store.vectors.runs()[: len(layout.recording)]
            if not runs or [run.first_row for run in runs] != layout.stored_row.tolist():
                return False
            layout = layout._replace(site=self._site_numbers(runs))
        if revision != self._revision:
            start_row = int(layout.stored_row[-1]) + 1 if len(layout.recording) else 0
            self._layout = self._extended(layout, self._store.vectors.runs(start_row=start_row))
            self._revision = revision
        return True

    def frozen(self) -> "StoredPool":
        """The pool as it is now, which indexing never changes. It is the same object until the pool grows."""
        if self._frozen is None or self._frozen._layout is not self._layout:
            frozen = copy(self)
            frozen._position, frozen.sites, frozen._frozen = dict(self._position), dict(self.sites), None
            self._frozen = frozen
        return self._frozen

    @property
    def edition(self) -> int:
        """It changes when rows are dropped or edited, and not when they are added."""
        return self._revision[0]

    @property
    def recording_ids(self) -> Rows:
        """In the order of their rows."""
        return self._layout.recording

    @property
    def vector_kind(self) -> str:
        """The same for two pools if a classifier of one can read the other's vectors."""
        codec = self._shards.codec
        digest = hashlib.sha256(codec.centre.tobytes() + codec.spread.tobytes())
        digest.update(repr(self.settings.windowing).encode())
        return digest.hexdigest()

    @property
    def fingerprint(self) -> str:
        """The same for the same windows with the same vectors, in any process."""
        layout = self._layout
        digest = hashlib.sha256(self.vector_kind.encode())
        for column in (layout.recording, layout.stored_row, layout.edges):
            digest.update(column.tobytes())
        return digest.hexdigest()

    def __len__(self) -> int:
        return int(self._layout.edges[-1])

    def take(self, rows: Rows) -> Floats:
        layout = self._layout
        position = layout.edges.searchsorted(rows, "right") - 1
        return self._shards.take(layout.stored_row[position] + rows - layout.edges[position])

    def dot(self, start: int, stop: int, weights: Floats) -> Floats:
        layout = self._layout
        products = np.empty((stop - start, weights.shape[1]), np.float32)
        first, last = layout.edges.searchsorted([start, stop - 1], "right") - 1
        shifts = layout.stored_row[first : last + 1] - layout.edges[first : last + 1]
        gaps = np.flatnonzero(np.diff(shifts)) + 1
        cuts = [start, *layout.edges[first + gaps].tolist(), stop]
        for low, high, shift in zip(
            cuts, cuts[1:], np.append(shifts[:1], shifts[gaps]).tolist(), strict=False
        ):
            self._shards.dot(low + shift, weights, out=products[low - start : high - start])
        return products

    def places(self, rows: Rows) -> Places:
        layout = self._layout
        position = layout.edges.searchsorted(rows, "right") - 1
        first_row, stop_row = layout.edges[position], layout.edges[position + 1]
        if len(layout.bounds):
            start_s, end_s = layout.bounds[rows].T
        else:
            start_s, end_s = self.settings.windowing.bounds(rows - first_row, layout.duration_s[position])
        return Places(layout.recording[position], layout.site[position], start_s, end_s, first_row, stop_row)

    def rows_of(self, recording_id: int) -> range:
        """A recording's rows: none if it has no vectors."""
        position, edges = self._position.get(recording_id), self._layout.edges
        return range(0) if position is None else range(*edges[position : position + 2].tolist())

    def window_bounds(self, recording_id: int) -> tuple[Seconds, Seconds]:
        """The starts and ends of a recording's windows. Both ascend."""
        known = self._last_bounds
        if known is None or known[0] != recording_id:
            rows = self.rows_of(recording_id)
            places = self.places(np.arange(rows.start, rows.stop))
            known = self._last_bounds = recording_id, places.start_s, np.maximum.accumulate(places.end_s)
        return known[1:]

    def overlapping(self, stretch: Stretch) -> tuple[Rows, Seconds, Seconds]:
        """The rows whose windows overlap a stretch, with their starts and ends."""
        span, windowing = self.rows_of(stretch.recording_id), self.settings.windowing
        if windowing.window_s and windowing.hop_s and not len(self._layout.bounds):
            first = max(0, int((stretch.start_s - windowing.window_s) / windowing.hop_s))
            span = span[first : int((stretch.end_s + windowing.window_s) / windowing.hop_s) + 2]
        rows = np.arange(span.start, span.stop)
        places = self.places(rows)
        touched = (places.end_s > stretch.start_s + 1e-6) & (places.start_s < stretch.end_s - 1e-6)
        return rows[touched], places.start_s[touched], places.end_s[touched]

    def row_of(self, stretch: Stretch) -> int | None:
        """The row whose window fits a stretch best, if any overlaps it."""
        rows, start_s, end_s = self.overlapping(stretch)
        misfit = np.abs(start_s - stretch.start_s) + np.abs(end_s - stretch.end_s)
        return int(rows[misfit.argmin()]) if len(rows) else None

    def clips(self, rows: Sequence[int] | Rows, reason: str = "") -> list[Clip]:
        places = self.places(np.asarray(rows, np.int64))
        return [
            Clip(self._store.recordings.get(recording_id), start_s, end_s, reason)
            for recording_id, start_s, end_s in map(
                Stretch.of, places.recording.tolist(), places.start_s, places.end_s
            )
        ]

    def _site_numbers(self, runs: list[Run]) -> Rows:
        return np.array([self.sites.setdefault(run.site, len(self.sites)) for run in runs], np.int64)

    def _extended(self, layout: _Layout, runs: list[Run]) -> _Layout:
        if not runs:
            return layout
        recording, stored_row, windows, duration_s, _, bounds = zip(*runs, strict=True)
        added = _Layout(
            np.array(recording),
            self._site_numbers(runs),
            np.array(duration_s),
            np.array(stored_row),
            layout.edges[-1] + np.cumsum(windows),
            np.frombuffer(b"".join(filter(None, bounds)), "<f8").reshape(-1, 2),
        )
        self._position.update((each, at) for at, each in enumerate(recording, len(layout.recording)))
        return _Layout._make(map(np.concatenate, zip(layout, added, strict=True)))
