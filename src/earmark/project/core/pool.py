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
from earmark.store.recordings import dead_windows
from earmark.store.vectors import StoredRun

Seconds = NDArray[np.float64]


class _Layout(NamedTuple):
    """An entry for each recording, in row order. It is replaced whole, so threads need no lock."""

    recording: Rows
    site: Rows
    duration_s: Seconds
    expansion: NDArray[np.float64]
    stored_row: Rows  # its first row in the shards, which keep gaps where vectors were dropped
    edges: Rows  # its first row in the pool; the last entry is the pool's length
    bounds: Seconds  # every window's start and end, if they follow no grid
    dead: Rows  # the rows of the windows that hold only silence or a flat line

    @classmethod
    def empty(cls) -> "_Layout":
        rows, numbers = np.empty(0, np.int64), np.empty(0)
        return cls(rows, rows, numbers, numbers, rows, np.zeros(1, np.int64), np.empty((0, 2)), rows)

    def first(self, count: int) -> "_Layout":
        """The layout of the first `count` recordings."""
        stop_row = self.edges[count]
        return _Layout(
            self.recording[:count],
            self.site[:count],
            self.duration_s[:count],
            self.expansion[:count],
            self.stored_row[:count],
            self.edges[: count + 1],
            self.bounds[:stop_row],
            self.dead[self.dead < stop_row],
        )


class StoredPool:
    """The indexed windows as numbered rows: recording after recording, each in time order."""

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
        self._rematches = store.state.get("rematches", 0)
        self._layout = self._extended(_Layout.empty(), store.vectors.runs())

    def catch_up(self) -> bool:
        """Take in newly indexed windows. False means that rows were dropped, so a new pool is needed."""
        revision, layout = self._store.vectors.revision, self._layout
        if revision == self._revision:
            return True
        if revision[0] != self._revision[0]:
            runs, known = self._store.vectors.runs(), layout.stored_row.tolist()
            if not known or [run.first_row for run in runs[: len(known)]] != known:
                return False
            self._layout = self._extended(_Layout.empty(), runs)
        else:  # the last recording may have been only partly indexed, so it is read again
            start_row = int(layout.stored_row[-1]) if len(layout.recording) else 0
            whole = layout.first(max(0, len(layout.recording) - 1))
            self._layout = self._extended(whole, self._store.vectors.runs(start_row=start_row))
        self._revision, self._last_bounds = revision, None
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
        digest.update(bytes(self._rematches))
        return digest.hexdigest()

    @property
    def fingerprint(self) -> str:
        """The same for the same windows with the same vectors, in any process."""
        layout = self._layout
        digest = hashlib.sha256(self.vector_kind.encode())
        for column in (layout.recording, layout.stored_row, layout.edges, layout.dead):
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
            duration_s, expansion = layout.duration_s[position], layout.expansion[position]
            start_s, end_s = self.settings.windowing.bounds(rows - first_row, duration_s, expansion)
        return Places(layout.recording[position], layout.site[position], start_s, end_s, first_row, stop_row)

    @property
    def dead_rows(self) -> Rows:
        """The rows, ascending, whose windows hold only silence or a flat line."""
        return self._layout.dead

    def is_dead(self, rows: Rows) -> NDArray[np.bool_]:
        """Which of these rows are among `dead_rows`."""
        dead = self._layout.dead
        if not len(dead):
            return np.zeros(np.shape(rows), bool)
        return np.asarray(dead.take(dead.searchsorted(rows), mode="clip") == rows)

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
        if span and windowing.speed < 1:
            windowing = windowing.for_file(self._layout.expansion[self._position[stretch.recording_id]])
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

    def _site_numbers(self, runs: list[StoredRun]) -> Rows:
        return np.array([self.sites.setdefault(run.site, len(self.sites)) for run in runs], np.int64)

    def _dead_windows(self, run: StoredRun) -> Rows:
        bounds = self.settings.windowing.bounds(np.arange(run.windows), run.duration_s, run.expansion)
        return np.flatnonzero(dead_windows(run.faults, *bounds))

    def _extended(self, layout: _Layout, runs: list[StoredRun]) -> _Layout:
        if not runs:
            return layout
        recording, stored_row, windows, duration_s, _, expansion, _, bounds = zip(*runs, strict=True)
        edges = layout.edges[-1] + np.cumsum(windows)
        dead = [
            stop - run.windows + self._dead_windows(run)
            for run, stop in zip(runs, edges.tolist(), strict=True)
            if run.faults not in (None, "[]")
        ]
        added = _Layout(
            np.array(recording),
            self._site_numbers(runs),
            np.array(duration_s),
            np.array(expansion, float),
            np.array(stored_row),
            edges,
            np.frombuffer(b"".join(filter(None, bounds)), "<f8").reshape(-1, 2),
            np.concatenate([layout.dead[:0], *dead]),
        )
        self._position.update((each, at) for at, each in enumerate(recording, len(layout.recording)))
        return _Layout._make(map(np.concatenate, zip(layout, added, strict=True)))
