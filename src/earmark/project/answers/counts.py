"""How many answered stretches have each verdict for each class, without holding a long log in memory."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from earmark.project.answers.account import RecordingAccount
from earmark.project.answers.log import StatementMaker, class_rules
from earmark.project.answers.merges import ClassRules
from earmark.store import Answer, Store
from earmark.store.counts import VerdictCounts

_ANSWERS_IN_MEMORY = 100_000
_WORTH_SAVING = 5_000  # fewer answers than this are counted again in a moment


def count_answers(store: Store) -> VerdictCounts:
    """Equal to `Account.counts`. Only recordings that have changed since the last long count are read."""
    rules, log_end = class_rules(store, store.classes.all()), store.answers.log_end()
    counted_under = repr((rules.merges, rules.exclusive and rules.class_ids))
    saved = store.state.get("answers counted")
    is_usable = saved is not None and saved["under"] == counted_under
    outdated = store.counts.outdated(*saved["log end"]) if is_usable else store.counts.outdated(0, 0)
    durations_s = store.answers.durations(outdated)

    recounted: dict[int, VerdictCounts] = {}
    for recording_ids in _in_parts(outdated):
        recounted |= _count(store, rules, {each: durations_s[each] for each in recording_ids})
    total = store.counts.total(except_for=outdated)
    for counts in recounted.values():
        total.update(counts)

    if store.writable and sum(outdated.values()) >= _WORTH_SAVING:
        with store.transaction():
            if store.state.get("answers counted") == saved:  # else another process has counted meanwhile
                store.counts.save(recounted, durations_s)
                store.state.set("answers counted", {"under": counted_under, "log end": log_end})
    return total


def _count(store: Store, rules: ClassRules, durations_s: Mapping[int, float]) -> dict[int, VerdictCounts]:
    answers: dict[int, list[Answer]] = defaultdict(list)
    for answer in store.answers.standing_in(durations_s):
        answers[answer.recording_id].append(answer)
    maker = StatementMaker()
    return {
        recording_id: RecordingAccount(
            maker.statements(answers[recording_id], rules), rules, duration_s
        ).counts
        for recording_id, duration_s in durations_s.items()
    }


def _in_parts(answers_by_recording: Mapping[int, int]) -> Iterator[list[int]]:
    """Recordings, as many at a time as have answers that fit in memory."""
    part: list[int] = []
    answers = 0
    for recording_id, count in answers_by_recording.items():
        part.append(recording_id)
        answers += count
        if answers >= _ANSWERS_IN_MEMORY:
            yield part
            part, answers = [], 0
    if part:
        yield part
