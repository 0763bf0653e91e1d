"""The one runner: windows of any length in, finite vectors out, in bounded memory."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, starmap
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from earmark.embedders import names
from earmark.embedders.blueprint import Blueprint
from earmark.embedders.overlap import Starts, can_share, shared_spectrograms
from earmark.embedders.runtime import CPU, Floats, Session, providers
from earmark.embedders.spec import EmbedderSpec
from earmark.errors import UsageError

if TYPE_CHECKING:
    import onnx

CPU_BATCH_S = 2.0  # more falls out of the processor's cache
GPU_BATCH_S = 256.0
STAGE_BYTES = 2**22
LOUDEST = 1e5  # above floats saved on the 16-bit scale, and far below overflow

Sound = tuple[Floats, Starts, int]  # samples, where at least one window starts in them, and its length


class Embedder:
    """Turns windows of samples at `rate_hz` into vectors. It pickles with its graphs."""

    def __init__(
        self, spec: EmbedderSpec, blueprint: Blueprint, *, threads: int = 1, device: str | None = None
    ) -> None:
        self.spec, self.blueprint, self.threads, self.device = spec, blueprint, threads, device
        self.rate_hz, self.top_hz, self.depths = blueprint.rate_hz, blueprint.top_hz, blueprint.depths
        self.min_samples, self.max_samples = blueprint.min_samples, blueprint.max_samples
        self.parts = self.depths
        self.width = sum(self.depths)
        self._batch_s = CPU_BATCH_S if providers(device) == [CPU] else GPU_BATCH_S
        self._sessions: dict[str, Session] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sessions": {}}

    def on(self, device: str | None) -> "Embedder":
        """The same embedder, run on another device."""
        return Embedder(self.spec, self.blueprint, threads=self.threads, device=device)

    def embed(self, windows: ArrayLike) -> Floats:
        """A vector for each row of samples. A short row is repeated, and a long one averaged over pieces."""
        rows = np.asarray(windows, np.float32)
        if rows.ndim != 2 or not rows.shape[1]:
            raise UsageError(f"Windows must be an array of windows by samples, not of shape {rows.shape}.")
        count, length = rows.shape
        if length > self.max_samples:
            pieces = -(-length // self.max_samples)
            size = max(length // pieces, self.min_samples)
            starts = np.arange(pieces) * (length - size) // (pieces - 1)
            total = sum(self.embed(rows[:, start : start + size]).astype(np.float64) for start in starts)
            return np.asarray(total / pieces, np.float32)
        step = self._batch(max(length, self.min_samples))
        return self._vectors((self._front(rows[i : i + step]) for i in range(0, count, step)), count)

    def embed_stretches(self, stretches: Sequence[Sound]) -> list[Floats]:
        """`embed` for each stretch's windows, sharing the spectrogram where they overlap."""
        for samples, starts, length in stretches:
            if starts.min() < 0 or starts.max() + length > len(samples):
                raise UsageError("A window reaches outside the stretch of samples.")
        if any(length > self.max_samples for *_, length in stretches):
            return [
                np.concatenate([self.embed(samples[None, start : start + length]) for start in starts])
                for samples, starts, length in stretches
            ]
        edges = np.cumsum([0, *(len(starts) for _, starts, _ in stretches)])
        spectrograms = chain.from_iterable(starmap(self._spectrograms, stretches))
        return np.split(self._vectors(spectrograms, edges[-1]), edges)[1:-1]

    def calibration(self) -> tuple[Floats, Floats]:
        """A centre and a spread for each number, which depend on no recording."""
        return np.array(self.blueprint.centre, np.float32), np.array(self.blueprint.spread, np.float32)

    def graph(self, classifier: "onnx.ModelProto | None" = None) -> "onnx.ModelProto":
        """`embed` as one ONNX model from `waveform` to `vectors`, or on to a classifier's `probabilities`."""
        from earmark.embedders.whole_graph import whole_graph

        return whole_graph(self.blueprint, classifier)

    def sound_names(self, *, download: bool = False) -> list[str]:
        """The sounds that the network can name. Without `download`, empty unless their list is at hand."""
        return names.audioset(self.spec.weights, download=download) if self.blueprint.head else []

    def name_scores(self, vectors: ArrayLike, names: Sequence[int]) -> Floats:
        """Logits, vectors by `names`, which are positions in `sound_names`."""
        rows = np.asarray(vectors, np.float32)
        if not len(rows) or not len(names):
            return np.empty((len(rows), len(names)), np.float32)
        return self._session("head")(rows, np.asarray(names, np.int64))

    def _batch(self, length: int) -> int:
        return max(1, int(self._batch_s * self.rate_hz / length)) if self.blueprint.framing else 1

    def _session(self, graph: str) -> Session:
        if graph not in self._sessions:
            model = getattr(self.blueprint, graph)
            self._sessions[graph] = Session(model, threads=self.threads, device=self.device)
        return self._sessions[graph]

    def _front(self, rows: Floats, *, repeat: bool = True) -> Floats:
        if repeat and rows.shape[1] < self.min_samples:
            rows = rows[:, np.arange(self.min_samples) % rows.shape[1]]
        if not -LOUDEST <= rows.min() <= rows.max() <= LOUDEST:
            rows = np.nan_to_num(rows, posinf=0, neginf=0).clip(-LOUDEST, LOUDEST)
        return self._session("front")(rows)

    def _spectrograms(self, samples: Floats, starts: Starts, length: int) -> Iterator[Floats]:
        framing, step = self.blueprint.framing, self._batch(max(length, self.min_samples))
        if framing and length >= self.min_samples and can_share(framing, starts, length):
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
