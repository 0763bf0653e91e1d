"""Text in cells: kept from becoming a formula on the way out, and restored on the way in."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

# A spreadsheet set to another separator starts a cell after any of these marks.
_CELL_START = r"(?:^|(?<=[,;\t\r\n]))"
_FORMULA = r"""(?='*[ "]*[-=+@\uff0d\uff1d\uff0b\uff20])"""
_UNGUARDED = re.compile(_CELL_START + _FORMULA)
_GUARD = re.compile(_CELL_START + "'" + _FORMULA)
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ufeff\ud800-\udfff]")


def guard(text: str) -> str:
    """Put an apostrophe wherever a spreadsheet could see a formula start.

    >>> guard("=1+1"), unguard(guard("'=1+1"))
    ("'=1+1", "'=1+1")
    """
    return _UNGUARDED.sub("'", text)


def unguard(text: str) -> str:
    """Undo `guard`."""
    return _GUARD.sub("", text) if "'" in text else text


@lru_cache(maxsize=4096)
def tidy_label(text: str) -> str | None:
    """A label as it looks: one spelling of each accent, single spaces and nothing invisible."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split())) or None


def label_key(text: str) -> str:
    """A label without its letter case, for telling whether two are one class."""
    return (tidy_label(text) or "").casefold()


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name without its case, punctuation or unit of seconds.

    >>> column_key("Begin Time (s)"), column_key("startTime")
    ('begin time', 'start time')
    """
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", name[:200]))
    return re.sub(r" (in )?(s|secs?|seconds)$", "", " ".join(re.findall(r"[^\W_]+", words.casefold())))


def join_labels(labels: Sequence[str]) -> str:
    """Several labels in one cell, with semicolons between."""
    cell = io.StringIO()
    csv.writer(cell, delimiter=";", lineterminator="").writerow(labels)
    return cell.getvalue()


def split_labels(cell: str, separator: str = ";") -> tuple[str, ...]:
    """Undo `join_labels`."""
    if not cell:
        return ()
    labels = next(csv.reader([" ".join(cell.split())], delimiter=separator, skipinitialspace=True))
    return tuple(filter(None, map(tidy_label, labels)))


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    return repr(text if len(text) <= 200 else text[:200] + "...")


def cell(value: object) -> str:
    """A value as text tables show it: numbers to a millionth, times in ISO 8601, truth as yes or no."""
    match value:
        case None:
            return ""
        case str():
            return guard(value)
        case bool():
            return "yes" if value else "no"
        case int():
            return str(value)
        case float():
            return "" if math.isnan(value) else repr(round(float(value), 6))
        case datetime():
            return value.isoformat(timespec="milliseconds" if value.microsecond else "seconds")
        case _ if hasattr(value, "item"):  # a NumPy scalar
            return cell(value.item())
    return guard(str(value))
