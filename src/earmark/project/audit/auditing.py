"""The audit of one class: blind questions, the figures that they give, and a threshold to go with them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from earmark.errors import EarmarkError, UsageError
from earmark.learning.audit.estimate import Goal, Tally
from earmark.learning.audit.sample import asking_order
from earmark.learning.pool import Rows
from earmark.project.audit import record
from earmark.project.audit.advice import advise
from earmark.project.audit.record import AuditRecord
from earmark.project.audit.standing import Choice, Findings, Forecast, Standing, describe
from earmark.project.core.clip import Stretch
from earmark.project.core.workspace import Workspace
from earmark.project.labelling.questions import ClassQuestions
from earmark.project.labelling.queue import ClipQueue
from earmark.project.model.audited import AuditedModel
from earmark.project.model.snapshot import Snapshots
from earmark.store import Verdict

_LEAST_FORECAST, _TELLING_ANSWERS = 100, 50


class Audit(ClassQuestions):
    """The first clip fixes the model that is judged. The audit goes on judging that one, until `restart`."""

    purpose = "audit"
    reason = "drawn at random for the audit"

    def __init__(self, workspace: Workspace, queue: ClipQueue, snapshots: Snapshots, label: str) -> None:
        super().__init__(workspace, queue, label)
        self._snapshots = snapshots

    def restart(self) -> None:
        """Begin a new audit, of the model as it is now."""
        earlier = None
        with suppress(EarmarkError):  # a restart is also the cure for a damaged sample
            earlier = self._outcome() if self._record() else None
        record.begin(self._workspace, self._snapshots, self.label, earlier)

    def standing(self) -> Standing:
        """The audit's figures, if there is one, and what to do next."""
        taught, saved = self._queue.log.read().teaching.counts, self._record()
        findings = self._findings(saved) if saved else None
        yes, no = taught[self.class_id, "yes"], taught[self.class_id, "no"]
        return Standing(self.label, findings, advise(yes, no, findings, saved.earlier if saved else None))

    def choose_threshold(self, *, precision: float | None = None, recall: float | None = None) -> Choice:
        """Set the threshold for a wanted precision or recall; with neither, go back to the model's own.

        It holds for `detect`, the report and an exported model, for as long as the audit stands.
        """
        if precision is not None and recall is not None:
            raise UsageError("A threshold trades precision against recall, so ask for one of the two.")
        goal: Goal = "recall" if precision is None else "precision"
        wanted = recall if precision is None else precision
        if wanted is not None and not 0 < wanted <= 1:
            raise UsageError(f"A {goal} is a share above 0 and at most 1, such as 0.9, not {wanted:g}.")
        if self._workspace.exclusive:
            raise UsageError("Exclusive classes have no threshold: each window gets its likeliest class.")
        saved = self._record()
        if saved is None or (wanted is not None and not self._stands()):
            raise EarmarkError(f"Today's model of {self.label} has no audit to choose from. Audit it first.")
        tally, model = self._tally(saved), self._model()
        if wanted is None:
            self._snapshots.audited.save(self.class_id, replace(model, chosen=None))
            text = f"{self.label} is back at the model's own threshold, {model.threshold:.3g}."
            return Choice(model.threshold, False, tally.estimate(tally.strata.cut(model.threshold)), text)
        found = tally.cut_for(goal, wanted)
        if found is None:
            raise EarmarkError(
                f"The audit shows no threshold at which {self.label} has a {goal} of {wanted:.0%}. "
                "Ask for less, give the audit more answers, or label more."
            )
        threshold, estimate = float(tally.strata.floors[found.cut - 1]), tally.estimate(found.cut)
        self._snapshots.audited.save(self.class_id, replace(model, chosen=threshold))
        text = f"At a threshold of {threshold:.3g}, {goal} is {describe(goal, getattr(estimate, goal))}."
        if not found.assured:
            text += f" Only the best estimate reaches {wanted:.0%}: more audit answers are needed to be sure."
        return Choice(threshold, found.assured, estimate, text)

    def _record(self) -> AuditRecord | None:
        return record.latest(self._workspace, self.class_id)

    def _model(self) -> AuditedModel:
        return self._snapshots.audited.saved()[self.class_id]

    def _stands(self) -> bool:
        pool, account = self._workspace.pool.frozen(), self._queue.log.read()
        return self._snapshots.audited.standing(self.class_id, self._model(), pool, account) is not None

    def _outcome(self) -> tuple[int, float] | None:
        """The windows taught and the F1, of this audit if it went far enough, or else of the one before."""
        saved = self._record()
        assert saved
        tally = self._tally(saved)
        f1 = tally.estimate(tally.strata.cut(self._model().threshold)).f1.value
        telling = (tally.yes + tally.no).sum() >= _TELLING_ANSWERS
        return (saved.taught, f1) if telling and f1 is not None else saved.earlier

    def _waiting(self) -> Iterator[Stretch]:
        if self._record() is None:
            self.restart()
        saved = self._record()
        assert saved
        stretches = saved.drawn(self._workspace).stretches
        return (stretches[at] for at in self._unasked(saved))

    def _unasked(self, saved: AuditRecord) -> Rows:
        (strata, stratum, _, _), model = saved.drawn(self._workspace), self._model()
        rng = np.random.default_rng(model.last_answer)
        order = asking_order(strata, stratum, strata.cut(model.in_force), rng)
        return order[~np.isin(order, list(self._verdicts(saved)))]

    def _verdicts(self, saved: AuditRecord) -> dict[int, Verdict]:
        """By place in the sample: what the answers now say of each window that was asked in this audit."""
        account, place = self._queue.log.read(), saved.drawn(self._workspace).place
        last_answer, verdicts = self._model().last_answer, {}
        for statement in reversed(account.statements):
            if statement.answer.id <= last_answer:
                break
            blind = statement.answer.purpose == "audit" and not statement.answer.is_correction
            asked = blind and self.class_id in map(account.rules.class_of, statement.answer.verdicts)
            if asked and statement.stretch in place:
                verdicts[place[statement.stretch]] = (
                    account.verdict(statement.stretch, self.class_id) or "unsure"
                )
        return verdicts

    def _tally(self, saved: AuditRecord) -> Tally:
        (strata, stratum, _, _), verdicts = saved.drawn(self._workspace), self._verdicts(saved)
        yes, no, unsure = (
            np.bincount(stratum[[at for at in verdicts if verdicts[at] == said]], minlength=len(strata.sizes))
            for said in ("yes", "no", "unsure")
        )
        return Tally(strata, yes, no, unsure, saved.taught_yes, saved.taught - saved.taught_yes)

    def _findings(self, saved: AuditRecord) -> Findings:
        tally, stratum, model = self._tally(saved), saved.drawn(self._workspace).stratum, self._model()
        sizes, cut = tally.strata.sizes, tally.strata.cut(model.in_force)
        answers = int((tally.yes + tally.no + tally.unsure).sum())
        unasked = self._unasked(saved)
        more = np.bincount(stratum[unasked[: max(answers, _LEAST_FORECAST)]], minlength=len(sizes))
        forecast = (
            Forecast(int(more.sum()), tally.after(more).estimate(cut)) if answers and more.any() else None
        )
        return Findings(
            started=saved.started,
            current=self._stands(),
            threshold=None if model.exclusive else model.in_force,
            chosen=model.chosen is not None,
            windows=int(sizes.sum()),
            flagged=int(sizes[:cut].sum()),
            taught=saved.taught,
            answers=answers,
            unsure=int(tally.unsure.sum()),
            left=len(unasked),
            estimate=tally.estimate(cut),
            untaught=tally.estimate(cut, untaught=True),
            forecast=forecast,
        )
