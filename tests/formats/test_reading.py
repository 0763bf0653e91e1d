import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import EarmarkError
from earmark.formats import excel, read_table, read_tables, source
from earmark.formats.numbers import Numbers

RAVEN = "Selection\tView\tBegin Time (s)\tEnd Time (s)\t"


def rows(table):
    return [(event.file, event.start_s, event.end_s, event.label) for event in table.events]


@pytest.mark.parametrize(
    "text",
    [
        "file;start;end;label\nx.wav;61,5;1.234,5;dog",
        "file;start;end;label\nx.wav;61,5;1\u00a0234,5;dog",
        'file,start,end,label\nx.wav,6.15E+1,"1,234.5",dog',
        "file|start|end|label\nx.wav|1:01.5|0:20:34,5|dog",
        "sep=,\nSurvey, spring\n,,,\n Label , END (s),Start_s,File Name,\n dog ,1234.5 s,61.5, x.wav,\n,,,",
        "file,start,end,label\n-,s,s,\nx.wav,61.5,1234.5,dog",
        "file,start_ms,end_ms,label\nx.wav,61500,1234500,dog",
        "filepath,offset,duration,species\nx.wav,61.5,1173,dog",
        'audioFile,startTime,endTime,class,notes\nx.wav,61.5,1234.5,dog,"far,\naway"',
        "file,start,end,label,species\nx.wav,61.5,1234.5,,dog\nfile,start,end,label,species",
    ],
)
def test_a_table_as_people_type_it(read, text):
    table = read(text)
    assert (rows(table), table.problems) == ([("x.wav", 61.5, 1234.5, "dog")], [])


@pytest.mark.parametrize(
    ("cell", "other", "seconds"),
    [("1,234", "0,5", 1.234), ("1,234", "0.5", 1234), ("1.234", "0,5", 1234), ("1.234", "0", 1.234)],
)
def test_other_cells_settle_whether_a_mark_is_decimal(read, cell, other, seconds):
    assert read(f"file;start;end;label\nx;{other};{cell};dog").events[0].end_s == seconds


@settings(max_examples=100, derandomize=True)
@given(st.integers(0, 10**9), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_time_is_read_under_any_marks(milliseconds, marks):
    text = f"{milliseconds / 1000:,.3f}".translate(str.maketrans(",.", marks))
    assert Numbers(lambda: [f"0{marks[1]}5"]).seconds(text) == milliseconds / 1000


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ('x,0,"1,234",dog', "may be 1.234 or 1234"),
        ("x,nan,2,dog", "only one of start and end"),
        ("x,1,1e999,dog", "not a number"),
        ("x,about 1,2,dog", "not a number"),
        ("x,-1,2,dog", "not a time"),
        ("x,,2,dog", "only one of start and end"),
        (",1,2,dog", "names no file"),
        ("Total,1,2,", "totals"),
        ("x,1,5,2,5,dog", "more cells than the header"),
    ],
)
def test_a_wrong_row_is_listed_with_its_line_and_reason(read, row, reason):
    table = read(f"file,start,end,label\n\n{row}\ny,1,2,cat\n")
    assert rows(table) == [("y", 1, 2, "cat")]
    assert [(problem.where, reason in problem.reason) for problem in table.problems] == [("line 3", True)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("name,kind\nx,dog", "no column has a usual name"),
        ("file,start_sample,end_sample,label\nx,1,2,dog", "'start_sample'"),
        ("file,start,end,label\n,ms,ms,\nx,1,2,dog", "times are in ms"),
        ("file,time,label\nx,12.5,dog", "'time' looks like a time"),
        ("file,end,label\nx,12.5,dog", "'end' looks like a time"),
        ("file,label,label\nx,dog,cat", "two columns"),
        ('file,label\nx,"dog\ny,cat\nz,owl', "quotation mark on line 2"),
        (f"{RAVEN}Who\tWhat\n1\tS\t1\t2\tme\towl", "'Who', 'What'"),
        (f"{RAVEN}Begin File\tTags\n1\tS\t1\t2\ta\towl\n2\tS\t71\t72\tb\towl", "File Offset"),
        ('[{"audio": "x.wav", "label": []}]', "not JSON-MIN"),
        ('[{"annotations": [],}]', "not valid JSON"),
        ("[" * 101 + "]" * 101, "nested over 100"),
        ("[" * 100_000, "nested over 100"),
        ("file,label" + "," * 20_000, "columns"),
        ("PK\x03\x04 and no more", "damaged"),
    ],
    ids=lambda value: value[:30],
)
def test_a_table_that_cannot_be_read_for_certain_is_refused(read, text, cause):
    with pytest.raises(EarmarkError, match=f"labels.csv: .*{cause}"):
        read(text)


def test_a_table_past_a_limit_is_refused_before_it_is_parsed(read, tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(source.MAX_BYTES + 1)
    with pytest.raises(EarmarkError, match="over 500 MB"):
        read_table(tmp_path / "huge.csv")
    with pytest.raises(EarmarkError, match="over 5,000,000 rows"):
        read("\n" * (source.MAX_ROWS + 1))
    monkeypatch.setattr(excel, "MAX_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2 * 10**6))
    with pytest.raises(EarmarkError, match="unpacks to over 1 MB"):
        read_table(tmp_path / "bomb.xlsx")


def test_a_row_that_says_absent_is_not_a_sighting(read):
    events = read("file,species,present\nx,owl,0\ny,owl,1\nz,owl,maybe").events
    said = [(event.label, event.absent, event.unsure) for event in events]
    assert said == [(None, ("owl",), ()), ("owl", (), ()), (None, (), ("owl",))]


def test_raven_counts_a_selection_once_and_places_it_by_its_file_offset(read):
    header = f"{RAVEN}Begin Path\tFile Offset (s)\tWho\tWhat\n"
    views = [f"1\t{view} 1\t61.5\t62\tC:\\b\\x.wav\t1.5\tme\towl\n" for view in ("Waveform", "Spectrogram")]
    assert rows(read(header + "".join(views), label_column="what")) == [("C:\\b\\x.wav", 1.5, 2, "owl")]


def test_audacity_mixes_bands_points_and_quotation_marks(read):
    table = read('1\t2\t"chip\n\\\t100\t900\n3\t3\ttick\n4\t5\n', "dawn.txt")
    assert rows(table) == [("dawn", 1, 2, '"chip'), ("dawn", 3, 3, "tick"), ("dawn", 4, 5, None)]
    assert [event.high_hz for event in table.events] == [900, None, None]


def test_a_track_is_recognised_even_if_its_first_row_is_wrong(read):
    table = read("1\tn/a\towl\n3\t4\towl", "dawn.txt")
    assert (rows(table), table.problems[0].where) == ([("dawn", 3, 4, "owl")], "line 1")


def test_birdnet_rows_are_guesses_and_nocall_is_nothing(read):
    table = read(f"{RAVEN}Common Name\tConfidence\n1\tS\t0\t3\tWren\t0.8\n2\tS\t3\t6\tnocall\t1\n")
    assert [(e.label, e.score, e.confirmed) for e in table.events] == [
        ("Wren", 0.8, False),
        (None, None, False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"{RAVEN}Species Code\tConfidence\n1\tS\t0\t3\twren\t0.8",
        "IN FILE,OFFSET,DURATION,common_name,confidence\nx.wav,0,3,wren,0.8",
        "Start (s),End (s),Scientific name,Common name,Confidence\n0,3,T. t,wren,0.8",
        "0.0\t3.0\twren\t0.8",
    ],
)
def test_birdnets_other_layouts_are_guesses_too(read, text):
    (event,) = read(text, "x.BirdNET.results.txt").events
    assert (event.file[0], event.end_s, event.label, event.score, event.confirmed) == (
        "x",
        3,
        "wren",
        0.8,
        False,
    )


@pytest.mark.parametrize(
    "text",
    ['"0.5"\t"2"\t"owl"', "Dawn chorus\n\n0,5;2;owl", "0.5,2,owl", "onset_s,offset_s,label\n0.5,2,owl"],
)
def test_a_table_with_no_file_column_is_for_the_recording_that_it_is_named_for(read, text):
    table = read(text, "dawn_labels.csv")
    assert (rows(table), table.named_for_audio) == ([("dawn", 0.5, 2, "owl")], True)


def test_dcase_weak_labels_are_for_whole_files(read):
    table = read("filename\tevent_labels\nx.wav\tDog,Speech\n")
    assert rows(table) == [("x.wav", None, None, "Dog"), ("x.wav", None, None, "Speech")]


def test_label_studio_passes_over_cancelled_work_and_predictions(read):
    done = {"result": [{"type": "choices", "value": {"choices": ["rain"]}}]}
    tasks = [
        {"data": {"audio": "/data/upload/1/0123abcd-x.wav"}, "annotations": [done]},
        {"data": {"audio": "/data/local-files/?d=a/my%20y.wav"}, "annotations": [done]},
        {"data": {"audio": "s3://b/20260501-z.wav"}, "annotations": [done]},
        {"data": {"audio": "w.wav"}, "annotations": [done | {"was_cancelled": True}], "predictions": [done]},
    ]
    files = [event.file for event in read(json.dumps(tasks)).events]
    assert files == ["x.wav", "a/my y.wav", "s3://b/20260501-z.wav"]


def test_a_folder_is_its_tables_or_else_its_class_folders(tmp_path):
    for name in ("dog/a.wav", "dog/._a.wav", "cat/old/b.FLAC", "cat/Thumbs.db", "notes.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (table,) = read_tables([tmp_path])
    assert rows(table) == [("cat/old/b.FLAC", None, None, "cat"), ("dog/a.wav", None, None, "dog")]
    (tmp_path / "notes.txt").write_text("Recorded in May")
    (tmp_path / "dog/a.txt").write_text("1\t2\tbark")
    table, other = read_tables([tmp_path])
    assert rows(table) == [("a", 1, 2, "bark")]
    assert [problem.table.name for problem in other.problems] == ["notes.txt"]
