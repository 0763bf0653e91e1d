import os
import shutil

import numpy as np
import pytest
import soundfile

from earmark import EarmarkError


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


def test_the_users_table_outranks_folders_and_names(small, record, run, tmp_path):
    record("pond/20240531_223911.wav", 5)
    record("ridge/20240531_230000.wav", 6)
    rows = ["file,site,time", "20240531_223911.wav,Mill Pond,2024-06-01 04:00:00", "lost.wav,Fen,"]
    (tmp_path / "sites.csv").write_text("\n".join(rows))
    assert "lost.wav" in run("index", "--sites", "sites.csv", "--workers", 1).err
    small.index((tmp_path / "audio").rename(tmp_path / "moved"), workers=1)
    assert {each.file: each[7:11] for each in small.store.recordings.all() if each.clock} == {
        "pond/20240531_223911.wav": ("Mill Pond", "table", "2024-06-01T04:00:00", "table"),
        "ridge/20240531_230000.wav": ("ridge", "folder", "2024-05-31T23:00:00", "name"),
    }
