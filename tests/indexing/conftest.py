from concurrent.futures import Future

import numpy as np
import pytest
import soundfile

import earmark
from earmark.project.indexing import updating
from earmark.workers import Workers


class InThisProcess(Workers):
    def share(self, value):
        return value

    def submit(self, function, *args):
        future = Future()
        future.set_result(function(*args))
        return future


@pytest.fixture
def no_processes(monkeypatch):
    """Index without starting a worker, which takes far longer than the tests' own audio."""
    monkeypatch.setattr(updating, "open_workers", lambda *_, **__: InThisProcess(1))


@pytest.fixture
def new(tmp_path, no_processes):
    """Make a project and index `tmp_path / "audio"` in it."""
    projects = []

    def new(name="earmark-project", below="", **options):
        projects.append(earmark.Project.create(tmp_path / name, embedder="spectral", **options))
        projects[-1].index(tmp_path / "audio" / below)
        return projects[-1]

    yield new
    for project in projects:
        project.close()


@pytest.fixture
def record(tmp_path):
    """Write noise that differs with the seed, below `tmp_path / "audio"`."""

    def record(name, seed, seconds=4, rate_hz=8000, samples=None, **chunks):
        (path := tmp_path / "audio" / name).parent.mkdir(parents=True, exist_ok=True)
        if samples is None:
            samples = np.random.default_rng(seed).normal(0, 0.1, int(seconds * rate_hz))
        soundfile.write(path, samples, rate_hz)
        with path.open("ab") as file:
            for kind, data in chunks.items():
                file.write(kind.encode() + len(data).to_bytes(4, "little") + data + bytes(len(data) % 2))
        return path

    return record


@pytest.fixture
def small(record, tmp_path):
    """A project of two sites with two recordings each, and one answer about pond/a.wav."""
    for seed, name in enumerate(["pond/a.wav", "pond/b.wav", "ridge/a.wav", "ridge/b.wav"]):
        record(name, seed)
    with earmark.Project.create(tmp_path / "earmark-project", embedder="spectral") as project:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(updating, "open_workers", lambda *_, **__: InThisProcess(1))
            project.index(tmp_path / "audio")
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
