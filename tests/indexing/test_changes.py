import json
import os
import shutil

import numpy as np
import pytest
import soundfile

from earmark import EarmarkError

pytestmark = pytest.mark.usefixtures("no_processes")


def answered(project):
    return [answer.clip.file for answer in project.answers()]


def skipped(project):
    return {file: reason for file, reason, _ in project.store.recordings.skipped()}


def test_only_what_is_new_is_embedded_and_a_bad_file_is_tried_again(small, record, tmp_path):
    (tmp_path / "audio/pond/c.wav").touch()
    record("marsh/a.wav", 8)
    assert small.index(workers=1).indexed == 1
    assert "empty" in skipped(small)["pond/c.wav"]
    record("pond/c.wav", 9)
    assert small.index(workers=1).indexed == 1
    assert (skipped(small), small.status().recordings, small.partial) == ({}, 6, False)


def test_a_moved_folder_is_found_again_without_embedding(small, vectors, tmp_path):
    before = vectors(small)
    moved = shutil.copytree(tmp_path / "audio", tmp_path / "disk/survey", copy_function=shutil.copy)
    shutil.rmtree(tmp_path / "audio")
    with pytest.raises(EarmarkError, match="earmark index NEW_PLACE"):
        small.index()
    summary = small.index(moved, workers=1)
    assert (summary.moved, summary.indexed, skipped(small)) == (4, 0, {})
    assert vectors(small) == before
    assert small.answers()[0].clip.path == moved / "pond/a.wav"


def test_answers_follow_two_files_that_swap_names(small, vectors, tmp_path):
    before, pond = vectors(small), tmp_path / "audio/pond"
    for old, new in (("a", "x"), ("b", "a"), ("x", "b")):
        (pond / f"{old}.wav").rename(pond / f"{new}.wav")
    small.index(workers=1)
    assert answered(small) == ["pond/b.wav"]
    assert vectors(small) == before | {"pond/a.wav": before["pond/b.wav"], "pond/b.wav": before["pond/a.wav"]}


def test_a_replaced_file_gets_new_vectors_and_its_answers_wait(small, record, vectors):
    before = vectors(small)
    record("pond/a.wav", 7)
    small.index(workers=1)
    assert vectors(small)["pond/a.wav"] != before["pond/a.wav"]
    assert small.clip("pond/a.wav").recording.id != small.store.answers.standing()[0].recording_id
    record("old/a.wav", 0)
    small.index(workers=1)
    assert answered(small) == ["old/a.wav"]


def test_an_edit_that_the_fingerprint_misses_still_renews_the_vectors(small, vectors, tmp_path):
    before = vectors(small)
    with soundfile.SoundFile(tmp_path / "audio/pond/a.wav", "r+") as sound:
        sound.write(np.zeros(4000))
    small.index(workers=1)
    assert vectors(small)["pond/a.wav"] != before["pond/a.wav"]
    assert answered(small) == ["pond/a.wav"]


def test_a_copy_is_counted_once_and_a_near_twin_is_not_a_copy(small, vectors, tmp_path):
    pond = tmp_path / "audio/pond"
    shutil.copy(pond / "a.wav", pond / "copy.wav")
    for seed, name in enumerate(["twin.wav", "triplet.wav"]):
        with soundfile.SoundFile(shutil.copy(pond / "a.wav", pond / name), "r+") as sound:
            sound.write(np.full(4000, seed / 4))
    for expected in (2, 0):
        assert small.index(workers=1).indexed == expected
        assert list(skipped(small)) == ["pond/copy.wav"]
    (pond / "copy.wav").unlink()
    before = vectors(small)
    summary = small.index((tmp_path / "audio").rename(tmp_path / "moved"), workers=1)
    assert (summary.indexed, vectors(small), answered(small)) == (0, before, ["pond/a.wav"])


def test_an_unplugged_drive_loses_nothing_but_a_deleted_file_is_set_aside(small, vectors, tmp_path):
    before = vectors(small)
    (tmp_path / "audio/pond").rename(tmp_path / "away")
    (tmp_path / "audio/ridge/b.wav").unlink()
    del before["ridge/b.wav"]
    assert small.index().removed == 1
    assert (vectors(small), list(skipped(small))) == (before, ["pond"])
    (tmp_path / "away").rename(tmp_path / "audio/pond")
    assert (small.index().indexed, skipped(small), answered(small)) == (0, {}, ["pond/a.wav"])
    shutil.rmtree(tmp_path / "audio/ridge")
    small.index(forget_missing=True)
    assert sorted(vectors(small)) == ["pond/a.wav", "pond/b.wav"]


def test_new_settings_keep_every_answer_but_wait_for_the_audio(small, run, tmp_path):
    (tmp_path / "audio").rename(tmp_path / "away")
    assert run("index", "--window", 1).status == 1
    assert small.status().windows == 8
    (tmp_path / "away").rename(tmp_path / "audio")
    assert run("index", "--window", 1, "--embedder", "mfcc", "--workers", 1).status == 0
    assert (small.status().windows, small.status().embedder, answered(small)) == (16, "mfcc", ["pond/a.wav"])


@pytest.mark.skipif(os.name == "nt", reason="a mapped file cannot be changed")
def test_a_damaged_shard_is_rebuilt(small, vectors):
    before = vectors(small)
    (shard,) = (small.folder / "vectors").iterdir()
    shard.write_bytes(bytes(100) + shard.read_bytes()[100:-100])
    assert small.index(workers=1).indexed == 2
    assert vectors(small) == before


def test_the_user_is_told_how_many_answers_a_replaced_or_deleted_file_sets_aside(
    small, record, run, tmp_path
):
    small.answer(small.clip("pond/a.wav", 2, 4), [])
    small.answer(small.clip("ridge/a.wav", 0, 2), [])
    record("pond/a.wav", 7)
    record("pond/b.wav", 8)
    (tmp_path / "audio/ridge/a.wav").unlink()
    outcome = run("index")
    assert "Set aside 3 recordings" in outcome.out
    assert "pond/a.wav now holds other audio, so its 2 answers are set aside" in outcome.err
    assert "ridge/a.wav is gone, so its answer is set aside" in outcome.err
    assert "pond/a.wav was replaced: 2 answers" in run("status").out
    record("pond/a.wav", 0)
    small.index()
    listed = json.loads(run("status", "--json").out)["set_aside"]
    assert [(each["file"], each["cause"], each["answers"]) for each in listed] == [
        ("ridge/a.wav", "deleted", 1)
    ]


@pytest.mark.parametrize(
    ("name", "unfinished_name", "is_full_size"),
    [
        ("x.wav", "x.wav", False),
        ("x.wav", "x.wav", True),
        ("x.wav", "x.wav.part", False),
        ("x.flac", "x.flac", False),
        ("x.mp3", "x.mp3", False),
        ("x.ogg", "x.ogg", False),
    ],
)
def test_answers_on_a_file_that_was_still_being_copied_are_kept(
    new, record, name, unfinished_name, is_full_size
):
    path = record(f"pond/{name}", 1, seconds=39)
    data = path.read_bytes()
    path.unlink()
    unfinished = path.with_name(unfinished_name)
    unfinished.write_bytes(data[: len(data) // 2 + 101].ljust(len(data) * is_full_size, b"\0"))
    project = new()
    project.set_classes(["frog"])
    project.answer(project.clip(unfinished, 2, 4), ["frog"])
    unfinished.rename(path).write_bytes(data)
    summary = project.index()
    assert (summary.indexed, summary.removed, project.status().windows, project.status().faults) == (
        1,
        0,
        20,
        [],
    )
    assert project.answers()[0].clip.recording == project.clip(path).recording


def test_a_longer_file_of_other_audio_is_not_taken_for_a_finished_copy(small, record):
    record("pond/a.wav", 7, seconds=9)
    assert [each.answers for each in small.index().set_aside] == [1]


def test_a_file_that_is_touched_or_retagged_keeps_its_vectors_but_not_one_edited_and_renamed(small, record):
    before = small.pool.fingerprint
    os.utime(record("pond/a.wav", 0), (1, 1))
    record("pond/b.wav", 1, guan=b"Timestamp: 2024-05-31T22:39:11")
    assert (small.index().indexed, small.pool.fingerprint) == (0, before)
    assert small.clip("pond/b.wav").clock.hour == 22
    path = small.clip("pond/a.wav").path
    with soundfile.SoundFile(path.rename(path.with_name("clean.wav")), "r+") as sound:
        sound.write(np.zeros(4000))
    assert (small.index().indexed, answered(small)) == (1, ["pond/clean.wav"])


@pytest.mark.parametrize("copy", ["best/owl.wav", "backup/20240531_000000.wav", "all/20240531_000000.wav"])
def test_an_original_counts_and_not_its_copy_whichever_is_met_first(new, record, copy):
    os.utime(record("pond/20240531_000000.wav", 1), (1e9, 1e9))
    record("ridge/20240531_000000.wav", 2)
    record(copy, 1)
    project = new()
    for _ in range(2):
        assert [site.site for site in project.status().sites] == ["pond", "ridge"]
        assert list(skipped(project)) == [copy]
        assert project.index().indexed == 0


def test_there_is_a_way_back_from_one_channel_to_the_average(new, record, run):
    record("a.wav", 0, samples=np.random.default_rng(0).normal(0, 0.1, (16_000, 2)))
    project = new()
    average = project.pool.take(np.array([0]))
    assert run("index", "--channel", 2).status == 0
    assert "channel 2" in run("status").out
    assert run("index", "--channel", "left").status == 2
    assert run("index", "--channel", "average").status == 0
    np.testing.assert_array_equal(project.pool.take(np.array([0])), average)
    assert project.configure(channel=1)
    assert project.configure(channel="average")
    assert project.windowing.channel is None
