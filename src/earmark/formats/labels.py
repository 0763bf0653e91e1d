"""Cells that hold several labels, and labels that mean "none of these"."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache

from earmark.formats.event import Event
from earmark.formats.options import TableOptions
from earmark.formats.text import label_key, split_labels, tidy_label
from earmark.formats.vocabulary import MISSING

NOTHING_HEARD = frozenset({"nocall", "no call", "no_call", "none"})

_LIST = re.compile(r"""(?:c?\(|[\[{])\s*(?:(?:'[^']*'|"[^"]*")\s*(?:,\s*)?)*[)\]}]""")
_LIST_ITEM = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_BARE_LIST = re.compile(r"\[([^\[\],]*,[^\[\]]*)\]")
_SURE_MARKS = re.compile(r"[;|]|,(?=[^\s\d])")
_POSSIBLE_MARKS = re.compile(r"[;|,+&]| and ")


class LabelSplitter:
    """Splits the cells of one column, whose distinct cells are `values`, into labels.

    A list as Python or R prints it is split, and so is a cell at `;`, at `|` and at a comma with no space
    after it. A name may hold ", ", "+", "&" or "and", so a cell is split there only if each part is a label
    elsewhere. With `sure=False` that goes for every mark. A `separator` overrules this; "" splits nothing.

    >>> splitter = LabelSplitter({"owl", "fox"}, TableOptions())
    >>> splitter.split("owl;wren"), splitter.split("owl, fox"), splitter.split("car, horn")
    (('owl', 'wren'), ('owl', 'fox'), ('car, horn',))
    """

    def __init__(
        self,
        values: Collection[str],
        options: TableOptions,
        *,
        separator: str | None = None,
        sure: bool = True,
    ) -> None:
        self._values, self._classes = values, options.class_keys
        self._separator, self._sure = separator, sure
        parts = (part for value in values for part in self._surely_apart(value))
        self._labels = set(map(label_key, parts))
        self.split = cache(self._split)

    def undecided(self) -> str | None:
        """A cell that may be one label or several: of the parts between its commas, only some are labels."""
        if self._separator is not None or not self._sure:
            return None
        for label in sorted({label for value in self._values for label in self.split(value)}):
            parts = set(map(label_key, label.split(", ")))
            if len(parts) > 1 and label_key(label) not in self._classes and any(map(self._is_label, parts)):
                return label
        return None

    def _split(self, cell: str) -> tuple[str, ...]:
        labels: list[str] = []
        for label in self._surely_apart(cell):
            parts = _tidy(_POSSIBLE_MARKS.split(label))
            may_split = (
                self._separator is None and label_key(label) not in self._classes and len(set(parts)) > 1
            )
            labels += parts if may_split and all(map(self._is_label, parts)) else [label]
        return tuple(dict.fromkeys(labels))

    def _is_label(self, text: str) -> bool:
        return label_key(text) in self._labels or label_key(text) in self._classes

    def _surely_apart(self, cell: str) -> list[str]:
        if self._separator == "" or label_key(cell) in self._classes:
            return _tidy([cell])
        if self._sure and len(cell) < 10_000 and _LIST.fullmatch(cell):
            return _tidy([single or double for single, double in _LIST_ITEM.findall(cell)])
        if self._sure and (listed := _BARE_LIST.fullmatch(cell)):
            return _tidy(listed[1].split(","))
        if self._separator is None:
            return _tidy(_SURE_MARKS.split(cell) if self._sure else [cell])
        if len(self._separator) == 1:
            return list(split_labels(cell, self._separator))
        return _tidy(re.split(f"[{self._separator}]", cell))


def _tidy(parts: list[str]) -> list[str]:
    return [label for part in parts if (label := tidy_label(part))]


def means_none(label: str, options: TableOptions, words: Collection[str] = NOTHING_HEARD) -> bool:
    """Whether a label says that none of the classes was heard, and is not itself the name of one."""
    key = label_key(label)
    return key in words and key not in options.class_keys and not options.exclusive


def with_doubt(event: Event, options: TableOptions) -> Event:
    """A label such as "owl?" is unsure, and one of question marks alone is a sound that has no name."""
    if not event.label or not event.label.endswith("?") or label_key(event.label) in options.class_keys:
        return event
    name = tidy_label(event.label.rstrip("? "))
    if name is None or event.is_guess:
        return replace(event, label=name, confirmed=False)
    return replace(event, label=None, unsure=(*event.unsure, name))


def events_for_label(mark: Event, text: str, options: TableOptions) -> list[Event]:
    """The events of a mark with this text, in a format that has no columns to say more."""
    is_missing = text.strip() in MISSING and label_key(text) not in options.class_keys
    labels = [] if is_missing else LabelSplitter((), options).split(text)
    if labels and all(means_none(label, options) for label in labels):
        return [replace(mark, none_of_them=True)]
    if not labels:
        return [replace(mark, label=tidy_label(options.label or ""))]
    return [replace(mark, label=label) for label in labels]
