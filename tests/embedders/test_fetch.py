"""`earmark fetch`, and indexing on a machine that has only what it fetched."""

import json
import shutil

import pytest

from earmark import embedders

pytestmark = pytest.mark.usefixtures("small_defaults")


def test_a_node_with_no_internet_indexes_from_a_copy_of_the_cache(
    run, publisher, survey, monkeypatch, tmp_path
):
    fetched = json.loads(run("fetch", "mn04+mfcc", "--json").out)
    assert fetched["files"] == [str(embedders.MODELS["mn04"].published.path)]
    copy = shutil.move(fetched["cache"], tmp_path / "on the cluster")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    index = ("index", survey.folder / "marsh", "--embedder", "mn04+mfcc", "--workers", 1)

    refused = run(*index)
    assert refused.status == 1 and "earmark fetch" in refused.err
    assert not (tmp_path / "earmark-project").exists()

    monkeypatch.setenv("EARMARK_CACHE", str(copy))
    assert "60 windows" in run(*index).out
    assert len(publisher.requests) == 1


def test_it_fetches_the_projects_embedder_or_else_mn04(run, project, publisher, monkeypatch, tmp_path):
    assert run("fetch").out.startswith("spectral is ready")
    assert run("fetch", "-p", "nowhere").status == 1
    assert not publisher.requests

    monkeypatch.chdir(project.folder)
    assert run("fetch").out.startswith("mn04 is ready")


def test_it_never_settles_for_another_embedder(run, publisher):
    publisher.faults = [404]
    outcome = run("fetch")
    assert (outcome.status, len(publisher.requests)) == (1, 1)
    assert "404" in outcome.err


def test_the_list_says_what_each_is_for_and_what_is_downloaded(run, publisher):
    run("fetch", "mn04")
    listed = {row["name"]: row for row in json.loads(run("fetch", "--list", "--json").out)}
    assert listed.keys() == embedders.MODELS.keys()
    assert [name for name, row in listed.items() if row["downloaded"]] == ["mn04"]
    assert "77 MB  Birds" in run("fetch", "--list").out
    assert run("fetch", "birdnet", "--list").status == 2
    assert len(publisher.requests) == 1
