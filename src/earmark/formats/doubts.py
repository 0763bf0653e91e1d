"""Refusing a table whose columns leave its meaning open, with the options that would settle it."""

from collections import defaultdict
from itertools import permutations

from earmark.formats.columns import SheetColumn
from earmark.formats.event import NotATable
from earmark.formats.options import EVERY_OTHER, column_options
from earmark.formats.roles import TIMES, ColumnRoles, names
from earmark.formats.text import quoted
from earmark.formats.vocabulary import (
    COUNTED_IN_SAMPLES,
    NOT_CLASSES,
    is_harmless,
    judgement_of,
    may_hold_verdicts,
    names_a_count,
    role_by_name,
    sounds_like,
    word_key,
)

_SAME_S = 0.011  # times that were rounded to hundredths
_EXCEL_DAYS = range(32_874, 73_051)  # the years 1990 to 2099, as a spreadsheet counts them
_MAX_COMPARED = 30  # columns
_CALENDAR_WORDS = {"date", "datetime", "clock", "utc", "local", "day", "created", "updated", "zone"}
_LOOKS = {"start": "a time", "end": "a time", "duration": "a time"}


def settle(roles: ColumnRoles, *, needs_labels: bool = True) -> None:
    """Pass over the unknown columns that can change no answer, and refuse the table if any other is left."""
    for column in list(roles.unknown):
        may_reject = _rejects_in_words(column) or _counts_none(roles, column)
        if not column.values or (is_harmless(column.key) and not may_reject):
            roles.give("ignore", column)
    if needs_labels:
        _take_ravens_one_annotation(roles)
    suspects = _suspected_times(roles)
    for column in roles.unknown if needs_labels else ():
        if column not in suspects and (role := _suspected_role(roles, column)):
            suspects[column] = role
    if needs_labels and not roles.has_labels and not roles.sheet.source.options.label:
        _refuse_without_labels(roles, suspects)
    if suspects:
        _refuse_suspects(roles, suspects)
    _refuse_ends_that_may_be_durations(roles)


def _take_ravens_one_annotation(roles: ColumnRoles) -> None:
    """Raven's column of labels has no fixed name, but it is the only one of words that a person added."""
    label = roles.by_role.get("label")
    if roles.layout.name != "raven" or roles.sheet.source.options.label or "label" in roles.chosen:
        return
    if roles.has_labels and (label is None or label.values):
        return
    words = [column for column in roles.of_words() if NOT_CLASSES.isdisjoint(column.key.split())]
    if len(words) == 1 and not words[0].holds_verdicts:
        roles.passed_over += [roles.by_role.pop("label")] if label else []
        roles.give("label", words[0])
    elif words and label:
        roles.passed_over.append(roles.by_role.pop("label"))


def _suspected_times(roles: ColumnRoles) -> dict[SheetColumn, str]:
    """Columns that may be times in a recording, each with the role that it would most likely have."""
    open_roles = [role for role in ("start", "end") if role not in roles.by_role]
    if "duration" in roles.by_role and "end" in open_roles:
        open_roles.remove("end")
    by_name = [c for c in roles.unknown if _is_named_as_time(c) and _may_change_times(roles, c)]
    by_content = _numbers_like_times(roles, by_name) if open_roles and not roles.layout.finish else []
    if (
        roles.classes and not by_name
    ):  # beside columns of 0 and 1, these are more likely counts of other classes
        by_content = [column for column in by_content if len(by_content) > 1 or not column.holds_counts]
    unreadable = [column for column in roles.unknown if _times_rows_otherwise(roles, column)]
    columns = list(dict.fromkeys([*by_name, *by_content, *unreadable]))
    if len(columns) == 2 and _never_later(columns[1], columns[0]):
        columns.reverse()
    suspects: dict[SheetColumn, str] = {}
    for column in columns:
        named = (role_by_name(column.key) or ("",))[0]
        role = named if named in TIMES else open_roles[0] if open_roles else "start"
        earlier = next((other for other, its in suspects.items() if its == "start"), None)
        start = roles.by_role.get("start", earlier)
        if role == "end" and start and not _never_later(start, column):
            role = "duration"
        suspects[column] = role
        open_roles = [each for each in open_roles if each != role and (role, each) != ("duration", "end")]
    return suspects


def _times_rows_otherwise(roles: ColumnRoles, column: SheetColumn) -> bool:
    """Whether a table with no start has its times as ranges, or as moments by the clock."""
    if "start" in roles.by_role or roles.layout.finish:
        return False
    if column.holds_ranges:
        is_named = _is_named_as_time(column) or column.key in ("interval", "window", "segment", "range")
        return is_named or column.mostly(lambda cell: ":" in cell) or _varies_within_a_file(roles, column)
    is_moment = column.key in ("time", "timestamp", "datetime", "date time", "detection time")
    return is_moment and column.holds_dates and _varies_within_a_file(roles, column)


def _is_named_as_time(column: SheetColumn) -> bool:
    return sounds_like(column.key) == "time" or (role_by_name(column.key) or ("",))[0] in TIMES


def _may_change_times(roles: ColumnRoles, column: SheetColumn) -> bool:
    """False for a column, named as a time, that holds dates, files' lengths, or the times in use."""
    named = (role_by_name(column.key) or ("",))[0]
    start = roles.by_role.get("start")
    if not _CALENDAR_WORDS.isdisjoint(column.key.split()):
        return False
    if column.holds_dates:  # a start and an end by the clock are the only times that the row has
        return start is None and named in ("start", "end") and bool(roles.named_as("end"))
    if column.numbers is None:
        return False
    is_moment = column.key in ("time", "timestamp")
    if is_moment and all(
        int(number) in _EXCEL_DAYS or number > 1e9 for number in filter(None, column.numbers)
    ):
        return False
    if is_moment and column.mostly(lambda cell: ":" in cell):  # a time of day, if a date or a start is given
        return start is None and not any(each.holds_dates or each.key == "date" for each in roles.unknown)
    if start is None:
        return named != "duration" or "end" in roles.by_role
    if not COUNTED_IN_SAMPLES.isdisjoint(column.key.split()):
        return False
    return not _repeats_times(roles, column, is_duration=named == "duration")


def _repeats_times(roles: ColumnRoles, column: SheetColumn, *, is_duration: bool) -> bool:
    """Whether each cell is its row's start, end, middle or length, or else the length of the whole file."""
    other = roles.by_role.get("end") or roles.by_role.get("duration") or roles.by_role["start"]
    cells = zip(roles.by_role["start"].numbers or (), other.numbers or (), column.numbers or (), strict=False)
    rows = [(start, end, value) for start, end, value in cells if None not in (start, end, value)]
    readings: dict[str, list[bool]] = defaultdict(list)
    for start, second, value in ((a or 0.0, b or 0.0, c or 0.0) for a, b, c in rows):
        end = start + second if other is roles.by_role.get("duration") else second
        same = {"start": start, "end": end, "length": end - start, "middle": (start + end) / 2}
        for name, seconds in same.items():
            readings[name].append(abs(value - seconds) <= _SAME_S)
            readings[f"{name} in ms"].append(abs(value / 1000 - seconds) <= _SAME_S)
        readings["zero"].append(value == 0)
        readings["file"].append(is_duration and value >= end - _SAME_S)
    return not rows or any(map(all, readings.values()))


def _numbers_like_times(roles: ColumnRoles, by_name: list[SheetColumn]) -> list[SheetColumn]:
    """Under any name: fractions, 1:30, a pair in order, or numbers that differ between one file's rows."""
    numeric = [
        column
        for column in roles.unknown
        if column.holds_seconds and not role_by_name(column.key)
        if not column.holds_verdicts or ("start" in roles.by_role and not column.holds_counts)
        if not _is_named_as_time(column) and not column.key.endswith("id") and not names_a_count(column.key)
    ][:_MAX_COMPARED]
    if by_name or "start" in roles.by_role or "duration" in roles.by_role:
        return numeric
    pairs = [pair for pair in permutations(numeric, 2) if _never_later(*pair)]
    return [
        column
        for column in numeric
        if any(column in pair for pair in pairs)
        or (column.holds_fractions and not column.holds_probabilities)
        or column.mostly(lambda cell: ":" in cell)
        or (_varies_within_a_file(roles, column) and not column.holds_probabilities)
    ]


def _never_later(first: SheetColumn, second: SheetColumn) -> bool:
    pairs = zip(first.numbers or (), second.numbers or (), strict=False)
    return all(a <= b for a, b in pairs if a is not None and b is not None)


def _varies_within_a_file(roles: ColumnRoles, column: SheetColumn) -> bool:
    files = roles.by_role["file"].sample if "file" in roles.by_role else [""] * len(column.sample)
    return len(set(zip(files, column.sample, strict=False))) > len(set(files))


def _suspected_role(roles: ColumnRoles, column: SheetColumn) -> str | None:
    """The role, other than a time, that an unknown column may have, if that would change any answer."""
    kind = sounds_like(column.key)
    named = (role_by_name(column.key) or ("",))[0]
    if kind == "verdict" or named in ("verdict", "checked", "rejected", "doubtful"):
        return named or "verdict"
    if kind in ("channel", "site", "folder") and kind not in roles.by_role:
        return kind
    if roles.classes and (column.holds_counts or column.holds_verdicts):
        return "class"
    if _rejects_in_words(column) or _counts_none(roles, column):
        return "verdict"
    if column.holds_verdicts and _has_yes_and_other(column):
        return "verdict"
    if may_hold_verdicts(column.key) and any(map(judgement_of, column.values)):
        return "verdict"
    holds_scores = column.holds_probabilities or column.holds_logits or (kind == "score" and column.numbers)
    return "score" if holds_scores and not _is_scored(roles) and named in ("", "label", "guess") else None


def _is_scored(roles: ColumnRoles) -> bool:
    return "score" in roles.by_role or "guess" in roles.by_role or bool(roles.sheet.source.options.treat_as)


def _counts_none(roles: ColumnRoles, column: SheetColumn) -> bool:
    """Whether it gives some rows a count of 0, in a table whose rows would otherwise all be a yes."""
    is_judged = roles.classes or not roles.by_role.keys().isdisjoint(("verdict", "score", "guess"))
    return names_a_count(column.key) and not is_judged and "0" in map(word_key, column.values)


def _rejects_in_words(column: SheetColumn) -> bool:
    """Whether it holds mostly verdicts, and one is a word such as "no" or "rejected", not a 0 or a letter."""
    denies = any(judgement_of(cell) == "no" and len(cell) > 1 and cell[0].isalpha() for cell in column.values)
    return denies and column.mostly(judgement_of)


def _has_yes_and_other(column: SheetColumn) -> bool:
    judgements = set(map(judgement_of, column.values))
    return "yes" in judgements and len(judgements) > 1


def _refuse_without_labels(roles: ColumnRoles, suspects: dict[SheetColumn, str]) -> None:
    if roles.layout.name == "raven" and not roles.unknown:
        return  # each selection is listed, as a row that has no label
    known = _best_guess(suspects)
    candidates = roles.of_words() or [column for column in roles.unknown if column not in suspects]
    if "verdict" in roles.by_role and not roles.of_words():
        reason = (
            f"its column {quoted(roles.by_role['verdict'].handle)} holds verdicts, but of no named class."
        )
        candidates = []
    elif candidates:
        reason = f"no column has a usual name for labels. They may be in {names(candidates)}."
    else:
        reason = f"it has no column of labels, only {names([*roles.by_role.values(), *roles.unknown])}."
    choices = [
        column_options([("label", column.handle), *(pair for pair in known if pair[1] != column.handle)])
        for column in candidates[:3]
    ]
    if classes := [c for c in roles.unknown if c.holds_counts or c.holds_verdicts or c.holds_probabilities]:
        choices.append(column_options(("class", column.handle) for column in classes))
    raise NotATable(roles.sheet.source.path, reason, [*choices, ["--label", "CLASS", *column_options(known)]])


def _best_guess(suspects: dict[SheetColumn, str]) -> list[tuple[str, str]]:
    """A role for each suspect. Of several that would have the same one, the later are ignored."""
    pairs: list[tuple[str, str]] = []
    for column, role in list(suspects.items())[:_MAX_COMPARED]:
        pairs.append(("ignore" if role != "class" and role in dict(pairs) else role, column.handle))
    return pairs


def _refuse_suspects(roles: ColumnRoles, suspects: dict[SheetColumn, str]) -> None:
    looks = [f"{quoted(c.handle)} looks like {_LOOKS.get(role, f'a {role}')}" for c, role in suspects.items()]
    ignored = [column.handle for column in suspects] if len(suspects) <= 4 else [EVERY_OTHER]
    unreadable = [column for column in suspects if column.holds_dates or column.holds_ranges]
    reason = f"its column {', and '.join(looks[:10])}"
    if any(column.holds_dates for column in unreadable):
        reason += " by the clock. Give seconds from the start of the file, or label the whole file."
    elif unreadable:
        reason += ". Give the start and the end a column each, or label the whole file."
    else:
        reason += f". Say what {'it' if len(suspects) == 1 else 'each'} is."
    classes = [("class", column.handle) for column in roles.classes] if "class" in suspects.values() else []
    choices = [] if unreadable else [classes + _best_guess(suspects)]
    choices.append([("ignore", name) for name in ignored])
    raise roles.sheet.source.refusal(reason, *map(column_options, choices))


def _refuse_ends_that_may_be_durations(roles: ColumnRoles) -> None:
    """One row that ends before it starts is a slip, but many show that the column holds durations."""
    if "end" not in roles.by_role or "start" not in roles.by_role or "end" in roles.chosen:
        return
    end = roles.by_role["end"]
    pairs = zip(roles.by_role["start"].numbers or (), end.numbers or (), strict=False)
    backwards = [b < a for a, b in pairs if a is not None and b is not None]
    if sum(backwards) > max(1, len(backwards) / 4):
        raise roles.sheet.source.refusal(
            f"many rows end before they start, so its column {quoted(end.handle)} may hold durations.",
            *(column_options([(role, end.handle)]) for role in ("duration", "end")),
        )
