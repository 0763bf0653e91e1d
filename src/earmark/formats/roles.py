"""Giving each column of a sheet its role: from the user, from the tool's layout, or from its name."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from earmark.formats.columns import SheetColumn, survey_columns
from earmark.formats.event import NotATable
from earmark.formats.layouts import TableLayout
from earmark.formats.options import EVERY_OTHER, column_options
from earmark.formats.sheet import Sheet
from earmark.formats.text import column_key, quoted
from earmark.formats.vocabulary import (
    CORRECTED_LABELS,
    LOOSE_LABELS,
    MODEL_OUTCOMES,
    OUTCOME_COLUMNS,
    STATED_LABELS,
    is_harmless,
    judgement_of,
    may_hold_verdicts,
    names_further_labels,
    role_by_name,
    sounds_like,
    word_key,
)

TIMES = ("start", "end", "duration")
LABELS = ("label", "labels", "guess", "absent", "unsure")
_NEVER_CLASSES = {"pos", "neg", "unk", "true", "false", "present", "absent", "not present"}


@dataclass
class ColumnRoles:
    """What each column of a sheet is for. Every column is in exactly one of the five collections."""

    sheet: Sheet
    layout: TableLayout
    unknown: list[SheetColumn]
    by_role: dict[str, SheetColumn] = field(default_factory=dict)
    classes: list[SheetColumn] = field(default_factory=list)  # each is named for a class, and holds verdicts
    more_labels: list[SheetColumn] = field(default_factory=list)  # such as "species 2"
    passed_over: list[SheetColumn] = field(default_factory=list)
    chosen: set[str] = field(default_factory=set)  # the roles that the user gave

    def index(self, role: str) -> int | None:
        """The place in a row of the column with this role, if there is one."""
        return self.by_role[role].index if role in self.by_role else None

    def give(self, role: str, column: SheetColumn) -> None:
        """Settle an unknown column."""
        self.unknown.remove(column)
        if role == "ignore":
            self.passed_over.append(column)
        elif role == "class":
            self.classes.append(column)
        elif role == "more labels":
            self.more_labels.append(column)
        else:
            self.by_role[role] = column

    def rename(self, role: str, new_role: str) -> None:
        """Give the column that has one role another."""
        self.by_role[new_role] = self.by_role.pop(role)

    def named_as(self, role: str) -> list[SheetColumn]:
        """The unknown columns whose names are usual for a role, the most usual first."""
        ranked = [(role_by_name(column.key), column) for column in self.unknown]
        fitting = [(found[1], column) for found, column in ranked if found and found[0] == role]
        return [column for _, column in sorted(fitting, key=lambda pair: pair[0])]

    def of_words(self) -> list[SheetColumn]:
        """The unknown columns that could hold labels."""
        return [
            column
            for column in self.unknown
            if column.values and not (column.numbers or column.holds_dates or column.holds_audio_names)
            if not sounds_like(column.key) and not is_harmless(column.key)
        ]

    @property
    def has_labels(self) -> bool:
        """Whether any column names a class."""
        return bool(self.classes or self.more_labels) or any(role in self.by_role for role in LABELS)


def assign_roles(sheet: Sheet, layout: TableLayout) -> ColumnRoles:
    """Give a role to each column that surely has one, and leave the rest unknown."""
    roles = ColumnRoles(sheet, layout, survey_columns(sheet))
    _from_user(roles)
    _from_layout(roles)
    _files(roles)
    _times(roles)
    _labels(roles)
    _verdicts(roles)
    for role in ("folder", "site", "score", "channel", "low_hz", "high_hz", "person", "fold", "group"):
        _take(roles, role, [column for column in roles.named_as(role) if column.values])
    _column_for_each_class(roles)
    if ("ignore", EVERY_OTHER) in sheet.source.options.chosen:
        for column in list(roles.unknown):
            roles.give("ignore", column)
    return roles


def _take(roles: ColumnRoles, role: str, candidates: list[SheetColumn]) -> None:
    """Give a role that is still open to the first candidate that holds anything."""
    if role in roles.by_role or not candidates:
        return
    filled = [column for column in candidates if column.values]
    column = (filled or candidates)[0]
    if sum(other.key == column.key for other in filled) > 1:
        numbers = [str(other.index + 1) for other in filled if other.key == column.key]
        raise roles.sheet.source.refusal(
            f"it has two columns named {quoted(column.name)}. Rename one, or choose one by its number.",
            *(column_options([(role, number)]) for number in numbers[:3]),
        )
    roles.give(role, column)


def _from_user(roles: ColumnRoles) -> None:
    for role, name in roles.sheet.source.options.chosen:
        exact = [column for column in roles.unknown if column.name.strip() == name.strip()]
        alike = [column for column in roles.unknown if column.key and column.key == column_key(name)]
        numbered = [column for column in roles.unknown if str(column.index + 1) == name]
        if role in ("ignore", "class") and (exact or alike or numbered):
            for column in exact or alike or numbered:
                roles.give(role, column)
        elif exact or alike or numbered:
            _take(roles, role, exact or alike or numbered)
            roles.chosen.add(role)
        elif role != "ignore":
            reason = f"it has no column {name!r} to take as {role}, only {names(roles.unknown)}."
            raise NotATable(roles.sheet.source.path, reason)
    if roles.chosen & {"end", "duration"}:
        roles.chosen |= {"end", "duration"}
    for role in roles.chosen - {"labels"}:  # the user's choice settles the other columns of that kind too
        for column in roles.named_as(role):
            if role != "label" or column.key not in CORRECTED_LABELS:
                roles.give("ignore", column)


def _from_layout(roles: ColumnRoles) -> None:
    for role, keys in roles.layout.columns.items():
        if role not in roles.chosen:
            _take(roles, role, [c for key in keys.split(", ") for c in roles.unknown if c.key == key])
    for column in list(roles.unknown):
        if roles.layout.writes(column.key):
            roles.give("ignore", column)


def _files(roles: ColumnRoles) -> None:
    named = roles.named_as("file")
    holding = [column for column in (*named, *roles.unknown) if column.holds_audio_names]
    if named and (named[0].holds_audio_names or not holding):
        _take(roles, "file", named)
    elif holding:
        _take(roles, "file", holding[:1])
    paths = [column for column in roles.unknown if column.key == "path"]
    are_folders = holding and not any(column.holds_audio_names for column in paths)
    _take(roles, "folder" if are_folders else "path", paths)


def _times(roles: ColumnRoles) -> None:
    def in_seconds(columns: Iterable[SheetColumn]) -> list[SheetColumn]:
        return [column for column in columns if not column.holds_dates]

    def keyed(*keys: str) -> list[SheetColumn]:
        return in_seconds(column for column in roles.unknown if column.key in keys)

    _take(roles, "start", in_seconds(roles.named_as("start")))
    has_duration = "duration" in roles.by_role or bool(roles.named_as("duration"))
    # An offset is where a sound starts, or where it ends. Beside other numbers, its partner must show which.
    has_other_numbers = any(
        column.holds_seconds and not (role_by_name(column.key) or is_harmless(column.key))
        for column in roles.unknown
        if "offset" not in column.key
    )
    if "start" not in roles.by_role and not (has_other_numbers and roles.named_as("end")):
        _take(roles, "start", keyed("offset", "time offset", "offset ms", "file offset"))
    if "start" not in roles.by_role and "file" not in roles.by_role:
        _take(roles, "start", [column for column in keyed("time") if column.holds_fractions])
    if "start" not in roles.by_role or "end" in roles.chosen:
        return
    if "duration" not in roles.by_role:
        _take(roles, "end", in_seconds(roles.named_as("end")))
    if "onset" in roles.by_role["start"].key or not (has_duration or has_other_numbers):
        _take(roles, "end", keyed("offset", "offset time", "event offset", "offset ms"))
    if "end" not in roles.by_role:
        _take(roles, "duration", roles.named_as("duration"))


def _labels(roles: ColumnRoles) -> None:
    """Beside a column of corrections, such as MANUAL ID, another column of labels is what was corrected."""
    corrections = [column for column in roles.unknown if column.key in CORRECTED_LABELS]
    guesses = [column for column in roles.named_as("guess") if column.values and not column.numbers]
    if corrections and "label" not in roles.by_role and (guesses or _has_scores(roles)):
        _take(roles, "label", corrections[:1])
        guesses += [column for column in roles.named_as("label") if column.values]
    labels = [column for column in roles.named_as("label") if _may_be_labels(roles, column)]
    if guesses and _has_scores(roles):
        labels = [column for column in labels if column.key in STATED_LABELS]
    if "labels" not in roles.by_role:
        _take(roles, "label", labels)
    _take(roles, "guess", guesses)
    for column in roles.of_words():
        if names_further_labels(column.key) and not column.holds_verdicts:
            roles.give("more labels", column)
    for role, role_of_ticks in (("absent", "rejected"), ("unsure", "doubtful")):
        for column in roles.named_as(role):
            _take(roles, role_of_ticks if column.holds_verdicts else role, [column] if column.values else [])
    label = roles.by_role.get("label")
    if label is None or not label.holds_verdicts or "verdict" in roles.by_role:
        return
    if roles.sheet.source.options.label or not _NEVER_CLASSES.isdisjoint(map(word_key, label.values)):
        roles.rename("label", "verdict")


def _may_be_labels(roles: ColumnRoles, column: SheetColumn) -> bool:
    is_described = roles.sheet.source.options.label and column.key in LOOSE_LABELS
    return not column.holds_probabilities and not is_described


def _has_scores(roles: ColumnRoles) -> bool:
    return "score" in roles.by_role or any(column.values for column in roles.named_as("score"))


def _verdicts(roles: ColumnRoles) -> None:
    for role in ("verdict", "checked", "rejected", "doubtful"):
        _take(roles, role, [column for column in roles.named_as(role) if _has_verdicts(column)])
    if roles.has_labels or roles.sheet.source.options.label:
        maybe = [c for c in roles.unknown if may_hold_verdicts(c.key) and not _may_be_a_models(roles, c)]
        _take(roles, "verdict", [column for column in maybe if column.holds_verdicts])


def _may_be_a_models(roles: ColumnRoles, column: SheetColumn) -> bool:
    """Beside scores, a "result" that is positive or negative may only say which side of a threshold."""
    is_outcome = column.key in OUTCOME_COLUMNS and MODEL_OUTCOMES.issuperset(map(word_key, column.values))
    return is_outcome and _has_scores(roles)


def _has_verdicts(column: SheetColumn) -> bool:
    return any(map(judgement_of, column.values))


def _column_for_each_class(roles: ColumnRoles) -> None:
    """With no column of labels, each column of verdicts is for the class that it is named for."""
    if roles.has_labels or roles.by_role.keys().isdisjoint(("file", "start")):
        return
    if roles.layout.class_pattern:
        ticked = [column for column in roles.unknown if column.key.endswith(" presence")]
    else:
        ticked = [
            column
            for column in roles.unknown
            if column.mostly(judgement_of) and (column.holds_verdicts or not column.numbers)
            if not is_harmless(column.key) and not may_hold_verdicts(column.key)
            if sounds_like(column.key) != "verdict" or len(column.key.split()) > 1
        ]
    if roles.sheet.source.options.label and (len(ticked) == 1 or "verdict" in roles.by_role):
        _take(roles, "verdict", ticked)
    elif "verdict" not in roles.by_role and (len(ticked) > 2 or not _may_have_labels(roles, ticked)):
        for column in ticked or _columns_of_scores(roles):
            roles.give("class", column)


def _may_have_labels(roles: ColumnRoles, ticked: list[SheetColumn]) -> bool:
    """Whether a column of words may hold labels, so that one or two of verdicts may be about those."""
    words = [column for column in roles.of_words() if column not in ticked and not column.key.endswith("id")]
    return bool(words) and not roles.layout.class_pattern


def _columns_of_scores(roles: ColumnRoles) -> list[SheetColumn]:
    """Beside the times, nothing but probabilities or logits: a model's score for each class."""
    others = [column for column in roles.unknown if column.values and not is_harmless(column.key)]
    has_times = roles.layout.finish or (
        "start" in roles.by_role and not roles.by_role.keys().isdisjoint(TIMES[1:])
    )
    if roles.sheet.source.options.label or len(others) < 2 or not all(column.numbers for column in others):
        return []
    if any(role_by_name(column.key) or sounds_like(column.key) for column in others):
        return []
    are_logits = any(column.holds_fractions and not column.holds_seconds for column in others)
    are_probabilities = all(column.holds_probabilities for column in others)
    return others if (are_logits or are_probabilities) and (has_times or len(others) > 2) else []


def names(columns: Iterable[SheetColumn]) -> str:
    """Columns as a message lists them."""
    return ", ".join([quoted(column.handle) for column in columns][:30]) or "those in use"
