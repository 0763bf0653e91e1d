"""`earmark simulate` and the papers' commands, on recordings."""

import csv
import json

import numpy as np
import pytest
import soundfile

from earmark.experiments.wang_protocol import Clips, Outcome, Record, folds_by_sensor

RATE = 16_000
QUICK = ("--budget", 12, "--start", 1, "--workers", 1)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_simulate_writes_a_table_json_and_curves_and_leaves_the_answers_alone(project, survey, run, tmp_path):
    project.set_classes(["mine"])
    project.answer(project.next_clip(), ["mine"])
    before = project.answers()
    methods = ("--method", "margin:c=5,weights=equal,maxherding", "random:classifier=logistic")
    done = run(
        "simulate",
        "--truth",
        survey.folder / "events.csv",
        *methods,
        "--groups",
        "site",
        "--folds",
        3,
        *QUICK[:4],
    )
    assert done.status == 0, done.err
    assert "mean of 3 runs" in done.out
    folder = tmp_path / "earmark-simulation"
    saved = json.loads((folder / "simulation.json").read_text(encoding="utf-8"))
    assert saved["classes"] == ["knock", "whistle"]
    assert saved["settings"]["methods"] == [
        "margin:c=5,weights=equal",
        "maxherding",
        "random:classifier=logistic",
    ]
    assert min(each["scores"]["average_precision"][-1] for each in saved["runs"]) > 0.5
    sites = [set(project.pool.places(np.array(each["labelled"])).site) for each in saved["runs"]]
    assert max(map(len, sites)) == 2
    assert read_csv(folder / "simulation.csv")[0] == ["method", "metric", "labels", "mean", "low", "high"]
    assert (folder / "simulation.png").read_bytes().startswith(b"\x89PNG")
    assert (project.answers(), project.classes) == (before, ["mine"])


def test_one_class_with_validation_labels(project, survey, run):
    truth = survey.folder / "events.csv"
    done = run(
        "simulate",
        "--truth",
        truth,
        "--classes",
        "Whistle",
        "--method",
        "lc-varied:trees=9",
        *QUICK,
        "--json",
    )
    result = json.loads(done.out)
    assert result["classes"] == ["whistle"]
    assert "validation labels" in result["notes"][0]


def test_recordings_that_the_table_does_not_name_are_left_out_unless_it_is_complete(
    project, survey, run, tmp_path
):
    lines = (survey.folder / "events.csv").read_text().splitlines()
    (tmp_path / "some.csv").write_text("\n".join(lines[:-4]))
    command = ("simulate", "--truth", "some.csv", "--method", "margin", *QUICK)
    assert "says nothing of 30 of 180 windows" in run(*command).out
    assert "says nothing" not in run(*command, "--complete").out


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (("--method", "ac"), 2, "may overlap"),
        (("--classes", "owl"), 2, "Its classes are: knock, whistle"),
        (("--at", "ten"), 2, "--at takes numbers"),
        (("-o", "truth.csv"), 1, "is an input"),
    ],
)
def test_simulate_explains_a_mistake(project, survey, run, tmp_path, options, status, message):
    (tmp_path / "truth.csv").write_bytes((survey.folder / "events.csv").read_bytes())
    done = run("simulate", "--truth", "truth.csv", *options, *QUICK)
    assert (done.status, message in done.err) == (status, True), done.err


def test_wang_builds_every_table_and_figure(run, tmp_path):
    rng, time, rows = np.random.default_rng(0), np.arange(RATE) / RATE, ["file,start,end,label"]
    for site in range(10):
        (tmp_path / f"sensors/site-{site}").mkdir(parents=True)
        seconds = rng.normal(0, 0.02, (24, RATE))
        for second in rng.choice(24, 6, replace=False):
            seconds[second] += 0.2 * np.sign(np.sin(2 * np.pi * rng.uniform(200, 230) * time))
            rows.append(f"site-{site}/day.wav,{second},{second + 1},buzz")
        soundfile.write(tmp_path / f"sensors/site-{site}/day.wav", seconds.ravel(), RATE)
    (tmp_path / "sensors/events.csv").write_text("\n".join(rows))
    small = (
        "--rounds",
        3,
        "--annotators",
        1,
        "--error-rates",
        "0.4",
        "--embedder",
        "spectral",
        "--workers",
        1,
    )
    done = run("reproduce", "wang", "sensors/events.csv", "--label", "buzz", *small)
    assert done.status == 0, done.err
    assert "25.0% of a pool of 120 windows of 1 s" in done.out
    assert "60 labelled windows from 5 other sites" in done.out
    folder = tmp_path / "wang-2019"
    strategies, baselines = read_csv(folder / "table-1.csv"), read_csv(folder / "table-2.csv")
    assert len(strategies) == 7
    assert min(float(row[2]) for row in strategies[1:] + baselines[-1:]) > 0.9
    assert read_csv(folder / "errors.csv")[0] == ["", "0%", "40%"]
    assert read_csv(folder / "regions.csv")[1][1] == "10 of 10"
    assert {file.name for file in folder.glob("*.png")} == {"figure-1.png", "figure-2.png", "errors.png"}


def test_wangs_folds_split_sensors_three_to_one_to_one():
    folds = folds_by_sensor([Clips(np.array([[sensor]]), np.array([True])) for sensor in range(15)])
    for fold in folds:
        assert [len(part.vectors) for part in fold] == [9, 3, 3]
        assert sorted(np.concatenate([part.vectors for part in fold])[:, 0]) == list(range(15))
    assert sorted(np.concatenate([fold.test.vectors for fold in folds])[:, 0]) == list(range(15))


def test_wangs_folds_share_one_threshold_tuned_on_validation():
    truth = np.array([False, True])
    records = [
        Record(np.array([validation]), np.array([test]), truth, truth, 0.5, False, {})
        for validation, test in (([0.095, 0.305], [0.1, 0.9]), ([0.285, 0.9], [0.4, 0.9]))
    ]
    outcome = Outcome(records)
    assert outcome.thresholds.tolist() == pytest.approx([0.3])
    assert outcome.curve.tolist() == pytest.approx([(1 + 2 / 3) / 2])


def test_shishkin_builds_every_table_and_figure(run, tmp_path):
    rng, time, rows = np.random.default_rng(0), np.arange(RATE // 2) / RATE, ["file,label,fold"]
    (tmp_path / "clips").mkdir()
    for index in range(32):
        label, hz = (("hum", 200), ("beep", 3000))[index % 2]
        samples = rng.normal(0, 0.02, len(time)) + 0.2 * np.sin(
            2 * np.pi * hz * rng.uniform(0.95, 1.05) * time
        )
        soundfile.write(tmp_path / f"clips/{index}.wav", samples, RATE)
        rows.append(f"{index}.wav,{label},{index // 16}")
    (tmp_path / "clips/labels.csv").write_text("\n".join(rows))
    small = ("--budget", 7, "--repeats", 1, "--embedder", "spectral", "--workers", 1)
    done = run("reproduce", "shishkin", "clips/labels.csv", *small, "--json")
    assert done.status == 0, done.err
    tables = json.loads(done.out)["tables"]
    assert [row[0] for row in tables["benchmarks"]["rows"]] == ["", "DAL", "MAL on spectral", "MAL on MFCCs"]
    assert all(row[-1].startswith("1.000") for row in tables["benchmarks"]["rows"][1:])
    assert [len(tables[name]["rows"]) for name in ("theta", "alpha")] == [6, 6]
    assert {file.name for file in (tmp_path / "shishkin-2021").glob("*.png")} == {
        "benchmarks.png",
        "sensitivity.png",
    }
