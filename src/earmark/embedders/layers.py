"""Layers that several networks share, read from a checkpoint by name."""

from collections.abc import Callable

import numpy as np

from earmark.embedders.checkpoints import Weights
from earmark.embedders.filters import Array
from earmark.embedders.graph import INT64, Graph, Tensor, serialised
from earmark.embedders.names import AUDIOSET_SOUNDS


def parameters(weights: Weights, layer: str) -> tuple[Array, Array]:
    """A layer's weight and bias."""
    return weights[f"{layer}.weight"], weights[f"{layer}.bias"]


def batch_norm(weights: Weights, layer: str, epsilon: float) -> tuple[Array, Array]:
    """A batch norm as the scale and shift of each channel."""
    gain, bias = parameters(weights, layer)
    scale = gain / np.sqrt(weights[f"{layer}.running_var"].astype(np.float64) + epsilon)
    return scale, bias - scale * weights[f"{layer}.running_mean"]


def folded(weights: Weights, conv: str, norm: str, epsilon: float) -> tuple[Array, Array]:
    """The weight and bias of a convolution that does the work of the batch norm after it too."""
    scale, shift = batch_norm(weights, norm, epsilon)
    return weights[f"{conv}.weight"] * scale[:, None, None, None], shift


def naming_head(weights: Weights, output_layer: str, hidden: Callable[[Tensor], Tensor]) -> bytes:
    """A graph from vectors to the logits of the chosen outputs alone; empty unless they are AudioSet's."""
    if len(weights.get(f"{output_layer}.bias", ())) != AUDIOSET_SOUNDS:
        return b""
    return chosen_logits(hidden, *parameters(weights, output_layer))


def chosen_logits(hidden: Callable[[Tensor], Tensor], weight: Array, bias: Array) -> bytes:
    """A graph from vectors, through `hidden`, to the outputs of a last layer that its second input lists."""
    graph = Graph("head")
    features = hidden(graph.input("vectors", ["windows", "width"]))
    names = graph.input("names", ["names"], INT64)
    logits = features.op("Gemm", graph.op("Gather", weight, names), graph.op("Gather", bias, names), transB=1)
    return serialised(logits.model("logits", ["windows", "names"]))
