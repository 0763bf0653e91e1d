"""The table readers, each followed by the matching of its rows to recordings."""

import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path

import openpyxl

from benchmarks.fuzzing import Target, mutate_zip
from earmark.formats import Known, Matcher, Name, read_sites, read_table
from earmark.formats.windows import read_windows

WORDS = [
    word.encode()
    for word in (
        *",;\t|\"'\r\n\\/:.-=[]{} \ufeff\u00b2\u0663\uff11\u2028",
        *(
            "file",
            "label",
            "start",
            "end",
            "duration",
            "offset",
            "absent",
            "time",
            "date",
            "ms",
            "nocall",
            "../",
        ),
        *("null", "true", "[]", "{}", '"\\ud800"', "1:02:03", "UTC+99", "+02:00", " pm", "Z", "May", "\\\t"),
        *('<row r="1048576"/>', '<c r="XFD1"><v>1</v></c>', ' t="s"', ' t="d"', ' s="1"', "&#0;", "<a>"),
    )
]
MATCHER = Matcher([Known(file, f"/survey/{file}", file[0]) for file in ("a/x.wav", "b/x.wav", "b/y.flac")])

PLAIN = (
    "file,start,end,label,score,absent,unsure,time\n"
    'a/x.wav,1.5,2.25,"car, horn",1,a;b,c,2026-05-01T04:30\ny,,,é\n'
)
RAVEN = (
    "Selection\tView\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\t{}\n"
    "1\tSpectrogram 1\t61.5\t62\t1\t9\t{}\n"
)
REGION = {"type": "labels", "value": {"start": 1.5, "end": 2, "labels": ["dog"]}}
ANNOTATION = {"was_cancelled": False, "result": [REGION, {"value": {"choices": ["rain"]}}]}
TASK = {"data": {"audio": "/data/upload/1/0123abcd-y.flac"}, "annotations": [ANNOTATION]}


def parse(path: Path) -> None:
    table = read_table(path)
    for event in table.events:
        assert (event.start_s is None) == (event.end_s is None)
        assert 0 <= (event.start_s or 0) <= (event.end_s or 0) < math.inf
        "".join((*event.labels, event.person or "")).encode()
    MATCHER.match(Name.of(table, event) for event in table.events)


def texts(suffix: str, *samples: str) -> Callable[[Path], Iterator[Path]]:
    def write(folder: Path) -> Iterator[Path]:
        for number, text in enumerate(samples):
            for encoding in ("utf-8", "utf-16") if number == 0 else ("utf-8",):
                path = folder / f"{number}-{encoding}{suffix}"
                path.write_text(text, encoding)
                yield path

    return write


def workbooks(folder: Path) -> Iterator[Path]:
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet(), book.create_sheet()):
        for row in (["Survey"], ["file", "start", "end", "label"], ["a/x.wav", 1.125, 2, "dog"]):
            sheet.append(row)
    book.save(folder / "labels.xlsx")
    yield folder / "labels.xlsx"


TARGETS = {
    "csv": Target(
        texts(".csv", PLAIN, PLAIN, "Title\n\nFile;Offset;Duration;Class\nb/x.wav;1.234,5;0:02;dog\n"),
        parse,
        WORDS,
    ),
    "excel": Target(workbooks, parse, WORDS, mutate_zip),
    "raven": Target(
        texts(
            ".txt",
            RAVEN.format("Kind", "owl"),
            RAVEN.format("Begin Path\tFile Offset (s)\tTags", "C:\\b\\x.wav\t1.5\towl"),
        ),
        parse,
        WORDS,
    ),
    "birdnet": Target(
        texts(
            ".txt",
            RAVEN.format("Common Name\tConfidence", "Wren\t0.8"),
            "Start (s),End (s),Scientific name,Common name,Confidence,File\n0,3.0,T. t,Wren,0.8,y.flac\n",
        ),
        parse,
        WORDS,
    ),
    "dcase": Target(
        texts(
            ".tsv",
            "filename\tonset\toffset\tevent_label\ny.flac\t0.5\t1\tDog\nx.wav\n",
            "filename\tevent_labels\ny\tA,B\n",
        ),
        parse,
        WORDS,
    ),
    "audacity": Target(
        texts(".txt", "0.5\t1.5\towl\n\\\t100.0\t900.0\n2\t2\t\n", "0,500\t1,250\towl\n"), parse, WORDS
    ),
    "label-studio": Target(
        texts(".json", json.dumps([TASK, TASK]), json.dumps(TASK, indent=1)), parse, WORDS
    ),
    "sites": Target(
        texts(
            ".csv",
            "file,site,time\nx.wav,pond,2026-05-01T04:30:00+02:00\ny.wav,,46143.25\nz.wav,b,20260501_043000\n",
            "file;date;time;zone\nx.wav;31/05/2026;4:30 pm;UTC-3:30\ny.wav;1 May 2026;04:30;\n",
        ),
        read_sites,
        WORDS,
    ),
    "windows": Target(
        texts(".csv", "file,start,end,site\nx.wav,0,2.5,a\nx.wav,2.5,5,a\n", "path\nx.wav\n"),
        read_windows,
        WORDS,
    ),
}
