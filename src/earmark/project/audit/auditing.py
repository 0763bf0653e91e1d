"""The audit of one class: blind questions, the figures that they give, and a threshold to go with them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from earmark.errors import EarmarkError, UsageError
from earmark.learning.audit.estimate import Goal, cut_for, estimate
from earmark.project.audit import record
from earmark.project.audit.frame import SamplingFrame
from earmark.project.audit.record import AuditRecord
from earmark.project.audit.results import AuditedResults
from earmark.project.audit.summary import AuditSummary, Choice
from earmark.project.audit.wording import describe
from earmark.project.core.clip import Stretch
from earmark.project.core.workspace import Workspace
from earmark.project.labelling.questions import ClassQuestions
from earmark.project.labelling.queue import ClipQueue
from earmark.project.model.audited import AuditedModel
from earmark.project.model.snapshot import Snapshots

_TELLING_ANSWERS = 50  # before an audit's F1 is worth comparing with the next


class Audit(ClassQuestions):
    """The first answer fixes the model that is judged. The audit goes on judging it, until `restart`."""

    purpose = "audit"
    reason = "drawn at random for the audit"

    def __init__(self, workspace: Workspace, queue: ClipQueue, snapshots: Snapshots, label: str) -> None:
        super().__init__(workspace, queue, label)
        self._snapshots = snapshots

    def restart(self) -> None:
        """Begin a new audit, of the model as it is now."""
        earlier = None
        with suppress(EarmarkError):  # a restart is also the cure for a damaged sample
            earlier = self._outcome()
        record.begin(self._workspace, self._snapshots, self.label, earlier)

    def standing(self) -> AuditSummary:
        """The audit's figures and the corrected rate, if it has answers, and what to do next."""
        return self._results().standing(self.label)

    def choose_threshold(self, *, precision: float | None = None, recall: float | None = None) -> Choice:
        """Set the threshold for a wanted precision or recall; with neither, go back to the model's own.

        The goal is for the model alone, so the results, which answers correct, meet it too. The threshold
        holds for `detect`, the report and an exported model, for as long as the audit stands.
        """
        if precision is not None and recall is not None:
            raise UsageError("A threshold trades precision against recall, so ask for one of the two.")
        goal: Goal = "recall" if precision is None else "precision"
        wanted = recall if precision is None else precision
        if wanted is not None and not 0 < wanted <= 1:
            raise UsageError(f"A {goal} is a share above 0 and at most 1, such as 0.9, not {wanted:g}.")
        if self._workspace.exclusive:
            raise UsageError("Exclusive classes have no threshold: each window gets its likeliest class.")
        audit = self._results().audit(self.class_id)
        if audit is None or (wanted is not None and not audit.current):
            raise EarmarkError(f"Today's model of {self.label} has no audit to choose from. Audit it first.")
        tally, model = audit.tally, audit.model
        if wanted is None:
            self._snapshots.audited.save(self.class_id, replace(model, chosen=None, goal=None))
            figures = estimate(tally, tally.strata.cut(model.threshold), untaught=True)
            text = f"{self.label} is back at the model's own threshold, {model.threshold:.3g}."
            return Choice(model.threshold, False, figures, text)

        found = cut_for(tally, goal, wanted)
        if found is None:
            raise EarmarkError(
                f"The audit shows no threshold at which {self.label} has a {goal} of {wanted:.0%}. "
                "Ask for less, give the audit more answers, or label more."
            )
        threshold = float(tally.strata.floors[found.cut - 1])
        self._snapshots.audited.save(self.class_id, replace(model, chosen=threshold, goal=(goal, wanted)))
        figures = estimate(tally, found.cut, untaught=True)
        reached = describe(goal, getattr(figures, goal))
        text = f"At a threshold of {threshold:.3g}, the model's own {goal} is {reached}."
        if not found.assured:
            text += f" Only the best estimate reaches {wanted:.0%}: more audit answers are needed to be sure."
        return Choice(threshold, found.assured, figures, text)

    def _results(self) -> AuditedResults:
        return AuditedResults(self._workspace, self._snapshots, self._queue.log.read())

    def _saved(self) -> tuple[AuditRecord, AuditedModel, SamplingFrame] | None:
        saved = record.latest(self._workspace, self.class_id)
        if saved is None:
            return None
        model = self._snapshots.audited.saved()[self.class_id]
        return saved, model, SamplingFrame.of(self._workspace, saved, saved.sample(self._workspace), model)

    def _outcome(self) -> tuple[int, float] | None:
        """The windows taught and the model's F1: of this audit if it went far enough, or of the last."""
        if not (audit := self._saved()):
            return None
        saved, model, frame = audit
        tally = frame.tally(frame.sample.verdicts(self._queue.log.read(), self.class_id, model))
        if (tally.yes + tally.no).sum() < _TELLING_ANSWERS:
            return saved.earlier
        f1 = estimate(tally, tally.own_cut, untaught=True).f1.value
        return saved.earlier if f1 is None else (saved.taught, f1)

    def _waiting(self) -> Iterator[Stretch]:
        audit = self._saved()
        if audit is None or self._was_overtaken(*audit[:2]):
            self.restart()
            audit = self._saved()
        assert audit
        (_, model, frame), account = audit, self._queue.log.read()
        verdicts = frame.sample.verdicts(account, self.class_id, model)
        order = frame.order(frame.tally(verdicts), frame.unasked(verdicts), model)
        stretches = map(frame.sample.stretch, order)
        return (each for each in stretches if account.verdict(each, self.class_id) not in ("yes", "no"))

    def _was_overtaken(self, saved: AuditRecord, model: AuditedModel) -> bool:
        """Whether the project has changed since an audit began that has had no answer."""
        workspace, account = self._workspace, self._queue.log.read()
        if any(model.asked(self.class_id, account)):
            return False
        pool, taught = workspace.pool.frozen(), account.teaching.statements
        changed = len(pool) != saved.windows or model.method != workspace.method
        changed |= bool(taught) and taught[-1].answer.id > model.last_answer
        return changed or self._snapshots.audited.unlapsed(self.class_id, model, pool, account) is None
