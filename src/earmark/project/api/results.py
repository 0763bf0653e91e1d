"""The events that the model finds."""

from collections.abc import Mapping

from earmark.project.api.base import ProjectBase
from earmark.project.results import detecting
from earmark.project.results.detections import Detections


class ResultMethods(ProjectBase):
    def detect(self, *, threshold: float | Mapping[str, float] | None = None) -> Detections:
        """Every event in the indexed recordings. People's answers override the model.

        `threshold` replaces the model's own, for all classes or by name.
        """
        return detecting.detect(self._workspace, self.snapshot().with_threshold(threshold))

    def timeline(self, recording_id: int) -> detecting.Timeline:
        """One recording's windows, scores and events."""
        return detecting.timeline(self._workspace, self.snapshot(), recording_id)
