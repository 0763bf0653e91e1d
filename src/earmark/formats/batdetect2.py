"""batdetect2's JSON: a recording's calls, as its model found them or as a person annotated them."""

from typing import Any

from earmark.formats.event import Event, Problem, RowError, Table
from earmark.formats.numbers import POINT_DECIMALS
from earmark.formats.source import Source
from earmark.formats.text import tidy_label

_COLUMNS = {"id": "file", "annotated": "checked", "start_time": "start", "end_time": "end", "class": "label"}
_COLUMNS |= {"class_prob": "score", "low_freq": "low_hz", "high_freq": "high_hz"}


def read_files(source: Source, files: list[Any]) -> Table:
    """The calls in each of these parsed documents."""
    table = Table(source.path, "batdetect2", columns=dict(_COLUMNS))
    passed_over: dict[str, None] = {}
    for file in files:
        if not isinstance(file, dict) or not isinstance(file.get("annotation"), list):
            raise source.refusal("an entry has no list of annotations. Export it again.")
        name = str(file.get("id"))
        for number, call in enumerate(file["annotation"], 1):
            try:
                table.events.append(_event(file, call, f"call {number}"))
                passed_over |= dict.fromkeys(key for key in call if key not in _COLUMNS)
            except RowError as error:
                table.problems.append(Problem(source.path, f"call {number}", str(error), name))
        if not file["annotation"]:
            table.events.append(Event(name, confirmed=file.get("annotated") is True))
    table.passed_over = list(passed_over)
    return table


def _event(file: dict[str, Any], call: Any, where: str) -> Event:
    """Its times and frequencies are as in life, and the recording may be slowed."""
    if not isinstance(call, dict):
        raise RowError("it is not an object.")
    slowed = _number(file, "time_exp") or 1.0
    if not 0.001 <= slowed <= 1000:
        raise RowError(f"its time expansion cannot be {slowed:g}.")
    start_s, end_s = POINT_DECIMALS.span(str(call.get("start_time")), str(call.get("end_time")))
    low_hz, high_hz = _number(call, "low_freq"), _number(call, "high_freq")
    return Event(
        *(str(file.get("id")), start_s * slowed, end_s * slowed, tidy_label(str(call.get("class") or ""))),
        score=_number(call, "class_prob"),
        confirmed=file.get("annotated") is True,
        low_hz=low_hz and low_hz / slowed,
        high_hz=high_hz and high_hz / slowed,
        where=where,
    )


def _number(parent: dict[str, Any], key: str) -> float | None:
    return None if parent.get(key) is None else POINT_DECIMALS.number(str(parent[key]))
