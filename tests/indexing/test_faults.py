import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

import earmark
from earmark import EarmarkError
from earmark.project.indexing import pipeline
from earmark.workers import WorkerLost, Workers

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals or limits")

# Loaded by each worker as it starts, in place of a decoder with a bug.
BAD_DECODER = """
import os, time, soundfile
opened = soundfile.SoundFile.__init__
def faulty(self, file, *args, **options):
    opened(self, file, *args, **options)
    if self.samplerate == 8001:
        os.kill(os.getpid(), 9)
    if self.samplerate == 8002:
        time.sleep(600)
soundfile.SoundFile.__init__ = faulty
"""


@pytest.fixture
def bad_decoder(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(BAD_DECODER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)


def wait_for(condition):
    give_up = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.02)
    return result


def test_a_worker_that_dies_costs_only_its_task():
    with Workers(1) as workers:
        two = workers.share(2)
        assert list(workers.map(pow, range(4), two)) == [0, 1, 4, 9]
        with pytest.raises(WorkerLost):
            workers.submit(os._exit, 3).result()
        with pytest.raises(ZeroDivisionError):
            workers.submit(divmod, two, 0).result()
        assert workers.submit(pow, 5, two).result() == 25


def test_a_decoder_that_crashes_or_hangs_costs_one_file(small, record, bad_decoder, monkeypatch):
    monkeypatch.setattr(pipeline, "PATIENCE_S", 2)
    for rate_hz in (8000, 8001, 8002, 8003):
        record(f"pond/{rate_hz}.wav", 9, rate_hz=rate_hz)
    assert small.index(workers=1).indexed == 2
    reasons = [reason.partition(" on it")[0] for _, reason, _ in small.store.recordings.skipped()]
    assert reasons == ["the decoder crashed", "the decoder hung"]


def test_stops_and_killed_workers_change_no_vector(record, vectors, tmp_path):
    for seed in range(12):
        record(f"{seed % 3}/{seed}.wav", seed, seconds=130 if seed == 4 else 7)
    calm, rough = (earmark.Project.create(tmp_path / name, embedder="spectral") for name in ("calm", "rough"))
    calm.index(tmp_path / "audio", workers=1)
    stop, others = threading.Event(), set(psutil.Process().children())
    commit = earmark.store.VectorWriter.commit
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(earmark.store.VectorWriter, "commit", lambda writer: (commit(writer), stop.set()))
        assert rough.index(tmp_path / "audio", workers=1, stop=stop).stopped
    assert rough.partial
    assert 0 < rough.status().recordings < 12
    killed = []

    def kill_once(_):
        if not killed and (workers := set(psutil.Process().children()) - others):
            killed.append(workers.pop().kill())

    rough.index(workers=2, on_progress=kill_once)
    assert killed
    assert list(vectors(rough).items()) == list(vectors(calm).items())
    assert not rough.partial


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_a_stopped_command(small, record, bad_decoder, run, stop):
    record("pond/hangs.wav", 9, rate_hz=8002)
    command = subprocess.Popen(
        [sys.executable, "-m", "earmark", "index", "-p", small.folder],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        (worker,) = wait_for(psutil.Process(command.pid).children)
        wait_for(lambda: any(file.path.endswith("hangs.wav") for file in worker.open_files()))
        assert "being indexed by another command" in run("index").err
        assert run("status").status == 0
    finally:
        command.send_signal(getattr(signal, stop))
    _, errors = command.communicate(timeout=20)  # the pipe stays open while a worker lives
    assert "Traceback" not in errors
    assert ("carry on" in errors) == (stop == "SIGINT")


@posix_only
def test_a_full_disk_is_a_clear_error_and_the_next_run_completes(small, record):
    import resource

    record("pond/long.wav", 9, seconds=400)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (120_000, usual[1]))
    try:
        with pytest.raises(EarmarkError, match="has room"):
            small.index(workers=1)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert small.partial
    small.index(workers=1)
    assert (small.status().windows, small.partial) == (208, False)
