"""A model as one ONNX file: a graph from waveform to probabilities, and metadata that says how to use it."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import onnx
from pydantic import ValidationError

from earmark.embedders import Embedder, EmbedderSpec
from earmark.embedders.graph import OPSET, Graph, serialised
from earmark.embedders.whole_graph import blueprints_in, layout, whole_vectors
from earmark.errors import EarmarkError
from earmark.files import output_file
from earmark.project.portable.description import Description
from earmark.project.portable.head import Head, add_head, first_format_head, head_in

FORMAT = 2
MAX_BYTES = 2**31  # ONNX's own limit
MAX_METADATA_BYTES = 2**25
_ADVICE = "Export it again with `earmark export model`."


class ModelFile(NamedTuple):
    """What `read_model` finds."""

    format: int
    description: Description
    embedder: Embedder
    head: Head
    graph_sha256: str


def write_model(path: Path, description: Description, embedder: Embedder, head: Head) -> None:
    """Write the file, whole or not at all."""
    waveform = Graph("earmark").input("waveform", ["windows", "samples"])
    try:
        vectors = whole_vectors(waveform, embedder.blueprints)
        model = add_head(head, waveform, vectors).model("probabilities", ["windows", "classes"])
    except (RuntimeError, onnx.version_converter.ConvertError) as error:
        raise EarmarkError(
            f"The embedder's graph cannot be joined to the classifier ({error}). Save it with opset {OPSET}."
        ) from error
    model.producer_version = version("earmark")
    parts = {"embedder": layout(embedder.blueprints), "members": len(head.classifiers)}
    model.graph.doc_string = json.dumps(parts | {"columns": head.columns.tolist()})
    entries = {"earmark_format": FORMAT, **description.model_dump(), "graph_sha256": _checksum(model)}
    onnx.helper.set_model_props(model, {key: json.dumps(value) for key, value in entries.items()})
    with output_file(path, model=True) as draft:
        draft.write_bytes(serialised(model))


def read_model(path: Path) -> ModelFile:
    """Read a file of any format up to today's. A damaged one, or any other file, is an `EarmarkError`."""
    model = _read_onnx(path)
    entries = {entry.key: str(entry.value) for entry in model.metadata_props}  # bad text comes as bytes
    stated, checksum = entries.get("earmark_format", ""), _checksum(model)
    if not stated:
        raise EarmarkError(
            f"{path} is not a model that Earmark exported. Make one with `earmark export model`, or use "
            "this file as an embedder with `earmark index --weights`."
        )
    is_known = stated in map(str, range(1, FORMAT + 1))
    if not is_known and stated.isdecimal():
        raise EarmarkError(f"{path} was exported by a newer Earmark. Upgrade to use it.")
    if not is_known or entries.get("graph_sha256") != json.dumps(checksum):
        raise EarmarkError(f"{path} is damaged, or another tool has changed its graph. {_ADVICE}")
    description = _describe(path, entries)
    try:
        parts = json.loads(model.graph.doc_string)
        if stated == "1":
            blueprints, head = blueprints_in(model, parts), first_format_head(model)
        else:
            blueprints = blueprints_in(model, parts["embedder"])
            head = head_in(model, parts["members"], parts["columns"], exclusive=description.exclusive)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise EarmarkError(f"{path} holds a graph that Earmark did not build. {_ADVICE}") from error
    spec = EmbedderSpec(description.embedder, None, description.weights_sha256)
    return ModelFile(int(stated), description, Embedder(spec, blueprints), head, checksum)


def _read_onnx(path: Path) -> onnx.ModelProto:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise EarmarkError(f"{path} is larger than an ONNX file can be. Check that it is the model.")
        content = path.read_bytes()
    except OSError as error:
        raise EarmarkError(f"Cannot read the model {path}: {error.strerror}. Check its path.") from error
    try:
        return onnx.load_from_string(content)
    except Exception as error:  # protobuf's
        raise EarmarkError(
            f"{path} is cut short, or is not an ONNX file. Give a model from `earmark export model`."
        ) from error


def _describe(path: Path, entries: dict[str, str]) -> Description:
    known = {key: text for key, text in entries.items() if key in Description.model_fields}
    if sum(map(len, known.values())) > MAX_METADATA_BYTES:
        raise EarmarkError(f"The metadata of {path} is over {MAX_METADATA_BYTES >> 20} MB. {_ADVICE}")
    try:
        return Description.model_validate_json("{" + ",".join(f'"{k}":{v}' for k, v in known.items()) + "}")
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"][:1]), first["msg"].rstrip(".")])
        raise EarmarkError(f"The metadata of {path} is damaged ({cause}). {_ADVICE}") from error


def _checksum(model: onnx.ModelProto) -> str:
    return hashlib.sha256(serialised(model.graph)).hexdigest()
