"""`whisper-tiny`: the start of the encoder of OpenAI's Whisper, run on the window's own length.

A vector is the mean over time after the second layer, then after the first. Later layers know
more of words and less of sounds.
"""

from pathlib import Path

from safetensors import SafetensorError, safe_open

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.checkpoints import Weights
from earmark.embedders.filters import hann, slaney_filters
from earmark.embedders.front_end import LogMel
from earmark.embedders.graph import Tensor
from earmark.embedders.layers import parameters

FRONT_END = LogMel(16_000, hann(400), 160, slaney_filters(80, 0, 8000, 16_000, fft=400), floor=1e-10)
LAYERS = 2
HEAD_WIDTH = 64
LOG10_OF_E = 0.4342944819032518


def build(path: Path) -> Blueprint:
    """The embedder of a Whisper model's safetensors file."""
    try:
        with safe_open(path, "numpy") as file:
            keys = [key for key in list(file.keys()) if "encoder." in key]
            weights = {key.partition("encoder.")[2]: file.get_tensor(key).astype("float32") for key in keys}
    except SafetensorError as error:
        raise ValueError(f"it is not a whole safetensors file ({error})") from error
    parts = [len(weights["conv1.bias"])] * LAYERS
    return FRONT_END.feeding(lambda log_mel: _encoder(log_mel, weights), parts)


def _encoder(log_mel: Tensor, weights: Weights) -> Tensor:
    x = log_mel.cut(2, 0, -1) * LOG10_OF_E
    x = (x.op("Max", x.max(1, 2, keep=True) - 8.0) + 4.0) * 0.25
    x = _gelu(x.conv(*parameters(weights, "conv1")))
    x = _gelu(x.conv(*parameters(weights, "conv2"), stride=2)).transpose(0, 2, 1)
    x = x + x.graph.constant(weights["embed_positions.weight"]).cut(0, 0, x.length(1))
    means = []
    for layer in (f"layers.{number}" for number in range(LAYERS)):
        x = x + _attention(_norm(x, weights, f"{layer}.self_attn_layer_norm"), weights, f"{layer}.self_attn")
        hidden = _norm(x, weights, f"{layer}.final_layer_norm").dense(*parameters(weights, f"{layer}.fc1"))
        x = x + _gelu(hidden).dense(*parameters(weights, f"{layer}.fc2"))
        means.append(x.mean(1))
    return x.graph.join(means[::-1])


def _attention(x: Tensor, weights: Weights, layer: str) -> Tensor:
    def heads(projected: Tensor, *order: int) -> Tensor:
        return projected.reshape(0, 0, -1, HEAD_WIDTH).transpose(*order)

    queries = heads(x.dense(*parameters(weights, f"{layer}.q_proj")), 0, 2, 1, 3)
    keys = heads(x @ (weights[f"{layer}.k_proj.weight"].T * HEAD_WIDTH**-0.5), 0, 2, 3, 1)
    values = heads(x.dense(*parameters(weights, f"{layer}.v_proj")), 0, 2, 1, 3)
    mixed = (queries @ keys).op("Softmax") @ values
    return mixed.transpose(0, 2, 1, 3).reshape(0, 0, -1).dense(*parameters(weights, f"{layer}.out_proj"))


def _norm(x: Tensor, weights: Weights, layer: str) -> Tensor:
    return x.op("LayerNormalization", *parameters(weights, layer))


def _gelu(x: Tensor) -> Tensor:
    return x * ((x / 2**0.5).op("Erf") + 1.0) * 0.5
