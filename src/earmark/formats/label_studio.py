"""Label Studio's JSON export: a list of tasks, each with a recording and its annotations."""

import json
import re
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from earmark.formats.event import Event, NotATable, Problem, RowError, Table
from earmark.formats.numbers import Numbers
from earmark.formats.source import Source
from earmark.formats.text import tidy_label

MAX_BYTES = 200_000_000  # parsed JSON takes many times its size
MAX_DEPTH = 100
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
_NUMBERS = Numbers(lambda: ["0.5"])  # JSON's decimal mark is a point


def read(source: Source) -> Table | None:
    if not re.match(r'\s*(\[\s*[\[{\]]|\{\s*")', source.text) and source.path.suffix.lower() != ".json":
        return None
    tasks = _parse(source)
    tasks = tasks if isinstance(tasks, list) else [tasks]
    if tasks and not any(isinstance(task, dict) and "annotations" in task for task in tasks):
        cause = "it has no tasks with annotations. In Label Studio, export as JSON, not JSON-MIN."
        raise NotATable(str(source.refusal(cause)))
    table = Table(source.path)
    for number, task in enumerate(tasks, 1):
        where, file = f"task {number}", ""
        try:
            file, path = _recording(task)
            for annotation in _objects(task, "annotations"):
                if str(annotation.get("was_cancelled")).lower() != "true":
                    _add(table, _objects(annotation, "result"), Event(file, path=path, where=where))
        except RowError as error:
            table.problems.append(Problem(source.path, where, str(error), file))
    return table


def _parse(source: Source) -> Any:
    if len(source.data) > MAX_BYTES:
        raise source.refusal(f"it is over {MAX_BYTES // 10**6} MB of JSON. Export fewer tasks at a time.")
    too_deep = source.refusal(f"it is nested over {MAX_DEPTH} deep. Export it from Label Studio again.")
    try:
        document = json.loads(source.text, parse_int=float)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise source.refusal(f"it is not valid JSON ({error}). Export it from Label Studio again.") from error
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(MAX_DEPTH):
        inside = (item.values() if isinstance(item, dict) else item for item in level)
        level = [value for values in inside for value in values if isinstance(value, dict | list)]
    if level:
        raise too_deep
    return document


def _recording(task: Any) -> tuple[str, str | None]:
    """The recording's own name, and the one that it was given on upload."""
    data = task.get("data") if isinstance(task, dict) else None
    if not isinstance(data, dict):
        raise RowError("it has no data.")
    names = [data.get("audio"), data.get("url"), *(data.values() if len(data) == 1 else ())]
    address = next((name for name in names if isinstance(name, str) and name.strip()), None)
    if address is None:
        raise RowError("its data names no audio.")
    path = address.partition("?d=")[2] or address.partition("?")[0]
    path = unquote(path) if address.startswith(("/data/", "http")) else path
    if "upload/" not in path or not (task.get("file_upload") or "/data/upload/" in path):
        return path, None
    uploaded = path.rpartition("/")[2]
    return _UPLOAD_PREFIX.sub("", uploaded), uploaded


def _objects(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = parent.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise RowError(f"its {key!r} is not a list of objects.")
    return items


def _add(table: Table, results: list[dict[str, Any]], blank: Event) -> None:
    """Add one annotation's events, or if it has none, that its recording was looked at."""
    events: list[Event] = []
    for result in results:
        try:
            events += _events(result, blank)
        except RowError as error:
            table.problems.append(Problem(table.path, blank.where, str(error), blank.file))
    table.events += events or [blank]


def _events(result: dict[str, Any], blank: Event) -> list[Event]:
    value = result.get("value")
    if not isinstance(value, dict):
        return []  # a relation between two regions
    timed = "start" in value or "end" in value
    # Choices on a region describe it; on a whole recording they are its classes.
    labels = value.get("labels", [] if timed else value.get("choices", []))
    if not isinstance(labels, list) or not all(isinstance(label, str) for label in labels):
        raise RowError("its labels are not a list of words.")
    if result.get("type") == "labels":
        labels = labels or [""]
    if timed:
        start_s, end_s = _NUMBERS.span(str(value.get("start")), str(value.get("end")))
        blank = replace(blank, start_s=start_s, end_s=end_s)
    return [replace(blank, label=tidy_label(label)) for label in labels]
