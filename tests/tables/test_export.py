import csv
import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import soundfile

import earmark
from earmark.formats import WRITTEN
from earmark.project.tables.clip_files import safe_name

MARSH, YARD = "marsh/20260501_000000.wav", "yard/20260501_000000.wav"
CLASSES = ["=owl", "frog; toad", "../CON"]


@pytest.fixture
def answered(project):
    project.set_classes(CLASSES)
    project.answer(project.clip(MARSH, 0, 2), ["=owl", "../CON"], person="A")
    project.answer(project.clip(MARSH, 2, 4), [])
    project.answer(project.clip(YARD, 0, 2), ["frog; toad"], unsure=["=owl"])
    for person, present in (("A", ["=owl"]), ("B", [])):
        project.answer(project.clip(YARD, 4, 6), present, person=person)
    project.skip(project.clip(YARD, 6, 8))
    project.undo(project.answer(project.clip(YARD, 8, 10), ["=owl"]))
    return project


@pytest.fixture
def fresh(indexed_survey, tmp_path):
    with earmark.Project.open(shutil.copytree(indexed_survey, tmp_path / "fresh")) as project:
        yield project


def verdicts(project):
    account = project.account()
    return {
        (each.stretch.recording_id, *part, *pair)
        for each in account.settled()
        for part in each.parts
        for pair in account.named(each.verdicts).items()
    }


def test_labels_come_back_with_every_yes_no_unsure_and_unknown(answered, fresh, run):
    answered.add_class("added later")
    run("export", "labels", "out.csv")
    run("import", "out.csv", "-p", fresh.folder)
    assert verdicts(fresh) == verdicts(answered)
    assert len(verdicts(fresh)) == 4 * 3


@pytest.mark.parametrize("format", WRITTEN)
def test_each_format_holds_every_yes_and_changes_nothing_when_imported_again(answered, fresh, run, format):
    before = verdicts(answered)
    assert run("export", "labels", "out", "--format", format).status == 0
    assert "Not used" not in run("import", "out").out
    assert verdicts(answered) == before
    run("import", "out", "-p", fresh.folder)
    ours, theirs = (
        {each for each in verdicts(project) if each[-1] == "yes"} for project in (answered, fresh)
    )
    assert (len(ours), ours) == (3, theirs)


def test_a_reader_that_knows_only_the_label_column_sees_only_what_was_heard(answered, run):
    run("export", "labels", "out.csv")
    rows = [row[:4] for row in csv.reader(Path("out.csv").read_text().splitlines()) if row[3]]
    assert rows == [
        ["file", "start", "end", "label"],
        [MARSH, "0.0", "2.0", "'=owl"],
        [MARSH, "0.0", "2.0", "../CON"],
        [YARD, "0.0", "2.0", "frog; toad"],
    ]


def test_an_export_never_replaces_a_recording_or_an_imported_table(answered, survey, run):
    table = shutil.copy(survey.folder / "events.csv", "mine.csv")
    run("import", table)
    for path in (table, survey.folder / MARSH, answered.folder / "earmark.sqlite"):
        assert "will not be replaced" in run("export", "labels", path).err
    assert "not an empty folder" in run("export", "clips", survey.folder).err


def test_clips_go_in_a_folder_for_each_class_with_a_table(answered, survey, run):
    assert run("export", "clips", "clips").out == "Wrote 3 clips to clips.\n"
    written = sorted(path.relative_to("clips").as_posix() for path in Path("clips").rglob("*.wav"))
    assert written == [
        "_._CON/marsh_20260501_000000_at0.000s.wav",
        "_owl/marsh_20260501_000000_at0.000s.wav",
        "frog; toad/yard_20260501_000000_at0.000s.wav",
        "none/marsh_20260501_000002_at2.000s.wav",
    ]
    samples, rate_hz = soundfile.read(f"clips/{written[-1]}")
    np.testing.assert_allclose(samples, soundfile.read(survey.folder / MARSH)[0][2 * rate_hz : 4 * rate_hz])

    with earmark.Project.create("next", embedder="spectral", window_s="file") as project:
        project.index(["clips"], workers=1)
        assert "was not indexed: the same audio as" in run("import", "clips", "-p", "next").out
        assert len(verdicts(project)) == 3 * 3
        assert sorted(project.classes) == sorted(CLASSES)


def test_no_clip_is_cut_from_a_file_that_is_gone_or_holds_other_audio(survey, run):
    marsh = shutil.copytree(survey.folder / "marsh", "marsh")
    with earmark.Project.create("earmark-project", embedder="spectral", window_s=10.0) as project:
        project.index([marsh], workers=1)
        project.set_classes(["owl"])
        gone, changed, *_ = paths = sorted(Path(marsh).iterdir())
        for path in paths:
            project.answer(project.clip(path, 0, 10), ["owl"])
        gone.replace(changed)
        exported = project.export_clips("clips")
    assert (exported.count, len(list(Path("clips/owl").iterdir()))) == (2, 2)
    assert ["missing" in exported.notes[0], "changed" in exported.notes[1]] == [True, True]


def test_classes_whose_safe_names_collide_get_different_folders(project, run):
    project.set_classes(["a/b", "A:B", "none", "labels.csv"])
    project.answer(project.clip(MARSH, 0, 2), project.classes)
    project.answer(project.clip(MARSH, 2, 4), [])
    run("export", "clips", "clips")
    names = {path.name for path in Path("clips").iterdir()}
    assert names == {"a_b", "A_B-2", "none", "none-2", "labels.csv-2", "labels.csv"}


@pytest.mark.parametrize(
    ("text", "name"),
    [("..", "__"), ("nul.x", "_nul.x"), ("COM1", "_COM1"), ("owl?.", "owl__"), ("猫" * 99, "猫" * 26)],
)
def test_names_are_safe_on_every_system(text, name):
    assert safe_name(text) == name


@pytest.mark.parametrize("format", ["csv", "raven", "audacity"])
def test_a_band_goes_in_and_out_as_it_was_given(project, fresh, table, run, format):
    rows = [f"{MARSH},1.25,2.5,owl,312.5,1800", f"{MARSH},1.25,2.5,owl,2000,3000", f"{MARSH},4,5,owl,,"]
    project.import_tables(table(*rows, header="file,start,end,label,low_hz,high_hz"))
    run("export", "labels", "out", "--format", format)
    fresh.import_tables("out")
    bands = [(each.start_s, each.end_s, each.low_hz, each.high_hz) for each in fresh.store.answers.standing()]
    assert sorted(bands, key=str) == [(1.25, 2.5, 2000, 3000), (1.25, 2.5, 312.5, 1800), (4, 5, None, None)]


def test_a_workbook_keeps_accents_and_comes_back_whole(answered, fresh, run):
    answered.rename_class("../CON", "Grünspecht")
    run("export", "labels", "out.xlsx")
    assert "Grünspecht" in [cell.value for cell in openpyxl.load_workbook("out.xlsx").active["D"]]
    fresh.import_tables("out.xlsx")
    assert verdicts(fresh) == verdicts(answered)


@pytest.fixture
def loud(tmp_path):
    """A project of one float recording that passes full scale, with one answer."""
    samples = np.random.default_rng(0).normal(0, 1, 20 * 8000).astype("f4")
    soundfile.write(tmp_path / "20260501_235950.wav", samples, 8000, "FLOAT")
    with earmark.Project.create(tmp_path / "loud", embedder="spectral") as project:
        project.index([tmp_path / "20260501_235950.wav"], workers=1)
        project.set_classes(["owl"])
        project.answer(project.clip("20260501_235950.wav", 12, 14), ["owl"])
        yield project, samples


def test_a_clip_keeps_its_peaks_and_has_its_own_start_time(loud, tmp_path):
    project, samples = loud
    project.export_clips(tmp_path / "clips", pad_s=0.5)
    (clip,) = (tmp_path / "clips").rglob("*.wav")
    np.testing.assert_array_equal(soundfile.read(clip, dtype="float32")[0], samples[92_000:116_000])
    assert "20260502_000001" in clip.name
    with earmark.Project.create(tmp_path / "next", embedder="spectral") as again:
        again.index([clip], workers=1)
        assert again.clip(clip, 0.5, 2.5).clock == datetime(2026, 5, 2, 0, 0, 2)
        again.import_tables(tmp_path / "clips")
        assert verdicts(again) == {(1, 0.5, 2.5, "owl", "yes")}


@pytest.mark.parametrize("fate", ["saved again", "deleted"])
def test_answers_are_exported_whatever_became_of_their_recording(loud, exported, tmp_path, fate):
    project, samples = loud
    recording = tmp_path / "20260501_235950.wav"
    soundfile.write(tmp_path / "other.wav", samples / 9, 8000)
    if fate == "deleted":
        recording.unlink()
    else:
        soundfile.write(recording, samples[::-1] / 8, 8000)
    assert exported(project) == ["20260501_235950.wav 12-14 owl"]
    project.index([tmp_path], workers=1)
    assert exported(project) == ["20260501_235950.wav 12-14 owl"]
    for format in WRITTEN:
        written = project.export_labels(tmp_path / f"{format}.txt", format=format)
        assert written.count == 1
        assert "changed or deleted" in written.notes[0]


def test_events_are_cut_with_padding(project, survey, table, run):
    known = [",".join(map(str, event)) for event in survey.events if not event[0].startswith("yard")]
    run("import", table(*known), "--complete")
    assert run("export", "clips", "clips", "--events", "--pad", "0.25").out == "Wrote 24 clips to clips.\n"
    rows = list(csv.DictReader(Path("clips/labels.csv").read_text().splitlines()))
    assert {(row["site"], row["confirmed"]) for row in rows} == {
        ("marsh", "yes"),
        ("ridge", "yes"),
        ("yard", "no"),
    }
    assert (rows[0]["start"], rows[0]["end"], soundfile.info(f"clips/{rows[0]['file']}").duration) == (
        "0.25",
        "1.25",
        1.5,
    )
    assert run("export", "clips", "more", "--pad", "-1").status == 2
