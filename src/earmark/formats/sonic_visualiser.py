"""Sonic Visualiser's layer files (.svl): instants, regions and boxes, timed in samples."""

from xml.etree import ElementTree

from earmark.formats.event import Event, Problem, RowError, Table
from earmark.formats.labels import events_for_label
from earmark.formats.numbers import POINT_DECIMALS
from earmark.formats.sidecar import audio_name
from earmark.formats.source import Source

MAX_BYTES = 50_000_000  # parsed XML takes many times its size


def read(source: Source) -> Table | None:
    """The points of every layer in the file."""
    if not source.text.lstrip().startswith("<") or "<sv>" not in source.text[:1000]:
        return None
    if "<!ENTITY" in source.text or len(source.data) > MAX_BYTES:
        raise source.refusal(f"it defines entities, or is over {MAX_BYTES // 10**6} MB. Export it as CSV.")
    try:
        document = ElementTree.fromstring(source.text.lstrip())
    except (ElementTree.ParseError, ValueError) as error:
        raise source.refusal(f"it is not valid XML ({error}). Export the layer again.") from error
    table, file = Table(source.path, named_for_audio=True), audio_name(source.path)
    models = {model.get("dataset"): model for model in document.iter("model")}
    for dataset in document.findall("data/dataset"):
        for number, point in enumerate(dataset.findall("point"), 1):
            where = f"point {number}"
            try:
                mark = _mark(file, where, point, models.get(dataset.get("id"), dataset))
                table.events += events_for_label(mark, point.get("label", ""), source.options)
            except RowError as error:
                table.problems.append(Problem(source.path, where, str(error), file))
    table.events = table.events or [Event(file)]
    return table


def _mark(file: str, where: str, point: ElementTree.Element, model: ElementTree.Element) -> Event:
    number = POINT_DECIMALS.number
    rate_hz = number(model.get("sampleRate", "0"))
    first, length = number(point.get("frame", "")), number(point.get("duration", "0"))
    if rate_hz < 1 or first < 0 or length < 0:
        raise RowError("it has no sample rate, or a time below zero.")
    start_s, end_s = POINT_DECIMALS.span(f"{first / rate_hz:.6f}", f"{(first + length) / rate_hz:.6f}")
    if model.get("subtype") != "box" or model.get("units") != "Hz":
        return Event(file, start_s, end_s, where=where)
    low_hz = number(point.get("value", ""))
    high_hz = low_hz + abs(number(point.get("extent", "")))
    return Event(file, start_s, end_s, low_hz=max(0.0, low_hz), high_hz=high_hz, where=where)
