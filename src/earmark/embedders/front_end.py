"""The log-mel spectrogram that every network starts from, as an ONNX graph."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.embedders.blueprint import Blueprint, Framing
from earmark.embedders.filters import Array
from earmark.embedders.graph import END, Graph, Tensor, serialised

BAND_GROUPS = 8


@dataclass(frozen=True)
class LogMel:
    """`ln(max(filters @ spectrum + offset, floor))`, shaped windows by bands by frames."""

    rate_hz: int
    taper: Array
    hop: int
    filters: Array
    centred: bool = True
    pre_emphasis: float = 0.0
    power: bool = True  # or else magnitude
    offset: float = 0.0
    floor: float = 0.0

    def feeding(
        self,
        network: Callable[[Tensor], Tensor],
        parts: Sequence[int],
        *,
        min_s: float = 0.1,
        max_s: float = 30.0,
        head: bytes = b"",
    ) -> Blueprint:
        """The embedder that passes this spectrogram through `network`."""
        spectrogram = ("windows", len(self.filters), "frames")
        front = self._spectrogram(Graph("front").input("waveform", ["windows", "samples"]))
        vectors = network(Graph("network").input("log_mel", spectrogram))
        return Blueprint(
            rate_hz=self.rate_hz,
            top_hz=float(np.flatnonzero(self.filters.any(axis=0))[-1] * self.rate_hz / self._fft),
            parts=tuple(parts),
            min_samples=round(min_s * self.rate_hz),
            max_samples=round(max_s * self.rate_hz),
            framing=Framing(self.hop, len(self.taper), self.centred),
            front=serialised(front.model("log_mel", spectrogram)),
            network=serialised(vectors.model("vectors", ["windows", sum(parts)])),
            head=head,
        )

    @property
    def _fft(self) -> int:
        return 2 * (int(self.filters.shape[1]) - 1)

    def _spectrogram(self, waveform: Tensor) -> Tensor:
        if self.pre_emphasis:
            waveform = waveform.cut(1, 1) - waveform.cut(1, 0, -1) * self.pre_emphasis
        spectrum, row_of_bin = self._power(self._frames(waveform))
        if not self.power:
            spectrum = spectrum.op("Sqrt")
        groups = []
        for filters in np.array_split(self.filters, BAND_GROUPS):  # each group touches few of the bins
            bins = np.flatnonzero(filters.any(axis=0))
            groups.append(filters[:, bins] @ spectrum.op("Gather", row_of_bin[bins], axis=1))
        bands = waveform.graph.join(groups)
        return (bands + self.offset if self.offset else bands.op("Max", self.floor)).op("Log")

    def _frames(self, waveform: Tensor) -> Tensor:
        """Tapered frames: windows by samples by frames."""
        length, hop = len(self.taper), self.hop
        hops = -(-length // hop)
        margin = length // 2 if self.centred else 0
        padded = waveform.op("Pad", [0, margin, 0, margin + hops * hop - length], mode="reflect")
        columns = padded.cut(1, 0, padded.length(1) / hop * hop).reshape(0, -1, hop).transpose(0, 2, 1)
        ends = [(length - i * hop, i + 1 - hops or END) for i in range(hops)]
        shifted = [columns.op("Slice", [0, i], end, [1, 2]) for i, end in enumerate(ends)]
        return waveform.graph.join(shifted) * self.taper[:, None]

    def _power(self, frames: Tensor) -> tuple[Tensor, Array]:
        """The power spectrum with its bins shuffled, and the row that holds each bin.

        ONNX Runtime's own transform is slow, so this is Cooley and Tukey's as three matrix products.
        The first transforms each of the interleaved short sequences in a frame; the others combine
        them. With frames along the last axis, nothing is transposed in between.
        """
        radices = (4, 4) if len(self.taper) % 32 else (4, 8)
        size, taps = self._fft // math.prod(radices), len(self.taper) // math.prod(radices)
        bins = np.arange(size // 2 + 1)  # the rest mirror these, since the input is real
        turns = np.exp(-2j * np.pi * np.outer(bins, np.arange(taps)) / size)
        parts = np.stack([turns.real, turns.imag], axis=1).reshape(-1, taps) @ frames.reshape(0, taps, -1)
        for stage, radix in enumerate(radices, 1):
            groups, bins, size = len(bins), np.add.outer(bins, size * np.arange(radix)), size * radix
            turns = np.exp(-2j * np.pi * np.multiply.outer(bins, np.arange(radix)) / size)
            real, imaginary = np.block([turns.real, -turns.imag]), np.block([turns.imag, turns.real])
            # The next stage needs each bin's two parts together, while the power is quicker with them apart.
            product = np.stack([real, imaginary], axis=1 if stage == len(radices) else 2)
            parts = product.reshape(groups, 2 * radix, -1) @ parts.reshape(0, groups, 2 * radix, -1)
            bins = bins.ravel()
        power = (parts * parts).reshape(0, 0, 2, -1).op("ReduceSum", [2], keepdims=0)
        _, row_of_bin = np.unique(np.minimum(bins, size - bins), return_index=True)
        return power.reshape(0, len(bins), -1), row_of_bin
