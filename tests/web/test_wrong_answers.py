"""The page saves what a person meant, or nothing."""

import pytest
from playwright.sync_api import expect

BIRDS = ["zebra finch", "upland goose", "sparrow", "nuthatch", "2-stroke engine", "#7 pump", "goldfinch"]
CROWD = [*BIRDS, *(f"bird {n}" for n in range(5))]


@pytest.fixture
def birder(visitor):
    visitor.site.project.set_classes(CROWD)
    return visitor


def test_a_key_typed_among_many_classes_is_that_key_and_no_class(birder):
    birder.open("label")
    clips = []
    for key in "nus":
        clips.append(birder.clip())
        birder.press(key, "Enter")
    clips.append(birder.clip())
    birder.press("n", "Enter")
    birder.clip()
    birder.press("z", "Enter")
    assert birder.clip() == clips[3]
    birder.press("g", "Enter")
    expect(birder.page.get_by_role("button", name="guess")).to_have_attribute("aria-pressed", "true")
    said = [(given.clip, set(given.verdicts.values())) for given in birder.saved()]
    assert said == [(clips[0], {"no"}), (clips[1], {"unsure"})]


def test_a_name_is_one_answer_whatever_it_starts_with_and_wherever_the_focus_is(birder):
    birder.open("label")
    for text in ("2-stroke\n", "#7\n", "Sparrow\n", "2\n"):
        birder.clip()
        birder.page.locator("h1").click()
        second = birder.page.locator(".choices [aria-keyshortcuts='2']").get_attribute("title")
        birder.type(text)
    birder.clip()
    birder.type("no such bird\n")
    birder.see("No such class")
    birder.press("Escape")
    birder.type("z f\n")
    expected = ["2-stroke engine", "#7 pump", "sparrow", second, "zebra finch"]
    assert [given.present for given in birder.saved()] == [[name] for name in expected]


def test_a_name_typed_in_a_recording_is_one_answer(birder):
    birder.open("recording?id=1")
    birder.clip()
    birder.type("nuthatch\n")
    assert [given.verdicts for given in birder.saved()] == [{"nuthatch": "yes"}]


@pytest.mark.parametrize(
    ("view", "name", "answers"),
    [
        ("label", "None of these", 1),
        ("verify", "No", 1),
        ("review", "It is right", 1),
        ("grid", "Confirm all", 12),
    ],
)
def test_a_double_click_is_one_answer(taught, view, name, answers):
    page = taught.page
    ready = page.locator('.stage[aria-busy="false"], .sheet[aria-busy="false"]')
    taught.open(view)
    ready.wait_for()
    page.get_by_role("button", name=name, exact=True).click()
    ready.wait_for()  # so that the second click has a clip to land on
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert len(taught.new_answers()) == answers


def test_an_example_teaches_the_class_just_added_and_can_be_taken_back(visitor, survey):
    page, file = visitor.page, survey.folder / survey.events[0][0]
    visitor.open("start")
    page.get_by_label("A new class").fill("rain")
    visitor.press("Enter")
    page.get_by_role("button", name="Rename rain").wait_for()
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator("h1")).to_have_text("Which of these are rain?")
    assert [given.verdicts for given in visitor.saved()] == [{"rain": "yes"}]
    visitor.press("z")
    assert visitor.saved() == []

    visitor.open("start")
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("dialog").get_by_label("Class").select_option("knock")
    visitor.click("Teach")
    expect(page.locator("h1")).to_have_text("Which of these are knock?")
    assert [given.verdicts for given in visitor.saved()] == [{"knock": "yes"}]


@pytest.mark.parametrize("view", ["recording?id=1", "explore"])
def test_more_like_this_is_about_the_class_just_marked_or_asks(visitor, view):
    page = visitor.page
    for keys, title in (("2m", "Which of these are knock?"), ("0m", "Which class are you looking for?")):
        visitor.open(view)
        page.locator(".legend .tag, .lens").first.wait_for()
        visitor.press("ArrowRight")
        visitor.clip()
        visitor.press(*keys)
        expect(page.locator("h1")).to_have_text(title)
    visitor.press("2")
    expect(page.locator("h1")).to_have_text("Which of these are knock?")


def test_answers_about_a_class_that_was_removed_meanwhile_are_refused(taught):
    page, project = taught.page, taught.site.project
    taught.expected_errors.append("400")
    taught.open("grid?label=2")
    expect(page.locator(".tile canvas")).to_have_count(12)
    page.route("**/api/status?*", lambda route: route.abort())  # so that the page has not heard yet
    project.remove_class("knock")
    taught.press("Enter")
    taught.see("Not saved.")
    assert taught.new_answers() == []
    page.unroute_all()
    taught.see("That class has been removed")
    taught.press("z")
    taught.see("Nothing to undo")


def test_a_no_to_a_class_that_was_merged_meanwhile_is_not_a_no_to_the_whole(site):
    site.project.merge_class("knock", "whistle")
    reply = {"recording": 1, "start_s": 0, "end_s": 2, "asked": [2]}
    assert site.api.post("answers", json=reply | {"key": "a"}).status_code == 400
    site.api.post("answers", json=reply | {"key": "b", "present": [2]}).raise_for_status()
    assert [given.verdicts for given in site.project.answers()] == [{"whistle": "yes"}]
