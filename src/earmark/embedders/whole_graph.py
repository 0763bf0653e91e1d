"""An embedder as one self-contained ONNX model, and back."""

import onnx

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.graph import INT64, Graph, Tensor, excerpt


def whole_graph(blueprint: Blueprint, classifier: onnx.ModelProto | None = None) -> onnx.ModelProto:
    """The network takes one piece at a time, so that an hour of windows needs little memory."""
    width, graph = sum(blueprint.depths), Graph("earmark")
    waveform = graph.input("waveform", ["windows", "samples"])
    samples, starts, size = _pieces(waveform, blueprint)

    step = Graph("piece", opsets=graph.opsets, functions=graph.functions)
    start = step.input("start", [1], INT64)
    piece = step.op("Slice", samples, start, start + size).reshape(1, -1)
    for part in ("front", "network"):
        piece = step.include(onnx.load_from_string(getattr(blueprint, part)), piece, part)
    vectors = starts.op("Scan", body=piece.reshape(width).model("vector", [width]).graph, num_scan_inputs=1)
    vectors = vectors.reshape(waveform.length(0), -1, width).mean(1)
    if classifier is None:
        return vectors.model("vectors", ["windows", width])
    return graph.include(classifier, vectors, "classifier").model("probabilities", ["windows", "classes"])


def take_apart(model: onnx.ModelProto) -> tuple[bytes, bytes, bytes]:
    """The front end, network and classifier of a whole graph, to be run as they were in the project."""
    (scan,) = (node for node in model.graph.node if node.name.startswith("earmark/Scan"))
    body = onnx.helper.get_node_attr_value(scan, "body")
    return (
        excerpt(model, body, "front"),
        excerpt(model, body, "network"),
        excerpt(model, model.graph, "classifier"),
    )


def _pieces(waveform: Tensor, blueprint: Blueprint) -> tuple[Tensor, Tensor, Tensor]:
    """All samples in a row, with each piece's start and their size, cut as `Embedder.embed` cuts them."""
    graph, length = waveform.graph, waveform.length(1)
    repeats = (length + (blueprint.min_samples - 1)) / length
    count = (length + (blueprint.max_samples - 1)) / blueprint.max_samples
    size = (length / count).op("Max", blueprint.min_samples)
    rows, ranks = (graph.op("Range", 0, stop.op("Squeeze"), 1) for stop in (waveform.length(0), count))
    starts = (rows * length * repeats).reshape(-1, 1) + ranks * (length - size) / (count - 1).op("Max", 1)
    return waveform.op("Tile", graph.join([[1], repeats], 0)).reshape(-1), starts.reshape(-1, 1), size
