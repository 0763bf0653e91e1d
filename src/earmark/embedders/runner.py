"""Run one network: windows of any length in, finite vectors out, in bounded memory."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, starmap
from typing import Any

import numpy as np

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.overlap import Starts, can_share, shared_spectrograms
from earmark.embedders.runtime import CPU, Floats, Session, providers
from earmark.errors import UsageError

CPU_BATCH_S = 2.0  # more falls out of the processor's cache
GPU_BATCH_S = 256.0
STAGE_BYTES = 2**22
LOUDEST = 1e5  # above floats saved on the 16-bit scale, and far below overflow

Sound = tuple[Floats, Starts, int]  # samples, where at least one window starts in them, and its length


class NetworkRunner:
    """Runs the graphs of one blueprint, each loaded when first needed. It pickles without its sessions."""

    def __init__(self, blueprint: Blueprint, *, threads: int = 1, device: str | None = None) -> None:
        self.blueprint, self.threads, self.device = blueprint, threads, device
        self.width = sum(blueprint.parts)
        self._batch_s = CPU_BATCH_S if providers(device) == [CPU] else GPU_BATCH_S
        self._sessions: dict[str, Session] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sessions": {}}

    def embed(self, rows: Floats) -> Floats:
        """A vector for each row of samples. A short row is repeated, and a long one averaged over pieces."""
        count, length = rows.shape
        if length > self.blueprint.max_samples:
            pieces = -(-length // self.blueprint.max_samples)
            size = max(length // pieces, self.blueprint.min_samples)
            starts = np.arange(pieces) * (length - size) // (pieces - 1)
            total = sum(self.embed(rows[:, start : start + size]).astype(np.float64) for start in starts)
            return np.asarray(total / pieces, np.float32)
        step = self._batch(length)
        return self._vectors((self._front(rows[i : i + step]) for i in range(0, count, step)), count)

    def embed_stretches(self, stretches: Sequence[Mapping[int, Sound]]) -> list[Floats]:
        """`embed` for each stretch's windows, sharing the spectrogram where they overlap."""
        sounds = [self._heard(stretch) for stretch in stretches]
        if any(length > self.blueprint.max_samples for *_, length in sounds):
            return [
                np.concatenate([self.embed(samples[None, start : start + length]) for start in starts])
                for samples, starts, length in sounds
            ]
        edges = np.cumsum([0, *(len(starts) for _, starts, _ in sounds)])
        spectrograms = chain.from_iterable(starmap(self._spectrograms, sounds))
        return np.split(self._vectors(spectrograms, edges[-1]), edges)[1:-1]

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
        return self._session("head")(np.ascontiguousarray(vectors), outputs)

    def _heard(self, stretch: Mapping[int, Sound]) -> Sound:
        """The stretch at the network's rate."""
        rate_hz = self.blueprint.rate_hz if self.blueprint.rate_hz in stretch else max(stretch)
        samples, starts, length = stretch[rate_hz]
        if starts.min() < 0 or starts.max() + length > len(samples):
            raise UsageError("A window reaches outside the stretch of samples.")
        if rate_hz == self.blueprint.rate_hz:
            return samples, starts, length
        (samples,) = self.resampled(samples[None], rate_hz)
        ratio = self.blueprint.rate_hz / rate_hz
        length = min(max(1, round(length * ratio)), len(samples))
        return samples, np.minimum(np.round(starts * ratio).astype(np.int64), len(samples) - length), length

    def _batch(self, length: int) -> int:
        heard_s = max(length, self.blueprint.min_samples) / self.blueprint.rate_hz
        return max(1, int(self._batch_s / heard_s)) if self.blueprint.framing else 1

    def _session(self, graph: str) -> Session:
        if graph not in self._sessions:
            model = getattr(self.blueprint, graph)
            self._sessions[graph] = Session(model, threads=self.threads, device=self.device)
        return self._sessions[graph]

    def _front(self, rows: Floats, *, repeat: bool = True) -> Floats:
        least = self.blueprint.min_samples
        if repeat and rows.shape[1] < least:
            rows = np.tile(rows, -(-least // rows.shape[1]))[:, :least]
        return self._session("front")(_bounded(rows))

    def _spectrograms(self, samples: Floats, starts: Starts, length: int) -> Iterator[Floats]:
        framing, step = self.blueprint.framing, self._batch(length)
        if framing and length >= self.blueprint.min_samples and can_share(framing, starts, length):
            front = partial(self._front, repeat=False)
            return shared_spectrograms(front, framing, samples, starts, length, step)
        windows = [samples[start : start + length] for start in starts.tolist()]
        groups = (windows[i : i + step] for i in range(0, len(windows), step))
        return (self._front(np.stack(group) if len(group) > 1 else group[0][None]) for group in groups)

    def _vectors(self, batches: Iterator[Floats], count: int) -> Floats:
        vectors, done = np.empty((count, self.width), np.float32), 0
        for batch in _staged(batches):
            vectors[done : done + len(batch)] = self._session("network")(batch)
            done += len(batch)
        if not np.isfinite(vectors).all():
            np.nan_to_num(vectors, copy=False, posinf=0, neginf=0)
        return vectors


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
