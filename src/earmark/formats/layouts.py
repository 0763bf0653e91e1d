"""The tables that other tools write: how each is recognised, and what its columns mean.

A tool whose names are all usual ones needs no more than a signature here.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from earmark.formats.event import Event, RowError
from earmark.formats.labels import NOTHING_HEARD
from earmark.formats.numbers import POINT_DECIMALS
from earmark.formats.vocabulary import FILE_COLUMNS

Cells = Callable[[str], str]  # a row's cell in the column with this key, or "" if there is none

_SOUNDSCAPE_WINDOW_S = 5.0  # in BirdCLEF, and in Perch
_BIRDNET_WINDOW_S = 3.0
_DAY_S = 86_400


@dataclass(frozen=True)
class TableLayout:
    """One tool's table. Columns are named as `column_key` spells them."""

    name: str
    signature: str  # the columns that mark it, with commas between
    columns: Mapping[str, str] = field(default_factory=dict)  # by role, where the usual names mislead
    harmless: str | None = None  # a pattern for the other columns that the tool writes
    finish: Callable[[Event, Cells], Event] | None = None  # what the columns' roles cannot say
    separator: str | None = None  # between the labels in a cell; "" if a cell is always one label
    class_pattern: str | None = None  # finds the class in the name of a column of verdicts
    unless: Collection[str] = ()  # columns that show a table not to be this tool's
    kilohertz: bool = False
    first_channel: int | None = None
    is_own: bool = False  # Earmark wrote it, so each label is exactly a class's name
    none_words: frozenset[str] = NOTHING_HEARD  # labels that mean "none of these"
    bare_row_is_empty: bool = False  # a row with only a file's name says that the file holds no class

    def fits(self, keys: Collection[str]) -> bool:
        """Whether a header with these columns is this tool's."""
        return self._signature_keys.issubset(keys) and not any(key in keys for key in self.unless)

    @cached_property
    def _signature_keys(self) -> frozenset[str]:
        return frozenset(filter(None, self.signature.split(", ")))

    def writes(self, key: str) -> bool:
        """Whether the tool writes this column, and it changes no answer."""
        return self.harmless is not None and bool(re.fullmatch(self.harmless, key))


def _chirpity(event: Event, cells: Cells) -> Event:
    """The row gives its start in seconds, but its end only by the clock."""
    first_s, last_s = (_second_of_day(cells(f"detection {edge}")) for edge in ("start", "end"))
    if first_s is None or last_s is None:  # a spreadsheet has dropped the seconds
        return _lasting(event, _BIRDNET_WINDOW_S)
    return _lasting(event, round((last_s - first_s) % _DAY_S, 3) or _BIRDNET_WINDOW_S)


def _second_of_day(moment: str) -> float | None:
    """From a date in any order with a time to the second, or from a spreadsheet's count of days."""
    if clock := re.search(r"(\d\d?:\d\d:\d\d(?:\.\d+)?) ?([ap]m)?", moment[:100].lower()):
        seconds = POINT_DECIMALS.seconds(clock[1])
        return seconds % (_DAY_S / 2) + (clock[2] == "pm") * _DAY_S / 2 if clock[2] else seconds
    days = re.fullmatch(r"\d{5}[.,](\d+)", moment)
    return float(f"0.{days[1]}") * _DAY_S if days else None


def _lasting(event: Event, length_s: float) -> Event:
    if event.start_s is None or event.end_s != event.start_s:
        return event
    return replace(event, end_s=event.start_s + length_s)


def _birdclef(event: Event, cells: Cells) -> Event:
    """A row's id is the start of its file's name, and then the second at which its five seconds end."""
    prefix, _, seconds = cells("row id").rpartition("_")
    end_s = POINT_DECIMALS.seconds(cells("seconds") or seconds)
    if end_s < _SOUNDSCAPE_WINDOW_S:
        raise RowError(f"its five seconds cannot end at {end_s:g} s.")
    file = cells("audio id") or prefix
    return replace(
        event,
        file=file,
        start_s=end_s - _SOUNDSCAPE_WINDOW_S,
        end_s=end_s,
        other_names=(prefix, f"{prefix}_*"),
    )


def _audioset(event: Event, cells: Cells) -> Event:
    """A segment's id is its video's, then the millisecond at which it starts. Its file has many names."""
    video, _, start_ms = event.file.rpartition("_")
    if not (video and start_ms.isdecimal() and len(start_ms) < 12):
        return event
    start_s = int(start_ms) / 1000
    stems = (event.file, f"{video}_{start_s:.3f}_*", f"{video}_{start_s:g}_*", f"{video}_{start_s:.1f}_*")
    return replace(event, other_names=(*stems, *(f"Y{stem}" for stem in stems), f"Y{video}"))


def _kaleidoscope(event: Event, cells: Cells) -> Event:
    """INDIR is the folder that was analysed. NoID is a sound that was not identified."""
    if cells("indir"):
        event = replace(event, path=f"{cells('indir')}/{event.file}")
    if (event.label or "").lower() in ("noid", "no id"):
        return replace(event, label=None, confirmed=False)
    return event


def _by_file(event: Event, cells: Cells) -> Event:
    """Earmark's table by file has a row for a recording in which nothing was found."""
    return replace(event, start_s=None, end_s=None) if event.is_guess and not event.labels else event


def _hoplite(event: Event, cells: Cells) -> Event:
    return _lasting(event, _SOUNDSCAPE_WINDOW_S)


_RAVEN_MEASUREMENTS = (
    r"selection|view|file offset|(begin|end|beg) (file|path|date|clock|hour|sample).*|delta .*|center .*"
    r"|(peak|max|min|avg|agg|aggregate|q1|q3|iqr|bw|inband|filtered rms|f rms|rms|snr|pfc|sample) .*"
    r"|(freq|time|dur) \d+.*|length frames|energy.*|leq.*|sel|occupancy|sound exposure.*"
)
_RAVEN = {"start": "begin time", "end": "end time", "file": "begin path, begin file"}
_MEASURED = {name: name.replace("_", " ") for name in ("peak_hz", "level_db", "snr_db", "level_spl_db")}
_OWN = {"nearest": "nearest", "path": "path", "clock": "time", **_MEASURED}

# Tried in this order, so the more particular come first.
LAYOUTS = (
    TableLayout(
        "csv",  # Earmark's answers
        "file, label, absent, unsure, site, time",
        {**_OWN, "absent": "absent", "unsure": "unsure"},
        harmless="source|source from|source to",
        separator="",
        is_own=True,
    ),
    TableLayout(
        "csv",  # Earmark's events
        "file, start, end, label, score, confirmed, site, time, path",
        _OWN,
        harmless=".* (events|score)",
        finish=_by_file,
        separator="",
        is_own=True,
    ),
    TableLayout(
        "raven",  # as Earmark writes it
        "begin time, end time, begin path, file offset, annotation, score, confirmed",
        {**_RAVEN, **_OWN, "label": "annotation"},
        _RAVEN_MEASUREMENTS,
        separator="",
        is_own=True,
    ),
    *(
        TableLayout(
            "birdnet",
            f"begin time, end time, confidence, {species}",
            _RAVEN,
            f"{_RAVEN_MEASUREMENTS}|channel|(low|high) freq hz",  # the same in every row
            separator="",
        )
        for species in ("common name", "species code")
    ),
    TableLayout("raven", "begin time, end time", _RAVEN, _RAVEN_MEASUREMENTS),
    TableLayout("raven", "begin time, delta time", {**_RAVEN, "duration": "delta time"}, _RAVEN_MEASUREMENTS),
    TableLayout(
        "chirpity",
        "detection start, detection end, common name, file offset",
        {"start": "start, file offset", "label": "common name", "score": "confidence"},
        harmless="detection (start|end)|file offset|label|place",
        finish=_chirpity,
        separator="",
    ),
    *(
        TableLayout(
            "kaleidoscope",
            f"in file, {column}",
            {"start": "offset", "duration": "duration"},
            harmless=(
                r"indir|outdir|out file.*|(date|time|hour)( 12| utc)?|pulses|matching|match ratio|margin"
                r"|alternate \d|fc|sc|dur|fmean|tbc|fk|tk|s1|tc|qual|files|(review )?(org|user)id|.*md5.*"
                r"|top[23](match|dist)|vocalizations|fmin|fmax"
            ),
            finish=_kaleidoscope,
            first_channel=0,
            none_words=NOTHING_HEARD | {"noise"},
        )
        for column in ("indir", "offset", "auto id", "manual id")
    ),
    TableLayout("birdnet", "confidence, common name", harmless="species list", separator=""),
    TableLayout(
        "hoplite",
        "source id, offset, label",
        {"file": "source id", "start": "offset"},
        harmless="dataset name",
        finish=_hoplite,
        separator="",
    ),
    TableLayout("hoplite", "filename, window start, window end, logits", harmless="project", separator=""),
    TableLayout("perch", "filename, timestamp, label, logit", {"start": "timestamp"}, None, _hoplite, ""),
    TableLayout("hawkears", "recording, name, start time, end time, score", {"label": "name"}),
    TableLayout("batdetect2", "det prob, start time, end time, class", harmless="event"),
    TableLayout("warbler", "sound files, selec", harmless="sel comment|rec comment", kilohertz=True),
    TableLayout(
        "pamlab",
        "soundfile, left time, right time",
        {"start": "left time", "end": "right time"},
        harmless="fieldkey|recorder .*|.*date and time.*|deployment|station|rms spl|sel",
    ),
    TableLayout("sonic-visualiser", "time, value, duration", {"start": "time"}, harmless="value|level"),
    TableLayout("audioset", "segment id, start time, end time", {"file": "segment id"}, None, _audioset, ""),
    TableLayout(
        "sonyc-ust",
        "sensor id, audio filename, annotator id",
        harmless="sensor id|borough|block|hour|.* proximity",
        class_pattern=r"(?i)(?:\d[\dX -]*[_ ])?(.+)[_ ]presence",
    ),
    TableLayout(
        "birdclef", "row id, birds", {"file": "row id"}, "site|audio id|seconds", _birdclef, separator=" "
    ),
    TableLayout(
        "birdclef",
        "primary label, secondary labels",
        {"label": "primary label", "labels": "secondary labels"},
        harmless="type|time|collection|inat taxon id",
    ),
    TableLayout(
        "birdclef", "row id", {"file": "row id"}, finish=_birdclef, unless=(*FILE_COLUMNS, "start", "label")
    ),
    TableLayout(
        "anuraset", "sample name, fname, min t, max t", {"file": "fname"}, "sample name|species number"
    ),
    TableLayout("praat", "tmin, tmax, text", harmless="tier|line"),
    TableLayout("urbansound8k", "slice file name, fsid, salience", harmless="start|end|fsid|salience"),
    TableLayout("esc-50", "filename, target, category, esc10", harmless="target|esc10|src file|take"),
    TableLayout("dcase", "audiofilename, starttime, endtime"),
    TableLayout("dcase", "filename, onset, offset, event label", bare_row_is_empty=True),
    TableLayout("dcase", "filename, event labels", separator=",", bare_row_is_empty=True),
    TableLayout("csv", ""),
)


def layout_of(keys: Collection[str]) -> TableLayout:
    """The first layout that a header with these columns fits. The last fits any."""
    return next(layout for layout in LAYOUTS if layout.fits(keys))
