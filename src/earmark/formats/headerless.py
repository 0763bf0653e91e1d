"""Tables with no header. Their columns are known by their order, or by the numbers that the user gives."""

import re
import unicodedata
from itertools import islice

from earmark.formats import headed
from earmark.formats.event import Table
from earmark.formats.grid import Grid
from earmark.formats.layouts import TableLayout
from earmark.formats.options import column_options
from earmark.formats.sheet import Sheet
from earmark.formats.source import Source
from earmark.formats.vocabulary import AUDIO_NAME

_NUMBER = re.compile(r"-?[\d.,:]*\d[\d.,:eE+-]*")
_SAMPLE_ROWS = 100

# A row's shape has "f" for a file's name, "n" for a number and "w" for words. Audacity's is "nnw".
_SHAPES = {
    "fw": ("csv", "file label"),
    "fnnw": ("dcase", "file start end label"),
    "nw": ("sonic-visualiser", "start label"),
    "nnnw": ("sonic-visualiser", "start ignore duration label"),
    "nnnnw": ("sonic-visualiser", "start end low_hz high_hz label"),
}


def read(source: Source) -> Table | None:
    """The events of a table whose rows have one of the usual shapes, or whose columns the user numbers."""
    numbered = any(name.isdecimal() for _, name in source.options.chosen)
    shaped = [(found, grid) for grid in source.grids if (found := _first_row_and_shape(grid))]
    if not shaped:
        return None
    (first_line, shape), grid = max(shaped, key=lambda pair: len(pair[0][1]))
    if shape in ("nnw", "nnf") and all(name == "2" for _, name in source.options.chosen):
        return None  # Audacity's reader takes it, with ends or with durations
    if shape in _SHAPES:
        name, roles = _SHAPES[shape]
    elif numbered:
        name, roles = "csv", "start end label" if shape.startswith("nn") else ""
    elif "f" in shape or shape.startswith("nnnn"):
        raise source.refusal(
            "it has no header, so what its columns hold is not known. Add one, or give them by number.",
            column_options(_guessed_roles(shape)),
        )
    else:
        return None
    sheet = Sheet(source, grid, first_line - 1, [str(number + 1) for number in range(len(shape))])
    columns = {role: key for key, role in zip(sheet.keys, roles.split(), strict=False)}
    if shape == "nnnw" and not numbered:
        _refuse_if_second_may_be_the_end(sheet)
    ignored = columns.pop("ignore", None)
    return headed.read_sheets(source, [sheet], TableLayout(name, "", columns, harmless=ignored))


def _first_row_and_shape(grid: Grid) -> tuple[int, str] | None:
    """Of the rows with a number or a file's name in them: where the first is, and the commonest shape."""
    shapes = [(number, "".join(map(_kind, cells)).rstrip()) for number, cells, _ in grid.head]
    shapes = [(number, shape) for number, shape in shapes if len(shape) > 1 and shape.strip("w ")]
    if not shapes:
        return None
    widest = max(len(shape) for _, shape in shapes)
    full = [shape.replace(" ", "w") for _, shape in shapes if len(shape) == widest]
    is_titled = any(len(keys) > 1 for number, _, keys in grid.head if number < shapes[0][0])
    return None if is_titled else (shapes[0][0], max(dict.fromkeys(full), key=full.count))


def _kind(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell).strip()
    return (
        " " if not cell else "f" if AUDIO_NAME.search(cell) else "n" if _NUMBER.fullmatch(cell[:50]) else "w"
    )


def _guessed_roles(shape: str) -> list[tuple[str, str]]:
    times = [str(at + 1) for at, kind in enumerate(shape) if kind == "n"]
    pairs = [("file", str(shape.index("f") + 1))] if "f" in shape else []
    pairs += zip(("start", "end"), times if len(times) > 1 else (), strict=False)
    pairs += [("score", times[2])] if len(times) == 3 and "w" in shape else []
    return [*pairs, ("label", str(shape.rindex("w") + 1 if "w" in shape else len(shape)))]


def _refuse_if_second_may_be_the_end(sheet: Sheet) -> None:
    """Sonic Visualiser's regions are time, value, duration and label. Others have an end and a score."""
    numbers = [[_float(row[column]) for column in (0, 1)] for row in islice(sheet.rows(), _SAMPLE_ROWS)]
    if all(first < second for first, second in numbers):
        raise sheet.source.refusal(
            "it has no header, and its rows may be a start, a value and a duration, or a start and an end.",
            column_options([("start", "1"), ("duration", "3"), ("label", "4")]),
            column_options([("start", "1"), ("end", "2"), ("score", "3"), ("label", "4")]),
        )


def _float(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return 0.0
