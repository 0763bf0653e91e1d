import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import earmark

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), ids=["project", "arrays"]
)
def test_each_example_runs_as_a_plain_script(code, survey, tmp_path):
    shutil.copytree(survey.folder / "marsh", tmp_path / "recordings")
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_no_window_length_makes_each_file_one_window(survey, tmp_path):
    project = earmark.Project.create(tmp_path, embedder="spectral", window_s=None)
    project.index(survey.folder / "marsh", workers=1)
    assert (project.status().recordings, project.status().windows) == (4, 4)
