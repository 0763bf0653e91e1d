"""Answers as people read them: by class name, filtered, and with the doubtful ones marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

from earmark.project.answers.account import Account
from earmark.project.answers.agreement import is_disputed, replaced_parts
from earmark.project.answers.merges import Verdicts
from earmark.project.answers.rule import SettledAnswer, Statement
from earmark.project.core.clip import Clip, Stretch
from earmark.project.core.workspace import Workspace
from earmark.store import Purpose, Verdict

_MOST_URGENT = 500
_LONGEST_EXAMPLE_S = 10


@dataclass(frozen=True)
class GivenAnswer:
    """One answer, as its person gave it."""

    id: int
    clip: Clip
    verdicts: dict[str, Verdict]
    person: str
    purpose: Purpose
    at: str
    band_hz: tuple[float, float] | None = None
    replaced: tuple[str, ...] = ()  # the classes for which a later answer about the clip counts instead
    doubted: bool = False  # the model finds it hard to believe
    disputed: bool = False  # someone else said otherwise

    @property
    def present(self) -> list[str]:
        return [name for name, said in self.verdicts.items() if said == "yes"]


class AnswerPage(NamedTuple):
    total: int
    answers: list[GivenAnswer]
    before: int | None  # where the next page starts, if there is one


def answers(
    workspace: Workspace,
    account: Account,
    *,
    label: str | None = None,
    person: str | None = None,
    doubted: Sequence[Stretch] | None = None,
    replaced_too: bool = True,
    before: int | None = None,
    limit: int | None = None,
) -> AnswerPage:
    """Up to `limit` answers with ids below `before`, the newest first. With `label`, its standing yeses.

    With `doubted`, those and the disputed ones head the first page, beyond its limit, and may come again on a
    later one. Pages go by id and not by position, so a correction made meanwhile shifts none of them.
    """
    class_id = None if label is None else workspace.sound_class(label).id

    def about_clip(statement: Statement) -> list[Statement]:
        return account.recordings[statement.stretch.recording_id].asked[statement.stretch]

    def replaced(statement: Statement) -> set[int]:
        return set(map(account.rules.class_of, replaced_parts(statement, about_clip(statement))))

    def is_listed(statement: Statement) -> bool:
        if statement.answer.purpose == "skip" or person not in (None, statement.answer.person):
            return False
        if class_id is not None and (
            _stated(account, statement).get(class_id) != "yes" or class_id in replaced(statement)
        ):
            return False
        if (
            not replaced_too
            and replaced(statement) >= _stated(account, statement).keys() & account.rules.class_ids
        ):
            return False
        return not _is_corrected(account, statement, about_clip(statement))

    found = list(filter(is_listed, reversed(account.statements)))
    ranks = {
        stretch: rank
        for rank, stretch in enumerate(doubted or ())
        if not _had_second_listen(account.recording(stretch.recording_id).asked.get(stretch, []))
    }
    older = [each for each in found if before is None or each.answer.id < before]
    page = older[:limit]
    next_before = page[-1].answer.id if 0 < len(page) < len(older) else None
    if doubted is not None and before is None:
        urgent = [each for each in found if each.stretch in ranks or is_disputed(about_clip(each))]
        urgent.sort(key=lambda each: ranks.get(each.stretch, len(doubted)))
        page = list(dict.fromkeys([*urgent[:_MOST_URGENT], *page]))

    recording = cache(workspace.store.recordings.get)

    def given(statement: Statement) -> GivenAnswer:
        answer, replaced_ids = statement.answer, replaced(statement)
        low_hz, high_hz = answer.low_hz, answer.high_hz
        return GivenAnswer(
            id=answer.id,
            clip=Clip(recording(answer.recording_id), answer.start_s, answer.end_s, answer.reason),
            verdicts=account.named(_stated(account, statement)),
            person=answer.person,
            purpose=answer.purpose,
            at=answer.at,
            band_hz=None if low_hz is None or high_hz is None else (low_hz, high_hz),
            replaced=tuple(name for each, name in account.classes if each in replaced_ids),
            doubted=statement.stretch in ranks,
            disputed=is_disputed(about_clip(statement)),
        )

    return AnswerPage(len(found), list(map(given, page)), next_before)


def confirmed_examples(workspace: Workspace, account: Account, label: str, n: int) -> list[Clip]:
    """Up to `n` clips that hold a class, from different recordings where there are enough.

    Short clips that hold nothing else come first. Of those the oldest do, so that the list stays as it is.
    """
    class_id = workspace.sound_class(label).id

    def precedence(settled: SettledAnswer) -> tuple[bool, int, int]:
        classes_heard = list(settled.verdicts.values()).count("yes")
        return settled.stretch.duration_s > _LONGEST_EXAMPLE_S, classes_heard, settled.answer.id

    ranked = []
    for recording in account.recordings.values():
        if class_id in recording.present:
            yeses = sorted(
                (each for each in recording.settled if each.verdicts.get(class_id) == "yes"), key=precedence
            )
            ranked += [(place, precedence(each), each.stretch) for place, each in enumerate(yeses[:n])]
    stretches = dict.fromkeys(stretch for *_, stretch in sorted(ranked))
    clips = (
        Clip(workspace.store.recordings.get(each.recording_id), each.start_s, each.end_s)
        for each in stretches
    )
    return list(islice((clip for clip in clips if clip.recording.standing in ("current", "example")), n))


def _stated(account: Account, statement: Statement) -> Verdicts:
    """All that an answer says, by today's classes. For a correction, that includes what it left as it was."""
    if statement.answer.changed is None:
        return statement.by_class
    return account.rules.by_class(account.rules.by_part(statement.answer.verdicts, statement.answer.id))


def _is_corrected(account: Account, statement: Statement, about_clip: Sequence[Statement]) -> bool:
    """Whether a later correction replaces or repeats all that an answer says."""
    corrections = [each for each in about_clip if each.answer.is_correction]
    for later in (each for each in corrections if each.answer.id > statement.answer.id):
        repeated, said = _stated(account, later), _stated(account, statement)
        current = said.keys() & account.rules.class_ids
        if all(each in later.by_class or repeated.get(each) == said[each] for each in current):
            return True
    return False


def _had_second_listen(about_clip: Sequence[Statement]) -> bool:
    return bool(about_clip) and about_clip[-1].answer.is_correction
