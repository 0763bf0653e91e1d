"""A classifier whose classes come from several others, as audited classes keep the model that was judged."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from earmark.learning.classifier import Classifier
from earmark.learning.pool import Floats, Places, Pool, Rows

if TYPE_CHECKING:
    from onnx import ModelProto


class CombinedClassifier(Classifier):
    def __init__(self, sources: Sequence[tuple[Classifier, int]]) -> None:
        """`sources` has, for each class, a classifier and the column to take from it."""
        thresholds = np.array([classifier.thresholds[column] for classifier, column in sources], np.float32)
        super().__init__(thresholds, exclusive=sources[0][0].exclusive)
        self.sources = list(sources)
        self.members = list(dict.fromkeys(classifier for classifier, _ in sources))
        widths = [len(member.thresholds) for member in self.members]
        offsets = dict(zip(self.members, np.cumsum([0, *widths[:-1]]).tolist(), strict=True))
        self.columns = np.array([offsets[classifier] + column for classifier, column in sources], np.int64)

    def predict_proba(self, vectors: Floats, places: Places | None = None) -> Floats:
        return self._gather(lambda member: member.predict_proba(vectors, places))

    def scan(self, pool: Pool, start: int, stop: int) -> Floats:
        return self._gather(lambda member: member.scan(pool, start, stop))

    def at(self, pool: Pool, rows: Rows) -> Floats:
        return self._gather(lambda member: member.at(pool, rows))

    def to_onnx(self) -> "ModelProto":
        from earmark.embedders.graph import Graph

        members = [member.to_onnx() for member in self.members]
        width = members[0].graph.input[0].type.tensor_type.shape.dim[1].dim_value
        graph = Graph("classifier")
        vectors = graph.input("vectors", ["windows", width])
        first, *others = (graph.include(member, vectors, f"member{at}") for at, member in enumerate(members))
        taken = first.op("Concat", *others, axis=1).op("Gather", self.columns, axis=1)
        return taken.model("probabilities", ["windows", len(self.sources)])

    def _gather(self, probabilities_of: Callable[[Classifier], Floats]) -> Floats:
        side_by_side = np.hstack([probabilities_of(member) for member in self.members])
        return side_by_side[:, self.columns]
