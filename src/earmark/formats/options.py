"""What a user can say about how their tables are to be read."""

import codecs
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypedDict

from earmark.errors import UsageError
from earmark.formats.text import label_key

ROLES = (
    *("file", "folder", "site", "start", "end", "duration", "label", "labels", "guess", "class", "score"),
    *("verdict", "checked", "rejected", "doubtful", "absent", "unsure", "channel", "low_hz", "high_hz"),
    *("person", "fold", "group", "ignore"),
)
EVERY_OTHER = "*"  # as the name of a column to ignore

_REPEATED_ROLES = ("class", "ignore")
_OTHER_WORDS = {"present": "verdict", "answer": "verdict", "confirmed": "checked", "confidence": "score"}


class TableKeywords(TypedDict, total=False):
    """The fields of `TableOptions` that a user gives, as keywords of any function that reads tables."""

    encoding: str | None
    columns: Mapping[str, str | Sequence[str]]
    label: str | None
    label_column: str | None
    treat_as: str | None


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """How to read tables. The defaults take everything from the tables themselves.

    `columns` gives the column, or columns, of each role in `ROLES`, by name or by number from 1, and
    `label_column` is short for the role "label". `label` is the class of rows that name none. `treat_as` is
    "answers" or "suggestions". A name among `classes` is taken as it stands, even if it holds a semicolon or
    is a word such as "noise". With `exclusive`, no name means "none of these".
    """

    encoding: str | None = None
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    label: str | None = None
    label_column: str | None = None
    treat_as: str | None = None
    classes: Collection[str] = ()
    exclusive: bool = False

    def __post_init__(self) -> None:
        if self.treat_as not in (None, "answers", "suggestions"):
            raise UsageError(f"Rows are taken as answers or as suggestions, not as {self.treat_as!r}.")
        if self.label is not None and not label_key(self.label):
            raise UsageError("The label is empty. Give the name of a class.")
        try:
            b"\0\0\0\0".decode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, ValueError):
            raise UsageError(
                f"{self.encoding!r} is not an encoding of text. Usual ones are utf-8, cp1252 (Western "
                "European), cp1250 (Central European) and cp1251 (Cyrillic)."
            ) from None
        roles = [role for role, _ in self.chosen]
        for role in roles:
            if role not in ROLES:
                raise UsageError(f"A column cannot have the role {role!r}. Choose from {', '.join(ROLES)}.")
            if roles.count(role) > 1 and role not in _REPEATED_ROLES:
                raise UsageError(f"Only one column can have the role {role}.")

    @cached_property
    def chosen(self) -> list[tuple[str, str]]:
        """Each (role, column) of `columns`."""
        given = [*self.columns.items(), *([("label", self.label_column)] if self.label_column else [])]
        return [
            (_OTHER_WORDS.get(role.strip().lower(), role.strip().lower()), str(name))
            for role, names in given
            for name in ([names] if isinstance(names, str | int) else names)
        ]

    @cached_property
    def class_keys(self) -> frozenset[str]:
        """`classes`, as `label_key` spells them."""
        return frozenset(map(label_key, self.classes))


def parse_columns(pairs: Iterable[str]) -> dict[str, list[str]]:
    """`TableOptions.columns`, from words such as "start=t0".

    >>> parse_columns(["start=t0", "ignore=a", "ignore=b"])
    {'start': ['t0'], 'ignore': ['a', 'b']}
    """
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        role, _, name = pair.partition("=")
        if not name:
            raise UsageError(f"Give a column as ROLE=NAME, such as start=t_min, not as {pair!r}.")
        columns.setdefault(role, []).append(name)
    return columns


def column_options(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """The command's words for these (role, column) pairs."""
    return [word for role, name in pairs for word in ("--column", f"{role}={name}")]
