"""An exported model in memory, as far as it goes from windows to decisions."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from earmark.audio import Band
from earmark.embedders.runtime import GraphError
from earmark.errors import EarmarkError
from earmark.learning.edges import EdgeModel
from earmark.learning.pool import Flags, Floats
from earmark.project.portable.file import read_model
from earmark.project.portable.guard_graph import UNKNOWN_FACTOR, are_flat
from earmark.project.portable.journal import PredictSettings
from earmark.project.portable.scoring import WindowScorer
from earmark.project.results.options import EventOptions


class LoadedModel:
    """What `Model` is built on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.format, description, self.embedder, head, graph_sha256 = read_model(path)
        self.classes, self.exclusive = description.classes, description.exclusive
        self.thresholds = np.array(description.thresholds, np.float32)
        self.rate_hz, self.window_s = self.embedder.rate_hz, description.window_s
        self.windowing, self.untaught = description.windowing, description.untaught
        self.unknown_label = description.unknown_label
        self.quality, self.licence = description.quality, description.licence
        self.taught = description.taught_on
        self.band = Band(description.taught_hz, self.embedder.top_hz) if description.taught_hz else None
        self._description = description.model_copy(update={"edges": None, "taught_on": {}})
        self._fingerprint = hashlib.sha256(
            (graph_sha256 + description.model_dump_json()).encode()
        ).hexdigest()
        self._is_taught = np.array([name not in self.untaught for name in self.classes])
        try:
            self.edges = None if description.edges is None else EdgeModel.from_json(description.edges)
        except ValueError as error:
            raise EarmarkError(f"The metadata of {path} is damaged (edges). Export it again.") from error
        try:
            self.scorer = WindowScorer(head)
            outputs = self.predict_proba(np.zeros((1, self.rate_hz))).shape[1]
        except GraphError as error:
            raise EarmarkError(f"Cannot use {path}. {error} Upgrade onnxruntime.") from error
        if outputs != len(self.classes):
            raise EarmarkError(f"The metadata of {path} should name {outputs} classes. Export it again.")

    @property
    def notes(self) -> list[str]:
        """What the user should know of any result."""
        if self.format > 1:
            return []
        return [
            f"{self.path} is of an earlier format. Its events have their windows' edges, and it cannot tell "
            "silence or an unknown sound from its classes. Export it again to gain those."
        ]

    def predict_proba(self, windows: ArrayLike) -> Floats:
        """Windows by classes, for one recording's consecutive windows as rows of samples at `rate_hz`.

        These are the graph's own probabilities. Those of an unknown window add up to 0.001, not to 1.
        """
        samples = np.asarray(windows, np.float32)
        vectors = self.embedder.embed(samples)
        if not len(vectors):
            return np.empty((0, len(self.classes)), np.float32)
        scores, unknown, _ = self.scorer.judge(vectors, are_flat(samples))
        return np.where(unknown[:, None], np.float32(UNKNOWN_FACTOR) * scores, scores)

    def is_unknown(self, probabilities: Floats) -> Flags:
        """Which windows are like none of the exclusive classes. Their likeliest class is the nearest."""
        unknown: Flags = (probabilities.sum(axis=1) < 0.5) & self.exclusive
        return unknown

    def decide(self, probabilities: Floats) -> Flags:
        """What each window holds: the likeliest of exclusive classes, or else those at their threshold."""
        if self.exclusive:
            present = probabilities.argmax(axis=1, keepdims=True) == np.arange(len(self.classes))
            present &= ~self.is_unknown(probabilities)[:, None]
        else:
            present = probabilities >= self.thresholds
        return np.asarray(present & self._is_taught)

    def settings(self, options: EventOptions, format: str = "csv", by: str = "event") -> PredictSettings:
        """This model with today's thresholds and these options, as a journal records it."""
        if self.edges is None:
            options = EventOptions("windows", options.gap_s, options.min_length_s)
        thresholds = np.clip(self.thresholds, 0, 1).tolist()
        return PredictSettings(
            model=self.path.name.encode(errors="replace").decode(),
            fingerprint=self._fingerprint,
            description=self._description.model_copy(update={"thresholds": thresholds}),
            options=options,
            format=format.lower(),
            by=by.lower(),
        )
