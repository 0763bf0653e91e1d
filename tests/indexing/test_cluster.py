import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

import earmark

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two worker processes on loopback, which have no cache of embedders."""
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with distributed.LocalCluster(n_workers=0, **settings) as cluster, ExitStack() as stack:
        command = [sys.executable, "-m", "dask", "worker", cluster.scheduler_address, "--nthreads=1"]
        command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard", "--no-nanny"]
        environment = os.environ | {"EARMARK_CACHE": str(tmp_path / "no-cache")}
        workers = [stack.enter_context(subprocess.Popen(command, env=environment)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        cluster.wait_for_workers(2, timeout=120)
        yield cluster.scheduler_address, workers


def test_a_cluster_gives_the_local_vectors_though_a_worker_is_killed(cluster, record, vectors, tmp_path):
    address, workers = cluster
    for seed in range(16):
        record(f"{seed % 3}/{seed}.wav", seed, seconds=70)
    (tmp_path / "audio/empty.wav").touch()
    near, far = (earmark.Project.create(tmp_path / name, embedder="spectral") for name in ("near", "far"))
    near.index(tmp_path / "audio", workers=1)

    def kill_part_way(progress):
        if progress.hours_done and progress.files_done < 12:
            workers[0].kill()

    far.index(tmp_path / "audio", scheduler=address, on_progress=kill_part_way)
    assert workers[0].poll() is not None
    assert list(vectors(far).items()) == list(vectors(near).items())
    assert far.status().skipped == near.status().skipped
    assert not (tmp_path / "no-cache").exists()
