"""Annotations in JSON, parsed within limits and handed to the reader of the tool that wrote them."""

import json
import re
from typing import Any

from earmark.formats import batdetect2, label_studio
from earmark.formats.event import NotATable, Table
from earmark.formats.source import Source

MAX_BYTES = 200_000_000  # parsed JSON takes many times its size
MAX_DEPTH = 100


def read(source: Source) -> Table | None:
    """The events in an export from Label Studio or batdetect2."""
    if not re.match(r'\s*(\[\s*[\[{\]]|\{\s*")', source.text) and source.path.suffix.lower() != ".json":
        return None
    document = _parse(source)
    items = document if isinstance(document, list) else [document]
    keys = {key for item in items if isinstance(item, dict) for key in item}
    if "annotations" in keys or not items:
        return label_studio.read_tasks(source, items)
    if {"id", "annotation"} <= keys:
        return batdetect2.read_files(source, items)
    raise NotATable(
        source.path, "it has no tasks with annotations. In Label Studio, export as JSON, not JSON-MIN."
    )


def _parse(source: Source) -> Any:
    if len(source.data) > MAX_BYTES:
        raise source.refusal(f"it is over {MAX_BYTES // 10**6} MB of JSON. Export fewer tasks at a time.")
    too_deep = source.refusal(f"it is nested over {MAX_DEPTH} deep. Export it again.")
    try:
        document = json.loads(source.text, parse_int=float)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise source.refusal(f"it is not valid JSON ({error}). Export it again.") from error
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(MAX_DEPTH):
        inside = (item.values() if isinstance(item, dict) else item for item in level)
        level = [value for values in inside for value in values if isinstance(value, dict | list)]
    if level:
        raise too_deep
    return document
