import csv
import json
import shutil
import sys
import types
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import soundfile
from sklearn.metrics import average_precision_score

import earmark
from earmark.learning.detection_scores import detection_scores, outcomes
from earmark.learning.events import events_at
from earmark.learning.spans import TICKS_PER_S, spans
from earmark.project.evaluation import comparing


def table(path, rows, header=("file", "start", "end", "label")):
    with Path(path).open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def test_it_scores_the_model_alone_and_counts_what_it_was_taught_on(taught, survey):
    before = taught.snapshot().fingerprint, len(taught.answers())
    result = taught.evaluate(survey.folder / "events.csv")
    assert result.left_out.events + result.overall["event"].true == 24
    assert (result.left_out.events >= 6, result.left_out.recordings) == (True, 3)
    assert result.scores["recording"]["knock"].true == 9
    f1 = result.scores["event"]["whistle"].f1
    assert f1.low < 0.85 <= f1.value <= f1.high
    assert result.hours * 3600 == pytest.approx(360 - result.left_out.seconds)
    assert (taught.snapshot().fingerprint, len(taught.answers())) == before

    walk = taught.verify("whistle")
    walk.answer(walk.next_clip(), False)
    assert taught.evaluate(survey.folder / "events.csv").scores == result.scores


def test_the_worst_mistakes_are_written_as_sound(taught, survey, run):
    file, start_s, end_s, _ = unmarked = survey.events[2]
    imagined = (file, (start_s + 6) % 30, (end_s + 6) % 30, "whistle")
    table("truth.csv", [imagined, *(each for each in survey.events if each != unmarked)])
    outcome = run("evaluate", "truth.csv", "-o", "scores")
    assert outcome.status == 0
    assert "By event" in outcome.out
    with Path("scores/mistakes.csv").open(encoding="utf-8-sig") as written:
        mistakes = {
            row["mistake"]: row for row in list(csv.DictReader(written))[::-1] if row["label"] == "whistle"
        }
    assert (mistakes["miss"]["file"], float(mistakes["miss"]["start"])) == imagined[:2]
    assert float(mistakes["false alarm"]["start"]) == pytest.approx(start_s, abs=0.3)
    assert soundfile.info(Path("scores", mistakes["miss"]["clip"])).duration == pytest.approx(3, abs=0.6)
    assert openpyxl.load_workbook("scores/tables.xlsx").sheetnames == ["scores", "mistakes"]
    assert "not an empty folder" in run("evaluate", "truth.csv", "-o", "scores").err


def test_an_exported_model_scores_as_its_project(taught, survey, run):
    taught.export_model("model.onnx")
    common = ["evaluate", survey.folder / "events.csv", "--json", "--site", "marsh", "--site", "yard"]
    ours = json.loads(run(*common).out)
    theirs = json.loads(run(*common, "--model", "model.onnx", "--workers", "1").out)
    assert ours["recordings"] == theirs["recordings"] == 8
    assert ours["left_out"] == theirs["left_out"]
    for unit, scores in ours["overall"].items():
        assert scores["f1"] == theirs["overall"][unit]["f1"]


def test_a_project_is_scored_on_recordings_that_it_does_not_hold(taught, survey, tmp_path):
    file = survey.events[2][0]
    (tmp_path / "other").mkdir()
    shutil.copy(survey.folder / file, tmp_path / "other/new.wav")
    truth = table(tmp_path / "t.csv", [("new.wav", *each[1:]) for each in survey.events if each[0] == file])
    assert taught.evaluate(truth, audio=tmp_path / "other", workers=1).overall["event"][:3] == (2, 2, 2)


def test_only_what_the_table_speaks_of_is_scored(taught, survey, tmp_path):
    rows = [each for each in survey.events[2:6] if each[3] == "whistle"]
    truth = table(tmp_path / "t.csv", [*rows, (rows[0][0], 0, 1, "owl")])
    result = taught.evaluate(truth)
    assert (list(result.scores["event"]), result.recordings) == (["whistle"], 2)
    assert [word in " ".join(result.notes) for word in ("--all-recordings", "knock", "owl")] == [True] * 3
    assert taught.evaluate(truth, all_recordings=True).scores["event"]["whistle"].precision.value < 0.4


@pytest.mark.parametrize(
    ("rows", "options", "status", "cause"),
    [
        ([("nowhere.wav", 1, 2, "whistle")], [], 1, "labels none of the recordings"),
        ([("marsh/20260501_060000.wav", 1, 2, "owl")], [], 1, "none of the model's classes"),
        ([("marsh/20260501_060000.wav", 1, 2, "knock")], ["--segment", "0"], 2, "segment"),
        ([("marsh/20260501_060000.wav", 1, 2, "knock")], ["--site", "moon"], 2, "no site"),
    ],
)
def test_what_cannot_be_scored_is_explained(taught, run, rows, options, status, cause):
    outcome = run("evaluate", table("t.csv", rows), *options)
    assert (outcome.status, cause in outcome.err) == (status, True)


def test_exclusive_classes_get_a_verdict_for_each_file_and_a_confusion_matrix(tmp_path):
    rng = np.random.default_rng(0)
    names = [f"{label}{number}.wav" for label in "ab" for number in range(10)]
    vectors = rng.normal(size=(20, 3, 16)).astype("f4")
    vectors[:10, :, :4] += 4
    vectors[9, 2] = vectors[10, 0]  # the surest window of a9 is of the other class
    windows = [(name, at, at + 2) for name in names for at in (0, 2, 4)]
    with earmark.Project.from_vectors(tmp_path / "p", vectors.reshape(60, 16), windows) as project:
        project.set_classes(["a", "b"], exclusive=True)
        for name in [*names[:4], *names[10:14]]:
            project.answer(project.clip(name), [name[0]])
        project.detect().write(tmp_path / "files.csv", by="file")
        mean = project.timeline(project.find_recording("a9.wav").id).scores.mean(axis=0)
        truth = [(name, "a" if name == "b9.wav" else name[0]) for name in names]
        result = project.evaluate(table(tmp_path / "t.csv", truth, ("file", "label")))
    with (tmp_path / "files.csv").open(encoding="utf-8-sig") as written:
        rows = {row["file"]: row for row in csv.DictReader(written)}
    assert [row["label"] for row in rows.values()] == [name[0] for name in rows]
    assert float(rows["a9.wav"]["score"]) == pytest.approx(mean[0], abs=1e-3)
    assert (rows["a0.wav"]["confirmed"], float(rows["a0.wav"]["score"])) == ("yes", 1)
    assert list(result.scores) == ["recording"]
    assert result.confusion[:3] == (["a", "b"], ["a", "b", "unknown"], [[6, 1, 0], [0, 5, 0]])
    assert [(each.kind, each.label, each.clip.file) for each in result.mistakes] == [
        ("miss", "a", "b9.wav"),
        ("false alarm", "b", "b9.wav"),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_counts_are_sed_evals(seed, monkeypatch):
    monkeypatch.setitem(sys.modules, "pkg_resources", types.ModuleType("pkg_resources"))  # imported, unused
    sed_eval = pytest.importorskip("sed_eval")
    rng = np.random.default_rng(seed)
    true = np.cumsum(rng.uniform(0.05, 2, 120)).reshape(-1, 2)
    found = (
        np.sort((true + rng.normal(0, 0.2, true.shape))[rng.random(60) < 0.8].ravel()).clip(0).reshape(-1, 2)
    )
    true, found = spans(0, *true.T), spans(0, *found.T)
    records = events_at(found, 0)
    ours = (
        comparing.by_event(true, records, records[:0], true[:0], 0.2).items,
        comparing.by_segment(true, records, records[:0], true[:0], TICKS_PER_S),
    )
    theirs = (
        sed_eval.sound_event.EventBasedMetrics(["x"], t_collar=0.2, percentage_of_length=0.2),
        sed_eval.sound_event.SegmentBasedMetrics(["x"], time_resolution=1.0),
    )
    for items, metrics in zip(ours, theirs, strict=True):
        rows = ((each / TICKS_PER_S).tolist() for each in (true, found))
        metrics.evaluate(*([{"onset": a, "offset": b, "event_label": "x"} for a, b in each] for each in rows))
        expected, scores = metrics.results_overall_metrics()["f_measure"], detection_scores(items)
        assert 0.1 < scores.f1.value < 1
        assert [scores.f1.value, scores.precision.value, scores.recall.value] == pytest.approx(
            [expected[name] for name in ("f_measure", "precision", "recall")]
        )


def test_average_precision_is_scikit_learns():
    rng = np.random.default_rng(0)
    true = rng.random(3000) < 0.3
    scores = np.round(true + rng.normal(size=3000), 2).astype("f4")
    ours = detection_scores(outcomes(np.arange(3000) // 7, scores, scores > 0.5, true)).average_precision
    assert ours.value == pytest.approx(average_precision_score(true, scores))
    assert ours.low < ours.value < ours.high < ours.low + 0.1


def test_intervals_allow_for_mistakes_that_cluster_in_recordings():
    rng, covered = np.random.default_rng(0), 0
    groups = np.repeat(np.arange(30), 20)
    for _ in range(100):
        heard = rng.random(600) < rng.beta(1.4, 0.6, 30)[groups]  # a recall of 0.7
        recall = detection_scores(outcomes(groups, heard, heard, True)).recall
        covered += recall.low <= 0.7 <= recall.high
    assert covered >= 90
