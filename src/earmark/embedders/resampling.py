"""Lower a waveform's rate inside a graph, by matrix products."""

from fractions import Fraction

import numpy as np

from earmark.embedders.graph import Graph, Tensor, serialised

STOP_BAND_DB = 90.0
GROUP = 32  # outputs that share one matrix product
MIN_BLOCK = 320  # outputs in one repeat of the pattern
MAX_PHASES = 1000


def resampler(from_hz: int, to_hz: int, top_hz: float) -> bytes:
    """`resampled` as a model of its own."""
    waveform = Graph("resampler").input("waveform", ["windows", "samples"])
    return serialised(resampled(waveform, from_hz, to_hz, top_hz).model("lowered", ["windows", "fewer"]))


def resampled(waveform: Tensor, from_hz: int, to_hz: int, top_hz: float) -> Tensor:
    """Rows of samples at the lower rate `to_hz`, true up to `top_hz`, which is all that the network hears.

    The filter is a sinc under a Kaiser window. What it lets alias falls above `top_hz`, so it can be short.
    """
    step = 1 / Fraction(to_hz, from_hz).limit_denominator(MAX_PHASES)  # in input samples
    outputs = step.denominator * -(-MIN_BLOCK // step.denominator)
    transition = max(to_hz - 2 * top_hz, 0.05 * to_hz) / from_hz
    reach = int((STOP_BAND_DB - 8) / (2.285 * 2 * np.pi * transition) / 2) + 1  # Kaiser's estimate
    inputs = int(outputs * step)

    spans = _overlapping_rows(waveform, inputs, reach)
    products = []
    for first in range(0, outputs, GROUP):
        centres = reach + np.arange(first, min(first + GROUP, outputs)) * float(step)
        taps = np.arange(int(centres[0]) - reach + 1, int(centres[-1]) + reach + 1)
        offsets = taps[:, None] - centres
        shape = np.sqrt(np.maximum(0, 1 - (offsets / reach) ** 2))
        weights = np.sinc(offsets / float(step)) * np.i0(0.1102 * (STOP_BAND_DB - 8.7) * shape) * (shape > 0)
        products.append(spans.cut(2, int(taps[0]), int(taps[-1]) + 1) @ (weights / weights.sum(axis=0)))
    length = ((waveform.length(1) * outputs + inputs // 2) / inputs).op("Max", 1)
    return waveform.graph.join(products, axis=2).reshape(0, -1).cut(1, 0, length)


def _overlapping_rows(waveform: Tensor, size: int, reach: int) -> Tensor:
    """Blocks of `size` samples, each with `reach` more on either side: windows by blocks by samples."""
    count = (waveform.length(1) + (size - 1)) / size
    extra = -(-2 * reach // size)
    padded = waveform.op("Pad", [0, reach, 0, (extra + 1) * size], mode="edge")
    blocks = padded.cut(1, 0, (count + extra) * size).reshape(0, -1, size)
    shifted = [
        blocks.cut(1, shift, count + shift).cut(2, 0, size + 2 * reach - shift * size)
        for shift in range(extra + 1)
    ]
    return waveform.graph.join(shifted, axis=2)
