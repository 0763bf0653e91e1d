"""What the answers say now, once withdrawals, merged classes and disagreements are taken into account."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from earmark.project.core.clip import Stretch
from earmark.store import Answer, SoundClass, Store, Verdict

Verdicts = dict[int, Verdict]
_STRENGTH = {"no": 0, "unsure": 1, "yes": 2}
_TEACHING = ("label", "review", "import")  # the model holds still while it is audited or verified


class Agreement(NamedTuple):
    """How often two people said the same of one class, over the clips that both answered."""

    label: str
    pairs: int
    agreed: int
    kappa: float | None  # agreement beyond chance (Scott's pi); None if every verdict was the same


class Ledger:
    """The answer log in memory. `catch_up` reads only what is new, from any process."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.classes: list[SoundClass] = store.classes.all()
        self.answers: dict[int, Answer] = {}
        self.by_stretch: dict[Stretch, list[Answer]] = {}
        self.settled: dict[Stretch, Verdicts] = {}  # what the model learns from, the latest last
        self.in_force: dict[Stretch, Verdicts] = {}  # the same, with audits and verifications
        self.untaught: set[Stretch] = set()  # only skipped, audited or verified
        self.changes: list[Stretch] = []  # each stretch whose answers changed, in order
        self._merges = store.classes.merges()
        self._last_answer = self._last_withdrawal = 0

    def catch_up(self) -> None:
        changed: dict[Stretch, None] = {}
        classes, merges = self._store.classes.all(), self._store.classes.merges()
        if merges != self._merges:
            changed = dict.fromkeys(self.by_stretch)
        self.classes, self._merges = classes, merges
        for answer in self._store.answers.standing(after=self._last_answer):
            self.answers[answer.id], self._last_answer = answer, answer.id
            self.by_stretch.setdefault(stretch_of(answer), []).append(answer)
            changed[stretch_of(answer)] = None
        for withdrawal, answer_id in self._store.answers.withdrawals(after=self._last_withdrawal):
            self._last_withdrawal = withdrawal
            if withdrawn := self.answers.pop(answer_id, None):
                self.by_stretch[stretch_of(withdrawn)].remove(withdrawn)
                changed[stretch_of(withdrawn)] = None
        for stretch in changed:
            self._settle(stretch)
        self.changes += changed

    def verdicts(self, answer: Answer) -> Verdicts:
        """An answer's verdicts under today's classes. A merged class is there if any of its parts was."""
        merged: Verdicts = {}
        for class_id, said in answer.verdicts.items():
            target = self._merges.get(class_id, class_id)
            merged[target] = max(said, merged.get(target, said), key=_STRENGTH.__getitem__)
        return merged

    def named(self, verdicts: Mapping[int, Verdict]) -> dict[str, Verdict]:
        return {name: verdicts[class_id] for class_id, name in self.classes if class_id in verdicts}

    def verdicts_of(self, answers: Sequence[Answer]) -> Verdicts:
        """The rule for conflicts: a correction in review replaces what was said before it; after that each
        person's latest verdict is one vote, the majority wins, and a tie is unsure."""
        if len(answers) == 1:
            return self.verdicts(answers[0])
        settled: Verdicts = {}
        for class_id, votes in self._votes(answers, corrections=True).items():
            lead = sum(_STRENGTH[said] - 1 for said in votes.values())
            settled[class_id] = "yes" if lead > 0 else "no" if lead < 0 else "unsure"
        return settled

    def corrected(self, answer: Answer) -> bool:
        """Whether a later correction in review has replaced all that an answer says."""
        said = self.verdicts(answer).keys() & {each.id for each in self.classes}
        return any(
            later.id > answer.id and later.purpose == "review" and self.verdicts(later).keys() >= said
            for later in self.by_stretch[stretch_of(answer)]
        )

    def disputed(self, stretch: Stretch) -> bool:
        votes = self._votes(self.by_stretch.get(stretch, []), corrections=True)
        return any({"yes", "no"} <= set(said.values()) for said in votes.values())

    def agreement(self) -> list[Agreement]:
        pairs: dict[int, Counter[tuple[Verdict, Verdict]]] = defaultdict(Counter)
        for answers in self.by_stretch.values():
            if len(answers) > 1:
                blind = (answer for answer in answers if answer.purpose != "review")
                for class_id, votes in self._votes(blind, corrections=False).items():
                    pairs[class_id].update(combinations((v for v in votes.values() if v != "unsure"), 2))
        return [_agreement(name, pairs[class_id]) for class_id, name in self.classes if pairs[class_id]]

    def _votes(self, answers: Iterable[Answer], *, corrections: bool) -> dict[int, dict[str, Verdict]]:
        votes: dict[int, dict[str, Verdict]] = defaultdict(dict)
        for answer in answers:
            for class_id, said in self.verdicts(answer).items():
                if corrections and answer.purpose == "review":
                    votes[class_id].clear()
                votes[class_id][answer.person] = said
        return votes

    def _settle(self, stretch: Stretch) -> None:
        answers = self.by_stretch[stretch]
        teaching = [answer for answer in answers if answer.purpose in _TEACHING]
        self.settled.pop(stretch, None)
        self.in_force.pop(stretch, None)
        self.untaught.discard(stretch)
        if verdicts := self.verdicts_of(answers):
            self.in_force[stretch] = verdicts
        if teaching:
            self.settled[stretch] = verdicts if teaching == answers else self.verdicts_of(teaching)
        elif answers:
            self.untaught.add(stretch)
        else:
            del self.by_stretch[stretch]


def stretch_of(answer: Answer) -> Stretch:
    return Stretch.of(answer.recording_id, answer.start_s, answer.end_s)


def _agreement(label: str, pairs: Counter[tuple[Verdict, Verdict]]) -> Agreement:
    total, agreed = pairs.total(), pairs["yes", "yes"] + pairs["no", "no"]
    yes = sum(pair.count("yes") * count for pair, count in pairs.items()) / (2 * total)
    chance = yes**2 + (1 - yes) ** 2
    return Agreement(label, total, agreed, (agreed / total - chance) / (1 - chance) if chance < 1 else None)
