"""`cnn14`: the 2,048 numbers before the output layer of PANNs' CNN14 (Kong et al.)."""

import math
from pathlib import Path

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.checkpoints import Weights, read_checkpoint
from earmark.embedders.filters import hann, slaney_filters
from earmark.embedders.front_end import LogMel
from earmark.embedders.graph import Tensor
from earmark.embedders.layers import batch_norm, folded, naming_head, parameters

FRONT_END = LogMel(32_000, hann(1024), 320, slaney_filters(64, 50, 14_000, 32_000, fft=1024), floor=1e-10)
DECIBELS = 10 / math.log(10)
EPSILON = 1e-5
BLOCKS = range(1, 7)


def build(path: Path) -> Blueprint:
    """The embedder of a checkpoint in the layout of PANNs' CNN14."""
    weights = read_checkpoint(path)
    return FRONT_END.feeding(
        lambda log_mel: _network(log_mel, weights),
        [len(weights["fc1.bias"])],
        min_s=0.32,  # five halvings must leave a frame
        head=naming_head(weights, "fc_audioset", lambda vectors: vectors),
    )


def _network(log_mel: Tensor, weights: Weights) -> Tensor:
    scale, shift = batch_norm(weights, "bn0", EPSILON)
    x = (log_mel.transpose(0, 2, 1) * (DECIBELS * scale) + shift).op("Unsqueeze", [1])
    for block in BLOCKS:
        for layer in (1, 2):
            conv, norm = f"conv_block{block}.conv{layer}", f"conv_block{block}.bn{layer}"
            x = x.conv(*folded(weights, conv, norm, EPSILON)).op("Relu")
        if block != BLOCKS[-1]:
            x = x.op("AveragePool", kernel_shape=[2, 2], strides=[2, 2])
    x = x.mean(3)
    return (x.max(2) + x.mean(2)).dense(*parameters(weights, "fc1")).op("Relu")
