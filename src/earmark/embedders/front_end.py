"""The log-mel spectrogram that every network starts from, as an ONNX graph."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.embedders.blueprint import Blueprint, Framing
from earmark.embedders.graph import END, Graph, Tensor, serialised

Array = NDArray[Any]
BAND_GROUPS = 8


def hann(length: int, *, periodic: bool = True) -> Array:
    return np.hanning(length + periodic)[:length]


def htk_filters(count: int, low_hz: float, high_hz: float, rate_hz: int, fft: int) -> Array:
    """Triangles of height one, evenly spaced and straight-sided in mels: bands by bins."""
    low, high, *bins = np.log1p(np.r_[low_hz, high_hz, np.fft.rfftfreq(fft, 1 / rate_hz)] / 700)
    return _triangles(np.linspace(low, high, count + 2), np.array(bins))


def slaney_filters(count: int, low_hz: float, high_hz: float, rate_hz: int, fft: int) -> Array:
    """Triangles of equal area, spaced linearly below 1 kHz and logarithmically above."""
    step = np.log(6.4) / 27
    low, high = (hz * 0.015 if hz < 1000 else 15 + np.log(hz / 1000) / step for hz in (low_hz, high_hz))
    mels = np.linspace(low, high, count + 2)
    corners = np.where(mels < 15, mels / 0.015, 1000 * np.exp((mels - 15) * step))
    heights: Array = 2 / (corners[2:] - corners[:-2])
    filters: Array = _triangles(corners, np.fft.rfftfreq(fft, 1 / rate_hz)) * heights[:, None]
    return filters


def _triangles(corners: Array, bins: Array) -> Array:
    return np.array([np.interp(bins, corners[i : i + 3], [0, 1, 0]) for i in range(len(corners) - 2)])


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
