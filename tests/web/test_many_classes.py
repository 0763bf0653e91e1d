"""Sixty classes are as quick to answer as two, and fit a phone."""

import pytest
from playwright.sync_api import expect

LONG = "Eurasian three-toed woodpecker, drumming on a metal mast " * 3
OTHERS = [LONG.strip(), *(f"warbler {n}" for n in range(57))]
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
SPLIT_WORDS = """() => [...document.querySelectorAll("main td bdi")].flatMap(({ firstChild: text }) =>
  [...text.data.matchAll(/[a-z]+/g)].filter(({ 0: word, index }) => {
    const range = new Range();
    range.setStart(text, index);
    range.setEnd(text, index + word.length);
    return new Set([...range.getClientRects()].map(({ top }) => top)).size > 1;
  }))"""


def on_keys(visitor):
    keyed = visitor.page.locator(".choices [aria-keyshortcuts][title]")
    return keyed.evaluate_all("(buttons) => buttons.map((button) => button.title)")


def test_likely_and_recent_classes_are_on_keys_that_stay_put(taught, survey):
    page = taught.page
    taught.site.project.set_classes([*OTHERS, *survey.classes])
    taught.open("label")
    taught.clip()
    first = on_keys(taught)
    assert len(first) == 9
    assert {"whistle", "knock"} <= set(first)
    assert "%" not in page.locator("main").inner_text()
    assert taught.violations() == []

    taught.type("warbler 40\n")
    taught.clip()
    second = on_keys(taught)
    assert [after for before, after in zip(first, second, strict=True) if before != after] == ["warbler 40"]
    taught.press(str(second.index("warbler 40") + 1))
    taught.clip()
    assert on_keys(taught) == second
    assert [given.present for given in taught.new_answers()] == [["warbler 40"]] * 2


def test_confirmed_examples_play_beside_the_clip(taught, lessons):
    page = taught.page
    taught.open("label?focus=2")
    clip = taught.clip()
    taught.press("e")
    expect(page.locator(".examples canvas")).to_have_count(4)
    with page.expect_request(lambda request: "/audio" in request.url and "recordings/" in request.url):
        taught.press("x")
    titles = page.locator(".examples .picture").evaluate_all("(all) => all.map((each) => each.title)")
    knocks = [f"{clip.file} at 0:{clip.start_s:02g} " for clip, present in lessons if present == ["knock"]]
    assert sorted(title.split("(")[0] for title in titles) == sorted(knocks)
    assert taught.clip() == clip
    assert taught.violations() == []


def test_a_timeline_offers_the_classes_beyond_its_first_six(visitor):
    project = visitor.site.project
    project.set_classes(OTHERS[1:9])
    for n, name in enumerate(project.classes):
        project.answer(project.clip(1, 2 * n, 2 * n + 2), [name])
    visitor.open("recording?id=1")
    expect(visitor.page.locator(".lane")).to_have_count(6)
    visitor.page.get_by_role("button", name="Show 2 more classes").click()
    expect(visitor.page.locator(".lane")).to_have_count(8)


@pytest.mark.parametrize("classes", [2, 60])
def test_every_view_fits_a_phone(taught, survey, classes):
    page, project = taught.page, taught.site.project
    project.set_classes([*OTHERS[: classes - 2], *survey.classes])
    project.rename_class("whistle", f"{LONG}again")
    page.set_viewport_size({"width": 375, "height": 667})
    for view, ready in {
        "start": ".classes li",
        "label": ".picture canvas",
        "review": ".picture canvas",
        "recordings": "table",
        "recording?id=1": ".lane",
        "progress": ".steps",
        "grid?label=1": ".tile canvas",
    }.items():
        taught.open(view)
        page.locator(ready).first.wait_for()
        assert (view, page.evaluate(OVERFLOW), page.evaluate(SPLIT_WORDS)) == (view, 0, [])
    assert page.locator(".footer").bounding_box()["height"] < 100
