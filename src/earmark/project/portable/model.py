"""A project's model as one file, and `earmark.load`, which runs it on other recordings with no project."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike

from earmark.embedders import Session
from earmark.embedders.graph import Graph
from earmark.embedders.runtime import GraphError
from earmark.errors import EarmarkError
from earmark.files import StrPath, refuse_overwrite
from earmark.learning.pool import Flags, Floats
from earmark.project.core.workspace import Workspace
from earmark.project.model.snapshot import Snapshot
from earmark.project.portable.file import Description, read_model, write_model
from earmark.project.portable.predicting import Predictions, predict
from earmark.store.codec import Codec


def export_model(workspace: Workspace, snapshot: Snapshot, path: StrPath) -> list[str]:
    """Write the embedder and today's classifier as one ONNX file. Gives what the user should know of it."""
    workspace.guard_output(path, model=True)
    embedder = workspace.embedder
    refuse_overwrite(path, filter(None, [embedder.spec.weights]))
    if not snapshot.taught.any():
        raise EarmarkError(
            f"{workspace.folder} has no example of any class, so there is no model to export. "
            "Give some answers with `earmark label` or `earmark import`."
        )
    names = snapshot.class_names
    description = Description(
        classes=names,
        thresholds=snapshot.thresholds.clip(0, 1).tolist(),
        exclusive=snapshot.classifier.exclusive,
        untaught=[name for name, taught in zip(names, snapshot.taught, strict=True) if not taught],
        rate_hz=embedder.rate_hz,
        embedder=embedder.spec.name,
        weights_sha256=embedder.spec.sha256,
        **vars(workspace.windowing),
    )
    classifier = _after_rounding(snapshot.classifier.to_onnx(), workspace.store.vectors.shards().codec)
    write_model(Path(path), description, embedder, classifier)
    return list(snapshot.notes)


def _after_rounding(classifier: onnx.ModelProto, codec: Codec) -> onnx.ModelProto:
    """The classifier on vectors rounded as the store rounds them, so that `predict` agrees with `detect`."""
    graph = Graph("stored")
    scaled = (graph.input("vectors", ["windows", codec.width]) - codec.centre) / codec.spread
    step = (scaled.op("Abs").max(1, keep=True) / 127.0).op("Max", 1e-30)
    rounded = (scaled / step).op("Round") * step * codec.spread + codec.centre
    return graph.include(classifier, rounded, "taught").model("probabilities", ["windows", "classes"])


def load(path: StrPath) -> "Model":
    """Open a model that `earmark export model` wrote."""
    return Model(Path(path))


class Model:
    """An exported model. Its `thresholds`, one for each of its `classes`, may be changed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        description, self.embedder, classifier = read_model(path)
        self.classes, self.exclusive = description.classes, description.exclusive
        self.thresholds = np.array(description.thresholds, np.float32)
        self.rate_hz, self.window_s = self.embedder.rate_hz, description.window_s
        self.windowing, self.untaught = description.windowing, description.untaught
        try:
            self.classifier = Session(classifier)
            outputs = self.predict_proba(np.zeros((1, self.rate_hz))).shape[1]
        except GraphError as error:
            raise EarmarkError(f"Cannot use {path}. {error} Upgrade onnxruntime.") from error
        if outputs != len(self.classes):
            raise EarmarkError(f"The metadata of {path} should name {outputs} classes. Export it again.")

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r}, classes={self.classes})"

    def predict(self, paths: StrPath | Iterable[StrPath], **options: Any) -> Predictions:
        """Every event in these files and folders. The options are `workers`, `scheduler` and `device`."""
        return predict(self, paths, **options)

    def predict_proba(self, windows: ArrayLike) -> Floats:
        """Windows by classes, for one recording's consecutive windows as rows of samples at `rate_hz`."""
        vectors = self.embedder.embed(windows)
        return self.classifier(vectors) if len(vectors) else np.empty((0, len(self.classes)), np.float32)

    def decide(self, probabilities: Floats) -> Flags:
        """What each window holds: the likeliest of exclusive classes, or else those at their threshold."""
        likeliest = probabilities.argmax(axis=1, keepdims=True) == np.arange(len(self.classes))
        present = likeliest if self.exclusive else probabilities >= self.thresholds
        return np.asarray(present & np.isin(self.classes, self.untaught, invert=True))
