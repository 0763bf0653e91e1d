"""BirdNET's results, as a Raven table or as CSV. Each row is a model's guess, never an answer."""

from collections.abc import Collection
from dataclasses import replace

from earmark.formats import plain, raven
from earmark.formats.event import Event, Table
from earmark.formats.sheet import find_sheets
from earmark.formats.source import Source

_SPECIES = {"common name", "scientific name", "species name", "species code"}
_STARTS = {"begin time", "start", "start time", "offset"}


def read(source: Source) -> Table | None:
    sheets = find_sheets(source, _is_header)
    if all(raven.TIMES.issubset(sheet.keys) for sheet in sheets):
        table = raven.read_sheets(source, sheets, "common name")
    else:
        table = plain.read_sheets(source, sheets)
    if table:
        table.events = [_as_guess(event) for event in table.events]
    return table


def _is_header(keys: Collection[str]) -> bool:
    return "confidence" in keys and not _SPECIES.isdisjoint(keys) and not _STARTS.isdisjoint(keys)


def _as_guess(event: Event) -> Event:
    if (event.label or "nocall").lower() == "nocall":
        return Event(event.file, confirmed=False, where=event.where)
    return replace(event, confirmed=False)
