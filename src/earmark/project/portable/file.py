"""A model as one ONNX file: a graph from waveform to probabilities, and metadata that says how to use it."""

import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import onnx
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from earmark.audio import Windowing
from earmark.embedders import Blueprint, Embedder, EmbedderSpec
from earmark.embedders.graph import OPSET, serialised
from earmark.embedders.whole_graph import take_apart
from earmark.errors import EarmarkError
from earmark.files import output_file

FORMAT = 1
MAX_BYTES = 2**31  # ONNX's own limit
MAX_METADATA_BYTES = 2**22
_LAYOUT = ("rate_hz", "top_hz", "depths", "min_samples", "max_samples", "framing")  # of the embedder
_ADVICE = "Export it again with `earmark export model`."


class Description(BaseModel):
    """What a user of the file needs to know. Each field is one entry of its metadata, as JSON."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    classes: list[str] = Field(min_length=1)
    thresholds: list[Annotated[float, Field(ge=0, le=1)]]
    exclusive: bool
    untaught: list[str]  # classes that had no example, and so are never reported
    rate_hz: int
    window_s: float | None
    hop_s: float | None
    channel: int | None
    speed: float
    embedder: str
    weights_sha256: str | None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not len(self.thresholds) == len(self.classes) == len(set(self.classes)):
            raise ValueError("there must be one threshold for each class, and no class twice")
        _ = self.windowing
        return self

    @property
    def windowing(self) -> Windowing:
        return Windowing(self.window_s, self.hop_s, self.channel, self.speed)


class Contents(NamedTuple):
    description: Description
    embedder: Embedder
    classifier: bytes  # an ONNX graph from vectors to probabilities


def write_model(
    path: Path, description: Description, embedder: Embedder, classifier: onnx.ModelProto
) -> None:
    try:
        model = embedder.graph(classifier)
    except (RuntimeError, onnx.version_converter.ConvertError) as error:
        raise EarmarkError(
            f"The embedder's graph cannot be joined to the classifier ({error}). Save it with opset {OPSET}."
        ) from error
    model.producer_version = version("earmark")
    model.graph.doc_string = json.dumps({name: getattr(embedder.blueprint, name) for name in _LAYOUT})
    entries = {"earmark_format": FORMAT, **description.model_dump(), "graph_sha256": _checksum(model)}
    onnx.helper.set_model_props(model, {key: json.dumps(value) for key, value in entries.items()})
    with output_file(path, model=True) as draft:
        draft.write_bytes(serialised(model))


def read_model(path: Path) -> Contents:
    model = _read_onnx(path)
    entries = {entry.key: str(entry.value) for entry in model.metadata_props}  # bad text comes as bytes
    stated = entries.get("earmark_format", "")
    if not stated:
        raise EarmarkError(
            f"{path} is not a model that Earmark exported. Make one with `earmark export model`, or use "
            "this file as an embedder with `earmark index --weights`."
        )
    if stated != str(FORMAT) and stated.isdecimal():
        raise EarmarkError(f"{path} was exported by a newer Earmark. Upgrade to use it.")
    if stated != str(FORMAT) or entries.get("graph_sha256") != json.dumps(_checksum(model)):
        raise EarmarkError(f"{path} is damaged, or another tool has changed its graph. {_ADVICE}")
    description = _describe(path, entries)
    try:
        front, network, classifier = take_apart(model)
        blueprint = Blueprint.from_figures(json.loads(model.graph.doc_string), front=front, network=network)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise EarmarkError(f"{path} holds a graph that Earmark did not build. {_ADVICE}") from error
    spec = EmbedderSpec(description.embedder, None, description.weights_sha256)
    return Contents(description, Embedder(spec, blueprint), classifier)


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
