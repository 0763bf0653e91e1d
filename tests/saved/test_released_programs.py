"""Programs that follow the last release's manual keep working."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import earmark

MANUAL = Path(__file__).with_name("manual-1.md").read_text(encoding="utf-8")
PAGES = dict(re.findall(r"^## (\w+)\n(.*?)(?=^## |\Z)", MANUAL, re.DOTALL | re.MULTILINE))


@pytest.fixture
def follow(run, survey):
    """Run a page's commands and Python in order. `names` are those that its Python takes as given."""

    def follow(page, added=None, **names):
        names |= {"earmark": earmark, "listen": lambda clip: "whistle" in survey.truth(clip)}
        for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGES[page], re.DOTALL):
            if language == "python":
                exec(code, names)
                continue
            for line in code.splitlines():
                arguments = shlex.split(line, comments=True)[1:]
                outcome = run(*arguments, *(added or {}).get(arguments[0], ()))
                assert outcome.status == 0, (line, outcome.err)
        return names

    shutil.copytree(survey.folder, "recordings", ignore=shutil.ignore_patterns("*.csv"))
    return follow


@pytest.fixture
def taught(project, survey):
    project.set_classes(survey.classes)
    survey.teach(project, 30)
    return project


def test_the_python_page(follow):
    names = follow("python")
    assert names["project"].answer_count() == 2
    assert names["learner"].predict(names["vectors"]).shape == (180, 2)


def test_the_results_page(follow, taught):
    follow("results", project=taught)
    assert all(Path(name).stat().st_size for name in ("events.csv", "files.csv", "report.html"))


def test_the_models_page(follow, taught):
    names = follow("models")
    assert names["events"].counts()["whistle"] == pytest.approx(12, abs=2)
    assert names["present"].shape == (30, 2)


def test_the_methods_page(follow):
    Path("clips").mkdir()
    rows = ["file,label\n"]
    for recording in Path("recordings").rglob("*.wav"):
        samples, rate_hz = soundfile.read(recording)
        for clip in np.split(samples, 15):
            soundfile.write(f"clips/{len(rows)}.wav", clip, rate_hz)
            rows.append(f"{len(rows)}.wav,{recording.parent.name}\n")
    Path("clips/labels.csv").write_text("".join(rows))
    follow(
        "methods",
        {"index": ["--embedder=spectral", "--workers=1"], "simulate": ["--repeats=1", "--budget=10"]},
    )
    assert Path("curves.png").stat().st_size


def test_the_tables_page(follow, project, survey):
    header, *rows = (survey.folder / "events.csv").read_text().splitlines(keepends=True)
    Path("labels.csv").write_text("".join([header, *rows[:8]]))
    Path("selections").mkdir()
    Path("selections/ridge.csv").write_text("".join([header, *rows[8:16]]))
    np.save("vectors.npy", np.eye(2))
    Path("windows.csv").write_text(f"file,start,end\n{survey.events[0][0]},0,5\n{survey.events[0][0]},5,10\n")
    names = follow("tables", {"import-vectors": ["-p", "theirs"]}, vectors=np.eye(2))
    assert len(Path("answers.csv").read_text().splitlines()) == 9
    assert names["project"].status().windows == 2


def test_the_learning_page(follow, run, mn04_weights):
    shutil.copy(next(Path("recordings/marsh").iterdir()), "owl.wav")
    assert run("index", "recordings/marsh", "--embedder=mn04", "--weights", mn04_weights).status == 0
    follow("learning")


def test_the_audit_and_survey_pages(follow, taught, monkeypatch):
    monkeypatch.setitem(PAGES, "survey", re.sub(r"earmark (index|label) .*\n", "", PAGES["survey"]))
    shutil.copytree("recordings/marsh", "next-season")
    standing = follow("audit", project=taught)["standing"]
    assert 0.5 < standing.audit.estimate.recall.value <= 1
    follow("survey")
    assert len(Path("next-season.csv").read_text().splitlines()) > 4
