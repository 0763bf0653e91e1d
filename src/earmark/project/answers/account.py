"""What the answers say at one moment. Teaching, events, the audit, Review and the exports all read this."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from earmark.project.answers.merges import ClassRules, Verdicts
from earmark.project.answers.rule import Interval, SettledAnswer, Statement, settle
from earmark.project.core.clip import Stretch
from earmark.store import SoundClass, Verdict

_TEACHING = ("label", "review", "import")  # audits and verifications leave the model as it is
_ROUNDING_S = 1e-4


class ClassTime(NamedTuple):
    """What the answers say of one class in one recording, in order of time."""

    yes: list[SettledAnswer]
    no: list[Interval]
    unsure: list[Interval]
    somewhere: list[SettledAnswer]  # labels for the whole recording


@dataclass(frozen=True, eq=False)
class RecordingAccount:
    """One recording's answers, and what stands of them. Each is worked out when it is first read."""

    statements: tuple[Statement, ...]  # oldest first, skips included
    rules: ClassRules
    duration_s: float

    @cached_property
    def settled(self) -> list[SettledAnswer]:
        return settle(self.statements, self.rules, self.duration_s)

    @property
    def teaching(self) -> "RecordingAccount":
        """The same without audits, verifications and skips."""
        return self._teaching or self

    def until(self, answer_id: int) -> "RecordingAccount":
        """The same without the answers that came after this one."""
        return self._only(lambda statement: statement.answer.id <= answer_id) or self

    def of_class(self, class_id: int) -> ClassTime:
        found = ClassTime([], [], [], [])
        for each in self.settled:
            match each.verdicts.get(class_id):
                case "yes":
                    (found.somewhere if each.whole else found.yes).append(each)
                case "no":
                    found.no.extend(each.parts)
                case "unsure":
                    found.unsure.extend(each.parts)
        found.no.sort()
        found.unsure.sort()
        return found

    def verdict(self, stretch: Stretch, class_id: int) -> Verdict | None:
        """Whether a stretch holds a class: yes if any part of it does, and no if no part does."""
        if verdict := self.by_stretch.get(stretch, {}).get(class_id):
            return verdict
        time = self.of_class(class_id)
        if any(stretch.start_s <= yes.parts[0][0] and yes.parts[-1][1] <= stretch.end_s for yes in time.yes):
            return "yes"
        no_s, unsure_s = stretch.shared_s(time.no), stretch.shared_s(time.unsure)
        if no_s + unsure_s < stretch.duration_s - _ROUNDING_S:
            return None
        return "unsure" if unsure_s else "no"

    @cached_property
    def by_stretch(self) -> dict[Stretch, Verdicts]:
        """For each answered stretch, the verdicts that still stand on some of it."""
        found: dict[Stretch, Verdicts] = {}
        for each in self.settled:
            known = found.get(each.stretch)
            found[each.stretch] = each.verdicts if known is None else _joined(known, each.verdicts)
        return found

    @cached_property
    def asked(self) -> dict[Stretch, list[Statement]]:
        """The statements about each stretch, oldest first."""
        found: dict[Stretch, list[Statement]] = {}
        for statement in self.statements:
            found.setdefault(statement.stretch, []).append(statement)
        return found

    @cached_property
    def not_teaching(self) -> list[Stretch]:
        """The stretches that were asked about, but do not teach as they were asked.

        They were skipped, audited or verified, or a later answer has replaced a part of them.
        """
        intact = {each.stretch for each in self.teaching.settled if each.parts == (each.stretch[1:],)}
        return [each.stretch for each in self.statements if each.stretch not in intact]

    @cached_property
    def counts(self) -> Counter[tuple[int, Verdict]]:
        """How many answered stretches have each verdict for each class."""
        return Counter(pair for verdicts in self.by_stretch.values() for pair in verdicts.items())

    @cached_property
    def present(self) -> frozenset[int]:
        """The classes that have a yes."""
        return frozenset(class_id for class_id, verdict in self.counts if verdict == "yes")

    @cached_property
    def answered_s(self) -> float:
        """At least as much time as the answers cover."""
        return min(self.duration_s, sum(each.stretch.duration_s for each in self.statements))

    @cached_property
    def _teaching(self) -> "RecordingAccount | None":
        return self._only(lambda statement: statement.answer.purpose in _TEACHING)

    def _only(self, wanted: Callable[[Statement], bool]) -> "RecordingAccount | None":
        """None if that is all of them, so that what has been worked out is kept."""
        kept = tuple(filter(wanted, self.statements))
        return None if len(kept) == len(self.statements) else replace(self, statements=kept)


@dataclass(frozen=True, eq=False)
class Account:
    """All of a project's answers at one moment. Later answers make a new account, and never change this."""

    recordings: Mapping[int, RecordingAccount]  # by id; only those with answers
    classes: list[SoundClass]
    rules: ClassRules
    last_answer: int  # the log's end

    def recording(self, recording_id: int) -> RecordingAccount:
        """Empty for a recording with no answers."""
        return self.recordings.get(recording_id) or RecordingAccount((), self.rules, 0.0)

    def verdict(self, stretch: Stretch, class_id: int) -> Verdict | None:
        return self.recording(stretch.recording_id).verdict(stretch, class_id)

    def is_skipped(self, stretch: Stretch, class_id: int | None) -> bool:
        """Whether somebody passed over a stretch, for this class or for all."""
        answers = (each.answer for each in self.recording(stretch.recording_id).asked.get(stretch, ()))
        skips = [answer.skipped for answer in answers if answer.purpose == "skip"]
        passed = {self.rules.class_of(each) for skipped in skips for each in skipped or ()}
        return None in skips or class_id in passed

    def settled(self) -> Iterator[SettledAnswer]:
        """All that stands, a recording at a time."""
        return (each for recording in self.recordings.values() for each in recording.settled)

    def named(self, verdicts: Verdicts) -> dict[str, Verdict]:
        """By name, in the classes' order. Classes that were removed are left out."""
        return {name: verdicts[class_id] for class_id, name in self.classes if class_id in verdicts}

    @cached_property
    def teaching(self) -> "Account":
        """What the model learns from: the same without audits, verifications and skips."""
        return self._each(lambda recording: recording.teaching)

    def until(self, answer_id: int) -> "Account":
        """The same without the answers that came after this one."""
        return self._each(lambda recording: recording.until(answer_id))

    @cached_property
    def statements(self) -> list[Statement]:
        """Every answer and skip that has not been withdrawn, oldest first."""
        every = (each for recording in self.recordings.values() for each in recording.statements)
        return sorted(every, key=lambda each: each.answer.id)

    @cached_property
    def counts(self) -> Counter[tuple[int, Verdict]]:
        """How many answered stretches have each verdict for each class."""
        total: Counter[tuple[int, Verdict]] = Counter()
        for recording in self.recordings.values():
            total.update(recording.counts)
        return total

    @cached_property
    def present(self) -> frozenset[int]:
        """The classes that have a yes."""
        return frozenset().union(*(recording.present for recording in self.recordings.values()))

    def _each(self, change: Callable[[RecordingAccount], RecordingAccount]) -> "Account":
        changed = ((recording_id, change(each)) for recording_id, each in self.recordings.items())
        return replace(self, recordings={key: each for key, each in changed if each.statements})


def _joined(first: Verdicts, second: Verdicts) -> Verdicts:
    """Where parts of one stretch differ, it holds a class if any part does, and lacks it if all do."""
    joined = dict(first)
    for class_id, verdict in second.items():
        joined[class_id] = max(verdict, joined.get(class_id, "no"), key=("no", "unsure", "yes").index)
    return joined
