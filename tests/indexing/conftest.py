import numpy as np
import pytest
import soundfile

import earmark


@pytest.fixture
def record(tmp_path):
    """Write noise that differs with the seed, below `tmp_path / "audio"`."""

    def record(name, seed, seconds=4, rate_hz=8000):
        (path := tmp_path / "audio" / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, np.random.default_rng(seed).normal(0, 0.1, int(seconds * rate_hz)), rate_hz)
        return path

    return record


@pytest.fixture
def small(record, tmp_path):
    """A project of two sites with two recordings each, and one answer about pond/a.wav."""
    for seed, name in enumerate(["pond/a.wav", "pond/b.wav", "ridge/a.wav", "ridge/b.wav"]):
        record(name, seed)
    with earmark.Project.create(tmp_path / "earmark-project", embedder="spectral") as project:
        project.index(tmp_path / "audio", workers=1)
        project.set_classes(["frog"])
        project.answer(project.clip("pond/a.wav", 0, 2), ["frog"])
        yield project


@pytest.fixture(scope="session")
def vectors():
    def vectors(project):
        """Each recording's stored vectors, in the order of their rows."""
        pool = project.pool
        return {
            recording.file: pool.take(np.array(pool.rows_of(recording.id))).tobytes()
            for recording in project.store.recordings.indexed()
        }

    return vectors
