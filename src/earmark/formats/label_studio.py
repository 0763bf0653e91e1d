"""Label Studio's JSON export: a list of tasks, each with a recording and its annotations."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from earmark.formats.event import Event, Problem, RowError, Table
from earmark.formats.labels import means_none
from earmark.formats.numbers import POINT_DECIMALS
from earmark.formats.options import TableOptions
from earmark.formats.source import Source
from earmark.formats.text import quoted, tidy_label
from earmark.formats.vocabulary import AUDIO_NAME, judgement_of

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
_CLASH_SUFFIX = re.compile(r"_[A-Za-z0-9]{7}(?=\.\w+$)")  # added to an upload whose name was taken
_NOT_LABELS = ("text", "rating", "number", "datetime")

Result = dict[str, Any]


def read_tasks(source: Source, tasks: list[Any]) -> Table:
    """The events of parsed tasks. Cancelled work and predictions are passed over."""
    table = Table(source.path, "label-studio")
    for number, task in enumerate(tasks, 1):
        recording = Event("", where=f"task {number}")
        try:
            recording = _recording(task, recording.where)
            for annotation in _objects(task, "annotations"):
                if str(annotation.get("was_cancelled")).lower() != "true":
                    _add(table, _objects(annotation, "result"), recording, source.options)
            table.passed_over += ["predictions"] if task.get("predictions") else []
        except RowError as error:
            table.problems.append(Problem(source.path, recording.where, str(error), recording.file))
    table.passed_over = list(dict.fromkeys(table.passed_over))
    return table


def _recording(task: Any, where: str) -> Event:
    """An event that names the task's recording. An upload gains a prefix, and loses spaces and brackets."""
    data = task.get("data") if isinstance(task, dict) else None
    if not isinstance(data, dict):
        raise RowError("it has no data.")
    sounds = [value for value in data.values() if isinstance(value, str) and AUDIO_NAME.search(value)]
    names = [data.get("audio"), data.get("url"), *sounds, *(data.values() if len(data) == 1 else ())]
    address = next((name for name in names if isinstance(name, str) and name.strip()), None)
    if address is None:
        raise RowError("its data names no audio.")
    path = address.partition("?d=")[2] or address.partition("?")[0]
    path = unquote(path) if address.startswith(("/data/", "http")) else path
    if "upload/" not in path or not (task.get("file_upload") or "/data/upload/" in path):
        return Event(path, where=where)
    uploaded = path.rpartition("/")[2]
    file = _UPLOAD_PREFIX.sub("", uploaded)
    other_names = (file,) if file != uploaded else (file, _CLASH_SUFFIX.sub("", file))
    return Event(file, path=uploaded, other_names=other_names, where=where)


def _objects(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = parent.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise RowError(f"its {key!r} is not a list of objects.")
    return items


def _add(table: Table, results: list[Result], recording: Event, options: TableOptions) -> None:
    """Add one annotation's events, or if it has none, that its recording was looked at."""
    regions: dict[object, list[Result]] = defaultdict(list)  # several results may describe one region
    for number, result in enumerate(results):
        if isinstance(value := result.get("value"), dict):  # a relation between two regions has none
            is_timed = "start" in value or "end" in value
            regions[(str(value.get("start")), str(value.get("end"))) if is_timed else number].append(result)
    events: list[Event] = []
    for region in regions.values():
        try:
            events += _events(table, region, recording, options)
        except RowError as error:
            table.problems.append(Problem(table.path, recording.where, str(error), recording.file))
    table.events += events or [recording]


def _events(table: Table, region: list[Result], mark: Event, options: TableOptions) -> list[Event]:
    """Choices on a labelled region describe or judge it. Anywhere else they are its classes."""
    value = region[0]["value"]
    is_timed = "start" in value or "end" in value
    if is_timed:
        start_s, end_s = POINT_DECIMALS.span(str(value.get("start")), str(value.get("end")))
        channel = value.get("channel")  # from 0, which is also written where channels are not shown apart
        is_apart = isinstance(channel, float) and 0 < channel < 1000
        mark = replace(mark, start_s=start_s, end_s=end_s, channel=int(channel) + 1 if is_apart else None)
    labels = _named(table, region, "labels") + _named(table, region, "taxonomy")
    choices = [choice for result in region for choice in _words(result["value"].get("choices", []))]
    judgements = [judgement_of(choice) for choice in choices if len(choice) > 1 and judgement_of(choice)]
    if options.label and not labels and (judgements or (is_timed and not choices)):
        labels = _words([options.label])
    elif not labels:
        labels, judgements = _named(table, region, "choices"), []
    _account_for_the_rest(table, region, is_judged=bool(judgements))
    if "no" in judgements:
        return [replace(mark, absent=tuple(labels))]
    if "unsure" in judgements:
        return [replace(mark, unsure=tuple(labels))]
    if labels and all(means_none(label, options) for label in labels):
        return [replace(mark, none_of_them=True)]
    return [replace(mark, label=label) for label in dict.fromkeys(labels)] or ([mark] if is_timed else [])


def _named(table: Table, region: list[Result], kind: str) -> list[str]:
    """The labels that results of one kind give. Of a path through a taxonomy, that is its last name."""
    labels = []
    for result in region:
        if (items := result["value"].get(kind)) is not None:
            if kind == "taxonomy" and isinstance(items, list):
                items = [path[-1] if isinstance(path, list) and path else path for path in items]
            labels += _words(items)
            table.columns[_control(result)] = "label"
    return labels


def _account_for_the_rest(table: Table, region: list[Result], *, is_judged: bool) -> None:
    for result in region:
        kinds = result["value"].keys() - {"start", "end", "channel"}
        if kinds and kinds.isdisjoint(("labels", "taxonomy", "choices", *_NOT_LABELS)):
            raise RowError(f"Earmark does not read its answer of type {quoted(str(result.get('type')))}.")
        if is_judged and any(map(judgement_of, _words(result["value"].get("choices", [])))):
            table.columns[_control(result)] = "verdict"
        elif _control(result) not in table.columns:
            table.passed_over.append(_control(result))


def _control(result: Result) -> str:
    return tidy_label(str(result.get("from_name") or result.get("type"))[:200]) or "result"


def _words(items: Any) -> list[str]:
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise RowError("its labels are not a list of words.")
    return [label for item in items if (label := tidy_label(item))]
