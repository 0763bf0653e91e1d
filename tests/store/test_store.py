import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import earmark
from earmark.audio import Windowing
from earmark.project.core.settings import Settings
from earmark.project.core.workspace import Workspace
from earmark.store import Recording, schema, shards
from earmark.store.codec import Codec
from earmark.store.database import Database


def sql(project, statement):
    with closing(sqlite3.connect(project.folder / "earmark.sqlite")) as database, database:
        return database.execute(statement).fetchall()


def test_a_project_from_a_newer_release_is_refused_untouched(project, run):
    sql(project, "PRAGMA user_version = 999")
    before = {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()}
    outcome = run("status")
    assert (outcome.status, "newer Earmark" in outcome.err) == (1, True)
    assert {path: path.read_bytes() for path in project.folder.rglob("*") if path.is_file()} == before


def test_a_migration_applies_whole_or_not_at_all(project, monkeypatch):
    released = list(schema.STEPS)
    monkeypatch.setattr(schema, "STEPS", [*released, ["CREATE TABLE added (x)", "NOT SQL"]])
    with pytest.raises(earmark.EarmarkError):
        earmark.Project.open(project.folder)
    assert sql(project, "PRAGMA user_version") == [(len(released),)]
    monkeypatch.setattr(schema, "STEPS", [*released, ["CREATE TABLE added (x)"]])
    assert earmark.Project.open(project.folder).status().recordings == 12
    assert sql(project, "PRAGMA user_version") == [(len(released) + 1,)]


def test_a_commit_asks_for_a_flush_that_reaches_the_disk_on_macos_too(project):
    with closing(Database(project.folder / "earmark.sqlite")) as database:
        assert (database.value("PRAGMA synchronous"), database.value("PRAGMA fullfsync")) == (2, 1)


def test_the_answer_log_cannot_be_rewritten(project):
    project.set_classes(["whistle"])
    project.answer(project.next_clip(), [])
    project.undo()
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        sql(project, "DELETE FROM answers")
    assert sql(project, "SELECT count(*) FROM answers") == [(1,)]


def test_a_damaged_database_is_named_without_a_traceback(project, run):
    (project.folder / "earmark.sqlite").write_bytes(b"not a database" * 100)
    outcome = run("status")
    assert (outcome.status, "earmark.sqlite" in outcome.err, "backup" in outcome.err) == (1, True, True)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 300), st.integers(1, 9), st.floats(1e-6, 1e6))
def test_rows_keep_each_number_to_half_a_step_and_multiply_as_decoded(width, columns, size):
    rng = np.random.default_rng(width)
    codec = Codec(np.zeros(width, np.float32), rng.uniform(0.5, 2, width).astype(np.float32))
    vectors = (rng.normal(size=(70, width)) * size).astype(np.float32)
    weights = rng.normal(size=(width, columns)).astype(np.float32)
    rows = codec.encode(vectors)
    steps = np.abs(vectors / codec.spread).max(axis=1, keepdims=True) / 127
    assert (np.abs(codec.decode(rows) - vectors) <= 0.501 * steps * codec.spread).all()
    exact = codec.decode(rows) @ weights
    np.testing.assert_allclose(codec.dot(rows, weights), exact, atol=1e-3 * np.abs(exact).max())


def test_the_pool_reads_across_shards_and_past_dropped_and_uncommitted_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_ROWS", 8)
    project = Workspace(tmp_path)
    project.store.vectors.reset(np.zeros(3), np.ones(3))
    project.store.state.set("settings", Settings(None, Windowing(2.0, 2.0, None, 1.0), (3,)).to_json())
    parts = np.split(np.arange(90, dtype=np.float32).reshape(30, 3), [5, 12, 25])
    with project.store.vectors.writer() as writer:
        for number, vectors in enumerate(parts):
            writer.append(-vectors)
            writer.abandon()
            writer.append(vectors)
            writer.finish(Recording(Path(f"{number}.wav"), 0, 0, str(number), 2.0 * len(vectors), 8000, 1))
            if number < 3:
                writer.commit()
                assert len(project.pool) == sum(map(len, parts[: number + 1]))
    project.store.recordings.update(2, standing="replaced")
    kept = np.concatenate([parts[0], parts[2]])
    np.testing.assert_allclose(project.pool.take(np.arange(len(project.pool))), kept, atol=0.3)
    np.testing.assert_allclose(project.pool.dot(2, 18, np.eye(3, dtype=np.float32)), kept[2:], atol=0.3)
