import json
import shutil

import numpy as np
import pytest
import soundfile

import earmark


def test_search_from_inside_finds_the_example_and_then_its_kind(project, survey, run):
    file, start_s, _, label = survey.events[0]
    found = json.loads(run("search", "--like", f"{file}@{start_s - 0.5}", "--top", 5, "--json").out)[
        "matches"
    ]
    assert (found[0]["file"], found[0]["start"]) == (file, start_s - 0.5)
    assert all(label in survey.truth(project.clip(m["file"], m["start"], m["end"])) for m in found)


def test_search_from_outside_picks_the_loud_part_at_any_level(project, survey, tmp_path):
    file, start_s, end_s, label = next(
        event
        for event in survey.events
        if 2 < event[1] < 26
        and all(e is event or e[0] != event[0] or abs(e[1] - event[1]) > 3 for e in survey.events)
    )
    samples, rate_hz = soundfile.read(survey.folder / file)
    quiet = samples[int((start_s - 2) * rate_hz) : int((end_s + 1) * rate_hz)] / 300
    soundfile.write(tmp_path / "quiet.wav", quiet, rate_hz, "FLOAT")
    assert all(label in survey.truth(clip) for clip, _ in project.search(like=tmp_path / "quiet.wav", n=3))


def test_search_by_name_uses_the_networks_sound_names(shared, mn04_weights, tmp_path):
    clips = [sorted((shared / "data/esc50/audio").glob(f"1-*-{number}.ogg"))[:3] for number in (0, 10, 42)]
    project = earmark.Project.create(tmp_path, embedder="mn04", weights=mn04_weights, window_s="file")
    project.index([path for paths in clips for path in paths], workers=1)
    assert project.search(name="DOG", n=1)[0].clip.path in clips[0]
    assert project.search(name="sirrens wailing", n=1)[0].clip.path in clips[2]
    assert {match.clip.path for match in project.search(name="rain or barking dogs", n=4)} <= {
        *clips[0],
        *clips[1],
    }
    assert project.sound_names("door creak").used == ["Door", "Creak"]
    assert project.sound_names("zzyzx dog").unmatched == ["zzyzx"]
    with pytest.raises(earmark.EarmarkError, match=r"no sound called 'zzyzx'"):
        project.search(name="zzyzx")
    project.set_classes(["police_sirens", "type 2"])
    assert list(project.head_starts()) == ["police_sirens"]
    project.set_classes(["police_sirens"])
    assert project.next_clip().path in clips[2]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "--like"),
        (["--unusual", "--name", "dog"], 2, "one of"),
        (["--name", "dog"], 1, "no sound names"),
        (["--like", "absent.wav"], 1, "absent.wav"),
        (["--like", "marsh/20260501_000000.wav@99"], 2, "nothing at 99"),
    ],
)
def test_a_bad_search_says_why(project, run, arguments, status, cause):
    outcome = run("search", *arguments)
    assert (outcome.status, cause in outcome.err) == (status, True)


def test_unusual_lists_each_odd_kind_and_not_many_of_one(survey, run, tmp_path):
    shutil.copytree(survey.folder, "audio")
    time_s = np.arange(16_000) / 16_000
    samples = np.random.default_rng(0).normal(0, 0.01, 60 * 16_000)
    for start_s in range(0, 40, 4):
        samples[start_s * 16_000 :][:16_000] += 0.5 * np.sign(np.sin(2 * np.pi * 700 * time_s))
    samples[50 * 16_000 :][:16_000] += 0.1 * np.sin(2 * np.pi * 6000 * time_s)
    soundfile.write("audio/yard/odd.wav", samples, 16_000)
    assert run("index", "audio", "--embedder", "spectral", "--workers", 1).status == 0

    found = json.loads(run("search", "--unusual", "--top", 6, "--json").out)
    starts_s = [each["start"] for each in found["matches"] if each["file"] == "yard/odd.wav"]
    assert 50 in starts_s
    assert 1 <= sum(start_s < 40 and start_s % 4 == 0 for start_s in starts_s) <= 2
    assert found["recordings"][0]["file"] == "yard/odd.wav"
    assert "strangest recordings" in run("search", "--unusual").out
