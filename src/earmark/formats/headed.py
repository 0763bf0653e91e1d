"""Tables with a header, from any tool: CSV, Excel, Raven, BirdNET and the others in `layouts`."""

import re
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

from earmark.formats.doubts import settle
from earmark.formats.event import Event, NotATable, Table
from earmark.formats.grid import Grid, Lines
from earmark.formats.layouts import TableLayout, layout_of
from earmark.formats.raven import SelectionReader
from earmark.formats.roles import ColumnRoles, assign_roles
from earmark.formats.row_events import RowReader
from earmark.formats.sheet import Sheet
from earmark.formats.sidecar import audio_name
from earmark.formats.source import Source
from earmark.formats.text import column_key
from earmark.formats.vocabulary import AUDIO_NAME, FILE_COLUMNS, role_by_name

_NUMBER = re.compile(r"\s*-?[\d.,:]+\s*")
_ANCHORS = {"file", "start", "end", "label"}  # a header names at least one of these


def read(source: Source) -> Table | None:
    """The events under a header that names any usual column, from every worksheet that has one."""
    return read_sheets(source, find_headed_sheets(source))


def read_sheets(
    source: Source, sheets: list[Sheet], layout: TableLayout | None = None, *, needs_labels: bool = True
) -> Table | None:
    """One table from these sheets. A sheet with no labels is left out, if another has some."""
    table = Table(source.path)
    refusals = []
    for sheet in sheets:
        try:
            roles = assign_roles(sheet, layout or layout_of(sheet.keys))
            is_among_others = source.found_in_folder or len(sheets) > 1
            if needs_labels and is_among_others and not roles.has_labels and "start" not in roles.by_role:
                raise NotATable(source.path, "it is not a table of labels.")  # such as a list of sites
            settle(roles, needs_labels=needs_labels)
        except NotATable as refusal:
            refusals.append(refusal)
            table.passed_over.append(sheet.grid.place.removesuffix(", row"))
            continue
        _read_rows(roles, table)
    if refusals and len(refusals) == len(sheets):
        raise refusals[0]
    if table.named_for_audio and not table.events:
        table.events.append(Event(audio_name(source.path)))
    return table if sheets else None


def _read_rows(roles: ColumnRoles, table: Table) -> None:
    reader = RowReader(roles)
    is_raven = "begin time" in roles.layout.signature
    parse = SelectionReader(roles, reader).events if is_raven else reader.events
    roles.sheet.read(table, roles.index("file"), parse)
    table.format, table.is_own = roles.layout.name, roles.layout.is_own
    table.named_for_audio = "file" not in roles.by_role
    used = [*roles.by_role.items(), *(("class", column) for column in roles.classes)]
    used += [("labels", column) for column in roles.more_labels]
    table.columns |= {column.handle: role for role, column in sorted(used, key=lambda pair: pair[1].index)}
    for column in sorted([*roles.passed_over, *roles.unknown], key=lambda column: column.index):
        if is_raven and column.key in ("file offset", "end file", "end path"):
            table.columns[column.handle] = "place in the sequence"
        elif column.name.strip() or column.values:
            table.passed_over.append(column.handle)
    table.unknown |= {c.handle: c.values for c in roles.unknown if not role_by_name(c.key)}


def find_headed_sheets(source: Source) -> list[Sheet]:
    """Each worksheet with a header, or the text under the separator that shows the likeliest one."""
    chosen = {column_key(name) for _, name in source.options.chosen if not name.isdecimal()}
    found = []
    for grid in source.grids:
        rated = [(_rating(cells, keys, chosen), -number, cells) for number, cells, keys in grid.head if keys]
        rating, line, header = max(rated, key=lambda each: each[:2], default=(0, 0, []))
        if rating:
            found.append(((rating, line, len(header)), _sheet(source, grid, -line, header)))
    found = found or [each for grid in source.grids if (each := _under_unknown_names(source, grid))]
    if not source.is_workbook:
        found = sorted(found, key=lambda pair: pair[0], reverse=True)[:1]
    return [sheet for _, sheet in found]


def _under_unknown_names(source: Source, grid: Grid) -> tuple[tuple[int, int, int], Sheet] | None:
    """A header in any language: a line of words above a row as wide, with a number or a file's name."""
    filled = [(number, cells) for number, cells, _ in grid.head if "".join(cells).strip()]
    for (header_line, header), (_, cells) in pairwise(filled):
        if _has_data(header):
            return None
        is_full = len(header) == len(cells) > 1 and all(cell.strip() for cell in header[1:])
        if is_full and _has_data(cells):
            return (0, -header_line, len(header)), _sheet(source, grid, header_line, header)
    return None


def _has_data(cells: list[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) or AUDIO_NAME.search(cell.strip()) for cell in cells)


def _rating(cells: list[str], keys: set[str], chosen: set[str]) -> int:
    """How many of a line's cells are known names of columns, or 0 if it cannot be the header."""
    if _NUMBER.fullmatch(cells[0]) or any(AUDIO_NAME.search(cell.strip()) for cell in cells):
        return 0
    roles = {found[0] for key in keys if (found := role_by_name(key))}
    signature = layout_of(keys).signature
    if not (roles & _ANCHORS or keys & chosen or signature):
        return 0
    if len(keys) == 1 and keys.isdisjoint(FILE_COLUMNS):
        return 0
    return len(roles) + 2 * len(keys & chosen) + signature.count(",")


def _sheet(source: Source, grid: Grid, header_line: int, header: list[str]) -> Sheet:
    """R's `write.table` starts each row with its number, under no name."""
    sheet = Sheet(source, grid, header_line, header)
    first = [row.cells for row in islice(sheet.rows(), 2)]
    if first and all(len(c) == len(header) + 1 and c[0].isdecimal() and c[-1].strip() for c in first):
        return Sheet(source, replace(grid, lines=partial(_without_first_cells, grid)), header_line, header)
    return sheet


def _without_first_cells(grid: Grid) -> Lines:
    return ((number, cells[1:]) for number, cells in grid.lines())
