"""`mn04` and `mn10`: the MobileNetV3 networks of EfficientAT (Schmid et al.), trained on AudioSet.

A vector is the last layer's mean, then the mean that each squeeze-and-excite block takes.
"""

from pathlib import Path

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.checkpoints import Weights, read_checkpoint
from earmark.embedders.front_end import LogMel, hann, htk_filters
from earmark.embedders.graph import Tensor
from earmark.embedders.layers import folded, naming_head, parameters

FRONT_END = LogMel(
    rate_hz=32_000,
    taper=hann(800, periodic=False),
    hop=320,
    filters=htk_filters(128, 0, 15_000, 32_000, fft=1024),
    pre_emphasis=0.97,
    offset=1e-5,
)
BLOCKS = range(1, 16)
STRIDED = {2, 4, 7, 13}
FIRST_HARD_SWISH = 7


def build(path: Path) -> Blueprint:
    weights = read_checkpoint(path)
    features = len(weights["features.16.0.weight"])
    squeezes = [weights[key].shape[1] for n in BLOCKS if (key := f"{_squeeze(n)}.fc1.weight") in weights]

    def hidden(vectors: Tensor) -> Tensor:
        return vectors.cut(1, 0, features).dense(*parameters(weights, "classifier.2")).op("HardSwish")

    head = naming_head(weights, "classifier.5", hidden)
    return FRONT_END.feeding(lambda log_mel: _network(log_mel, weights), [features, *squeezes], head=head)


def _squeeze(block: int) -> str:
    return f"features.{block}.block.2.conc_se_layers.0"


def _network(log_mel: Tensor, weights: Weights) -> Tensor:
    def conv(x: Tensor, layer: str, stride: int = 1, *, depthwise: bool = False) -> Tensor:
        weight, bias = folded(weights, f"{layer}.0", f"{layer}.1", epsilon=1e-3)
        return x.conv(weight, bias, stride, groups=len(weight) if depthwise else 1)

    def pointwise(x: Tensor, layer: str) -> Tensor:
        weight, bias = parameters(weights, layer)
        return x.conv(weight[:, :, None, None], bias)

    x = conv(((log_mel + 4.5) * 0.2).op("Unsqueeze", [1]), "features.0", stride=2).op("HardSwish")
    width, means = len(weights["features.0.0.weight"]), []
    for block in BLOCKS:
        activation = "Relu" if block < FIRST_HARD_SWISH else "HardSwish"
        layers = (f"features.{block}.block.{i}" for i in range(4))
        y = conv(x, next(layers)).op(activation) if block > 1 else x
        y = conv(y, next(layers), 2 if block in STRIDED else 1, depthwise=True).op(activation)
        if f"{_squeeze(block)}.fc1.weight" in weights:
            next(layers)
            means.append(y.op("GlobalAveragePool"))
            hidden = pointwise(means[-1], f"{_squeeze(block)}.fc1").op("Relu")
            y = y * pointwise(hidden, f"{_squeeze(block)}.fc2").op("Sigmoid")
        y = conv(y, projection := next(layers))
        width, before = len(weights[f"{projection}.0.weight"]), width
        x = y + x if width == before and block not in STRIDED else y
    features = conv(x, "features.16").op("HardSwish").op("GlobalAveragePool")
    return x.graph.join([features, *means]).op("Flatten")
