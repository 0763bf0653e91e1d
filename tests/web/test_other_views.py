import re

import pytest
from playwright.sync_api import expect

from earmark.store.answers import Suggestion


def test_start_edits_classes_lists_skipped_files_and_leads_to_labelling(visitor, tmp_path):
    page, project = visitor.page, visitor.site.project
    project.set_classes([])
    project.store.recordings.skip(tmp_path / "broken.wav", "it is empty")
    visitor.open()
    for name in ("owl", "tap", "rain", "knock"):
        page.keyboard.type(name)
        visitor.press("Enter")
        page.get_by_role("button", name=f"Rename {name}").wait_for()
    visitor.click("Rename owl")
    page.keyboard.type("whistle\n")
    page.get_by_role("button", name="Rename whistle").wait_for()
    visitor.click("Merge tap")
    page.get_by_label("Into").select_option("knock")
    visitor.click("Merge")
    visitor.click("Remove rain")
    visitor.click("Remove")
    expect(page.locator(".classes li")).to_have_count(2)
    assert project.classes == ["whistle", "knock"]
    page.get_by_text("1 file skipped").click()
    expect(page.get_by_text("it is empty")).to_be_visible()
    assert visitor.violations() == []
    visitor.click("Start labelling", "link")
    visitor.clip()


def test_a_dropped_example_finds_its_like_and_the_grid_answers_them(visitor, survey):
    page = visitor.page
    visitor.open("start")
    page.get_by_label("An example of").select_option("knock")
    with page.expect_response(lambda response: "/sheet" in response.url) as sheet:
        page.locator("input[type=file]").set_input_files(survey.folder / survey.events[0][0])
    clips = [
        visitor.site.project.clip(c["recording"], c["start_s"], c["end_s"])
        for c in sheet.value.json()["clips"]
    ]
    assert sum(bool(survey.truth(clip)) for clip in clips) >= 6
    expect(page.locator(".tile canvas")).to_have_count(12)
    marked = page.locator(".tile").first.get_attribute("data-verdict")
    flipped = "no" if marked == "yes" else "yes"
    visitor.press("ArrowRight", "x", "ArrowDown", "u")
    page.locator(".tile .mark").last.click()
    assert visitor.violations() == []
    visitor.press("Enter")
    said = [marked, flipped, *[marked] * 3, "unsure", *[marked] * 5, flipped]
    assert [(given.clip, given.verdicts) for given in visitor.saved()[1:]] == [
        (clip, {"knock": verdict}) for clip, verdict in zip(clips, said, strict=True)
    ]
    visitor.press("z")
    assert len(visitor.saved()) == 1


def test_explore_listens_answers_and_labels_a_region(taught):
    page = taught.page
    taught.open("explore")
    expect(page.locator(".legend")).to_contain_text("whistle")
    taught.press("ArrowRight")
    clip = taught.clip()
    taught.press("0")
    assert [given.clip for given in taught.new_answers()] == [clip]
    for shown in ("not answered", "marsh", "06:00"):
        taught.press("v")
        expect(page.locator(".legend")).to_contain_text(shown)
    assert taught.violations() == []
    box = page.locator(".map").bounding_box()
    page.mouse.move(box["x"] + 2, box["y"] + 2)
    page.mouse.down()
    for right, down in ((1, 0), (1, 1), (0, 1)):
        page.mouse.move(
            box["x"] + 2 + right * (box["width"] - 4), box["y"] + 2 + down * (box["height"] - 4), steps=3
        )
    page.mouse.up()
    taught.click("Label these 180")
    taught.see("Which class are you looking for?")
    taught.press("1")
    expect(page.locator(".tile canvas")).to_have_count(12)


def test_review_filters_and_corrects(taught):
    page, project = taught.page, taught.site.project
    taught.open("review")
    page.get_by_role("combobox", name="Class").select_option("knock")
    expect(page.locator(".list li")).to_have_count(4)
    taught.clip()
    taught.press("ArrowDown")
    clip = taught.clip()
    taught.press("1")
    assert [(given.clip, given.present, given.purpose) for given in taught.new_answers()] == [
        (clip, ["whistle"], "review")
    ]
    assert project.status().classes[1].yes == 3
    assert taught.violations() == []


def test_a_missed_stretch_is_marked_on_the_timeline(taught):
    page = taught.page
    taught.open("recordings")
    taught.press("/")
    page.keyboard.type("yard")
    expect(page.locator("tbody tr")).to_have_count(4)
    assert taught.violations() == []
    taught.click("yard/20260501_060000.wav", "link")
    taught.clip()
    expect(page.locator(".lane")).to_have_count(2)
    box = page.locator(".plot .picture").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.25, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.40, box["y"] + 50, steps=3)
    page.mouse.up()
    taught.press("2")
    (given,) = taught.new_answers()
    assert (given.clip.file, given.verdicts) == ("yard/20260501_060000.wav", {"knock": "yes"})
    assert (given.clip.start_s, given.clip.end_s) == pytest.approx((5, 8), abs=0.05)
    expect(page.locator(".lane i.confirmed")).to_have_count(1)
    assert taught.violations() == []


def test_a_second_person_overlaps_and_progress_shows_agreement(taught):
    page = taught.page
    taught.open("progress")
    with page.expect_response(lambda response: "/overlap" in response.url):
        page.get_by_label("Ask a second person about").select_option("100% of clips")
    taught.click("Your name: not given")
    page.keyboard.type("Ben\n")
    page.get_by_role("button", name="Your name: Ben").wait_for()
    taught.press("Shift+L")
    taught.answer(3)
    assert [given.person for given in taught.new_answers()] == ["Ben"] * 3
    taught.press("Shift+P")
    expect(page.get_by_role("row", name=re.compile("whistle 3 of 3"))).to_be_visible()
    expect(page.locator(".steps")).to_be_visible()
    assert taught.violations() == []


def test_the_audit_is_blind_and_gives_intervals(taught):
    page = taught.page
    taught.open("audit")
    taught.click("Start the audit", "link")
    taught.answer(12, ["whistle"])
    assert {given.purpose for given in taught.new_answers()} == {"audit"}
    assert "%" not in page.locator("main").inner_text()
    taught.click("See the estimates", "link")
    expect(page.get_by_text("From 12 blind answers")).to_be_visible()
    expect(page.locator(".estimates li").first).to_contain_text(re.compile(r"\d+% to \d+%"))
    assert taught.violations() == []
    page.get_by_label("Percent").fill("50")
    taught.press("Enter")
    expect(page.get_by_text("which you chose")).to_be_visible()
    assert taught.site.project.audit("whistle").standing().audit.chosen


def test_events_are_verified_reported_and_downloaded(taught):
    page = taught.page
    taught.open("verify")
    rejected = taught.clip()
    taught.press("n")
    expect(page.locator(".stage")).to_contain_text("1 rejected")
    assert taught.violations() == []
    taught.click("Report", "link")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("whistle")
    with page.expect_download() as download:
        page.get_by_role("button", name="Events").click()
    rows = download.value.path().read_text("utf-8-sig").splitlines()
    assert rows[0].startswith("file,start,end,label,score")
    assert len(rows) - 1 == len(taught.site.project.detect())
    assert not any(
        row.startswith(f"{rejected.file},{rejected.start_s:g}") and "whistle" in row for row in rows
    )
    assert taught.violations() == []


def test_suggestions_are_checked_likeliest_first(visitor, tmp_path):
    answers = visitor.site.project.store.answers
    batch = answers.add_batch(tmp_path / "birdnet.csv", "")
    answers.add_suggestions(Suggestion(1, at, at + 3, "Tawny Owl", at / 10, batch) for at in (0, 3, 6))
    visitor.open("suggestions")
    visitor.page.get_by_role("table").wait_for()
    assert visitor.violations() == []
    visitor.click("Add the class, and check")
    for key in "ysn":
        visitor.clip()
        visitor.press(key)
    expect(visitor.page.get_by_text("All checked")).to_be_visible()
    assert [(given.clip.start_s, given.verdicts) for given in visitor.saved()] == [
        (6, {"Tawny Owl": "yes"}),
        (0, {"Tawny Owl": "no"}),
    ]


def test_names_show_as_typed_in_every_view(visitor, survey):
    page, project = visitor.page, visitor.site.project
    names = [
        "<img src=x onerror=alert(1)>",
        '"it\'s" &amp;  more',
        "=1+1",
        "🦉 owl",
        "ינשוף (ליל)",
        "$static ${1}",
    ]
    file = "<b>'=🦉\"صوت.wav"
    for recording in project.store.recordings.all()[1:]:
        project.store.recordings.update(recording.id, standing="replaced")
    project.store.recordings.update(1, path=survey.folder / file, site=names[0])
    project.set_classes(names)
    for at, name in enumerate(names):
        project.answer(project.clip(1, 2 * at, 2 * at + 2), [name], person=name)
    for view, texts in {
        "start": names,
        "label": [*names, file],
        "grid": names[:1],
        "review": [*names, file],
        "recordings": [file],
        "recording?id=1": [*names, file],
        "progress": names,
    }.items():
        visitor.open(view)
        for text in texts:
            page.locator("bdi", has_text=text).first.wait_for()
        assert set(texts) <= set(page.locator("bdi").all_inner_texts())
        assert page.locator("main img, main b:not(.steps b)").count() == 0
    visitor.expected_errors.append("400")  # no file has that name
