"""No command or method can name a project's file, a model or a recording as its output."""

import os
import shutil

import pytest

import earmark

WRITERS = {
    "events": lambda project, path: project.detect().write(path),
    "labels": lambda project, path: project.export_labels(path),
    "clips": lambda project, path: project.export_clips(path),
    "report": lambda project, path: project.report(path),
    "model": lambda project, path: project.export_model(path),
}


@pytest.fixture
def protected(project, survey, tmp_path):
    """One file of each kind, none of which belongs to the project that writes."""
    project.set_classes(survey.classes)
    project.import_tables(survey.folder / "events.csv", complete=True)
    other = shutil.copytree(project.folder, tmp_path / "other")
    (other / "page.json").write_text("{}")
    recording = shutil.copy(survey.folder / survey.events[0][0], tmp_path / "never-indexed.wav")
    weights = tmp_path / "weights.onnx"
    weights.write_bytes(b"\x08\x09\x00" * 100)
    shard = next((other / "vectors").iterdir())
    files = [other / "earmark.sqlite", other / "page.json", shard, recording, weights]
    if os.name != "nt":  # where links need a privilege
        (link := tmp_path / "link.csv").symlink_to(other / "earmark.sqlite")
        files.append(link)
    return files


@pytest.mark.parametrize("writer", WRITERS)
def test_a_method_refuses_each_of_them(project, protected, writer):
    for path in [*protected, project.folder / "earmark.sqlite"]:
        before = path.read_bytes()
        with pytest.raises(earmark.EarmarkError):
            WRITERS[writer](project, path)
        assert path.read_bytes() == before or path.parent == project.folder
    assert project.answer_count()


def test_a_command_refuses_each_of_them_and_an_exported_model(project, protected, run, survey, tmp_path):
    project.export_model(model := tmp_path / "model.onnx")
    for path in [*protected, model]:
        before = path.read_bytes()
        for command in (["detect"], ["predict", model, survey.folder / "marsh"]):
            outcome = run(*command, "--format", "csv", "-o", path)
            assert outcome.status == 1
            assert "will not be replaced" in outcome.err
        assert path.read_bytes() == before
