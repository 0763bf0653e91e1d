import csv
import json
from datetime import datetime, timedelta
from pathlib import Path

import pytest

import earmark
from earmark.formats import read_table
from earmark.project.results import scanning


def rows(path):
    with Path(path).open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))


def places(events, label):
    return {(event.file, event.start_s) for event in events if event.label == label}


def true_places(survey, label):
    return {(file, round(start_s + 0.5)) for file, start_s, _, name in survey.events if name == label}


def test_detect_writes_each_event_with_its_site_and_clock_time(taught, survey, run):
    outcome = run("detect", "-o", "events.csv", "--json")
    table, said = rows("events.csv"), json.loads(outcome.out)
    assert list(table[0])[:5] == ["file", "start", "end", "label", "score"]
    assert (said["events"], said["partial"]) == (len(table), False)
    whistles = {(row["file"], round(float(row["start"]) + 0.4)) for row in table if row["label"] == "whistle"}
    assert len(whistles ^ true_places(survey, "whistle")) <= 2
    assert {row["confirmed"] for row in table} == {"yes", "no"}
    for row in table:
        site, name = row["file"].split("/")
        clock = datetime.strptime(name, "%Y%m%d_%H%M%S.wav") + timedelta(seconds=float(row["start"]))
        assert (row["site"], datetime.fromisoformat(row["time"])) == (site, clock)
        assert Path(row["path"]).samefile(survey.folder / row["file"])


def test_the_size_of_a_batch_changes_nothing(taught, monkeypatch):
    whole = taught.detect()
    monkeypatch.setattr(scanning, "_SCORES_AT_ONCE", 50)
    pieces = taught.detect()
    assert [(e.file, e.start_s, e.end_s, e.label) for e in pieces] == [
        (e.file, e.start_s, e.end_s, e.label) for e in whole
    ]
    assert pieces.peaks == pytest.approx(whole.peaks, abs=1e-4)


def test_a_timeline_is_one_recording_of_the_whole(taught):
    last = taught.detect()[-1]
    timeline = taught.timeline(taught.find_recording(last.file).id)
    assert timeline.scores.shape == (15, 2)
    assert timeline.events[-1].start_s == last.start_s


def test_by_file_has_a_row_for_each_recording_even_with_no_events(taught, survey, run):
    run("detect", "-o", "files.csv", "--by", "file", "--threshold", "1")
    table = rows("files.csv")
    assert len({row["file"] for row in table}) == len(table) == 12
    assert {(row["start"], row["end"]) for row in table} == {("0.0", "30.0")}
    assert sum(int(row["whistle events"]) for row in table) == 3
    assert all(("whistle" in row["label"]) == (row["whistle events"] != "0") for row in table)
    assert any(row["label"] == "" and float(row["whistle score"]) > 0 for row in table)


@pytest.mark.parametrize("format", ["raven", "dcase"])
def test_other_formats_hold_the_same_events(taught, run, format):
    assert run("detect", "-o", "events.txt", "--format", format).status == 0
    assert len(read_table("events.txt").events) == len(taught.detect())


def test_a_partly_indexed_project_says_so(taught, run):
    taught.store.state.set("indexing_complete", False)
    outcome = run("detect", "--json")
    assert json.loads(outcome.out)["partial"]
    assert "partly indexed" in outcome.err
    assert "partly indexed" in run("report").err
    assert "partly indexed" in Path("report.html").read_text(encoding="utf-8")


def test_a_class_with_no_example_is_not_guessed_at(taught):
    taught.add_class("owl")
    found = taught.detect(threshold=0)
    assert found.counts()["owl"] == 0
    assert "no example of owl" in found.notes[0]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--by", "site"], 2, "by event or by file"),
        (["--format", "midi"], 2, "raven"),
        (["--by", "file", "--format", "raven"], 2, "CSV"),
        (["--threshold", "50"], 2, "0 to 1"),
        (["--threshold", "nan"], 2, "0 to 1"),
        (["-o", "earmark-project/earmark.sqlite"], 1, "part of the project"),
    ],
)
def test_wrong_options_are_explained(taught, run, options, status, cause):
    outcome = run("detect", *options)
    assert outcome.status == status
    assert cause in outcome.err


def test_detect_needs_answers(project, run):
    project.set_classes(["whistle"])
    assert "no answers" in run("detect").err


def test_exclusive_classes_give_each_moment_one_class(project, survey):
    project.set_classes(["whistle", "knock", "quiet"], exclusive=True)
    for at in range(0, 30, 2):
        clip = project.clip(survey.events[0][0], at, at + 2)
        project.answer(clip, survey.truth(clip) or ["quiet"])
    odd = project.clip(survey.events[-1][0], 10.75, 11.25)
    project.verify("whistle").answer(odd, True)
    assert sum(event.end_s - event.start_s for event in project.detect(edges="windows")) == 360


def test_verifying_walks_down_the_events_until_all_are_settled(taught, survey):
    before = [event for event in taught.detect() if event.label == "whistle" and not event.confirmed]
    walk, seen = taught.verify("whistle"), []
    for clip in walk:
        seen.append((clip.file, clip.start_s))
        walk.answer(clip, len(seen) != 2)
    scores = {(event.file, event.start_s): event.score for event in before}
    assert [scores[place] for place in seen] == sorted(scores.values(), reverse=True)
    assert vars(walk.progress()) == {
        "total": len(seen), "confirmed": len(seen) - 1, "rejected": 1, "unsure": 0, "left": 0
    }  # fmt: skip

    after = [event for event in earmark.Project.open(taught.folder).detect() if event.label == "whistle"]
    assert all(event.confirmed for event in after)
    assert seen[1] not in places(after, "whistle")
    taught.undo()
    assert (walk.next_clip().file, walk.progress().left) == (seen[-1][0], 1)


def test_a_long_event_is_verified_in_parts(project, survey):
    project.set_classes(["quiet", "whistle"], exclusive=True)
    file, start_s, *_ = survey.events[0]
    project.answer(project.clip(file, start_s - 0.5, start_s + 1.5), ["whistle"])
    for at in (5.5, 9.5, 13.5):
        project.answer(project.clip(file, (start_s + at) % 30, (start_s + at) % 30 + 2), ["quiet"])
    walk, lengths = project.verify("quiet"), []
    for clip in walk:
        lengths.append(clip.end_s - clip.start_s)
        walk.answer(clip, False)
    assert max(lengths) <= 10
    assert walk.progress().rejected == walk.progress().total < len(lengths)
    assert all(event.confirmed for event in project.detect() if event.label == "quiet")


def test_two_people_are_handed_different_clips(taught):
    mine, yours = (taught.verify("whistle").next_clips(3, person=name) for name in "ab")
    assert len({clip.stretch for clip in mine + yours}) == 6
