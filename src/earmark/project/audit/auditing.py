"""The audit of one class: blind questions, the figures that they give, and a threshold to go with them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from earmark.errors import EarmarkError, UsageError
from earmark.learning.audit.estimate import Goal, Tally
from earmark.learning.audit.sample import asking_order
from earmark.learning.pool import Rows
from earmark.project.answers.log import Ledger, stretch_of
from earmark.project.audit import record as audit_record
from earmark.project.audit.advice import advise
from earmark.project.audit.record import Record
from earmark.project.audit.standing import Choice, Findings, Forecast, Standing, describe
from earmark.project.core.clip import Stretch
from earmark.project.labelling.questions import Questions
from earmark.store import Verdict

if TYPE_CHECKING:
    from earmark.project.project import Project

_LEAST_FORECAST, _TELLING_ANSWERS = 100, 50


class Audit(Questions):
    """The first clip freezes the model. The audit goes on judging that one, until `restart`."""

    purpose = "audit"
    reason = "drawn at random for the audit"

    def restart(self) -> None:
        """Begin a new audit, of the model as it is now."""
        before, record = self._record(), audit_record.freeze(self.project, self.label)
        if before:
            with suppress(EarmarkError):  # a restart is also the cure for a damaged sample
                record = replace(record, earlier=self._outcome(before))
        audit_record.save(self.project, self.class_id, record)

    def standing(self) -> Standing:
        record = self._record()
        with self.project.labelling.ledger() as ledger:
            said = [verdicts.get(self.class_id) for verdicts in ledger.settled.values()]
        findings = self._findings(record) if record else None
        earlier = record.earlier if record else None
        return Standing(self.label, findings, advise(said.count("yes"), said.count("no"), findings, earlier))

    def choose_threshold(self, *, precision: float | None = None, recall: float | None = None) -> Choice:
        """Set the threshold for a wanted precision or recall; with neither, go back to the model's own.

        It holds for `detect`, the report and an exported model, for as long as the model stays the same.
        """
        if precision is not None and recall is not None:
            raise UsageError("A threshold trades precision against recall, so ask for one of the two.")
        goal: Goal = "recall" if precision is None else "precision"
        wanted = recall if precision is None else precision
        if wanted is not None and not 0 < wanted <= 1:
            raise UsageError(f"A {goal} is a share above 0 and at most 1, such as 0.9, not {wanted:g}.")
        if self.project.exclusive:
            raise UsageError("Exclusive classes have no threshold: each window gets its likeliest class.")
        record = self._record()
        if record is None or (wanted is not None and not self._is_current(record)):
            raise EarmarkError(f"Today's model of {self.label} has no audit to choose from. Audit it first.")
        tally = self._tally(record)
        if wanted is None:
            audit_record.save(self.project, self.class_id, replace(record, chosen=None))
            text = f"{self.label} is back at the model's own threshold, {record.threshold:.3g}."
            return Choice(record.threshold, False, tally.estimate(tally.strata.cut(record.threshold)), text)
        found = tally.cut_for(goal, wanted)
        if found is None:
            raise EarmarkError(
                f"The audit shows no threshold at which {self.label} has a {goal} of {wanted:.0%}. "
                "Ask for less, give the audit more answers, or label more."
            )
        threshold, estimate = float(tally.strata.floors[found.cut - 1]), tally.estimate(found.cut)
        audit_record.save(self.project, self.class_id, replace(record, chosen=threshold))
        text = f"At a threshold of {threshold:.3g}, {goal} is {describe(goal, getattr(estimate, goal))}."
        if not found.assured:
            text += f" Only the best estimate reaches {wanted:.0%}: more audit answers are needed to be sure."
        return Choice(threshold, found.assured, estimate, text)

    def _record(self) -> Record | None:
        return audit_record.latest(self.project, self.class_id)

    def _is_current(self, record: Record) -> bool:
        project = self.project
        return len(project.pool) > 0 and record.judges(
            project.classifier(), project.pool, project.column(self.label)
        )

    def _outcome(self, record: Record) -> tuple[int, float] | None:
        """The windows taught and the F1, of this audit if it went far enough, or else of the one before."""
        tally = self._tally(record)
        f1 = tally.estimate(tally.strata.cut(record.threshold)).f1.value
        telling = (tally.yes + tally.no).sum() >= _TELLING_ANSWERS
        return (record.taught, f1) if telling and f1 is not None else record.earlier

    def _prepare(self) -> None:
        if self._record() is None:
            self.restart()

    def _waiting(self, ledger: Ledger) -> Iterator[Stretch]:
        record = self._record()
        assert record
        stretches = record.drawn(self.project).stretches
        return (stretches[at] for at in self._unasked(record, ledger))

    def _unasked(self, record: Record, ledger: Ledger) -> Rows:
        strata, stratum, _, _ = record.drawn(self.project)
        order = asking_order(
            strata, stratum, strata.cut(record.in_force), np.random.default_rng(record.last_answer)
        )
        return order[~np.isin(order, list(self._verdicts(record, ledger)))]

    def _verdicts(self, record: Record, ledger: Ledger) -> dict[int, Verdict]:
        """By place in the sample. Only answers given blind, in this audit, count."""
        place, verdicts = record.drawn(self.project).place, {}
        for answer in reversed(ledger.answers.values()):
            if answer.id <= record.last_answer:
                break
            if answer.purpose == "audit" and (stretch := stretch_of(answer)) in place:
                given = ledger.by_stretch[stretch]
                blind = [each for each in given if each.purpose == "audit" and each.id > record.last_answer]
                if verdict := ledger.verdicts_of(blind).get(self.class_id):
                    verdicts[place[stretch]] = verdict
        return verdicts

    def _tally(self, record: Record) -> Tally:
        strata, stratum, _, _ = record.drawn(self.project)
        with self.project.labelling.ledger() as ledger:
            verdicts = self._verdicts(record, ledger)
        yes, no, unsure = (
            np.bincount(stratum[[at for at in verdicts if verdicts[at] == said]], minlength=len(strata.sizes))
            for said in ("yes", "no", "unsure")
        )
        return Tally(strata, yes, no, unsure, record.taught_yes, record.taught - record.taught_yes)

    def _findings(self, record: Record) -> Findings:
        tally, stratum = self._tally(record), record.drawn(self.project).stratum
        sizes, cut = tally.strata.sizes, tally.strata.cut(record.in_force)
        answers = int((tally.yes + tally.no + tally.unsure).sum())
        with self.project.labelling.ledger() as ledger:
            unasked = self._unasked(record, ledger)
        more = np.bincount(stratum[unasked[: max(answers, _LEAST_FORECAST)]], minlength=len(sizes))
        forecast = (
            Forecast(int(more.sum()), tally.after(more).estimate(cut)) if answers and more.any() else None
        )
        return Findings(
            started=record.started,
            current=self._is_current(record),
            threshold=None if record.exclusive else record.in_force,
            chosen=record.chosen is not None,
            windows=int(sizes.sum()),
            flagged=int(sizes[:cut].sum()),
            taught=record.taught,
            answers=answers,
            unsure=int(tally.unsure.sum()),
            left=len(unasked),
            estimate=tally.estimate(cut),
            untaught=tally.estimate(cut, untaught=True),
            forecast=forecast,
        )


def standings(project: "Project") -> list[Standing]:
    return [Audit(project, label).standing() for label in project.classes]
