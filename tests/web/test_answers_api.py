from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile

import earmark
from earmark.errors import EarmarkError

SPAN = ("recording", "start_s", "end_s")


def reply(key, recording=1, **said):
    return {"recording": recording, "start_s": 0, "end_s": 2, "asked": [1, 2], "key": key, **said}


def test_a_retry_counts_once_and_so_does_its_undo(site):
    for key, recording in (("a", 1), ("b", 2), ("b", 2)):
        site.api.post("answers", json=reply(key, recording, present=[1])).raise_for_status()
    assert len(site.project.answers()) == 2
    for path, body in (("undo", {"key": "b"}), ("undo", {"key": "b"}), ("answers", reply("b", 2))):
        site.api.post(path, json=body).raise_for_status()
    assert [given.clip.recording.id for given in site.project.answers()] == [1]


def test_a_late_answer_follows_its_classes_through_changes(site):
    site.project.add_class("tap")
    site.project.rename_class("whistle", "call")
    site.project.merge_class("knock", "tap")
    site.project.add_class("later")
    site.api.post("answers", json=reply("a", present=[2])).raise_for_status()
    assert site.project.answers()[0].verdicts == {"call": "no", "tap": "yes"}


def test_an_answer_that_cannot_be_saved_is_to_be_sent_again(site, monkeypatch):
    def full_disk(answer):
        raise EarmarkError("The disk is full.")

    monkeypatch.setattr(site.project.store.answers, "add", full_disk)
    assert site.api.post("answers", json=reply("a")).status_code == 503
    assert site.api.post("answers", json=reply("a", recording=999)).status_code == 400


def test_two_peoples_sheets_share_no_clip(site, survey):
    survey.teach(site.project, 20)
    sheets = [site.api.post("sheet", json={"focus": 1, "person": name}).json()["clips"] for name in "ab"]
    assert len({tuple(clip[name] for name in SPAN) for sheet in sheets for clip in sheet}) == 24


def test_a_file_that_is_not_audio_is_named_in_the_refusal(site):
    refusal = site.api.post("examples", params={"name": "notes.wav", "label": 1}, content=b"not audio")
    assert refusal.status_code == 400
    assert "notes.wav" in refusal.json()["detail"]
    assert site.project.answers() == []


@pytest.fixture
def roomy_site(serve, tmp_path):
    soundfile.write(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 8000 * 242), 8000)
    windows = [(tmp_path / "noise.wav", n / 10, (n + 1) / 10) for n in range(2412)]
    vectors = np.random.default_rng(0).normal(size=(2412, 4))
    with earmark.Project.from_vectors(tmp_path / "roomy", vectors, windows) as project:
        project.set_classes(["a", "b"])
    return serve(project.folder)


def test_eight_clients_giving_2000_answers_lose_and_duplicate_none(roomy_site):
    def work(person):
        given = []
        with roomy_site.client() as api:
            for _ in range(10):
                wish = {"person": person, "queue": "label", "focus": 1, "n": 25}
                for clip in api.post("sheet", json=wish).json()["clips"]:
                    body = reply(f"{person}{len(given)}", person=person) | {name: clip[name] for name in SPAN}
                    body["present"] = [1] * (len(given) % 7 == 0)
                    for _ in range(2 if len(given) % 10 == 0 else 1):  # as if a reply had been lost
                        api.post("answers", json=body).raise_for_status()
                    given.append((person, clip["start_s"], ("a",) * len(body["present"])))
        return given

    with ThreadPoolExecutor(8) as clients:
        sent = [answer for given in clients.map(work, "abcdefgh") for answer in given]
    with earmark.Project.open(roomy_site.folder) as reopened:
        saved = [(each.person, each.clip.start_s, tuple(each.present)) for each in reopened.answers()]
    assert len(sent) == len({start_s for _, start_s, _ in sent}) == 2000
    assert Counter(saved) == Counter(sent)
