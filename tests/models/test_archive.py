"""`predict --resume` and `--watch`, and the record that they keep."""

import json
import os
import shutil
import threading

import numpy as np
import openpyxl
import pytest
import soundfile

from earmark.errors import EarmarkError
from earmark.project.portable import archive, watching
from earmark.project.portable.reading import read_predictions

FILES = [f"{site}/20260501_000000.wav" for site in ("marsh", "ridge", "yard")]


@pytest.fixture
def season(survey, tmp_path):
    """Three recordings of two events each."""
    for file in FILES:
        (tmp_path / "season" / file).parent.mkdir(parents=True)
        shutil.copy2(survey.folder / file, tmp_path / "season" / file)
    return tmp_path / "season"


@pytest.fixture
def predict(loaded, season, tmp_path):
    def predict(output="events.csv", source=season, **options):
        return loaded.predict_to(tmp_path / output, source, workers=1, **options)

    return predict


@pytest.mark.parametrize(("format", "by"), [("csv", "event"), ("raven", "event"), ("csv", "file")])
def test_resume_mends_a_kill_at_any_byte(predict, tmp_path, format, by):
    table, journal = tmp_path / "events.csv", tmp_path / "events.csv.searched.jsonl"
    assert predict(format=format, by=by).rows == (3 if by == "file" else 6)
    whole_table, whole_journal = table.read_bytes(), journal.read_bytes()
    line_ends = np.cumsum([len(line) for line in whole_journal.splitlines(keepends=True)])
    rng = np.random.default_rng(0)
    for done in range(4):
        # A recording's rows are written after its line of the journal, and before the next line.
        later = [whole_table.find(file.encode()) for file in FILES[done:]]
        rows_end = whole_table.rfind(b"\n", 0, later[0]) + 1 if later else len(whole_table)
        torn = rng.integers(1, 200) if later else 0
        journal.write_bytes(whole_journal[: line_ends[done] + torn])
        table.write_bytes(whole_table[: rows_end - rng.integers(0, 40)])
        summary = predict(format=format, by=by, resume=True)
        assert (summary.new_recordings, summary.notes) == (3 - done, [])
        assert (table.read_bytes(), journal.read_bytes()) == (whole_table, whole_journal)


def test_a_resumed_table_is_that_of_one_run_whatever_became_of_the_files(predict, season, rows, tmp_path):
    for site in ("ridge", "yard"):
        shutil.move(season / site, tmp_path / site)
    predict()
    assert {row["site"] for row in rows(tmp_path / "events.csv")} == {""}

    samples, rate_hz = soundfile.read(tmp_path / FILES[2])
    shutil.move(tmp_path / "ridge", season)
    (season / "yard").mkdir()
    soundfile.write(season / FILES[2], samples[: 10 * rate_hz], rate_hz)
    assert predict(resume=True).new_recordings == 2

    soundfile.write(season / FILES[2], samples, rate_hz)
    (season / "ridge").rename(season / "hill")
    shutil.copytree(season / "marsh", season / "a backup")
    summary = predict(resume=True)
    assert (summary.new_recordings, [each.file for each in summary.skipped]) == (
        1,
        ["a backup/20260501_000000.wav"],
    )
    predict("fresh.csv")
    assert sorted(map(str, rows(tmp_path / "events.csv"))) == sorted(map(str, rows(tmp_path / "fresh.csv")))

    shutil.rmtree(season / "hill")
    assert predict(resume=True).rows == 6


def test_resume_refuses_other_settings_and_keeps_an_edited_table(predict, rows, tmp_path):
    table = tmp_path / "events.csv"
    predict()
    with pytest.raises(EarmarkError, match="another --edges, --gap"):
        predict(resume=True, gap_s=3)
    header, _, *others = table.read_bytes().splitlines(keepends=True)
    table.write_bytes(edited := b"".join([header, *others]))
    found = read_predictions(table)
    assert (len(found), len(found.recordings), "was changed" in found.notes[0]) == (5, 3, True)

    assert "events-edited.csv" in predict(resume=True).notes[0]
    assert ((tmp_path / "events-edited.csv").read_bytes(), len(rows(table))) == (edited, 6)
    (tmp_path / "events.csv.searched.jsonl").unlink()
    with pytest.raises(EarmarkError, match="lists what was searched"):
        predict(resume=True)
    with pytest.raises(EarmarkError, match="hours that were searched are unknown"):
        read_predictions(table)


def test_workbooks_and_tracks_are_resumed_too(predict, season, tmp_path):
    shutil.move(season / "yard", tmp_path)
    predict("events.xlsx")
    predict("tracks", format="audacity")
    shutil.move(tmp_path / "yard", season)
    assert predict("events.xlsx", resume=True).notes == []
    assert predict("tracks", format="audacity", resume=True).new_recordings == 1
    assert len(list(openpyxl.load_workbook(tmp_path / "events.xlsx").active.rows)) == 1 + 6
    assert len(list((tmp_path / "tracks").glob("*/*.txt"))) == 3


@pytest.mark.parametrize(
    ("output", "format", "cause"),
    [
        ("season", "csv", "it is a folder"),
        ("season", "audacity", "not an empty folder"),
        ("one.txt", "audacity", "a file of labels for each recording"),
        (f"season/{FILES[0]}/events.csv", "csv", "Cannot write"),
    ],
)
def test_an_output_that_cannot_be_written_is_refused_before_the_work(predict, output, format, cause):
    progress = []
    with pytest.raises(EarmarkError, match=cause):
        predict(output, format=format, on_progress=progress.append)
    assert not progress


def test_a_run_that_finds_no_audio_leaves_the_old_table(predict, tmp_path):
    (tmp_path / "events.csv").write_text("last year")
    (tmp_path / "empty").mkdir()
    with pytest.raises(EarmarkError, match="Found no audio"):
        predict(source=tmp_path / "empty")
    assert sorted(os.listdir(tmp_path)) == ["empty", "events.csv", "season"]  # noqa: PTH208
    assert (tmp_path / "events.csv").read_text() == "last year"


@pytest.mark.parametrize("suffix", [".wav", ".flac"])
def test_watch_waits_until_a_file_is_whole(predict, season, rows, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(watching, "SETTLE_S", 0)
    monkeypatch.setattr(archive, "_LOOK_EVERY_S", 0.01)
    late = (season / FILES[2]).with_suffix(suffix)
    samples, rate_hz = soundfile.read(season / FILES[2])
    (season / FILES[2]).unlink()
    soundfile.write(late, samples, rate_hz)
    whole = late.read_bytes()
    late.write_bytes(whole[: len(whole) // 2])
    stop, seen = threading.Event(), []

    def on_file(searched):
        seen.append((searched.recording.duration_s, len(rows(tmp_path / "events.csv"))))
        if len(seen) == 2:
            with pytest.raises(EarmarkError, match="Another command"):
                predict(resume=True)
            late.write_bytes(whole)
        if len(seen) == 3:
            stop.set()

    (patience := threading.Timer(120, stop.set)).start()
    summary = predict(watch=True, stop=stop, on_file=on_file)
    patience.cancel()
    assert (seen, summary.recordings) == ([(30, 2), (30, 4), (30, 6)], 3)


def test_faults_are_reported_by_recording_and_site_and_are_not_effort(model, season, run, tmp_path):
    samples, rate_hz = soundfile.read(season / FILES[0])
    samples[: 10 * rate_hz] = 0
    soundfile.write(season / FILES[0], samples, rate_hz)
    for name in ("dead 1.wav", "dead 2.wav"):
        soundfile.write(season / "yard" / name, np.full(20 * rate_hz, 0.25), rate_hz)
    found = json.loads(run("predict", model, season, "--workers", 1, "--json").out)
    assert {each["file"]: each["trouble_s"] for each in found["troubled"]} == {
        FILES[0]: {"silence": 10},
        "yard/dead 1.wav": {"flat line": 20},
        "yard/dead 2.wav": {"flat line": 20},
    }
    assert {each["site"]: each["heard_s"] for each in found["sites"]} == {
        "marsh": 20,
        "ridge": 30,
        "yard": 30,
    }
    assert "yard: flat line 40 s, of 1.2 minutes" in run("predict", model, season, "--resume").out
    assert sum(each.heard_s for each in read_predictions(tmp_path / "events.csv").recordings) == 80


def test_python_writes_the_same_table_and_record(predict, loaded, season, tmp_path):
    predict()
    loaded.predict(season, workers=1).write(tmp_path / "python.csv")
    for ending in (".csv", ".csv.searched.jsonl"):
        assert (tmp_path / f"python{ending}").read_bytes() == (tmp_path / f"events{ending}").read_bytes()
