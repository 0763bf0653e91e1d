"""A reader accounts for every column: it is used, known to be harmless, or named in a refusal."""

import csv
import io

import pytest
from hypothesis import Phase, assume, given, note, settings
from hypothesis import strategies as st

from earmark import EarmarkError
from earmark.formats import TableOptions, TableRefused, read_table
from earmark.formats.options import parse_columns


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("t_min,t_max", "90,120"),
        ("min_t,max_t", "90,120"),
        ("Onset (s),Offset (s)", "90,120"),
        ("start_sec,stop_sec", "90,120"),
        ("startSeconds,endSeconds", "90,120"),
        ("offset_s,duration_s", "90,30"),
        ("start_time_ms,end_time_ms", "90000,120000"),
        ("begin,length", "1:30,0:30"),
        ("start,end,duration", "90,120,30"),
        ("start,end,file_duration,date,time", "90,120,600,2026-05-01,04:30:00"),
        ("start,end,timestamp", "90,120,46143.1875"),
        ("onset_s,offset_s,onset_sample,offset_sample", "90,120,720000,960000"),
        ("start,end,start_frequency,end_frequency", "90,120,900,100"),
        ("File Offset (s),Delta Time (s)", "90,30"),
    ],
)
def test_times_under_their_usual_names(read, said, header, cells):
    assert said(read(f"file,{header},label\nx,{cells},owl")) == ["x 90-120 owl"]


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        ("1.0 TRUE yes Y POS present x ✓", "x owl"),
        ("0.0 FALSE no N NEG not_present absent", "x -owl"),
        ("UNK ? maybe unsure", "x ?owl"),
        ("NA NaN NULL <NA>", "x ~owl"),
    ],
)
def test_verdicts_in_their_usual_spellings(read, said, cells, wanted):
    rows = [f"x,owl,{cell}" for cell in ["1", *cells.split()]]
    assert said(read("\n".join(["file,label,present", *rows])))[1:] == [wanted] * len(cells.split())


@pytest.mark.parametrize(
    ("columns", "cells", "wanted"),
    [
        ("confidence", ["0.1", "0.9"], "~owl ~owl"),
        ("det_prob", ["1", "1"], "~owl ~owl"),
        ("Score (%)", ["10%", "90%"], "~owl ~owl"),
        ("score,verified", ["0.1,TRUE", "0.9,FALSE"], "owl ~owl"),
        ("score,verified", ["0.1,", "0.9,"], "~owl ~owl"),
        ("score,correct", ["0.1,y", "0.9,n"], "owl -owl"),
        ("score,status", ["0.1,accepted", "0.9,rejected"], "owl -owl"),
        ("score,false_positive", ["0.1,x", "0.9,"], "-owl ~owl"),
        ("score,checked,correct", ["0.1,yes,no", "0.9,no,"], "-owl ~owl"),
        ("score,manual_id", ["0.1,fox", "0.9,"], "fox ~owl"),
        ("score,manually_verified", ["0.1,1", "0.9,0"], "owl ~owl"),
        ("score,exclude", ["0.1,x", "0.9,"], "-owl ~owl"),
        ("score,prediction", ["0.1,fox", "0.9,owl"], "owl owl"),
        ("confidence", ["high", "low"], "~owl ~owl"),
        ("score", ["NA", "NA"], "owl owl"),
    ],
)
def test_a_score_means_a_guess_unless_a_person_checked_it(read, said, columns, cells, wanted):
    table = read("\n".join([f"file,label,{columns}", *(f"x,owl,{each}" for each in cells)]))
    assert said(table) == [f"x {each}" for each in wanted.split()]


def test_another_name_for_a_prediction_is_not_a_correction_of_it(read, said):
    assert said(read("file,scientific_name,prediction,score\nx,Strix aluco,owl,0.2")) == ["x ~owl"]


@pytest.mark.parametrize("text", ["owl;0.88", "owl 0.88", "owl 88%", "owl (88.0%)", "owl: 0.88"])
def test_a_track_with_a_score_in_each_label_holds_guesses(read, said, text):
    track = f"1\t2\t{text}\n"
    table = read(track, "x_scores.txt")
    assert (said(table), table.events[0].score) == (["x 1-2 ~owl"], 0.88)
    assert said(read(track + "3\t4\tfox\n", "x.txt"))[0] == f"x 1-2 {text}"


def test_a_label_that_only_looks_scored_can_be_kept_whole(read, said):
    assert said(read("1\t2\tload 50%\n", "x.txt", columns={"label": "3"})) == ["x 1-2 load 50%"]
    assert said(read("1\t2\tload 50%\n", "x.txt", classes=["load 50%"])) == ["x 1-2 load 50%"]


def test_the_user_can_say_what_rows_are(read, said):
    text = "file,label,score,correct\nx,owl,0.1,\ny,owl,0.2,no\nz,owl,0.3,yes"
    assert said(read(text, treat_as="answers")) == ["x owl", "y -owl", "z owl"]
    assert said(read(text, treat_as="suggestions")) == ["x ~owl", "y", "z ~owl"]


@pytest.mark.parametrize(
    "cell",
    [
        *("owl;fox", "owl; fox", "owl|fox", '"owl,fox"', '"owl, fox"', "owl+fox", "owl and fox"),
        *("\"['owl', 'fox']\"", "\"{'owl', 'fox'}\"", '"[owl, fox]"', '"c(""owl"", ""fox"")"'),
    ],
)
def test_several_labels_in_a_cell(read, said, cell):
    assert said(read(f"file,label\nx,{cell}\ny,owl\nz,fox"))[:2] == ["x owl", "x fox"]


@pytest.mark.parametrize("header", ["species1,species2", "label,label_2", "species,other species"])
def test_labels_in_several_columns(read, said, header):
    assert said(read(f"file,{header}\nx,owl,fox\ny,owl,NA")) == ["x owl", "x fox", "y owl"]


def test_a_path_that_names_no_file_is_the_folder(read, said):
    assert said(read("file,path,label\nx.wav,survey/pond,owl")) == ["survey/pond/x.wav owl"]


@pytest.mark.parametrize(
    "cells",
    ["window\n0-3\n3-6", "span\n0:00 - 0:03\n0:03 - 0:06", "time\n2026-05-01 04:00\n2026-05-01 04:01"],
)
def test_times_that_cannot_be_read_do_not_become_a_label_for_the_whole_file(read, cells):
    name, *times = cells.splitlines()
    with pytest.raises(TableRefused, match=f"'{name}' looks like a time"):
        read("\n".join([f"file,label,{name}", *(f"x,owl,{time}" for time in times)]))


def test_a_duration_with_no_start_is_not_a_label_for_the_whole_file(read, said):
    table = read("file,start,duration,label\nx,1,2,owl\nx,NA,2,fox")
    assert [each[:33] for each in said(table)] == ["x 1-3 owl", "! it has a duration but no start."]


def test_an_empty_file_is_a_track_with_no_labels_but_never_a_raven_table(read, said):
    assert said(read("", "x.txt")) == ["x"]
    with pytest.raises(TableRefused, match="it is empty"):
        read("", "x.Table.1.selections.txt")


def test_a_name_may_hold_a_separator(read, said):
    assert said(read('file,label\nx,"Owl, Tawny"')) == ["x Owl, Tawny"]
    assert said(read("file,label\nx,a;b", classes=["A;B"])) == ["x a;b"]


def test_a_column_for_each_class(read, said):
    assert said(read("file,fold,owl,fox\nx,1,1,0\ny,0,0.0,NA")) == ["x owl -fox", "y -owl"]
    assert said(read("file,owl,fox\nx,x,\ny,,x")) == ["x owl", "y fox"]
    assert said(read("file,owl,fox\nx,3,0\ny,0,1", columns={"class": ["owl", "fox"]})) == [
        "x owl -fox",
        "y fox -owl",
    ]


def test_the_given_label_is_never_overruled_by_a_guess(read, said):
    raven = "Selection\tBegin Time (s)\tEnd Time (s)\tInitials\n1\t1\t2\tXY"
    assert said(read(raven, label="whale")) == ["labels 1-2 whale"]
    assert said(read("file,start,end\nx,1,2", label="whale")) == ["x 1-2 whale"]
    assert said(read("file\nx.wav", label="whale")) == ["x.wav whale"]


@pytest.mark.parametrize(
    ("text", "named", "wanted"),
    [
        ("file,a,b,label\nx,3,6,owl", "'a'", ["x 3-6 owl"]),
        ("file,debut,fin,label\nx,3.5,6,owl", "'debut'", ["x 3.5-6 owl"]),
        ("file,t0,t1,label\nx,3,6,owl", "'t0'", ["x 3-6 owl"]),
        ("file,start,span,label\nx,5,1,owl", "'span'", ["x 5-6 owl"]),
        ("file,time,label\nx,3.5,owl", "'time'", ["x 3.5-3.5 owl"]),
        ("file,start,end,label\nx,5,1,owl\nx,8,1,owl", "'end'", ["x 5-6 owl", "x 8-9 owl"]),
        ("5,1,owl\n8,1,owl", "second column", ["labels 5-6 owl", "labels 8-9 owl"]),
        ("file,label,sure\nx,owl,0.25", "'sure'", ["x ~owl"]),
        ("file,label,expert\nx,owl,no\ny,owl,yes", "'expert'", ["x -owl", "y owl"]),
        ("file,start (min),end (min),label\nx,1.5,2,owl", "'start .min.'", ["x 90-120 owl"]),
        ("file,owl,fox\nx,3,0\ny,0,1", "'owl'", ["x owl -fox", "y fox -owl"]),
        ("file,label,mic_channel\nx,owl,2", "'mic_channel'", ["x owl"]),
        ("file,label,source_dir\nx,owl,pond", "'source_dir'", ["pond/x owl"]),
        ("file,label,count\nx,owl,2\ny,owl,0", "'count'", ["x owl", "y -owl"]),
        ("file,label,detected\nx,owl,0", "'detected'", ["x -owl"]),
        ("file,label,kind\nx,owl,LabelType.NEGATIVE", "'kind'", ["x -owl"]),
        ("file,label,score,result\nx,owl,0.9,positive", "'result'", ["x owl"]),
        ("file,label,output\nx,owl,-2.5\ny,owl,1.5", "'output'", ["x ~owl", "y ~owl"]),
        ("file,start,end,label,certainty\nx,1,2,owl,85", "'certainty'", ["x 1-2 ~owl"]),
        ("file,sttime,etime,label\nx,1,2,owl", "'sttime'", ["x 1-2 owl"]),
        ("file,start_us,end_us,label\nx,1000000,1500000,owl", "'start_us'", ["x 1-1.5 owl"]),
        ("Selection,Begin Time (s),End Time (s),Quality\n1,1,2,poor", "'Quality'", ["labels 1-2 poor"]),
        ("file,art\nx,owl", "'art'", ["x owl"]),
        ('file,label\nx,"owl, wren"\ny,owl', "'label'", ["x owl", "x wren", "y owl"]),
        ("Datei;Beginn;Ende;Art\nx.wav;3,5;6;Kauz", "'Art'", ["x.wav 3.5-6 Kauz"]),
        ("x.wav,3,6,0.5,owl", "no header", ["x.wav 3-6 ~owl"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refusal_names_the_column_and_its_first_advice_reads_the_table(read, said, text, named, wanted):
    with pytest.raises(TableRefused, match=named) as refusal:
        read(text)
    assert said(read(text, columns=parse_columns(refusal.value.choices[0][1::2]))) == wanted


def test_a_table_says_what_it_made_of_each_column(read):
    table = read("id,path,onset,offset,species,observer,weather,kit\n1,x.wav,1,2,owl,AB,dry,Zoom")
    roles = {"path": "file", "onset": "start", "offset": "end", "species": "label", "observer": "person"}
    assert (table.columns, table.passed_over) == (roles, ["id", "weather", "kit"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": {"start": "t0"}}, "no column 't0'"),
        ({"columns": {"begin": "a"}}, "cannot have the role"),
        ({"columns": {"start": ["a", "b"]}}, "Only one"),
        ({"encoding": "rot13"}, "not an encoding"),
        ({"treat_as": "truth"}, "not as 'truth'"),
    ],
)
def test_a_wrong_option_is_explained(read, options, cause):
    with pytest.raises(EarmarkError, match=cause):
        read("file,label\nx,owl", **options)


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("cp1250", ["sýkora koňadra", "pěnkava obecná", "střízlík"]),
        ("cp1250", ["dzięcioł duży", "żuraw", "słowik szary"]),
        ("cp1251", ["большая синица", "зяблик"]),
        ("cp1252", ["Grünspecht", "Mäusebussard", "Fauvette à tête noire"]),
        ("utf-8", ["猫", "ñandú"]),
    ],
)
def test_the_encoding_is_found_and_shown(tmp_path, encoding, labels):
    rows = ["x.wav,owl"] * 25_000 * (encoding == "utf-8") + [f"x.wav,{label}" for label in labels]
    (tmp_path / "t.csv").write_text("\n".join(["file,label", *rows]), encoding)
    table = read_table(tmp_path / "t.csv")
    assert ([event.label for event in table.events[-len(labels) :]], table.encoding) == (labels, encoding)


def test_a_given_encoding_settles_it(tmp_path):
    (tmp_path / "t.csv").write_text("file,label\nx.wav,сова", "koi8-r")
    assert read_table(tmp_path / "t.csv", TableOptions(encoding="koi8-r")).events[0].label == "сова"
    with pytest.raises(EarmarkError, match="not text in utf-8"):
        read_table(tmp_path / "t.csv", TableOptions(encoding="utf-8"))


VALID = {
    "file": ["a.wav", "a.wav", "b.wav", "b.wav"],
    "start": ["1.5", "12", "3", "20.25"],
    "end": ["2.5", "14", "7.5", "21"],
    "label": ["owl", "fox", "owl", "wren"],
}
OPTIONAL = {"score": ["0.1", "0.85", "0.4", "0.99"], "present": ["yes", "no", "yes", "unsure"]}
ADDED = {
    "notes": ["far", "", "rain, wind", ""],
    "id": ["1", "2", "3", "4"],
    "latitude": ["52.1"] * 4,
    "date": ["2026-05-01"] * 4,
    "kit": ["Zoom", "Zoom", "Tascam", "Tascam"],
    "wind": ["0.5", "3.5", "2", "7"],
    "juvenile": ["0", "1", "0", "0"],
    "time": ["4.5", "30", "2", "9"],
    "offset": ["100", "200", "0", "50"],
    "model version": ["2.4"] * 4,
    "": ["", "", "", ""],
}
SYNONYMS = {
    "file": ["File Name", "sound.files", "path", "Recording"],
    "start": ["onset", "t_min", "Begin (s)", "startTime"],
    "end": ["t_max", "Stop (s)", "END_TIME"],
    "label": ["Species", "class", "Common name"],
    "score": ["Confidence", "det_prob"],
    "present": ["Correct", "valid"],
}
UNKNOWN_NAMES = ["Spalte", "été", "V7", "col_3"]


def as_text(columns):
    text = io.StringIO()
    csv.writer(text).writerows(zip(*([name, *cells] for name, cells in columns), strict=True))
    return text.getvalue()


@settings(max_examples=100, deadline=None, derandomize=True, phases=[Phase.generate])
@given(data=st.data())
def test_changed_columns_give_the_same_answers_or_a_refusal_that_names_one(tmp_path_factory, said, data):
    path = tmp_path_factory.getbasetemp() / "changed.csv"
    valid = VALID | {name: OPTIONAL[name] for name in data.draw(st.sets(st.sampled_from(sorted(OPTIONAL))))}
    path.write_text(as_text(valid.items()), "utf-8")
    wanted = said(read_table(path))

    names = {name: data.draw(st.sampled_from([name, *SYNONYMS[name]])) for name in sorted(valid)}
    renamed = data.draw(st.lists(st.sampled_from(sorted(valid)), max_size=2, unique=True))
    strange = dict(zip(renamed, data.draw(st.permutations(UNKNOWN_NAMES)), strict=False))
    added = data.draw(st.lists(st.sampled_from(sorted(ADDED)), max_size=3, unique=True))
    assume(not ("offset" in added and names["start"] == "onset" and "end" in strange))  # a usual pair
    columns = [((names | strange)[name], valid[name]) for name in names] + [
        (name, ADDED[name]) for name in added
    ]
    path.write_text(as_text(data.draw(st.permutations(columns))), "utf-8")
    note(path.read_text("utf-8"))
    try:
        table = read_table(path)
    except TableRefused as refusal:
        assert any(repr(name) in refusal.reason for name in [*strange.values(), *added])
    else:
        assert said(table) == wanted
        assert {*table.columns, *table.passed_over} == {name for name, _ in columns if name}
