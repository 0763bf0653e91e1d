"""What a row says about classes: which it names, and what a person made of them, if anyone checked."""

import re
from collections import defaultdict
from heapq import nlargest
from typing import NamedTuple

from earmark.formats.columns import SheetColumn
from earmark.formats.event import RowError
from earmark.formats.labels import LabelSplitter, means_none
from earmark.formats.numbers import Numbers
from earmark.formats.options import column_options
from earmark.formats.roles import LABELS, ColumnRoles
from earmark.formats.sheet import Row
from earmark.formats.text import quoted, split_labels, tidy_label
from earmark.formats.vocabulary import PLAIN_NO, Judgement, judgement_of, names_a_count, word_key

_CLASS_NAME = re.compile(r"(?:(?:has|is)[_ ])?(.+?)(?:[_ ]presen(?:ce|t))?", re.IGNORECASE | re.DOTALL)
_MOST_GUESSES = 5  # of a row with a score for each class, of which a model may have thousands
_CLAIMING_ROLES = (*LABELS, "verdict", "checked", "rejected", "doubtful")
_PLURAL_COLUMNS = ("labels", "tags", "classes")


class Claim(NamedTuple):
    """The fields of one event that speak of classes."""

    label: str | None = None
    confirmed: bool | None = None
    absent: tuple[str, ...] = ()
    unsure: tuple[str, ...] = ()
    none_of_them: bool = False
    score: float | None = None  # where each class has a score of its own


class ClaimReader:
    """Gives the claims of each row of one sheet: one for each class that the row marks, or one with none."""

    def __init__(self, roles: ColumnRoles, numbers: Numbers) -> None:
        self._roles, self._numbers = roles, numbers
        self._columns = roles.by_role
        self._options = roles.sheet.source.options
        self._has_labels = roles.has_labels
        self._given_label = tidy_label(self._options.label or "")
        self._label_splitters = self._splitters("label", "labels")
        self._label_splitters |= {column: self._splitter("label", column) for column in roles.more_labels}
        self._guess_splitters = self._splitters("guess")
        named = [(column, self._class_name(column)) for column in roles.classes]
        are_scores = any(column.holds_fractions for column in roles.classes)
        self._ticked, self._scored = ([], named) if are_scores else (named, [])
        filled = {role for role, column in roles.by_role.items() if column.values}
        self._has_verdicts = not filled.isdisjoint(("verdict", "rejected", "doubtful"))
        self._needs_checking = not filled.isdisjoint(("score", "guess", "checked"))
        self._is_always_yes = not self._has_verdicts and not self._needs_checking
        self._score = roles.index("score")
        self._places = [column.index for role, column in roles.by_role.items() if role in _CLAIMING_ROLES]
        self._places += [column.index for column in (*roles.classes, *roles.more_labels)]
        self._read_before: dict[tuple[object, ...], list[Claim]] = {}  # most rows repeat another's cells
        self._confirmed = True if self._needs_checking else None

    def claims(self, row: Row, *, is_timed: bool) -> list[Claim]:
        """Raises `RowError` for a verdict that is not understood."""
        if self._scored:
            return self._read(row, is_timed)
        cells = (is_timed, self._is_marked_confirmed(row), *map(row.as_written, self._places))
        if cells not in self._read_before:
            self._read_before[cells] = self._read(row, is_timed)
        return self._read_before[cells]

    def _is_marked_confirmed(self, row: Row) -> bool:
        """Chirpity writes the word in place of the score."""
        return row[self._score].lower() == "confirmed"

    def _read(self, row: Row, is_timed: bool) -> list[Claim]:
        labels = self._labels(row, self._label_splitters)
        is_corrected = labels and "guess" in self._columns and not self._has_verdicts
        judgement = "yes" if self._is_always_yes or is_corrected else self._judgement(row)
        labels = labels or self._labels(row, self._guess_splitters)
        absent, unsure = self._listed(row, "absent"), self._listed(row, "unsure")
        if self._roles.classes:
            ticks = self._ticks(row)
            labels, absent, unsure = (
                (*labels, *ticks["yes"]),
                (*absent, *ticks["no"]),
                (*unsure, *ticks["unsure"]),
            )
            if not (labels or absent or unsure):
                return self._class_scores(row) or [Claim(confirmed=False)]
        if self._given_label and not (labels or absent or unsure) and (is_timed or not self._has_labels):
            labels = (self._given_label,)
        if judgement == "unchecked":
            guesses = [Claim(label, False) for label in self._classes(labels)]
            return guesses or [Claim(confirmed=False, none_of_them=bool(labels))]
        if not labels and not is_timed and self._roles.layout.bare_row_is_empty:
            return [Claim(none_of_them=True)]
        return self._answers(labels, absent, unsure, judgement)

    def _answers(
        self, labels: tuple[str, ...], absent: tuple[str, ...], unsure: tuple[str, ...], judgement: Judgement
    ) -> list[Claim]:
        classes = self._classes(labels)
        if labels and not classes:
            return [
                Claim(None, self._confirmed if judgement == "yes" else False, none_of_them=judgement == "yes")
            ]
        if judgement == "no":
            return [Claim(None, self._confirmed, classes + absent, unsure)]
        if judgement == "unsure" or not classes:
            return [Claim(None, self._confirmed, absent, classes + unsure)]
        return [Claim(label, self._confirmed, absent, unsure) for label in classes]

    def _classes(self, labels: tuple[str, ...]) -> tuple[str, ...]:
        layout = self._roles.layout
        if layout.is_own:
            return labels
        return tuple(label for label in labels if not means_none(label, self._options, layout.none_words))

    def _labels(self, row: Row, splitters: dict[SheetColumn, LabelSplitter]) -> tuple[str, ...]:
        labels: list[str] = []
        for column, splitter in splitters.items():
            cell = row[column.index]
            if not cell and row.as_written(column.index).casefold() in self._options.class_keys:
                cell = row.as_written(column.index)  # a class is named NA
            if cell.startswith('[{"'):
                raise RowError("its label is a list of regions. In Label Studio, export as JSON, not CSV.")
            labels += splitter.split(cell)
        return tuple(dict.fromkeys(labels))

    def _listed(self, row: Row, role: str) -> tuple[str, ...]:
        return split_labels(row[self._columns[role].index]) if role in self._columns else ()

    def _judgement(self, row: Row) -> Judgement:
        """What the row says of its own label."""
        rejected = self._judged(row, "rejected")
        if rejected == "yes":
            return "no"
        if rejected == "unsure" or self._judged(row, "doubtful") == "yes":
            return "unsure"
        checked = self._judged(row, "checked")
        if checked == "no" and word_key(row[self._roles.index("checked")]) in PLAIN_NO:
            return "unchecked"
        if checked in ("no", "unsure", "unchecked"):
            return checked
        if "verdict" in self._columns:
            return self._judged(row, "verdict") or "unchecked"
        if checked or self._is_marked_confirmed(row):
            return "yes"
        return "unchecked" if self._needs_checking else "yes"

    def _judged(self, row: Row, role: str) -> Judgement | None:
        return _understood(row, self._columns[role]) if role in self._columns else None

    def _ticks(self, row: Row) -> dict[Judgement | None, list[str]]:
        ticks: dict[Judgement | None, list[str]] = defaultdict(list)
        for column, name in self._ticked:
            was_asked = not (self._roles.layout.class_pattern and row[column.index] in ("-1", "-1.0"))
            if not column.holds_verdicts and (self._numbers.optional(row[column.index]) or 0) > 1:  # a count
                ticks["yes"].append(name)
            elif was_asked:
                ticks[_understood(row, column)].append(name)
        return ticks

    def _class_scores(self, row: Row) -> list[Claim]:
        scores = ((name, self._numbers.optional(row[column.index])) for column, name in self._scored)
        best = nlargest(_MOST_GUESSES, ((score, name) for name, score in scores if score is not None))
        return [Claim(name, False, score=score) for score, name in best]

    def _class_name(self, column: SheetColumn) -> str:
        named = re.fullmatch(self._roles.layout.class_pattern or _CLASS_NAME, column.handle)
        return tidy_label(named[1] if named else column.handle) or str(column.index + 1)

    def _splitters(self, *roles: str) -> dict[SheetColumn, LabelSplitter]:
        return {column: self._splitter(role, column) for role in roles if (column := self._columns.get(role))}

    def _splitter(self, role: str, column: SheetColumn) -> LabelSplitter:
        layout = self._roles.layout
        separator = layout.separator
        if layout.is_own and any(key.endswith(" events") for key in self._roles.sheet.keys):
            separator = ";"  # Earmark's table by file
        if role == "labels" or (separator is None and column.key in _PLURAL_COLUMNS):
            separator = ",;|"
        splitter = LabelSplitter(
            column.values, self._options, separator=separator, sure=not layout.bare_row_is_empty
        )
        if role not in self._roles.chosen and (cell := splitter.undecided()):
            raise self._roles.sheet.source.refusal(
                f"{quoted(cell)} in its column {quoted(column.handle)} may be several labels, or one.",
                *(column_options([(each, column.handle)]) for each in ("labels", "label")),
            )
        return splitter


def _understood(row: Row, column: SheetColumn) -> Judgement | None:
    cell = row[column.index]
    if names_a_count(column.key) and re.fullmatch(r"[1-9]\d*(\.0)?", cell):
        return "yes"
    if cell and judgement_of(cell) is None:
        raise RowError(f"{quoted(cell)} under {quoted(column.handle)} is not yes, no or unsure.")
    return judgement_of(cell) if cell else None
