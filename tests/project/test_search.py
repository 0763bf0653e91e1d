import json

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
    with pytest.raises(earmark.EarmarkError, match=r"nearest names.*siren"):
        project.search(name="sirren")
    project.set_classes(["siren"])
    assert project.next_clip().path in clips[2]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "--like"),
        (["--name", "dog"], 1, "no sound names"),
        (["--like", "absent.wav"], 1, "absent.wav"),
        (["--like", "marsh/20260501_000000.wav@99"], 2, "nothing at 99"),
    ],
)
def test_a_bad_search_says_why(project, run, arguments, status, cause):
    outcome = run("search", *arguments)
    assert (outcome.status, cause in outcome.err) == (status, True)
