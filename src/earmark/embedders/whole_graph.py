"""An embedder as one self-contained ONNX model, and back."""

from collections.abc import Sequence
from typing import Any

import onnx

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.graph import INT64, Graph, Tensor, excerpt
from earmark.embedders.resampling import resampled

_PIECE = "piece"  # starts the name of the subgraph that holds each network


def whole_graph(
    blueprints: Sequence[Blueprint], classifier: onnx.ModelProto | None = None
) -> onnx.ModelProto:
    """A model from `waveform` to `vectors`, or on through a classifier to `probabilities`."""
    graph = Graph("earmark")
    vectors = whole_vectors(graph.input("waveform", ["windows", "samples"]), blueprints)
    if classifier is None:
        return vectors.model("vectors", ["windows", sum(sum(each.parts) for each in blueprints)])
    return graph.include(classifier, vectors, "classifier").model("probabilities", ["windows", "classes"])


def whole_vectors(waveform: Tensor, blueprints: Sequence[Blueprint]) -> Tensor:
    """Add an embedder to the graph of `waveform`, which is windows by samples at the embedder's rate."""
    rate_hz = max(blueprint.rate_hz for blueprint in blueprints)
    members = []
    for number, blueprint in enumerate(blueprints):
        is_heard = blueprint.rate_hz == rate_hz
        heard = waveform if is_heard else resampled(waveform, rate_hz, blueprint.rate_hz, blueprint.top_hz)
        members.append(_member_vectors(heard, blueprint, f"{_PIECE}{number}"))
    return waveform.graph.join(members)


def layout(blueprints: Sequence[Blueprint]) -> list[dict[str, Any]]:
    """What `blueprints_in` needs to know beside the graph, fit for JSON."""
    return [blueprint.figures() | {"centre": (), "spread": ()} for blueprint in blueprints]


def blueprints_in(model: onnx.ModelProto, saved: list[dict[str, Any]] | dict[str, Any]) -> list[Blueprint]:
    """The embedder inside a whole graph, given its `layout`. Model format 1 has one network, and no list."""
    scans = (node for node in model.graph.node if node.op_type == "Scan")
    bodies = (onnx.helper.get_node_attr_value(scan, "body") for scan in scans)
    pieces = [body for body in bodies if body.name.startswith(_PIECE)]
    return [
        Blueprint.from_figures(figures, **{part: excerpt(model, body, part) for part in ("front", "network")})
        for figures, body in zip([saved] if isinstance(saved, dict) else saved, pieces, strict=True)
    ]


def _member_vectors(waveform: Tensor, blueprint: Blueprint, name: str) -> Tensor:
    """The network takes one piece at a time, so that an hour of windows needs little memory."""
    width, graph = sum(blueprint.parts), waveform.graph
    samples, starts, size = _pieces(waveform, blueprint)

    step = Graph(name, opsets=graph.opsets, functions=graph.functions)
    start = step.input("start", [1], INT64)
    piece = step.op("Slice", samples, start, start + size).reshape(1, -1)
    for part in ("front", "network"):
        piece = step.include(onnx.load_from_string(getattr(blueprint, part)), piece, part)
    vectors = starts.op("Scan", body=piece.reshape(width).model("vector", [width]).graph, num_scan_inputs=1)
    return vectors.reshape(waveform.length(0), -1, width).mean(1)


def _pieces(waveform: Tensor, blueprint: Blueprint) -> tuple[Tensor, Tensor, Tensor]:
    """All samples in a row, with each piece's start and their size, cut as `Embedder.embed` cuts them."""
    graph, length = waveform.graph, waveform.length(1)
    repeats = (length + (blueprint.min_samples - 1)) / length
    count = (length + (blueprint.max_samples - 1)) / blueprint.max_samples
    size = (length / count).op("Max", blueprint.min_samples)
    rows, ranks = (graph.op("Range", 0, stop.op("Squeeze"), 1) for stop in (waveform.length(0), count))
    starts = (rows * length * repeats).reshape(-1, 1) + ranks * (length - size) / (count - 1).op("Max", 1)
    return waveform.op("Tile", graph.join([[1], repeats], 0)).reshape(-1), starts.reshape(-1, 1), size
