"""Turning the rows of a sheet into events, once its columns have their roles."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from earmark.formats.columns import SheetColumn
from earmark.formats.event import Event, RowError
from earmark.formats.roles import TIMES, ColumnRoles
from earmark.formats.row_labels import ClaimReader
from earmark.formats.sheet import Row
from earmark.formats.sidecar import audio_name
from earmark.formats.text import quoted, tidy_label
from earmark.formats.vocabulary import COUNTED_IN_SAMPLES, MILLISECONDS, word_key

_MEASURES = ("score", "peak_hz", "level_db", "snr_db", "level_spl_db")
_TEXTS = ("site", "path", "person", "fold", "group", "nearest")
_CHANNELS = {"left": 1, "l": 1, "right": 2, "r": 2, "mono": None, "both": None, "all": None, "mix": None}
_MAX_KILOHERTZ = 250  # a band with no unit that stays below this may be in Hz or in kHz


class RowReader:
    """Gives the events of each row of one sheet."""

    def __init__(self, roles: ColumnRoles) -> None:
        self._roles, self._layout = roles, roles.layout
        self._at = {role: column.index for role, column in roles.by_role.items()}
        self._own_name = audio_name(roles.sheet.source.path)
        self.numbers = roles.sheet.numbers(*map(roles.index, (*TIMES, "score", "low_hz", "high_hz")))
        self._unit_s = {
            role: self._seconds_in_unit(roles.by_role[role]) for role in TIMES if role in self._at
        }
        self._unit_hz = self._hertz_in_unit()
        self._claims = ClaimReader(roles, self.numbers)
        self._measures = [(role, self._at[role]) for role in _MEASURES if role in self._at]
        self._texts = [(role, self._at[role]) for role in _TEXTS if role in self._at]
        self._at_key = {key: index for index, key in enumerate(roles.sheet.keys)}
        channels = roles.by_role["channel"].values if "channel" in self._at else set()
        counts_from_zero = self._layout.first_channel == 0 or "0" in map(word_key, channels)
        self._first_channel = 0 if counts_from_zero else 1
        self._shared: dict[str, str] = {}  # one copy of each text, however many rows repeat it

    def events(self, row: Row) -> Iterator[Event]:
        """One event for each label in the row, or one that names its recording."""
        file = self._file(row)
        start_s, end_s = self._span(row)
        details = self._details(row)
        score = details.pop("score", None)
        for claim in self._claims.claims(row, is_timed=start_s is not None):
            event = Event(
                *(file, start_s, end_s, claim.label, score if claim.score is None else claim.score),
                confirmed=claim.confirmed,
                absent=claim.absent,
                unsure=claim.unsure,
                none_of_them=claim.none_of_them,
                where=row.where,
                **details,
            )
            if self._layout.finish:
                event = self._layout.finish(event, lambda key: row[self._at_key.get(key)])
            if event.none_of_them and event.is_guess:  # a model found nothing, which only names the recording
                event = Event(event.file, confirmed=False, other_names=event.other_names, where=event.where)
            yield event

    def _file(self, row: Row) -> str:
        file = row[self._at.get("file")] or self._own_name
        if "folder" in self._at and (folder := row[self._at["folder"]].rstrip("/\\")):
            inner_folder = re.split(r"[/\\]", folder)[-1]
            file = file if inner_folder in re.split(r"[/\\]", file)[:-1] else f"{folder}/{file}"
        return self._shared.setdefault(file, file)

    def _span(self, row: Row) -> tuple[float | None, float | None]:
        start, end = row[self._at.get("start")], row[self._at.get("end")]
        if not start and not end:
            if "start" in self._at and row[self._at.get("duration")]:
                raise RowError("it has a duration but no start. Give both, or neither for the whole file.")
            return None, None
        if not start or (not end and "end" in self._at):
            raise RowError("it has only one of start and end. Give both, or neither for the whole file.")
        start_s = end_s = self._seconds("start", start)
        if "end" in self._at:
            end_s = self._seconds("end", end)
        elif "duration" in self._at:
            end_s = start_s + self._seconds("duration", row[self._at["duration"]])
        if end_s < start_s:
            raise RowError(f"it ends at {end_s:g} s, before it starts at {start_s:g} s.")
        return start_s, end_s

    def _seconds(self, role: str, cell: str) -> float:
        return self.numbers.seconds(cell) * (1 if ":" in cell else self._unit_s[role])

    def _details(self, row: Row) -> dict[str, Any]:
        details: dict[str, Any] = {role: self.numbers.optional(row[index]) for role, index in self._measures}
        for role, index in self._texts:
            text = row[index].removesuffix(".0") if role == "fold" else row[index]
            details[role] = self._shared.setdefault(text, text) or None
        if details.get("site"):
            details["site"] = tidy_label(details["site"])
        if self._unit_hz:
            low_hz, high_hz = (self._hertz(row[self._at.get(role)]) for role in ("low_hz", "high_hz"))
            if low_hz is None or high_hz is None or low_hz < high_hz:
                details |= {"low_hz": low_hz, "high_hz": high_hz}
        if "channel" in self._at:
            details["channel"] = self._channel(row[self._at["channel"]])
        if "clock" in self._at:
            with suppress(ValueError):
                details["clock"] = datetime.fromisoformat(row[self._at["clock"]])
        return details

    def _hertz(self, cell: str) -> float | None:
        number = self.numbers.optional(cell)
        return None if number is None or not 0 <= number < 1e9 else round(number * self._unit_hz, 6)

    def _channel(self, cell: str) -> int | None:
        if not cell or cell.lower() in _CHANNELS:
            return _CHANNELS.get(cell.lower())
        if number := re.fullmatch(r"(?:ch(?:annel)?[ _]?)?([0-9]{1,3})(?:[.,]0*)?", cell.lower()):
            return int(number[1]) + 1 - self._first_channel
        raise RowError(f"{quoted(cell)} is not a channel. Give its number.")

    def _seconds_in_unit(self, column: SheetColumn) -> float:
        words = set(column.key.split())
        if words & COUNTED_IN_SAMPLES:
            raise self._roles.sheet.source.refusal(
                f"its column {quoted(column.handle)} counts samples or frames. Give times in seconds."
            )
        if words & {"minute", "minutes", "mins"} or ("min" in words and words & {"start", "end", "duration"}):
            return 60.0
        if words & {"hour", "hours", "h"}:
            return 3600.0
        if words & {"us", "\u03bcs", "microseconds"}:
            return 1e-6
        return 0.001 if words & MILLISECONDS else 1.0

    def _hertz_in_unit(self) -> float:
        """0 where there is no band, or it is not known whether it is in Hz or kHz."""
        roles = [role for role in ("low_hz", "high_hz") if role in self._at]
        columns = [self._roles.by_role[role] for role in roles]
        words = {word for column in columns for word in column.key.split()}
        if "khz" in words or ("hz" not in words and self._layout.kilohertz and columns):
            return 1000.0
        highest = max((number or 0 for column in columns for number in column.numbers or ()), default=0)
        if "hz" in words or highest > _MAX_KILOHERTZ or self._roles.chosen.intersection(roles):
            return 1.0
        for role in roles:
            self._roles.passed_over.append(self._roles.by_role.pop(role))
        return 0.0
