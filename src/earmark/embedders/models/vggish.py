"""`vggish` (Hershey et al.): the raw 128 outputs, averaged over a window's patches of 0.96 s."""

from pathlib import Path

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.checkpoints import Weights, read_checkpoint
from earmark.embedders.filters import hann, htk_filters
from earmark.embedders.front_end import LogMel
from earmark.embedders.graph import Tensor
from earmark.embedders.layers import parameters

BANDS, WIDTH, PATCH_FRAMES, PATCH_S = 64, 128, 96, 0.975
FILTERS = htk_filters(BANDS, 125, 7500, 16_000, fft=512)
FRONT_END = LogMel(16_000, hann(400), 160, FILTERS, centred=False, power=False, offset=0.01)
STAGES = ((0,), (3,), (6, 8), (11, 13))


def build(path: Path) -> Blueprint:
    """The embedder of a checkpoint in torchvggish's layout."""
    weights = read_checkpoint(path)
    return FRONT_END.feeding(lambda log_mel: _network(log_mel, weights), [WIDTH], min_s=PATCH_S)


def _network(log_mel: Tensor, weights: Weights) -> Tensor:
    x = _patches(log_mel)
    for stage in STAGES:
        for layer in stage:
            x = x.conv(*parameters(weights, f"features.{layer}")).op("Relu")
        x = x.op("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    x = x.transpose(0, 2, 3, 1).op("Flatten")
    for layer in (0, 2, 4):
        x = x.dense(*parameters(weights, f"embeddings.{layer}")).op("Relu")
    return x.reshape(log_mel.length(0), -1, WIDTH).mean(1)


def _patches(log_mel: Tensor) -> Tensor:
    """Patches end to end, and one more at the window's end if over a quarter of a patch is left."""
    last = log_mel.length(2).op("Squeeze") - PATCH_FRAMES
    starts = log_mel.graph.op("Range", 0, last + PATCH_FRAMES * 3 // 4, PATCH_FRAMES).op("Min", last)
    frames = starts.reshape(-1, 1) + range(PATCH_FRAMES)
    return log_mel.transpose(0, 2, 1).op("Gather", frames, axis=1).reshape(-1, 1, PATCH_FRAMES, BANDS)
