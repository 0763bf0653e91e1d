"""Praat's TextGrids, in the long or the short text form: tiers of intervals or of points."""

import re
from collections.abc import Iterator

from earmark.formats.event import Event, Problem, RowError, Table
from earmark.formats.labels import events_for_label
from earmark.formats.numbers import POINT_DECIMALS
from earmark.formats.sidecar import audio_name
from earmark.formats.source import Source
from earmark.formats.text import column_key, quoted
from earmark.formats.vocabulary import is_harmless

# Both forms are one sequence of texts and numbers. The long one adds names, indexes and comments.
_TOKEN = re.compile(r'"((?:[^"]+|"")*+)"|(?<!\S)(-?\d[\d.eE+-]*)(?!\S)|\[[^\]\n]{0,20}\]|!.*')

Mark = tuple[str, str, str]  # start, end and text


def read(source: Source) -> Table | None:
    """The marks of every tier, or of the one that the user gives the role of label."""
    if source.data.startswith(b"ooBinaryFile"):
        raise source.refusal("it is in Praat's binary form. In Praat, choose Save as text file.")
    if not re.match(r'\s*File type = "ooTextFile[^\n]{0,20}\s+(Object class = )?"TextGrid"', source.text):
        return None
    try:
        tiers = list(_tiers(source.text))
    except (RuntimeError, ValueError, StopIteration) as error:
        raise source.refusal("the TextGrid is cut short or damaged. Save it from Praat again.") from error
    table, file = Table(source.path, named_for_audio=True), audio_name(source.path)
    wanted = _label_tiers(source, [name for name, _ in tiers])
    for name, marks in tiers:
        if name not in wanted:
            table.passed_over.append(name)
            continue
        table.columns[name] = "label"
        for number, (start, end, text) in enumerate(marks, 1):
            where = f"tier {name}, mark {number}"
            try:
                if text.strip() or start == end:  # an interval with no text is the time between sounds
                    mark = Event(file, *POINT_DECIMALS.span(start, end), where=where)
                    table.events += events_for_label(mark, text, source.options)
            except RowError as error:
                table.problems.append(Problem(source.path, where, str(error), file))
    table.events = table.events or [Event(file)]
    return table


def _label_tiers(source: Source, names: list[str]) -> list[str]:
    chosen = [column_key(name) for role, name in source.options.chosen if role in ("label", "labels")]
    ignored = [column_key(name) for role, name in source.options.chosen if role == "ignore"]
    if not chosen:
        is_note = {name: len(names) > 1 and name and is_harmless(column_key(name)) for name in names}
        return [name for name in names if column_key(name) not in ignored and not is_note[name]]
    if wanted := [name for name in names if column_key(name) in chosen]:
        return wanted
    raise source.refusal(f"it has no tier {chosen[0]!r}, only {', '.join(map(quoted, names[:30]))}.")


def _tiers(text: str) -> Iterator[tuple[str, list[Mark]]]:
    found = (token for token in _TOKEN.finditer(text) if token.lastindex)
    tokens = (token[token.lastindex or 0].replace('""', '"') for token in found)
    for _ in ("file type", "object class", "start", "end"):
        next(tokens)
    for _ in range(int(next(tokens, "0"))):
        kind, name, _start, _end, count = [next(tokens) for _ in range(5)]
        marks = []
        for _ in range(int(count)):
            start = next(tokens)
            end = next(tokens) if kind == "IntervalTier" else start
            marks.append((start, end, next(tokens)))
        yield name, marks
    if next(tokens, None) is not None:
        raise ValueError("more marks than the counts say")
