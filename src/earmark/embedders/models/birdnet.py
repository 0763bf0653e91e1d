"""`birdnet`: the 1,024 numbers before the output layer of BirdNET 2.4 (Kahl et al., CC BY-NC-SA 4.0).

Its makers publish it for TensorFlow Lite. The layers are translated one by one, and the front end is
rewritten: it keeps only the real part of each Fourier transform, so its mel bands are linear in the samples.
"""

from pathlib import Path

import numpy as np

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.downloads import opened
from earmark.embedders.filters import Array, hann
from earmark.embedders.graph import Graph, Tensor, serialised
from earmark.embedders.layers import chosen_logits
from earmark.embedders.species import BIRDNET
from earmark.embedders.tflite_file import LiteStep, read_steps, translate

RATE_HZ = 48_000
TOP_HZ = 15_000.0
SAMPLES = 3 * RATE_HZ
HOPS = (278, 280)  # of its two spectrograms, which are the channels of one image
BANDS, FRAMES = 96, 511
IMAGE = ("windows", len(HOPS), BANDS, FRAMES)


def build(path: Path) -> Blueprint:
    """The embedder of `audio-model.tflite`, or of the ZIP archive that holds it."""
    with opened(path, BIRDNET.member) as file:
        steps = read_steps(file.read())
    kinds = [step.kind for step in steps]
    if kinds.count("RFFT2D") != len(HOPS):
        raise ValueError("it is not the sound model of BirdNET 2.4")
    first_layer = kinds.index("CONV_2D") - 2  # a batch norm comes first, as a product and a sum
    output_layer = kinds.index("FULLY_CONNECTED", first_layer)
    weight, bias = steps[output_layer].inputs[1:]

    image = _spectrograms(Graph("front").input("waveform", ["windows", SAMPLES]), steps[:first_layer])
    vectors = translate(steps[first_layer:output_layer], Graph("network").input("image", IMAGE))
    return Blueprint(
        rate_hz=RATE_HZ,
        top_hz=TOP_HZ,
        parts=(weight.shape[1],),
        min_samples=SAMPLES,
        max_samples=SAMPLES,
        framing=None,
        front=serialised(image.model("image", IMAGE)),
        network=serialised(vectors.op("Flatten").model("vectors", ["windows", weight.shape[1]])),
        head=chosen_logits(lambda vectors: vectors, weight, bias) if output_layer == len(steps) - 1 else b"",
    )


def _spectrograms(waveform: Tensor, steps: list[LiteStep]) -> Tensor:
    raised = waveform - waveform.op("ReduceMin", [1])
    scaled = raised * waveform.graph.op("Div", 2.0, raised.max(1, keep=True) + 1e-6) - 1.0
    filter_banks = [step.inputs[1] for step in steps if step.kind == "FULLY_CONNECTED"]
    exponents = [step.inputs[1] for step in steps if step.kind == "POW"]
    channels = []
    for hop, filters, exponent in zip(HOPS, filter_banks, exponents, strict=True):
        bands = _filtered(scaled, _kernels(filters[::-1]), hop)
        compressed = ((bands * bands + 1e-30).op("Log") * exponent).op("Exp")  # far quicker than Pow
        channels.append(compressed.transpose(0, 2, 1).op("Unsqueeze", [1]))
    return waveform.graph.join(channels)


def _kernels(filters: Array) -> Array:
    """The taper, the transform's cosines and the mel filters as one matrix: samples by bands."""
    length = 2 * (filters.shape[1] - 1)
    kernels: Array = hann(length)[:, None] * np.fft.fft(filters.astype(np.float64), length).real.T
    return kernels


def _filtered(waveform: Tensor, kernels: Array, hop: int) -> Tensor:
    """Each frame times `kernels`: windows by frames by bands.

    A frame is several blocks of `hop` samples. Kernels for low bands see little of a block, so each
    block is first reduced, once for all frames, to the few directions that they do see.
    """
    span = -(-len(kernels) // hop)
    pieces = np.pad(kernels, ((0, span * hop - len(kernels)), (0, 0))).reshape(span, hop, BANDS)
    length = (FRAMES + span - 1) * hop
    blocks = waveform.op("Pad", [0, 0, 0, length - SAMPLES]).reshape(0, -1, hop)
    directions, sizes, _ = np.linalg.svd(np.hstack(list(pieces)), full_matrices=False)
    seen = directions[:, sizes > 1e-8 * sizes[0]]
    if 2 * seen.shape[1] < hop:
        blocks, pieces = blocks @ seen, seen.T @ pieces
    frames = waveform.graph.join([blocks.cut(1, first, first + FRAMES) for first in range(span)], axis=2)
    return frames @ pieces.reshape(-1, BANDS)
