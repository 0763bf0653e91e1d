"""Where people agree and differ about the same clip, and which of their answers later ones replaced."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from earmark.project.answers.account import Account
from earmark.project.answers.rule import Statement, standing_votes
from earmark.store import Verdict


class Agreement(NamedTuple):
    """How often two people said the same of one class, over the clips that both answered."""

    label: str
    pairs: int
    agreed: int
    kappa: float | None  # agreement beyond chance (Scott's pi); None if every verdict was the same


def agreement(account: Account) -> list[Agreement]:
    """For each class that two people have answered about. Corrections, not being blind, are left out."""
    pairs: dict[int, Counter[tuple[Verdict, Verdict]]] = defaultdict(Counter)
    for recording in account.recordings.values():
        for statements in recording.asked.values():
            if len(statements) > 1:
                for class_id, verdicts in _latest_verdicts(statements).items():
                    certain = [verdict for verdict in verdicts.values() if verdict != "unsure"]
                    pairs[class_id].update(combinations(certain, 2))
    return [_scotts_pi(name, pairs[class_id]) for class_id, name in account.classes if pairs[class_id]]


def is_disputed(statements: Sequence[Statement]) -> bool:
    """Whether, of these statements about one clip, a yes and a no both stand for some class."""
    if len(statements) < 2:
        return False
    for part in {part for statement in statements for part in statement.by_part}:
        verdicts = {vote[-1].by_part[part] for vote in standing_votes(statements, part).values()}
        if {"yes", "no"} <= verdicts:
            return True
    return False


def replaced_parts(statement: Statement, statements: Sequence[Statement]) -> set[int]:
    """The classes for which one of the statements about a clip is no longer its person's vote."""
    if statement is statements[-1]:
        return set()
    person = statement.answer.person
    return {
        part
        for part in statement.by_part
        if standing_votes(statements, part).get(person, [])[-1:] != [statement]
    }


def _latest_verdicts(statements: Sequence[Statement]) -> dict[int, dict[str, Verdict]]:
    verdicts: dict[int, dict[str, Verdict]] = defaultdict(dict)
    for statement in statements:
        if not statement.answer.is_correction:
            for class_id, verdict in statement.by_class.items():
                verdicts[class_id][statement.answer.person] = verdict
    return verdicts


def _scotts_pi(label: str, pairs: Counter[tuple[Verdict, Verdict]]) -> Agreement:
    total = pairs.total()
    agreed = pairs["yes", "yes"] + pairs["no", "no"]
    yes_share = sum(pair.count("yes") * count for pair, count in pairs.items()) / (2 * total)
    chance = yes_share**2 + (1 - yes_share) ** 2
    return Agreement(label, total, agreed, (agreed / total - chance) / (1 - chance) if chance < 1 else None)
