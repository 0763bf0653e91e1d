"""One snapshot's events with its audits: the source of every figure, rate and comparison that is reported."""

from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.learning.audit.estimate import estimate, is_sampled
from earmark.learning.audit.tally import Tally
from earmark.learning.pool import Flags
from earmark.project.answers.account import Account
from earmark.project.audit import record
from earmark.project.audit.advice import advise
from earmark.project.audit.assessment import Assessment, PoolWindows
from earmark.project.audit.effort import Axis, Effort
from earmark.project.audit.frame import SamplingFrame
from earmark.project.audit.rates import ClassRates
from earmark.project.audit.record import AuditRecord
from earmark.project.audit.summary import AuditFindings, AuditSummary, Forecast
from earmark.project.core.selection import Selection
from earmark.project.core.workspace import Workspace
from earmark.project.model.audited import AuditedModel
from earmark.project.model.snapshot import Snapshot, Snapshots
from earmark.project.results.detecting import detect
from earmark.project.results.detections import Detections
from earmark.store import Verdict

FORECAST_ANSWERS = 100

INDEXING_NOTE = (
    "Indexing has not finished. An audit covers only the recordings that are indexed when it gets its first "
    "answer, so let indexing finish first."
)


class AnsweredAudit(NamedTuple):
    """An audit that has answers, with all that they and any others say."""

    record: AuditRecord
    model: AuditedModel
    frame: SamplingFrame
    verdicts: dict[int, Verdict]  # its own, by place in its sample
    current: bool
    tally: Tally
    waiting: Flags
    assessment: Assessment | None  # None once it has lapsed


class AuditedResults:
    """Made for one output, from the answers as they are then. It fits and searches only if it must."""

    def __init__(self, workspace: Workspace, snapshots: Snapshots, account: Account) -> None:
        self.workspace, self._snapshots, self._account = workspace, snapshots, account
        self._audits: dict[int, AnsweredAudit | None] = {}
        self._efforts: dict[tuple[Selection, ...], Effort] = {}

    @cached_property
    def snapshot(self) -> Snapshot:
        """The model that all these results come from."""
        snapshot = self._snapshots.current()
        self._account = snapshot.answers
        return snapshot

    @cached_property
    def found(self) -> Detections:
        """Every event, in every recording."""
        return detect(self.workspace, self.snapshot)

    def events(self, label: str) -> NDArray[Any]:
        """The records of one class's events."""
        records = self.found.records
        return np.compress(records["label"] == self.snapshot.column(label), records)

    def effort(self, *selections: Selection) -> Effort:
        """The time that was searched, cut so that these selections can be counted."""
        narrowing = tuple(filter(None, selections))
        if narrowing not in self._efforts:
            self._efforts[narrowing] = Effort(self.found.recordings, self.workspace.windowing, *narrowing)
        return self._efforts[narrowing]

    def rates(self, label: str, effort: Effort) -> ClassRates:
        """A class's rates, corrected if its audit stands and has heard both sides of the threshold."""
        class_id, name = self.snapshot.classes[self.snapshot.column(label)]
        audit = self.audit(class_id) if class_id in self.snapshot.audited else None
        assessment = audit.assessment if audit and _can_correct(audit) else None
        return ClassRates.of(name, effort, self.events(name), assessment)

    def audit(self, class_id: int) -> AnsweredAudit | None:
        """A class's audit, unless it has none or that has no answers."""
        if class_id not in self._audits:
            self._audits[class_id] = self._read_audit(class_id)
        return self._audits[class_id]

    def standing(self, label: str, *, forecast: bool = True) -> AuditSummary:
        """A class's figures, its corrected rate, and what to do next."""
        class_id, name = self.workspace.sound_class(label)
        audit, taught, partial = self.audit(class_id), self._account.teaching.counts, self.workspace.partial
        yes, no = taught[class_id, "yes"], taught[class_id, "no"]
        notes: tuple[str, ...] = (INDEXING_NOTE,) if partial and not (audit and audit.current) else ()
        if audit is None:
            return AuditSummary(name, None, advise(yes, no, None, None, partial=partial), notes=notes)

        order = audit.frame.order(audit.tally, audit.waiting, audit.model)
        ahead = list(islice(order, FORECAST_ANSWERS if forecast else 0))
        later = audit.tally.after(audit.frame.sample_bins[ahead]) if ahead else None
        findings = _findings(audit, later, len(ahead))
        advice = advise(yes, no, findings, audit.record.earlier, partial=partial)
        if audit.assessment is None or not _can_correct(audit):
            return AuditSummary(name, findings, advice, notes=notes)

        rates = self.rates(name, self.effort())
        if outside := len(audit.assessment.outside):
            notes += (
                f"Recordings indexed after the audit of {name} began are outside it: {outside:,}. Its "
                "figures and its corrected count leave them out. Start a new audit to cover them.",
            )
        rate = next(iter(rates.table([], rates.audited)), None)
        rate_forecast = next(iter(rates.after(later).table([], rates.audited)), None) if later else None
        return AuditSummary(name, findings, advice, rate, rate_forecast, notes)

    def model_quality(self) -> dict[str, dict[str, Any]]:
        """For each class whose audit stands, its answers and the model's own precision and recall."""
        quality = {}
        for class_id, name in self.snapshot.classes:
            if class_id in self.snapshot.audited and (audit := self.audit(class_id)):
                own = _findings(audit, None, 0).untaught
                quality[name] = {"answers": len(audit.verdicts)} | {
                    name: {"value": figure.value, "low": figure.low, "high": figure.high}
                    for name, figure in (("precision", own.precision), ("recall", own.recall))
                }
        return quality

    @cached_property
    def _windows(self) -> PoolWindows:
        return PoolWindows.of(self.snapshot, Axis(self.found.recordings))

    def _read_audit(self, class_id: int) -> AnsweredAudit | None:
        workspace, audited = self.workspace, self._snapshots.audited
        saved = record.latest(workspace, class_id)
        if saved is None:
            return None
        sample, model = saved.sample(workspace), audited.saved()[class_id]
        stands = audited.standing(class_id, model, workspace.pool.frozen(), self._account) is not None
        current = stands and class_id in self.snapshot.audited
        verdicts = sample.verdicts(self._account, class_id, model)
        if not verdicts:
            return None
        if current and sample.population is None:
            sample = record.with_population(sample, workspace, self._snapshots, class_id)
        frame = SamplingFrame.of(workspace, saved, sample, model)
        if not current or sample.population is None:
            tally, waiting = frame.tally(verdicts), frame.unasked(verdicts)
            return AnsweredAudit(saved, model, frame, verdicts, current, tally, waiting, None)
        events = self.events(dict(self.snapshot.classes)[class_id])
        assessed = Assessment.of(frame, verdicts, self.snapshot, self._windows, class_id, events)
        return AnsweredAudit(saved, model, frame, verdicts, True, assessed.tally, assessed.waiting, assessed)


def _can_correct(audit: AnsweredAudit) -> bool:
    cut = audit.tally.strata.cut(audit.model.in_force)
    return is_sampled(audit.tally, slice(cut)) and is_sampled(audit.tally, slice(cut, None))


def _findings(audit: AnsweredAudit, later: Tally | None, more: int) -> AuditFindings:
    model, strata = audit.model, audit.tally.strata
    cut = strata.cut(model.in_force)
    return AuditFindings(
        started=audit.record.started,
        current=audit.current,
        threshold=None if model.exclusive else model.in_force,
        chosen=model.chosen is not None,
        goal=model.goal and (model.goal[0], model.goal[1]),
        windows=int(strata.sizes.sum()),
        flagged=int(strata.sizes[:cut].sum()),
        taught=audit.record.taught,
        answers=len(audit.verdicts),
        unsure=list(audit.verdicts.values()).count("unsure"),
        left=int(audit.waiting.sum()),
        estimate=estimate(audit.tally, cut),
        untaught=estimate(audit.tally, cut, untaught=True),
        forecast=Forecast(more, estimate(later, cut)) if later else None,
    )
