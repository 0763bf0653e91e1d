"""BirdNET's results, as a Raven table or as CSV. Each row is a model's guess, never an answer."""

from collections.abc import Collection
from dataclasses import replace

from earmark.formats import plain, raven
from earmark.formats.event import Event, Table
from earmark.formats.sheet import find_sheets
from earmark.formats.sidecar import audio_name
from earmark.formats.source import Source

_GUESS = {"common name", "confidence"}


def read(source: Source) -> Table | None:
    selections = find_sheets(source, (raven.TIMES | _GUESS).issubset)
    table = raven.read_sheets(source, selections, "common name") or _read_csv(source)
    if table:
        table.events = [_as_guess(event) for event in table.events]
    return table


def _is_csv_header(keys: Collection[str]) -> bool:
    return _GUESS.issubset(keys) and ("start" in keys or "start time" in keys)


def _read_csv(source: Source) -> Table | None:
    table = plain.read_sheets(source, find_sheets(source, _is_csv_header))
    if table and not any(event.file for event in table.events):
        table.named_for_audio = True
        table.events = [replace(event, file=audio_name(source.path)) for event in table.events]
    return table


def _as_guess(event: Event) -> Event:
    if (event.label or "nocall").lower() == "nocall":
        return Event(event.file, confirmed=False, where=event.where)
    return replace(event, confirmed=False)
