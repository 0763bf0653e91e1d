"""The model as a file that runs with no project."""

from abc import ABC, abstractmethod
from typing import Any

from earmark.files import StrPath
from earmark.project.api.base import ProjectBase


class ModelMethods(ProjectBase, ABC):
    def export_model(self, path: StrPath) -> list[str]:
        """Write one ONNX file from waveform to probabilities, and give what the user should know of it."""
        from earmark.project.portable.exporting import export_model

        return export_model(self._workspace, self.snapshot(), path, self.model_quality())

    @abstractmethod
    def model_quality(self) -> dict[str, dict[str, Any]]:
        """The audits' figures, which go in the file. `AuditMethods` gives them."""
