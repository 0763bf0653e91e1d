"""How good the results are, and the report of them."""

from functools import cached_property
from pathlib import Path

from earmark.files import StrPath
from earmark.project.api.base import ProjectBase
from earmark.project.audit.auditing import Audit
from earmark.project.audit.standing import Standing
from earmark.project.audit.verifying import EventList, Verification


class AuditMethods(ProjectBase):
    def audit(self, label: str) -> Audit:
        """Blind questions that measure how well one class is found."""
        return Audit(self._workspace, self._queue, self._snapshots, label)

    def verify(self, label: str) -> Verification:
        """One class's events, to be confirmed from the likeliest down."""
        return Verification(self._workspace, self._queue, self._events_to_verify, label)

    def report(self, path: StrPath) -> list[Path]:
        """Write the HTML report, and give the paths of its tables."""
        from earmark.project import report

        return report.write(self._workspace, self._log, self.snapshot(), self._standings(), path)

    def report_html(self) -> str:
        """The report as one page, with its tables inside it."""
        from earmark.project import report

        return report.render(self._workspace, self._log, self.snapshot(), self._standings())

    def _standings(self) -> list[Standing]:
        return [self.audit(label).standing() for label in self._workspace.class_names]

    @cached_property
    def _events_to_verify(self) -> EventList:
        return EventList(self._workspace, self._snapshots)
