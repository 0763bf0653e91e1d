import io
import json
import subprocess
import sys

import pytest

from earmark.cli.main import main


def test_status_counts_what_is_there(project, run):
    project.set_classes(["whistle"])
    project.answer(project.next_clip(), ["whistle"])
    status = json.loads(run("status", "--json").out)
    wanted = {
        "recordings": 12,
        "hours": 0.1,
        "windows": 180,
        "labels": 1,
        "embedder": "spectral",
        "partial": False,
    }
    assert {key: status[key] for key in wanted} == wanted
    assert "whistle  1 yes, 0 no" in run("status").out


def test_a_missing_project_is_an_error_and_is_not_made(run, tmp_path):
    outcome = run("status")
    assert (outcome.status, "no project in earmark-project" in outcome.err) == (1, True)
    assert not list(tmp_path.iterdir())


def test_wrong_usage_exits_with_2(run):
    assert run("status", "--colour").status == 2


def test_the_command_line_starts_without_heavy_imports():
    code = "import sys, earmark.cli.main; print({'numpy', 'onnxruntime', 'fastapi'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_redirected_output_is_utf8_with_its_own_line_endings_on_windows_too(project, monkeypatch):
    project.set_classes(["sýkora ř"])
    as_on_windows = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n", write_through=True)
    monkeypatch.setattr(sys, "stdout", as_on_windows)
    with pytest.raises(SystemExit):
        main(["status", "-p", str(project.folder)])
    printed = as_on_windows.buffer.getvalue()
    assert "sýkora ř".encode() in printed
    assert b"\r" not in printed
