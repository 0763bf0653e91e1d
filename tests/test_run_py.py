"""`run.py` names the true cause of a failed install, and changes Python only where that can help."""

import subprocess

import pytest

import run

NO_WHEEL = "ERROR: No matching distribution found for onnxruntime>=1.19.2"
OFFLINE = f"WARNING: Retrying (Retry(total=4)) after connection broken by 'NewConnectionError'\n{NO_WHEEL}"
FULL_DISK = "ERROR: Could not install packages due to an OSError: [Errno 28] No space left on device"


@pytest.fixture
def install(monkeypatch, tmp_path):
    """Install with a pip that fails with these messages in turn, and give the Pythons asked of `uv`."""
    monkeypatch.setattr(run, "HOME", tmp_path)
    monkeypatch.setattr(run, "make_environment", lambda folder: run.python_of(folder).mkdir(parents=True))
    asked = []
    monkeypatch.setattr(subprocess, "call", lambda command, **_: asked.append(command[-2]))

    def install(*errors):
        results = (subprocess.CompletedProcess([], bool(error), stderr=error) for error in errors)
        monkeypatch.setattr(subprocess, "run", lambda *_, **__: next(results))
        monkeypatch.setattr(run.platform, "platform", lambda: "an old system")
        run.install("")
        return asked

    return install


def test_a_good_install_is_done_once(install):
    assert install("") == install() == []


def test_a_library_with_no_build_for_this_python_brings_another_python(install):
    assert install(NO_WHEEL, "", "") == [run.SAFE_PYTHON]


@pytest.mark.parametrize(
    ("errors", "cause"),
    [
        ([OFFLINE], "could not be reached"),
        ([FULL_DISK], "No space left"),
        ([NO_WHEEL, "", NO_WHEEL], r"no build of onnxruntime>=1.19.2 for this system \(an old system\)"),
        ([NO_WHEEL, "ERROR: No matching distribution found for uv"], "pip's settings"),
    ],
)
def test_a_failure_names_its_cause(install, errors, cause):
    with pytest.raises(SystemExit, match=cause):
        install(*errors)
