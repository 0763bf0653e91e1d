"""The commands and the Python that the docs show, run as they are written."""

import csv
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import earmark

DOCS = Path(__file__).parents[2] / "docs"


def shown(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    return [shlex.split(line, comments=True)[1:] for line in "".join(shown(page, "sh")).splitlines()]


def label(arguments, survey):
    """Start the page, and answer beside it as a simulated ecologist."""
    command = [sys.executable, "-m", "earmark", *arguments, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("http://" in line for line in server.stdout)
            with earmark.Project.open("earmark-project") as project:
                while not project.classes:  # the address comes first, so that the browser starts early
                    assert server.poll() is None
                    time.sleep(0.05)
                survey.teach(project, 40)
        finally:
            server.terminate()


def test_the_survey_page_leads_from_a_folder_to_a_report(survey, run, tmp_path):
    shutil.copytree(survey.folder, "recordings")
    shutil.copytree(survey.folder / "marsh", "next-season")
    for arguments in commands("survey.md"):
        if arguments[0] == "label":
            label(arguments, survey)
            continue
        if "--by" in arguments:
            audit = earmark.Project.open("earmark-project").audit("whistle")
            for clip in audit.next_clips(100):
                audit.answer(clip, "whistle" in survey.truth(clip))
        offline = ["--embedder", "spectral", "--workers", "1"] if arguments[0] == "index" else []
        outcome = run(*arguments, *offline)
        assert outcome.status == 0, outcome.err

    def column(path, name):
        with (tmp_path / path).open(encoding="utf-8", newline="") as table:
            return [row[name] for row in csv.DictReader(table)]

    assert len(column("events.csv", "file")) == pytest.approx(12, abs=1)
    assert column("report-tables/by-hour.csv", "hour") == ["0", "6", "12", "18"] * 3
    assert column("report-tables/quality.csv", "audit_of_this_model") == ["yes"]
    assert len(column("next-season.csv", "file")) == pytest.approx(4, abs=1)
    assert float(column("report-tables/quality.csv", "estimated")[0]) == pytest.approx(12, abs=2)
    assert column("history.csv", "y.1") == ["1"] * 3


@pytest.mark.parametrize("page", ["audit.md", "report.md", "results.md", "survey.md"])
def test_the_reference_pages_run(page, taught, survey, run, capsys):
    for code in shown(page, "python"):
        exec(code, {"project": taught, "listen": lambda clip: "whistle" in survey.truth(clip)})
        assert capsys.readouterr().out
    if page != "survey.md":
        assert {run(*arguments).status for arguments in commands(page)} == {0}
