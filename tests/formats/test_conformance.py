"""What every format must do. A new format adds a sample here."""

import json

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import EarmarkError
from earmark.formats import WRITTEN, Event, TableOptions, read_table, read_tables, write_events
from earmark.formats.text import tidy_label

HEARD = [(1.5, 2.25, "mésange"), (1001.125, 1020.0, "car, horn")]
REGIONS = [{"type": "labels", "value": {"start": s, "end": e, "labels": [label]}} for s, e, label in HEARD]
SAMPLES = {
    "csv": 'file,start,end,label\ndawn.wav,1.5,2.25,mésange\ndawn.wav,1001.125,1020,"car, horn"\n',
    "dcase": "filename\tonset\toffset\tevent_label\n"
    "dawn.wav\t1.5\t2.25\tmésange\ndawn.wav\t1001.125\t1020\tcar, horn\n",
    "raven": "Selection\tBegin Time (s)\tEnd Time (s)\tWho\n"
    "1\t1.5\t2.25\tmésange\n2\t1001.125\t1020\tcar, horn\n",
    "birdnet": "Start (s),End (s),Scientific name,Common name,Confidence,File\n"
    '1.5,2.25,P. m,mésange,0.9,dawn.wav\n1001.125,1020,A. b,"car, horn",0.4,dawn.wav\n',
    "audacity": "1.5\t2.25\tmésange\n1001.125\t1020\tcar, horn\n",
    "praat": 'File type = "ooTextFile"\nObject class = "TextGrid"\n0\n2000\n<exists>\n1\n'
    '"IntervalTier"\n"calls"\n0\n2000\n2\n1.5\n2.25\n"mésange"\n1001.125\n1020\n"car, horn"\n',
    "warbler": "sound.files,selec,start,end,species\n"
    'dawn.wav,1,1.5,2.25,mésange\ndawn.wav,2,1001.125,1020,"car, horn"\n',
    "label-studio": json.dumps(
        [{"data": {"audio": "dawn.wav"}, "annotations": [{"result": REGIONS}]}], ensure_ascii=False, indent=1
    ),
}
SAVED = {
    "as it is": str.encode,
    "with a byte order mark": lambda text: text.encode("utf-8-sig"),
    "as UTF-16": lambda text: text.encode("utf-16"),
    "as Windows-1252": lambda text: text.encode("cp1252"),
    "with Windows line ends": lambda text: text.replace("\n", "\r\n").encode(),
    "with old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "with empty lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "with separate accents": lambda text: text.replace("é", "e\u0301").encode(),
}


def heard(table):
    return [(event.start_s, event.end_s, event.label) for event in table.events]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("format", SAMPLES)
def test_a_format_is_recognised_by_its_content_however_it_was_saved(format, saved, tmp_path):
    (tmp_path / "dawn.txt").write_bytes(SAVED[saved](SAMPLES[format]))
    table = read_table(tmp_path / "dawn.txt")
    assert (table.format, heard(table), table.problems) == (format, HEARD, [])
    assert {event.file.removesuffix(".wav") for event in table.events} == {"dawn"}


@pytest.mark.parametrize("format", SAMPLES)
def test_a_bad_time_costs_only_its_own_row(format, tmp_path):
    (tmp_path / "dawn.txt").write_text(SAMPLES[format].replace("1020", "20"), "utf-8")
    table = read_table(
        tmp_path / "dawn.txt", TableOptions(columns={"end": "2"} if format == "audacity" else {})
    )
    assert heard(table) == HEARD[:1]
    assert ["before it starts" in problem.reason for problem in table.problems] == [True]


@pytest.mark.parametrize("format", ["csv", "dcase", "raven", "birdnet"])
def test_a_headed_format_is_also_read_from_a_workbook(format, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this survey"])
    sheet, text = book.create_sheet("Labels"), SAMPLES[format].replace('"', "").replace("car, ", "car~")
    for line in ["Spring survey", "", *text.splitlines()]:
        cells = line.replace(",", "\t").replace("~", ", ").split("\t")
        sheet.append([float(cell) if cell[:1].isdigit() else cell for cell in cells])
    book.save(tmp_path / "dawn.xlsx")
    table = read_table(tmp_path / "dawn.xlsx")
    assert (table.format, heard(table)) == (format, HEARD)


@pytest.mark.parametrize("format", SAMPLES)
@settings(max_examples=20, deadline=None, derandomize=True)
@given(at=st.integers(0, 300), cut=st.integers(0, 9), junk=st.binary(max_size=4))
def test_damage_gives_a_table_or_an_error_that_names_the_file(format, tmp_path_factory, at, cut, junk):
    path, data = tmp_path_factory.getbasetemp() / "damaged.txt", SAMPLES[format].encode()
    path.write_bytes(data[: at % len(data)] + junk + data[at % len(data) + cut :])
    try:
        events = read_table(path).events
    except EarmarkError as error:
        assert "damaged.txt" in str(error)
    else:
        assert all(event.start_s is None or 0 <= event.start_s <= event.end_s for event in events)


labels = st.text("ab1 é=+-@'\",;|.\\\t猫\u200b", min_size=1, max_size=8).map(tidy_label).filter(bool)
microseconds = st.integers(0, 86_400 * 10**6)
events = st.builds(
    lambda file, times, label: Event(file, min(times) / 1e6, max(times) / 1e6, label),
    st.sampled_from(["a/x.wav", "b/x.wav", "=cmd.wav", "-é, 'y'.wav"]),
    st.tuples(microseconds, microseconds),
    labels,
)


@pytest.mark.parametrize("format", WRITTEN)
@settings(max_examples=25, deadline=None, derandomize=True)
@given(written=st.lists(events, min_size=1, max_size=6))
def test_events_survive_a_round_trip(format, tmp_path_factory, written):
    path = tmp_path_factory.mktemp("trip") / "out"
    assert write_events(written, path, format) == len(written)
    read = []
    for table in read_tables([path]):
        assert (table.format, table.problems) == (format, [])
        track = table.named_for_audio and table.path.relative_to(path).with_suffix(".wav").as_posix()
        read += [(track or e.file, e.start_s, e.end_s, e.label) for e in table.events]
    assert sorted(read) == sorted((e.file, e.start_s, e.end_s, e.label) for e in written)
