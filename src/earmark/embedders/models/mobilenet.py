"""`mn04` and `mn10`: the MobileNetV3 networks of EfficientAT (Schmid et al.), trained on AudioSet.

A vector starts with the last layer's mean, from which the network names sounds. In version 2 the rest
keeps frequency, which tells species apart, and maxima over time, which keep brief calls. In version 1
it is the mean that each squeeze-and-excite block takes.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.checkpoints import Weights, read_checkpoint
from earmark.embedders.filters import hann, htk_filters
from earmark.embedders.front_end import LogMel
from earmark.embedders.graph import Tensor
from earmark.embedders.layers import folded, naming_head, parameters
from earmark.embedders.own_rate import FFT, HOP, MELS, OFFSET, PRE_EMPHASIS, RATE_HZ, TAPER, TOP_HZ
from earmark.embedders.sketch import count_sketch

FRONT_END = LogMel(
    rate_hz=RATE_HZ,
    taper=hann(TAPER, periodic=False),
    hop=HOP,
    filters=htk_filters(MELS, 0, TOP_HZ, RATE_HZ, FFT),
    pre_emphasis=PRE_EMPHASIS,
    offset=OFFSET,
)
BLOCKS = range(1, 16)
LAST = 16
STRIDED = {2, 4, 7, 13}
FIRST_HARD_SWISH = 7
ROOT_OFFSET = 0.01


class PooledPart(NamedTuple):
    """Some blocks' activations, pooled over time for each channel and band, then projected to `width`."""

    pool: Callable[[Tensor, int], Tensor]
    blocks: tuple[int, ...]
    width: int  # odd, so that the projection adds different bands together, and one band's sound spreads out


POOLED_PARTS = {
    "early means": PooledPart(Tensor.mean, (4, 5, 6), 385),
    "middle maxima": PooledPart(Tensor.max, (11, 12), 431),
    "middle means": PooledPart(Tensor.mean, (13,), 431),
    "late means": PooledPart(Tensor.mean, (14, 15, LAST), 385),
}


class Activations(NamedTuple):
    """A layer's output, shaped windows by channels by bands by frames, and its mean in each channel."""

    values: Tensor
    mean: Tensor
    channels: int
    bands: int


def build(path: Path, version: int) -> Blueprint:
    """The embedder of a checkpoint in EfficientAT's layout, of any width."""
    weights = read_checkpoint(path)
    features = len(weights[f"features.{LAST}.0.weight"])
    if version == 1:
        widths = [weights[key].shape[1] for n in BLOCKS if (key := f"{_squeeze(n)}.fc1.weight") in weights]
    else:
        widths = [part.width for part in POOLED_PARTS.values()]

    def vectors(log_mel: Tensor) -> Tensor:
        layers = _layers(log_mel, weights)
        rest = _block_means(layers) if version == 1 else _pooled_parts(layers)
        return log_mel.graph.join([layers[LAST].mean.op("Flatten"), *rest])

    def hidden(vectors: Tensor) -> Tensor:
        return vectors.cut(1, 0, features).dense(*parameters(weights, "classifier.2")).op("HardSwish")

    head = naming_head(weights, "classifier.5", hidden)
    blueprint = FRONT_END.feeding(vectors, [features, *widths], head=head)
    return replace(blueprint, takes_own_rate=version > 1)  # vectors of version 1 stay exactly as they were


def _block_means(layers: dict[int, Activations]) -> list[Tensor]:
    return [layer.mean.op("Flatten") for block, layer in layers.items() if block != LAST]


def _pooled_parts(layers: dict[int, Activations]) -> list[Tensor]:
    projections = []
    for name, part in POOLED_PARTS.items():
        chosen = [layers[block] for block in part.blocks]
        pooled = [part.pool(layer.values, 3).op("Flatten") for layer in chosen]
        length = sum(layer.channels * layer.bands for layer in chosen)
        roots = _signed_root(pooled[0].graph.join(pooled))
        projections.append(count_sketch(roots, length, part.width, seed=name))
    return projections


def _signed_root(values: Tensor) -> Tensor:
    """Close to `sign(x) * sqrt(|x|)`, so that a loud sound does not drown a faint one, but smooth at zero."""
    return values / (values.op("Abs") + ROOT_OFFSET).op("Sqrt")


def _squeeze(block: int) -> str:
    return f"features.{block}.block.2.conc_se_layers.0"


def _layers(log_mel: Tensor, weights: Weights) -> dict[int, Activations]:
    """Run the network. Gives what enters each block's squeeze-and-excite step, and the last layer."""

    def conv(x: Tensor, layer: str, stride: int = 1, *, depthwise: bool = False) -> Tensor:
        weight, bias = folded(weights, f"{layer}.0", f"{layer}.1", epsilon=1e-3)
        return x.conv(weight, bias, stride, groups=len(weight) if depthwise else 1)

    def pointwise(x: Tensor, layer: str) -> Tensor:
        weight, bias = parameters(weights, layer)
        return x.conv(weight[:, :, None, None], bias)

    def channels(layer: str) -> int:
        return len(weights[f"{layer}.0.weight"])

    x = conv(((log_mel + 4.5) * 0.2).op("Unsqueeze", [1]), "features.0", stride=2).op("HardSwish")
    width, bands = channels("features.0"), MELS // 2
    kept = {}
    for block in BLOCKS:
        activation = "Relu" if block < FIRST_HARD_SWISH else "HardSwish"
        stride = 2 if block in STRIDED else 1
        bands //= stride
        names = (f"features.{block}.block.{i}" for i in range(4))
        y = conv(x, next(names)).op(activation) if block > 1 else x
        depthwise = next(names)
        y = conv(y, depthwise, stride, depthwise=True).op(activation)
        if f"{_squeeze(block)}.fc1.weight" in weights:
            next(names)
            kept[block] = Activations(y, y.op("GlobalAveragePool"), channels(depthwise), bands)
            hidden = pointwise(kept[block].mean, f"{_squeeze(block)}.fc1").op("Relu")
            y = y * pointwise(hidden, f"{_squeeze(block)}.fc2").op("Sigmoid")
        projection = next(names)
        y = conv(y, projection)
        x = y + x if channels(projection) == width and stride == 1 else y
        width = channels(projection)
    x = conv(x, f"features.{LAST}").op("HardSwish")
    kept[LAST] = Activations(x, x.op("GlobalAveragePool"), channels(f"features.{LAST}"), bands)
    return kept
