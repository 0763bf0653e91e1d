import signal
import socket
import sys
import time

import httpx
import pytest

import earmark
from benchmarks.browser import running


def ask(address, path, body=None):
    """Call the API once the project is open."""
    url = httpx.URL(address).copy_with(path=f"/api/{path}")
    while True:
        reply = httpx.request("POST" if body else "GET", url, json=body, timeout=120, trust_env=False)
        if reply.status_code != 503 and "waiting_for" not in reply.text:
            return reply.raise_for_status().json()
        time.sleep(0.1)


def first_clip(address):
    while not (clips := ask(address, "next", {"person": "Ana"})):
        time.sleep(0.1)
    return clips[0]


def test_label_indexes_serves_and_loses_nothing_when_killed(survey, tmp_path):
    folder = tmp_path / "project"
    options = ["-p", folder, "--embedder", "spectral", "--workers", 1]
    with running("label", survey.folder, "--classes", "whistle, knock", "--port", 0, *options) as (
        address,
        _,
    ):
        clip = first_clip(address)
        ask(address, "answers", clip | {"asked": [1, 2], "present": [2], "key": "first"})

    with running("label", *options) as (again, process):
        assert again == address
        while (status := ask(address, "status"))["indexing"]:
            time.sleep(0.1)
        assert (status["recordings"], status["answers"], status["partial"]) == (12, 1, False)
        if sys.platform != "win32":
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
    with earmark.Project.open(folder) as project:
        assert [(given.clip.file, given.present) for given in project.answers()] == [
            (clip["file"], ["knock"])
        ]


def test_label_with_another_embedder_indexes_again_and_keeps_the_answers(survey, tmp_path):
    with earmark.Project.create(tmp_path / "project", embedder="spectral") as project:
        project.index([survey.folder / survey.events[0][0]], workers=1)
        project.set_classes(["whistle"])
        project.answer(project.next_clip(), [])
    with running("label", "-p", project.folder, "--embedder", "mfcc", "--workers", 1) as (address, _):
        first_clip(address)
        status = ask(address, "status")
    assert (status["embedder"], status["windows"], status["answers"]) == ("mfcc", 15, 1)


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["-p", "nothing"], 2, "earmark demo"),
        (["--window", "soon"], 2, "--window"),
        (["--method", "psychic", "--classes", "owl"], 2, "psychic"),
        (["-p", "new", "empty", "--embedder", "spectral"], 1, "no audio"),
    ],
)
def test_a_mistake_ends_label_with_its_cause(run, project, tmp_path, arguments, status, said):
    (tmp_path / "empty").mkdir()
    outcome = run("label", "--no-browser", "--port", 0, *arguments)
    assert (outcome.status, said in outcome.err) == (status, True)
    assert project.classes == []


def test_a_port_in_use_is_named(run, project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = run("label", "--no-browser", "--port", port)
    assert outcome.status == 1
    assert f"port {port}" in outcome.err


def test_the_demo_keeps_out_of_a_real_project(run, project):
    outcome = run("demo", "-p", project.folder, "--no-browser", "--embedder", "spectral")
    assert outcome.status == 2
    assert not (project.folder / "recordings").exists()
