"""The table readers, each followed by the matching of its rows to recordings."""

import json
import math
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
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
            "score",
            "present",
            "channel",
            "folder",
            "site",
            "POS",
            "NA",
            "?",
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
TAXONOMY = {"value": {"start": 3, "end": 4, "channel": 1, "taxonomy": [["bird", "owl"]]}}
ANNOTATION = {"was_cancelled": False, "result": [REGION, TAXONOMY, {"value": {"choices": ["rain"]}}]}
TASK = {"data": {"audio": "/data/upload/1/0123abcd-y.flac"}, "annotations": [ANNOTATION]}
CALL = {
    "start_time": 3,
    "end_time": 3.01,
    "low_freq": 4e4,
    "high_freq": 6e4,
    "class": "bat",
    "class_prob": 0.6,
}
TEXTGRID = (
    'File type = "ooTextFile"\nObject class = "TextGrid"\n0\n20\n<exists>\n2\n'
    '"IntervalTier"\n"calls"\n0\n20\n1\n0\n5\n"owl"\n"TextTier"\n"clicks"\n0\n20\n1\n4.5\n"bat"\n'
)
LAYER = (
    '<?xml version="1.0"?><sv><data><model sampleRate="8000" dataset="0" subtype="box" units="Hz"/>'
    '<dataset id="0"><point frame="8" value="100" duration="80" extent="800" label="owl"/>'
    "</dataset></data></sv>"
)
FOLDERS = (
    "owl,fox/x.wav\n-owl/y.flac\nnoise/z.wav\n",
    "b/owl/Positive/0.910_1_x_3.0s_6.0s.wav\nb/owl/Negative/y.flac\nb/owl/0.300_2_y_0.00s_3.00s.wav\n",
)
LAYOUTS = (
    "file,start,end,owl,fox,wren\nx.wav,0,3,1,0,NA\ny,3,6,POS,UNK,0\n",
    "file,start,end,owl,fox\nx.wav,0,3,-1.5,2.25\n",
    "file,t_min,t_max,f_min,f_max,label,score,checked,correct,site,channel\ny,1,2,100,900,a;b,0.5,1,no,b,2\n",
    "INDIR,FOLDER,IN FILE,CHANNEL,OFFSET,DURATION,AUTO ID*,MANUAL ID\nE:,a,x.wav,0,2,3,NoID,frog\n",
    "File,Detection start,Detection end,Common name,Confidence,File offset\n"
    "y,2026-05-01 05:00:03,2026-05-01 05:00:06,Owl,0.8,00:00:03\n",
    'file,species1,species2,verified,count\ny,"c(\'owl\')","[fox, jay]",TRUE,2\n',
    "row_id,site,audio_id,seconds,birds\ny_X_5,X,y,5,owl jay\n",
    "segment_id,start_time_seconds,end_time_seconds,label\ny_30000,1,2,dog\n",
    "sensor_id,audio_filename,annotator_id,1_engine_presence,8_dog_presence\n1,y.flac,7,-1,1\n",
    "primary_label,secondary_labels,filename\nowl,\"['jay', 'tit']\",y.flac\n",
    "Selection,View,Begin Time (s),End Time (s),Begin File,File Offset (s),Tags\n"
    "1,Waveform 1,27,40,x.wav,27,wolf\n2,Spectrogram 1,55,56,y.flac,25,wolf\n",
)


def parse(path: Path) -> None:
    table = read_table(path)
    for event in table.events:
        assert (event.start_s is None) == (event.end_s is None)
        assert 0 <= (event.start_s or 0) <= (event.end_s or 0) < math.inf
        "".join((*event.labels, event.person or "")).encode()
    MATCHER.match(Name.of(table, event) for event in table.events)


def parse_folders(listing: Path) -> None:
    """Make a folder of empty clips, whose paths are the lines of a file, and read that."""
    with tempfile.TemporaryDirectory() as folder:
        for line in os.fsdecode(listing.read_bytes()).splitlines()[:50]:
            clip = Path(folder, *(part for part in line.split("/")[:5] if part != ".."))
            with suppress(OSError, ValueError):
                clip.parent.mkdir(parents=True, exist_ok=True)
                clip.touch()
        parse(Path(folder))


def texts(
    suffix: str, *samples: str, encodings: Sequence[str] = ("utf-8", "utf-16")
) -> Callable[[Path], Iterator[Path]]:
    def write(folder: Path) -> Iterator[Path]:
        for number, text in enumerate(samples):
            for encoding in encodings if number == 0 else ("utf-8",):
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
        texts(
            ".txt",
            "0.5\t1.5\towl\n\\\t100.0\t900.0\n2\t2\t\n",
            "0,500\t1,250\towl\n",
            "1\t2\towl;0.88\n3\t4\tfox (91%)\n",
            "0\t3\tStrix aluco_Tawny Owl\t0.8\n",
        ),
        parse,
        WORDS,
    ),
    "label-studio": Target(
        texts(".json", json.dumps([TASK, TASK]), json.dumps(TASK, indent=1)), parse, WORDS
    ),
    "layouts": Target(texts(".csv", *LAYOUTS), parse, WORDS),
    "headerless": Target(
        texts(
            ".csv", "x.wav,0.5,1.5,owl\ny.wav,2,3,fox\n", "3.0,0,3.0,owl\n", "1,2,100,900,owl\n", "3.5,owl\n"
        ),
        parse,
        WORDS,
    ),
    "folders": Target(texts(".txt", *FOLDERS, encodings=["utf-8"]), parse_folders, WORDS),
    "praat": Target(texts(".TextGrid", TEXTGRID), parse, WORDS),
    "sonic-visualiser": Target(texts(".svl", LAYER), parse, WORDS),
    "batdetect2": Target(
        texts(".json", json.dumps({"id": "y.flac", "annotated": True, "time_exp": 10, "annotation": [CALL]})),
        parse,
        WORDS,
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
