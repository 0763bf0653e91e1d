"""Where rows land, and that --complete claims nothing where one did not."""

import json

import numpy as np
import pytest
import soundfile

import earmark
from earmark.formats import TableRefused

RAVEN = "Selection\tChannel\tBegin Time (s)\tEnd Time (s)\tBegin File\tFile Offset (s)\tSpecies"
FILES = ["pond/x.wav", "pond/a.wav", "pond/b.wav", "ridge/x.wav", "ridge/my call (1).wav"]


@pytest.fixture
def field(tmp_path):
    """Five recordings of ten seconds, in windows of two."""
    windows = [(file, start_s, start_s + 2) for file in FILES for start_s in range(0, 10, 2)]
    vectors = np.random.default_rng(0).normal(size=(len(windows), 4))
    with earmark.Project.from_vectors(tmp_path / "field", vectors, windows, audio_folder=tmp_path) as project:
        yield project


@pytest.mark.parametrize("column", ["site", "Station ID", "folder", "directory"])
def test_a_site_or_folder_column_chooses_between_recordings_of_one_name(field, table, exported, column):
    rows = ["Ridge,x.wav,2,4,owl", "pond,x.wav,4,6,fox", "ridge,a.wav,0,2,owl"]
    summary = field.import_tables(table(*rows, header=f"{column},file,start,end,label"))
    assert exported(field) == ["pond/x.wav 4-6 fox", "ridge/x.wav 2-4 owl"]
    assert [problem.where for problem in summary.problems] == ["line 4"]


@pytest.mark.parametrize(
    ("header", "row", "role"),
    [
        ("Ort,file,start,end,label", "ridge,a.wav,2,4,owl", "site"),
        ("Ort,start,end,label", "b,2,4,owl", "file"),
    ],
)
def test_a_column_of_the_projects_sites_or_files_is_never_passed_over(field, table, header, row, role):
    with pytest.raises(TableRefused, match=f"--column {role}=Ort"):
        field.import_tables(table(row, header=header, name="a.csv"))


@pytest.mark.parametrize(
    "row",
    ["x.wav,6,8,owl,", ",6,8,owl,", "pond/xx.wav,6,8,owl,", "pond/x.wav,6,8,,", "pond/x.wav,6,8,owl,dunno",
     "pond/x.wav,6,8,owl,pending", "pond/x.wav,6,8,???,yes", "pond/x.wav,6,8,owl?,yes"],
)  # fmt: skip
def test_complete_claims_no_absence_where_a_row_was_not_placed_or_understood(field, table, row):
    labels = table("pond/x.wav,0,2,owl,yes", row, header="file,start,end,label,correct")
    field.import_tables(labels, complete=True)
    account = field.account()
    (owl,) = account.classes
    assert account.verdict(field.clip("pond/x.wav", 0, 2).stretch, owl.id) == "yes"
    assert account.verdict(field.clip("pond/x.wav", 6, 8).stretch, owl.id) in (None, "unsure")


def test_a_selection_goes_on_in_the_next_file(field, table, exported):
    field.import_tables(
        table("1\t1\t8\t14\ta.wav\t8\towl", "2\t1\t18\t19\tb.wav\t8\towl", header=RAVEN), complete=True
    )
    in_b = ["pond/b.wav 0-4 owl", "pond/b.wav 4-8 -owl", "pond/b.wav 8-9 owl"]
    assert exported(field) == ["pond/a.wav 0-8 -owl", "pond/a.wav 8-10 owl", *in_b]


def test_a_project_of_one_channel_takes_and_writes_only_that_channel(table, exported, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.random.default_rng(0).normal(0, 0.1, (8 * 8000, 2)), 8000)
    with earmark.Project.create(tmp_path / "right", embedder="spectral", channel=2) as project:
        project.index([tmp_path / "a.wav"], workers=1)
        rows = ["1\t1\t0\t2\ta.wav\t0\towl", "2\t2\t4\t6\ta.wav\t4\towl"]
        (problem,) = project.import_tables(table(*rows, header=RAVEN), complete=True).problems
        assert "channel 1" in problem.reason
        assert exported(project) == ["a.wav 2-4 -owl", "a.wav 4-6 owl", "a.wav 6-8 -owl"]
        project.export_labels(tmp_path / "out.txt", format="raven")
    written = (tmp_path / "out.txt").read_text().splitlines()[1].split("\t")
    assert (written[2], written[5:7]) == ("2", ["0.0", "4000.0"])


def test_an_upload_that_label_studio_renamed_is_found(field, exported, tmp_path):
    result = {"value": {"start": 2, "end": 4, "labels": ["owl"]}}
    task = {"data": {"audio": "/data/upload/3/0a1b2c3d-my_call_1.wav"}, "annotations": [{"result": [result]}]}
    (tmp_path / "tasks.json").write_text(json.dumps([task]))
    field.import_tables(tmp_path / "tasks.json")
    assert exported(field) == ["ridge/my call (1).wav 2-4 owl"]


def test_birdnets_reviewed_clips_land_on_the_recordings_that_they_were_cut_from(field, exported, tmp_path):
    for name in ("Positive/0.912_1_a_3.0s_6.0s", "Negative/0.412_2_b_0.0s_3.0s", "0.350_3_b_6.0s_9.0s"):
        (tmp_path / "segments/Wren" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"segments/Wren/{name}.wav").touch()
    assert field.import_tables(tmp_path / "segments").suggested == {"Wren": 1}
    assert exported(field) == ["pond/a.wav 3-6 Wren", "pond/b.wav 0-3 -Wren"]


def test_birdnets_training_folders(exported, tmp_path):
    files = ["-owl/a.wav", "Background/b.wav", "fox/c.wav", "owl,fox/d.wav"]
    for file in files:
        (tmp_path / "train" / file).parent.mkdir(parents=True)
        (tmp_path / "train" / file).touch()
    windows, folder = [(file, 0, 3) for file in files], tmp_path / "train"
    with earmark.Project.from_vectors(tmp_path / "p", np.eye(4), windows, audio_folder=folder) as project:
        project.import_tables(folder)
        assert sorted(each.split("0-3 ")[1] for each in exported(project)) == [
            "-fox -owl",
            "-owl",
            "fox",
            "fox",
            "owl",
        ]
        project.undo_import()
        project.add_class("background")
        assert project.import_tables(folder).labels["Background"] == 1


def test_the_order_of_rows_changes_nothing(field, table, exported):
    rows = [
        "pond/a.wav,0,4,owl,yes",
        "pond/a.wav,0,4,owl,no",
        "pond/a.wav,2,8,fox,yes",
        "pond/a.wav,4,6,fox,no",
    ]
    results = []
    for ordered in (rows, rows[::-1]):
        field.import_tables(table(*ordered, header="file,start,end,label,present"))
        results.append(exported(field))
        field.undo_import()
    assert results[0] == results[1]
    assert "pond/a.wav 0-4 ?owl" in results[0]
