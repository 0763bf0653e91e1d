"""`onnx`: any ONNX model from a waveform to a vector, or to one for each frame, which are averaged."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.graph import FLOAT, Graph, serialised
from earmark.embedders.runtime import Session
from earmark.errors import UsageError

RATE_KEYS = ("rate_hz", "sample_rate", "sampling_rate")
MAX_RATE_HZ = 1_000_000
MAX_WIDTH = 16_384
MIN_S, MAX_S = 1, 30  # for a model that takes any length


def build_perch(path: Path) -> Blueprint:
    """`perch`: Google's Perch 2.0."""
    return build(path, rate_hz="32000", output="embedding", peak="0.25")


def build(path: Path, rate_hz: str = "", output: str = "", peak: str = "") -> Blueprint:
    """The embedder of an ONNX file. The options are text, as the user typed them."""
    try:
        model = onnx.load(path, "protobuf")
    except Exception as error:  # protobuf's, or ONNX's about weights in other files
        raise ValueError("it is not a whole ONNX file") from error
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    if "earmark_format" in metadata:
        raise UsageError(f"{path} is an exported model, not an embedder. Run it with `earmark predict`.")
    stated = rate_hz or next((metadata[key] for key in RATE_KEYS if key in metadata), "")
    rate = round(_number(stated, 100, MAX_RATE_HZ, f"the sample rate of {path}", "rate_hz=16000"))
    shape = _waveform_shape(model.graph)
    least, most = (shape[-1],) * 2 if shape[-1] > 0 else (MIN_S * rate, MAX_S * rate)

    waveform = Graph("front").input("waveform", [1, "samples"])
    if peak:
        centred = waveform - waveform.mean(1, keep=True)
        level = _number(peak, 1e-6, 1e6, "the peak to scale windows to", "peak=0.25")
        waveform = centred / centred.op("Abs").max(1, keep=True).op("Max", 1e-12) * level
    shape = [*[1] * (len(shape) - 1), -1]
    front = serialised(waveform.reshape(*shape).model("samples", [*shape[:-1], "samples"]))

    _keep_output(model.graph, output)
    _prune(model.graph)
    try:
        pruned = serialised(model)
    except Exception as error:  # protobuf's
        raise ValueError("the layers that make its vector are over 2 GB") from error
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, least).astype(np.float32).reshape(shape)
    width = [n for n in Session(pruned)(noise).shape if n > 1][-1:] or [1]
    if width[0] > MAX_WIDTH:
        raise ValueError(f"its vectors have {width[0]:,} numbers, and the limit is {MAX_WIDTH:,}")
    _average_frames(model.graph, width[0])
    return Blueprint(rate, rate / 2, (width[0],), least, most, None, front, serialised(model))


def _number(text: str, low: float, high: float, meaning: str, example: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not low <= float(text) <= high:
        raise UsageError(f"Give {meaning} as a number, as in --embedder onnx:{example} --weights FILE.")
    return float(text)


def _waveform_shape(graph: onnx.GraphProto) -> list[int]:
    constants = {constant.name for constant in graph.initializer}
    inputs = [declared for declared in graph.input if declared.name not in constants]
    if len(inputs) != 1 or inputs[0].type.tensor_type.elem_type != FLOAT:
        raise ValueError("it must have one input, of float32 samples")
    shape = [axis.dim_value for axis in inputs[0].type.tensor_type.shape.dim]
    if not shape or max(shape[:-1], default=1) > 1 or shape[-1] == 1:
        raise ValueError(f"its input has the shape {[n or 'any' for n in shape]}, which is not one waveform")
    graph.ClearField("input")
    graph.input.extend(inputs)
    return shape


def _keep_output(graph: onnx.GraphProto, name: str) -> None:
    names = [declared.name for declared in graph.output]
    matches = [n for n in names if (n == name if name else len(names) == 1 or "embed" in n.lower())]
    if len(matches) != 1:
        raise UsageError(
            f"Choose among the model's outputs ({', '.join(names)}) with --embedder onnx:output=NAME."
        )
    kept = graph.output[names.index(matches[0])]
    graph.ClearField("output")
    graph.output.append(kept)


def _prune(graph: onnx.GraphProto) -> None:
    """Drop what the output does not depend on, such as a head that ONNX Runtime would load and run."""
    needed = {graph.output[0].name}
    for index in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[index].output):
            del graph.node[index]
        else:
            needed.update(_names_read(graph.node[index]))
    for index in reversed(range(len(graph.initializer))):
        if graph.initializer[index].name not in needed:
            del graph.initializer[index]


def _names_read(node: onnx.NodeProto) -> Iterator[str]:
    """A node's inputs, and what its branches and loops read from the graph around them."""
    yield from filter(None, node.input)
    for attribute in node.attribute:
        for subgraph in (attribute.g, *attribute.graphs):
            yield from (declared.name for declared in subgraph.output)
            for inner in subgraph.node:
                yield from _names_read(inner)


def _average_frames(graph: onnx.GraphProto, width: int) -> None:
    """In operators that mean the same in every version of ONNX, since the model keeps its own."""
    shape = numpy_helper.from_array(np.array([1, -1, width], np.int64))
    graph.node.extend([
        helper.make_node("Constant", [], ["earmark/shape"], value=shape),
        helper.make_node("Cast", [graph.output.pop().name], ["earmark/floats"], to=FLOAT),
        helper.make_node("Reshape", ["earmark/floats", "earmark/shape"], ["earmark/frames"]),
        helper.make_node("Transpose", ["earmark/frames"], ["earmark/series"], perm=[0, 2, 1]),
        helper.make_node("GlobalAveragePool", ["earmark/series"], ["earmark/mean"]),
        helper.make_node("Flatten", ["earmark/mean"], ["earmark/vector"]),
    ])  # fmt: skip
    graph.output.append(helper.make_tensor_value_info("earmark/vector", FLOAT, [1, width]))
