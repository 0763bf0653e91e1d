"""There is always a way on."""

import re
import shlex

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

import earmark
from benchmarks.browser import running

DETECTIONS = "file,start,end,label,confidence\n{file},0,3,owl,0.9\n{file},0,3,fox,0.8\n{file},6,9,owl,0.5\n"


@pytest.fixture
def suggested(visitor, survey, tmp_path):
    """A visitor to a project with no classes, and suggestions of two species for one stretch."""
    visitor.site.project.set_classes([])
    table = tmp_path / "detections.csv"
    table.write_text(DETECTIONS.format(file=survey.events[0][0]))
    visitor.site.project.import_tables([table], treat_as="suggestions")
    return visitor


def waiting(visitor):
    visitor.open("suggestions")
    rows = visitor.page.locator("tbody tr")
    rows.first.wait_for()
    return {cells[0]: int(cells[1]) for cells in map(str.split, rows.all_inner_texts())}


def test_answered_clips_are_asked_again_about_a_new_class(visitor, survey):
    project = visitor.site.project
    project.set_classes(["whistle"])
    with project.store.transaction():
        for clip in project.pool.clips(range(len(project.pool))):
            project.answer(clip, ["whistle"] if "whistle" in survey.truth(clip) else [])
    visitor.open("label")
    visitor.see("No clip is left")
    project.add_class("knock")
    visitor.open("label?focus=2")
    clips = visitor.answer(3, ["knock"])
    assert len(set(clips)) == 3
    assert [(given.clip, *given.verdicts) for given in visitor.saved()[-3:]] == [(c, "knock") for c in clips]


def test_verify_leads_on_to_the_next_class(taught):
    page = taught.page
    verification = taught.site.project.verify("whistle")
    for clip in verification:
        verification.answer(clip, True)
    taught.open("verify")
    taught.see("No event is left to verify")
    expect(page.get_by_role("combobox", name="Class")).to_be_visible()
    taught.click("Verify knock", "link")
    expect(page.locator("h1")).to_have_text("Is this event knock?")


def test_the_banner_gives_the_command_that_reconnects(visitor):
    page, site = visitor.page, visitor.site
    visitor.expected_errors.append("503")
    visitor.open("label")
    visitor.clip()
    site.stop()
    visitor.press("1")
    expect(page.get_by_role("alert")).to_contain_text("run “earmark")
    command = re.search("“earmark (.*)”", page.get_by_role("alert").inner_text())[1]
    with running(*(word.strip("'\"") for word in shlex.split(command, posix=False))):
        visitor.see("1 answer saved")


@pytest.mark.parametrize(
    ("tab", "ready"), [("Review", ".list"), ("Progress", "table"), ("Grid", ".tile canvas")]
)
def test_a_view_opened_while_the_server_is_away_loads_when_it_is_back(taught, tab, ready):
    taught.open("label")
    taught.clip()
    taught.site.stop()
    taught.click(tab, "link")
    taught.see("Waiting for Earmark")
    taught.site.start()
    taught.page.locator(ready).first.wait_for()


def test_review_opens_the_suggestions_where_there_are_no_classes(suggested):
    suggested.open("start")
    suggested.click("Review", "link")
    expect(suggested.page.get_by_role("row", name="owl 2")).to_be_visible()


@pytest.mark.parametrize(("first_key", "said"), [("y", [{"owl": "yes"}]), ("s", [])])
def test_a_stretch_is_answered_or_skipped_for_each_species_apart(suggested, first_key, said):
    suggested.site.project.set_classes(["owl", "fox"])
    for name, key, left in (("owl", first_key, {"owl": 1, "fox": 1}), ("fox", "s", {"owl": 1, "fox": 0})):
        suggested.open(f"suggestions?label={suggested.site.project.class_ids()[name]}")
        assert suggested.clip().start_s == 0
        suggested.press(key)
        assert waiting(suggested) == left
    assert [given.verdicts for given in suggested.saved()] == said


def test_suggestions_follow_a_renamed_class(suggested):
    suggested.open("suggestions")
    suggested.click("Add the class, and check")
    suggested.answer(1)
    suggested.open("start")
    suggested.click("Rename owl")
    suggested.type("tawny\n")
    suggested.page.get_by_role("button", name="Rename tawny").wait_for()
    assert waiting(suggested) == {"tawny": 1, "fox": 1}


def select_all(visitor):
    visitor.open("explore")
    visitor.page.get_by_text(re.compile(r"^[\d,]+ windows(\.|$)")).wait_for()
    visitor.press(*"a" * 9)
    visitor.press("r")
    visitor.page.locator("[data-view=grid] h1").wait_for()


def test_a_large_region_is_labelled_whole_and_outlives_a_reload(serve, visit, tmp_path):
    soundfile.write(tmp_path / "noise.wav", np.random.default_rng(0).normal(0, 0.1, 8000 * 242), 8000)
    windows = [(tmp_path / "noise.wav", n / 10, (n + 1) / 10) for n in range(2412)]
    vectors = np.random.default_rng(0).normal(size=(2412, 4))
    with earmark.Project.from_vectors(tmp_path / "large", vectors, windows) as project:
        project.set_classes(["hum"])
    visitor = visit(serve(project.folder))
    select_all(visitor)
    visitor.see("2,412 of 2,412 left")
    visitor.press("Enter")
    visitor.saved()
    visitor.site.restart()
    visitor.page.reload()
    visitor.see("A region of the map. 2,400 of 2,412 left")


def test_a_region_that_a_teammate_holds_says_who_and_opens_when_they_leave(site, visit):
    site.project.set_classes(["whistle"])
    ana, ben = visit(site), visit(site)
    ana.open("explore")
    ana.click("Your name: not given")
    ana.type("Ana\n")
    ana.page.get_by_role("button", name="Your name: Ana").wait_for()
    ana.page.locator(".legend .tag").first.wait_for()
    ana.press("a", "r")
    expect(ana.page.locator(".tile canvas")).to_have_count(12)
    ben.page.goto(ana.page.url)
    ben.see("The rest are open with Ana")
    ana.open("progress")
    expect(ben.page.locator(".tile canvas")).to_have_count(12)


def test_no_click_is_lost_to_buttons_that_move(site, visit):
    site.project.set_classes([f"bird {n}" for n in range(12)])
    visitor = visit(site, width=900)
    visitor.open("label")
    for name in ("Skip", "bird 11", "bird 2"):
        clip = visitor.clip()
        visitor.press("/")
        visitor.page.get_by_role("button", name=name, exact=True).click(force=True, delay=50)
        assert visitor.clip() != clip
    assert [given.present for given in visitor.saved()] == [["bird 11"], ["bird 2"]]
