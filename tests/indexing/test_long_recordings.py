"""A long recording can be labelled while it is being embedded, and a stopped run carries on inside it."""

import threading

import pytest

import earmark
from earmark.project.indexing import opening, run


@pytest.fixture
def long_project(record, no_processes, monkeypatch, tmp_path):
    monkeypatch.setattr(run, "_COMMIT_EVERY_S", 0)
    monkeypatch.setattr(run, "_REPORT_EVERY_S", 0)
    monkeypatch.setattr(opening, "_OPENING_S", 70)
    monkeypatch.setattr(opening, "_LONG_S", 100)
    with earmark.Project.create(tmp_path / "long", embedder="spectral") as project:
        yield project


@pytest.mark.parametrize("suffix", ["wav", "mp3"])
def test_answers_and_vectors_from_the_first_minutes_stand(long_project, record, new, vectors, suffix):
    path = record(f"20240531_220000.{suffix}", 0, seconds=301)
    project, sizes = long_project, []
    project.set_classes(["frog"])
    for enough in (30, 90):
        stop = threading.Event()

        def label(_, stop=stop, enough=enough):
            if (size := len(project.pool)) and size not in sizes:
                sizes.append(size)
                project.answer(project.next_clip(), [])
            if size >= enough:
                stop.set()

        assert project.index(path.parent, on_progress=label, stop=stop).stopped
        assert project.partial
        assert project.clip(path).recording.heard_s == 2 * len(project.pool) < 300
    assert sizes[0] == 30
    first_row = project.clip(path).recording.first_row
    summary = project.index()
    whole = project.clip(path).recording
    assert (summary.removed, project.partial, whole.first_row) == (0, False, first_row)
    assert {answer.clip.recording for answer in project.answers()} == {whole}
    assert whole.heard_s == pytest.approx(301, abs=0.2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(opening, "_LONG_S", 1000)
        assert vectors(project) == vectors(new())


def test_a_recording_that_breaks_midway_leaves_no_rows(long_project, record):
    path = record("a.wav", 0, seconds=400)
    record("b.wav", 1)

    def cut_short(_):
        if len(long_project.pool) >= 60 and path.stat().st_size > 10**6:
            path.write_bytes(path.read_bytes()[: 10**6])

    long_project.index(path.parent, on_progress=cut_short)
    assert [each.file for each in long_project.skipped_files()] == ["a.wav"]
    assert (len(long_project.pool), long_project.partial) == (2, False)
