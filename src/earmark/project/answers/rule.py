"""The one rule for what the answers say. `docs/answers.md` states it in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from earmark.project.answers.merges import ClassRules, Verdicts, merged_verdict
from earmark.project.core.clip import Stretch
from earmark.store import Answer, Verdict

Interval = tuple[float, float]  # a start and an end, in seconds

_VOTE = {"yes": 1, "unsure": 0, "no": -1}
_WHOLE_SLACK_S = 1e-3


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    """One answer, ready for the rule."""

    answer: Answer
    stretch: Stretch
    turn: int  # its place in time, which all the rows of one table share
    by_part: Verdicts  # what it states or implies; for a correction, only what it changes
    by_class: Verdicts

    @classmethod
    def of(cls, answer: Answer, turn: int, rules: ClassRules) -> "Statement":
        stated = answer.verdicts
        if answer.changed is not None:
            stated = {class_id: stated[class_id] for class_id in answer.changed}
        by_part = rules.by_part(stated, answer.id)
        stretch = Stretch.of(answer.recording_id, answer.start_s, answer.end_s)
        return cls(answer, stretch, turn, by_part, rules.by_class(by_part))


class SettledAnswer(NamedTuple):
    """What stands of the answers about one stretch.

    A no holds throughout `parts`. A yes says that the sound is somewhere in them. For one class, no and
    unsure time overlaps nothing else, but one yes may overlap another.
    """

    stretch: Stretch  # as it was asked
    parts: tuple[Interval, ...]  # what other answers have left of it
    verdicts: Verdicts
    whole: bool  # it is a label for the whole recording
    statements: tuple[Statement, ...]  # those that it rests on, the latest last

    @property
    def answer(self) -> Answer:
        """The latest of the answers that it rests on, which has its band, its purpose and its reason."""
        return self.statements[-1].answer


def settle(statements: Iterable[Statement], rules: ClassRules, duration_s: float) -> list[SettledAnswer]:
    """What stands of one recording's answers, in order of time."""
    settled = []
    for group in _overlapping(statement for statement in statements if statement.by_part):
        if len(group) > 1:
            settled += _settle_overlapping(group, rules, duration_s)
        elif (lone := group[0]).by_class:
            whole = _is_whole(lone.stretch, duration_s)
            settled.append(SettledAnswer(lone.stretch, (lone.stretch[1:],), lone.by_class, whole, (lone,)))
    return settled


def _settle_overlapping(group: list[Statement], rules: ClassRules, duration_s: float) -> list[SettledAnswer]:
    about: dict[int, list[Statement]] = defaultdict(list)
    for statement in group:
        for class_id in {rules.class_of(part) for part in statement.by_part}:
            about[class_id].append(statement)
    verdicts: dict[tuple[tuple[Statement, ...], tuple[Interval, ...]], dict[int, Verdict]] = defaultdict(dict)
    for class_id, statements in about.items():
        for rivals in _overlapping(statements):
            for verdict, backers, parts in _settle_class(rivals, rules.parts_of(class_id), duration_s):
                verdicts[backers, parts][class_id] = verdict
    settled = [
        SettledAnswer(backers[0].stretch, parts, said, _is_whole(backers[0].stretch, duration_s), backers)
        for (backers, parts), said in verdicts.items()
    ]
    return sorted(settled, key=lambda each: (each.parts, sorted(each.verdicts.items())))


def _settle_class(
    statements: list[Statement], class_parts: list[int], duration_s: float
) -> Iterator[tuple[Verdict, tuple[Statement, ...], tuple[Interval, ...]]]:
    """Cut time wherever a statement starts or ends, settle each piece, and join the pieces again."""
    cuts = sorted({time_s for statement in statements for time_s in statement.stretch[1:]})
    position = {time_s: at for at, time_s in enumerate(cuts)}
    covering: list[list[Statement]] = [[] for _ in cuts[1:]]
    for statement in sorted(statements, key=_precedence):
        for at in range(position[statement.stretch.start_s], position[statement.stretch.end_s]):
            covering[at].append(statement)

    found: dict[object, tuple[Verdict, set[Statement], list[Interval]]] = {}
    for (start_s, end_s), here in zip(pairwise(cuts), covering, strict=True):
        verdict, backers = _settle_moment(here, class_parts, duration_s)
        if verdict is None:
            continue
        for backer in backers:
            mark = verdict, backer.stretch, backer.answer.low_hz, backer.answer.high_hz
            _, its_backers, parts = found.setdefault(mark, (verdict, set(), []))
            its_backers.add(backer)
            if parts and parts[-1][1] >= start_s:
                parts[-1] = parts[-1][0], end_s
            else:
                parts.append((start_s, end_s))
    for verdict, its_backers, parts in found.values():
        yield verdict, tuple(sorted(its_backers, key=_precedence)), tuple(parts)


def _settle_moment(
    statements: list[Statement], class_parts: list[int], duration_s: float
) -> tuple[Verdict | None, list[Statement]]:
    """A class's verdict at a moment that all these statements cover, and the statements that it rests on."""
    outcomes = [_settle_part(statements, part, duration_s) for part in class_parts]
    verdict = merged_verdict(said for said, _ in outcomes)
    backers = [backer for said, its_backers in outcomes if said == verdict for backer in its_backers]
    if verdict in ("no", "unsure"):  # these count each moment once
        closest = min(backers, key=lambda backer: (backer.stretch.duration_s, backer.stretch)).stretch
        backers = [backer for backer in backers if backer.stretch == closest]
    return verdict, backers


def _settle_part(
    statements: list[Statement], part: int, duration_s: float
) -> tuple[Verdict | None, list[Statement]]:
    """Labels for the whole recording count only where there is no closer answer."""
    speaking = [statement for statement in statements if part in statement.by_part]
    whole = [statement for statement in speaking if _is_whole(statement.stretch, duration_s)]
    closer = [statement for statement in speaking if not _is_whole(statement.stretch, duration_s)]
    whole_verdict, whole_backers = _count_votes(whole, part)
    if not closer:
        return whole_verdict, whole_backers
    verdict, backers = _count_votes(closer, part)
    return verdict, backers + whole_backers if verdict == whole_verdict == "yes" else backers


def _count_votes(statements: list[Statement], part: int) -> tuple[Verdict | None, list[Statement]]:
    """Each person has one vote, the majority wins, and a tie is unsure."""
    votes = list(standing_votes(statements, part).values())
    noes = [vote[-1].stretch for vote in votes if vote[-1].by_part[part] == "no"]

    def is_narrowed(statement: Statement) -> bool:
        """A no on a part of a longer yes does not contradict it: the sound is in the rest."""
        return statement.by_part[part] == "yes" and any(no.is_part_of(statement.stretch) for no in noes)

    votes = [kept for vote in votes if (kept := [each for each in vote if not is_narrowed(each)])]
    if not votes:
        return None, []
    lead = sum(_VOTE[vote[-1].by_part[part]] for vote in votes)
    if lead == 0:
        return "unsure", [vote[-1] for vote in votes]
    verdict: Verdict = "yes" if lead > 0 else "no"
    return verdict, [statement for vote in votes for statement in vote if statement.by_part[part] == verdict]


def standing_votes(statements: Sequence[Statement], part: int) -> dict[str, list[Statement]]:
    """Each person's latest statement about a part, after any of theirs that it only repeats.

    `statements` cover one moment, and are in order of time. A correction replaces everybody's before it.
    """
    votes: dict[str, list[Statement]] = {}
    for statement in statements:
        if part not in statement.by_part:
            continue
        earlier = votes.get(statement.answer.person, [])
        if statement.answer.is_correction:
            votes.clear()
            earlier = []
        repeated = [each for each in earlier if each.by_part[part] == statement.by_part[part]]
        votes[statement.answer.person] = [*repeated, statement]
    return votes


def _precedence(statement: Statement) -> tuple[int, float, Stretch, str]:
    """Later answers come last. Within one table, shorter stretches do, whatever the order of its rows."""
    return statement.turn, -statement.stretch.duration_s, statement.stretch, statement.answer.person


def _is_whole(stretch: Stretch, duration_s: float) -> bool:
    return stretch.duration_s > duration_s - _WHOLE_SLACK_S


def _overlapping(statements: Iterable[Statement]) -> Iterator[list[Statement]]:
    """Groups of statements, in order of time, none of which overlaps a statement of another group."""
    group: list[Statement] = []
    reach_s = 0.0
    for statement in sorted(statements, key=lambda each: each.stretch):
        if group and statement.stretch.start_s >= reach_s:
            yield group
            group = []
        group.append(statement)
        reach_s = max(reach_s, statement.stretch.end_s)
    if group:
        yield group
