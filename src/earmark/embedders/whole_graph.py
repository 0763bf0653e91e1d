"""An embedder as one self-contained ONNX model, and back."""

import onnx

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.graph import Graph, Tensor, excerpt


def whole_graph(blueprint: Blueprint, classifier: onnx.ModelProto | None = None) -> onnx.ModelProto:
    """From `waveform` to `vectors`, or on through a classifier to `probabilities`.

    The network takes one piece at a time, so that an hour of windows needs little memory.
    """
    width, step = sum(blueprint.depths), Graph("piece")
    piece = step.input("piece", ["piece_samples"]).reshape(1, -1)
    for part in ("front", "network"):
        piece = step.include(onnx.load_from_string(getattr(blueprint, part)), piece, part)
    body = piece.reshape(width).model("vector", [width])

    graph = Graph("earmark", opsets=step.opsets, functions=step.functions)
    waveform = graph.input("waveform", ["windows", "samples"])
    vectors = _pieces(waveform, blueprint).op("Scan", body=body.graph, num_scan_inputs=1)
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
