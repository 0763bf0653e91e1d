import csv
import shutil
from pathlib import Path

import numpy as np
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
