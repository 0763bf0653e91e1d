"""How good the results are, the rates and histories that follow from them, and the report."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from earmark.errors import UsageError
from earmark.files import StrPath
from earmark.project.api.base import ProjectBase
from earmark.project.audit.auditing import Audit
from earmark.project.audit.comparing import Comparison, compare, other_selection
from earmark.project.audit.effort import in_natural_order
from earmark.project.audit.history import DetectionHistory, histories, write_histories
from earmark.project.audit.rates import Rate, divisions
from earmark.project.audit.results import AuditedResults
from earmark.project.audit.summary import AuditSummary
from earmark.project.audit.verifying import EventList, HistoryVerification, Verification
from earmark.project.core.selection import Selection, When

Sites = str | Iterable[str] | None


class AuditMethods(ProjectBase):
    """`sites`, `from_date` and `to_date` narrow a result. Both dates are included, as in "2026-05-31"."""

    def audit(self, label: str) -> Audit:
        """Blind questions that measure how well one class is found."""
        return Audit(self._workspace, self._queue, self._snapshots, label)

    def standings(self) -> list[AuditSummary]:
        """For every class: its audit's figures, its corrected rate, and what to do next."""
        results = self._audited_results()
        return [results.standing(label) for label in self._workspace.class_names]

    def audited_classes(self) -> list[str]:
        """The classes whose audit stands. A new yes for one, or a no on what it flags, ends its audit."""
        audited, pool, account = self._snapshots.audited, self._workspace.pool.frozen(), self._log.read()
        saved = audited.saved()
        return [
            name
            for class_id, name in account.classes
            if class_id in saved and audited.standing(class_id, saved[class_id], pool, account)
        ]

    def model_quality(self) -> dict[str, dict[str, Any]]:
        """For each audited class, its `answers` and the model's own `precision` and `recall`, ready for JSON.

        Each figure has a `value`, which is None if it cannot be bounded, and its `low` and `high` ends.
        """
        return self._audited_results().model_quality()

    def verify(
        self,
        label: str,
        *,
        occasion_days: int | None = None,
        sites: Sites = None,
        from_date: When = None,
        to_date: When = None,
    ) -> Verification:
        """One class's events, to be confirmed from the likeliest down.

        With `occasion_days`, only as many as a history needs: for each site and occasion, until one is a yes.
        """
        selection = Selection.of(sites, from_date, to_date)
        parts = self._workspace, self._queue, self._events_to_verify, label, selection
        return Verification(*parts) if occasion_days is None else HistoryVerification(*parts, occasion_days)

    def site_names(self) -> list[str]:
        """The sites of the project's recordings, in order."""
        return in_natural_order(each.site for each in self._workspace.store.recordings.all() if each.site)

    def rates(
        self,
        label: str | None = None,
        *,
        by: str | Sequence[str] | None = None,
        sites: Sites = None,
        from_date: When = None,
        to_date: When = None,
    ) -> list[Rate]:
        """The counts and rates of one class or all: raw, and corrected where there is an audit.

        `by` is any of "site", "hour" and "date". Without it, each class has one `Rate`, its total.
        """
        divided_by, selection = divisions(by), Selection.of(sites, from_date, to_date)
        results = self._audited_results()
        effort = results.effort(selection)
        pieces = effort.selected(selection)
        each_class = (results.rates(name, effort) for name in self._named(label))
        return [rate for rates in each_class for rate in rates.table(divided_by, pieces)]

    def compare(
        self,
        label: str,
        *,
        sites: Sites = None,
        from_date: When = None,
        to_date: When = None,
        against_sites: Sites = None,
        against_from: When = None,
        against_to: When = None,
    ) -> Comparison:
        """The ratio of a class's rates in two parts of the survey, at the same hours of the day.

        The second part has the first's sites or dates unless it is given its own. If it is given neither, it
        is all the other sites.
        """
        results, first = self._audited_results(), Selection.of(sites, from_date, to_date)
        against = Selection.of(against_sites, against_from, against_to)
        if not against and not first.sites:
            raise UsageError("Say what to compare: a site, or a second set of sites or dates to set against.")
        second = other_selection(first, against)
        effort = results.effort(first, second)
        first_pieces, second_pieces = effort.selected(first), effort.selected(second)
        names = str(first), str(second)
        if not against:
            second_pieces &= ~first_pieces
            names = str(first), "the other sites"
        return compare(results.rates(label, effort), first_pieces, second_pieces, names)

    def history(
        self,
        label: str,
        *,
        occasion_days: int = 1,
        sites: Sites = None,
        from_date: When = None,
        to_date: When = None,
    ) -> DetectionHistory:
        """For each site and occasion: the effort, whether a class was found, and whether it was confirmed."""
        selection = Selection.of(sites, from_date, to_date)
        return histories(self._audited_results(), self._named(label), selection, occasion_days)[0]

    def export_history(
        self,
        path: StrPath,
        label: str | None = None,
        *,
        occasion_days: int = 1,
        sites: Sites = None,
        from_date: When = None,
        to_date: When = None,
    ) -> dict[Path, DetectionHistory]:
        """Write the history of one class or all, as R's `unmarked` reads them, and give each by its file.

        One class goes to `path`, and several to files named after it. A path with no suffix is their folder.
        """
        selection = Selection.of(sites, from_date, to_date)
        return write_histories(self._audited_results(), path, self._named(label), selection, occasion_days)

    def report(
        self, path: StrPath, *, sites: Sites = None, from_date: When = None, to_date: When = None
    ) -> list[Path]:
        """Write the HTML report, and give the paths of its tables."""
        from earmark.project import report

        return report.of_project(self._audited_results(), path, Selection.of(sites, from_date, to_date))

    def report_html(self, *, sites: Sites = None, from_date: When = None, to_date: When = None) -> str:
        """The report as one page, with its tables inside it."""
        from earmark.project import report

        return report.page_of_project(self._audited_results(), Selection.of(sites, from_date, to_date))

    def _named(self, label: str | None) -> list[str]:
        return self._workspace.class_names if label is None else [self._workspace.sound_class(label).name]

    def _audited_results(self) -> AuditedResults:
        return AuditedResults(self._workspace, self._snapshots, self._log.read())

    @cached_property
    def _events_to_verify(self) -> EventList:
        return EventList(self._workspace, self._snapshots)
