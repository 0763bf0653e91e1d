"""Run one network: windows of any length in, finite vectors out, in bounded memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from earmark.embedders import own_rate
from earmark.embedders.blueprint import Blueprint, Framing
from earmark.embedders.overlap import Starts, can_share, shared_spectrograms
from earmark.embedders.runtime import CPU, Floats, Session, providers
from earmark.errors import UsageError

CPU_BATCH_S = 12.0  # enough to share each layer's fixed cost, and still fit the processor's cache
GPU_BATCH_S = 256.0
STAGE_BYTES = 2**22
LOUDEST = 1e5  # above floats saved on the 16-bit scale, and far below overflow

Sound = tuple[Floats, Starts, int]  # samples, where at least one window starts in them, and its length


class FrontEnd(NamedTuple):
    """The way from samples at one rate to a network's input, with its limits in samples at that rate."""

    compute: Callable[[Floats], Floats]
    framing: Framing | None
    min_samples: int
    max_samples: int
    batch_samples: float

    def batch(self, length: int) -> int:
        """How many windows of this length to take at a time."""
        return max(1, int(self.batch_samples / max(length, self.min_samples))) if self.framing else 1

    def of_windows(self, rows: Floats) -> Floats:
        """The network's input for each row, which is repeated first if it is too short."""
        if rows.shape[1] < self.min_samples:
            rows = np.tile(rows, -(-self.min_samples // rows.shape[1]))[:, : self.min_samples]
        return self.compute(rows)

    def of_sound(self, samples: Floats, starts: Starts, length: int) -> Iterator[Floats]:
        """The network's input for the windows of a stretch, in batches."""
        step = self.batch(length)
        if self.framing and length >= self.min_samples and can_share(self.framing, starts, length):
            return shared_spectrograms(self.compute, self.framing, samples, starts, length, step)
        groups = (starts[first : first + step] for first in range(0, len(starts), step))
        return (self.of_windows(_windows(samples, group, length)) for group in groups)


class NetworkRunner:
    """Runs the graphs of one blueprint, each loaded when first needed. It pickles without its sessions."""

    def __init__(self, blueprint: Blueprint, *, threads: int = 1, device: str | None = None) -> None:
        self.blueprint, self.threads, self.device = blueprint, threads, device
        self.width = sum(blueprint.parts)
        self._batch_s = CPU_BATCH_S if providers(device) == [CPU] else GPU_BATCH_S
        self._sessions: dict[str, Session] = {}
        self._front_ends: dict[int, FrontEnd] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sessions": {}, "_front_ends": {}}

    def rate_for(self, heard_hz: float) -> int:
        """The rate at which to give it a recording whose own rate is `heard_hz`."""
        needs_no_resampling = self.blueprint.takes_own_rate and heard_hz in own_rate.RATES_HZ
        return round(heard_hz) if needs_no_resampling else self.blueprint.rate_hz

    def embed(self, rows: Floats) -> Floats:
        """A vector for each row of samples. A short row is repeated, and a long one averaged over pieces."""
        return self._embed(rows, self._front_end(self.blueprint.rate_hz))

    def embed_stretches(self, stretches: Sequence[Mapping[int, Sound]]) -> list[Floats]:
        """`embed` for each stretch's windows, sharing the spectrogram where they overlap."""
        heard = [self._heard(stretch) for stretch in stretches]
        if any(length > front.max_samples for front, (*_, length) in heard):
            return [
                np.concatenate([self._embed(samples[None, at : at + length], front) for at in starts])
                for front, (samples, starts, length) in heard
            ]
        edges = np.cumsum([0, *(len(starts) for _, (_, starts, _) in heard)])
        inputs = chain.from_iterable(front.of_sound(*sound) for front, sound in heard)
        return np.split(self._vectors(inputs, edges[-1]), edges)[1:-1]

    def resampled(self, rows: Floats, rate_hz: int) -> Floats:
        """Rows of samples at `rate_hz`, lowered to the network's rate."""
        if rate_hz == self.blueprint.rate_hz or not len(rows):
            return rows
        from earmark.embedders.resampling import resampler  # ONNX's builder is slow to import

        name = f"resampler from {rate_hz}"
        if name not in self._sessions:
            self._sessions[name] = Session(resampler(rate_hz, self.blueprint.rate_hz, self.blueprint.top_hz))
        return np.concatenate([self._sessions[name](_bounded(row[None])) for row in rows])

    def name_scores(self, vectors: Floats, outputs: Starts) -> Floats:
        """The logits of some of the network's own outputs: vectors by `outputs`."""
        if not len(vectors) or not len(outputs):
            return np.empty((len(vectors), len(outputs)), np.float32)
        return self._session("head")(np.ascontiguousarray(vectors), outputs)

    def _embed(self, rows: Floats, front: FrontEnd) -> Floats:
        count, length = rows.shape
        if length > front.max_samples:
            pieces = -(-length // front.max_samples)
            size = max(length // pieces, front.min_samples)
            starts = np.arange(pieces) * (length - size) // (pieces - 1)
            total = sum(self._embed(rows[:, at : at + size], front).astype(np.float64) for at in starts)
            return np.asarray(total / pieces, np.float32)
        step = front.batch(length)
        return self._vectors((front.of_windows(rows[i : i + step]) for i in range(0, count, step)), count)

    def _heard(self, stretch: Mapping[int, Sound]) -> tuple[FrontEnd, Sound]:
        """The stretch at the lowest rate that a front end takes, or else lowered to the network's rate."""
        taken = [rate_hz for rate_hz in stretch if self.rate_for(rate_hz) == rate_hz]
        rate_hz = min(taken, default=max(stretch))
        samples, starts, length = stretch[rate_hz]
        if starts.min() < 0 or starts.max() + length > len(samples):
            raise UsageError("A window reaches outside the stretch of samples.")
        if taken:
            return self._front_end(rate_hz), (samples, starts, length)
        (samples,) = self.resampled(samples[None], rate_hz)
        ratio = self.blueprint.rate_hz / rate_hz
        length = min(max(1, round(length * ratio)), len(samples))
        starts = np.minimum(np.round(starts * ratio).astype(np.int64), len(samples) - length)
        return self._front_end(self.blueprint.rate_hz), (samples, starts, length)

    def _front_end(self, rate_hz: int) -> FrontEnd:
        if rate_hz not in self._front_ends:
            blueprint = self.blueprint
            log_mel = own_rate.OwnRateLogMel(rate_hz) if blueprint.takes_own_rate else None
            transform = log_mel or self._session("front")
            self._front_ends[rate_hz] = FrontEnd(
                compute=lambda rows: transform(_bounded(rows)),
                framing=log_mel.framing if log_mel else blueprint.framing,
                min_samples=blueprint.min_samples * rate_hz // blueprint.rate_hz,
                max_samples=blueprint.max_samples * rate_hz // blueprint.rate_hz,
                batch_samples=self._batch_s * rate_hz,
            )
        return self._front_ends[rate_hz]

    def _session(self, graph: str) -> Session:
        if graph not in self._sessions:
            model = getattr(self.blueprint, graph)
            self._sessions[graph] = Session(model, threads=self.threads, device=self.device)
        return self._sessions[graph]

    def _vectors(self, batches: Iterator[Floats], count: int) -> Floats:
        vectors, done = np.empty((count, self.width), np.float32), 0
        for batch in _staged(batches):
            vectors[done : done + len(batch)] = self._session("network")(batch)
            done += len(batch)
        if not np.isfinite(vectors).all():
            np.nan_to_num(vectors, copy=False, posinf=0, neginf=0)
        return vectors


def _windows(samples: Floats, starts: Starts, length: int) -> Floats:
    """Windows by samples. Windows that abut are not copied."""
    if (np.diff(starts) == length).all():
        return samples[starts[0] : starts[-1] + length].reshape(-1, length)
    return np.stack([samples[start : start + length] for start in starts])


def _bounded(rows: Floats) -> Floats:
    """Samples that cannot overflow a spectrogram."""
    if -LOUDEST <= rows.min() <= rows.max() <= LOUDEST:
        return rows
    return np.nan_to_num(rows, posinf=0, neginf=0).clip(-LOUDEST, LOUDEST)


def _staged(batches: Iterator[Floats]) -> Iterator[Floats]:
    """Make many spectrograms before any is used, so that each graph in turn stays in the cache."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        if size >= STAGE_BYTES:
            yield from held
            held, size = [], 0
    yield from held
