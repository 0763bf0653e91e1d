"""The part of an exported model that goes from vectors to scores, into a graph and out of it again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import onnx
from onnx import numpy_helper

from earmark.embedders.graph import Graph, Tensor, excerpt, serialised
from earmark.learning.guard import Guard
from earmark.learning.pool import Rows
from earmark.project.model.snapshot import Snapshot
from earmark.project.portable.guard_graph import flat_windows, guard_in, guarded
from earmark.store.codec import Codec

_BACKGROUND_REACH = 16  # windows


class Head(NamedTuple):
    """Classifiers as serialised ONNX models, each with its guard. Audited classes may each have their own."""

    rounding: bytes | None  # gives vectors as the project stored them; format 1 has it in its classifier
    classifiers: Sequence[bytes]
    guards: Sequence[Guard]  # none in format 1
    columns: Rows  # each class's column among those of all the classifiers
    reach: int = 0  # how many windows on each side of one its classifier's score depends on


def head_of(snapshot: Snapshot, codec: Codec) -> Head:
    """A project's model. Its vectors are rounded as the store rounds them, so that the scores agree."""
    members, columns = snapshot.members
    classifiers = [serialised(member.to_onnx()) for member in members]
    scaled = (Graph("stored").input("vectors", ["windows", codec.width]) - codec.centre) / codec.spread
    step = (scaled.op("Abs").max(1, keep=True) / 127.0).op("Max", 1e-30)
    rounded = (scaled / step).op("Round") * step * codec.spread + codec.centre
    rounding = serialised(rounded.model("rounded", ["windows", codec.width]))
    return Head(rounding, classifiers, list(map(snapshot.guard_of, members)), columns)


def add_head(head: Head, waveform: Tensor, vectors: Tensor) -> Tensor:
    """Add the head to a graph, and give its probabilities."""
    assert head.rounding is not None
    graph = vectors.graph
    rounded = graph.include(onnx.load_from_string(head.rounding), vectors, "rounding")
    dead, parts = flat_windows(waveform), []
    for number, (classifier, guard) in enumerate(zip(head.classifiers, head.guards, strict=True)):
        scores = graph.include(onnx.load_from_string(classifier), rounded, f"classifier{number}")
        parts.append(guarded(guard, f"guard{number}", rounded, scores, dead))
    return graph.join(parts).op("Gather", head.columns, axis=1)


def head_in(model: onnx.ModelProto, members: int, columns: list[int], *, exclusive: bool) -> Head:
    """The head that `add_head` put in this model, with so many classifiers."""
    return Head(
        excerpt(model, model.graph, "rounding"),
        [excerpt(model, model.graph, f"classifier{number}") for number in range(members)],
        [guard_in(model, f"guard{number}", exclusive=exclusive) for number in range(members)],
        np.array(columns, np.int64),
        _reach(model),
    )


def first_format_head(model: onnx.ModelProto) -> Head:
    """The head of a model of format 1: one classifier, and no guard."""
    return Head(None, [excerpt(model, model.graph, "classifier")], [], np.empty(0, np.int64), _reach(model))


def _reach(model: onnx.ModelProto) -> int:
    """The first release's classifiers take a `share` of the background from each window's score."""
    shares = (each for each in model.graph.initializer if each.name.endswith(":share"))
    return _BACKGROUND_REACH * any(numpy_helper.to_array(share).any() for share in shares)
