"""An embedder as one self-contained ONNX model."""

import onnx

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.graph import Graph, Tensor


def whole_graph(blueprint: Blueprint) -> onnx.ModelProto:
    """From `waveform` to `vectors`, a piece at a time, so that an hour of windows needs little memory."""
    width = sum(blueprint.depths)
    step = Graph("piece")
    piece = step.input("piece", ["piece_samples"]).reshape(1, -1)
    for part in filter(None, (blueprint.front, blueprint.network)):
        piece = step.include(onnx.load_from_string(part), piece)
    body = piece.reshape(width).model("vector", [width])

    graph = Graph("embedder", opsets=step.opsets, functions=step.functions)
    waveform = graph.input("waveform", ["windows", "samples"])
    vectors = _pieces(waveform, blueprint).op("Scan", body=body.graph, num_scan_inputs=1)
    return vectors.reshape(waveform.length(0), -1, width).mean(1).model("vectors", ["windows", width])


def _pieces(waveform: Tensor, blueprint: Blueprint) -> Tensor:
    """Each window repeated or divided to lengths that the network takes, as `Embedder.embed` does."""
    graph, length = waveform.graph, waveform.length(1)
    count = (length + (blueprint.max_samples - 1)) / blueprint.max_samples
    size = (length / count).op("Max", blueprint.min_samples)
    ranks, offsets = (graph.op("Range", 0, stop.op("Squeeze"), 1) for stop in (count, size))
    starts = ranks * (length - size) / (count - 1).op("Max", 1)
    return waveform.op("Gather", (starts.reshape(-1, 1) + offsets).op("Mod", length), axis=1).reshape(
        -1, size
    )
