import csv
import shutil
from contextlib import nullcontext

import pytest

import earmark
from earmark.project.portable import predicting
from earmark.workers import Workers


@pytest.fixture(scope="session")
def teach(survey):
    def teach(project):
        project.set_classes([*survey.classes, "never heard"])
        for file, start_s, _, label in survey.events[:12]:
            project.answer(project.clip(file, start_s - 0.5, start_s + 1.5), [label])
        survey.teach(project, 8)

    return teach


@pytest.fixture(scope="session")
def taught(indexed_survey, teach, tmp_path_factory):
    """The survey's project with 20 answers. Shared by all tests: do not change it."""
    with earmark.Project.open(
        shutil.copytree(indexed_survey, tmp_path_factory.mktemp("taught") / "p")
    ) as project:
        teach(project)
        yield project


@pytest.fixture(scope="session")
def model(taught):
    """The path of that project's model."""
    taught.export_model(path := taught.folder.with_name("model.onnx"))
    return path


@pytest.fixture(scope="session")
def rows():
    def rows(path):
        with open(path, newline="", encoding="utf-8-sig") as table:  # noqa: PTH123
            return list(csv.DictReader(table))

    return rows


@pytest.fixture(scope="session")
def loaded(model):
    return earmark.load(model)


@pytest.fixture(scope="session")
def shared_workers():
    with Workers(1) as workers:
        yield workers


@pytest.fixture(autouse=True)
def one_worker_for_all(shared_workers, monkeypatch):
    """Starting a worker would take most of each test's time."""
    monkeypatch.setattr(predicting, "open_workers", lambda *_: nullcontext(shared_workers))
