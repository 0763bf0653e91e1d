import csv
import os
import shutil
import signal
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import soundfile

import earmark
from earmark.cli.main import main

RATE = 16_000
INSTALLED_BY_CI = ("Chromium", "Firefox", "birdnetlib", "axe-core", "could not import")

# A shell's background job ignores Ctrl+C, and would hand that on to the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs the browser and the oracles, so there a test that lacks one fails."""
    report = yield
    if report.skipped and os.environ.get("EARMARK_TEST_ALL"):
        reason = str(report.longrepr)
        if any(need in reason for need in INSTALLED_BY_CI):
            report.outcome, report.longrepr = "failed", reason
    return report


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EARMARK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the development data in ../shared")
    return folder


@pytest.fixture(scope="session")
def mn04_weights(shared):
    return shared / "models/mn04-standin.pt"


class Survey(NamedTuple):
    """Three sites of four 30 s recordings. Each event lies within one two-second window."""

    folder: Path
    events: list  # (file, start_s, end_s, label), also in folder / "events.csv"
    classes = ("whistle", "knock")

    def truth(self, clip):
        return sorted(
            {
                label
                for file, start_s, end_s, label in self.events
                if file == clip.file and min(end_s, clip.end_s) - max(start_s, clip.start_s) >= 0.5
            }
        )

    def teach(self, project, answers):
        for _ in range(answers):
            clip = project.next_clip()
            project.answer(clip, [label for label in self.truth(clip) if label in project.classes])


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    """Shared by all tests: copy the folder before changing it."""
    folder, events = tmp_path_factory.mktemp("audio") / "survey", []
    rng, time = np.random.default_rng(0), np.arange(RATE) / RATE
    for site, level in (("marsh", 0.01), ("ridge", 0.02), ("yard", 0.015)):
        (folder / site).mkdir(parents=True)
        for hour in range(4):
            file, samples = f"{site}/20260501_{hour * 6:02}0000.wav", rng.normal(0, level, 30 * RATE)
            sounds = {
                "whistle": np.sin(2 * np.pi * (rng.uniform(1900, 2100) + 300 * time) * time)
                * np.hanning(RATE),
                "knock": np.sin(2 * np.pi * rng.uniform(280, 320) * time) * np.exp(-30 * (time % 0.2)),
            }
            for (label, sound), window in zip(sounds.items(), rng.choice(15, 2, replace=False), strict=True):
                start_s = 2 * int(window) + 0.5
                samples[int(start_s * RATE) :][:RATE] += sound * rng.uniform(0.15, 0.3)
                events.append((file, start_s, start_s + 1, label))
            soundfile.write(folder / file, samples, RATE)
    with (folder / "events.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("file", "start", "end", "label"), *events])
    return Survey(folder, events)


@pytest.fixture(scope="session")
def indexed_survey(survey, tmp_path_factory):
    with earmark.Project.create(tmp_path_factory.mktemp("indexed"), embedder="spectral") as project:
        project.index([survey.folder], workers=1)
    return project.folder


@pytest.fixture
def project(indexed_survey, tmp_path):
    """The survey, indexed with `spectral`, with no classes or answers."""
    with earmark.Project.open(shutil.copytree(indexed_survey, tmp_path / "earmark-project")) as project:
        yield project


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run `earmark ARGUMENTS` in `tmp_path`, where `project` is the default project."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
