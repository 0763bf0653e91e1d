"""The model as a file that runs with no project."""

from earmark.files import StrPath
from earmark.project.api.base import ProjectBase


class ModelMethods(ProjectBase):
    def export_model(self, path: StrPath) -> list[str]:
        """Write one ONNX file from waveform to probabilities, and give what the user should know of it."""
        from earmark.project.portable.exporting import export_model

        return export_model(self._workspace, self.snapshot(), path, {})
