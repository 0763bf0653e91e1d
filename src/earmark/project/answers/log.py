"""The answer log in memory, kept up to date with what any process saves."""

import threading
from collections import defaultdict
from collections.abc import Iterable

from earmark.project.answers.account import Account, RecordingAccount
from earmark.project.answers.merges import ClassRules
from earmark.project.answers.rule import Statement
from earmark.store import Answer, SoundClass, Store


class AnswerLog:
    """Threads may share it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._account = Account({}, [], ClassRules((), (), False), 0)
        self._last_withdrawal = 0
        self._layout = store.vectors.revision[0]
        self._maker = StatementMaker()

    def read(self) -> Account:
        """What the answers say now. Only what is new is read, and with nothing new it is the same object."""
        with self._lock:
            store, before = self._store, self._account
            added = store.answers.standing(after=before.last_answer)
            withdrawals = store.answers.withdrawals(after=self._last_withdrawal)
            classes, layout = store.classes.all(), store.vectors.revision[0]
            rules = class_rules(store, classes)
            if rules == before.rules:
                rules = before.rules
                if not added and not withdrawals and (classes, layout) == (before.classes, self._layout):
                    return before

            recordings = dict(before.recordings)
            if rules is not before.rules or layout != self._layout:
                recordings = self._reread(rules)
            new: dict[int, list[Answer]] = defaultdict(list)
            for answer in added:
                new[answer.recording_id].append(answer)
            withdrawn = {each.answer_id for each in withdrawals}
            changed = new.keys() | {each.recording_id for each in withdrawals}
            for recording_id, duration_s in store.answers.durations(changed).items():
                known = recordings.pop(recording_id).statements if recording_id in recordings else ()
                every = (*known, *self._maker.statements(new[recording_id], rules))
                if standing := tuple(each for each in every if each.answer.id not in withdrawn):
                    recordings[recording_id] = RecordingAccount(standing, rules, duration_s)

            self._layout = layout
            self._last_withdrawal = withdrawals[-1].id if withdrawals else self._last_withdrawal
            self._account = Account(recordings, classes, rules, added[-1].id if added else before.last_answer)
            return self._account

    def _reread(self, rules: ClassRules) -> dict[int, RecordingAccount]:
        """The answers already known, under new rules for the classes or with new lengths of recordings."""
        recordings = dict(self._account.recordings)
        for recording_id, duration_s in self._store.answers.durations(recordings).items():
            known = recordings[recording_id]
            if (known.rules, known.duration_s) != (rules, duration_s):
                statements = self._maker.statements((each.answer for each in known.statements), rules)
                recordings[recording_id] = RecordingAccount(statements, rules, duration_s)
        return recordings


def class_rules(store: Store, classes: list[SoundClass]) -> ClassRules:
    class_ids = tuple(each.id for each in classes)
    return ClassRules(class_ids, store.classes.merges(), store.state.get("exclusive", False))


class StatementMaker:
    """Gives each answer its place in time, which all the answers of one table share."""

    def __init__(self) -> None:
        self._table_turns: dict[int, int] = {}

    def statements(self, answers: Iterable[Answer], rules: ClassRules) -> tuple[Statement, ...]:
        return tuple(Statement.of(answer, self._turn(answer), rules) for answer in answers)

    def _turn(self, answer: Answer) -> int:
        """A table's answers are saved together, so the id of any one of them places them all."""
        if answer.batch_id is None:
            return answer.id
        return self._table_turns.setdefault(answer.batch_id, answer.id)
