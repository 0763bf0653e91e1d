"""The page keeps its place through reloads, restarts and changes made elsewhere."""

import pytest
from playwright.sync_api import expect

import earmark
from benchmarks.browser import running


def test_undo_outlives_a_reload_another_view_and_another_focus(visitor):
    page = visitor.page
    visitor.open("label")
    first, second, _ = visitor.answer(3)
    visitor.open("progress")
    visitor.press("z")
    assert [given.clip for given in visitor.saved()] == [first, second]
    expect(page.get_by_role("row", name="No name 2")).to_be_visible()

    visitor.open("label")
    page.reload()
    visitor.clip()
    expect(page.locator(".trail li")).to_have_count(2)
    visitor.press("z")
    assert visitor.clip() == second

    page.get_by_label("Look for").select_option("knock")
    visitor.clip()
    visitor.press("z")
    assert visitor.clip() == first
    assert visitor.saved() == []


def test_a_sheet_comes_back_as_it_was_marked_after_a_reload(taught):
    page = taught.page
    verdicts = "tiles => tiles.map((tile) => tile.dataset.verdict + tile.firstChild.title)"
    taught.open("grid")
    expect(page.locator(".tile canvas")).to_have_count(12)
    taught.press("x", "ArrowRight", "u")
    marked = page.locator(".tile").evaluate_all(verdicts)
    taught.press("Enter")
    page.reload()
    expect(page.locator(".tile canvas")).to_have_count(12)
    taught.press("z")
    expect(page.locator("[data-verdict=unsure]")).to_have_count(1)
    assert page.locator(".tile").evaluate_all(verdicts) == marked
    assert taught.new_answers() == []


def test_review_shows_only_the_later_of_two_answers_to_one_point(visitor):
    visitor.open("explore")
    visitor.page.locator(".legend .tag").first.wait_for()
    visitor.press("ArrowRight")
    visitor.clip()
    visitor.press("1", "2")
    visitor.open("review")
    expect(visitor.page.locator(".list .tags")).to_have_text(["knock"])
    visitor.open("review?label=1")
    visitor.see("No answers here yet")


@pytest.mark.parametrize("order", ["", "&newest=1"])
def test_corrections_hide_no_row_of_the_next_page(visitor, order):
    page, project = visitor.page, visitor.site.project
    with project.store.transaction():
        for clip in project.pool.clips(range(70)):
            project.answer(clip, ["whistle"])
    visitor.open(f"review?label=1{order}")
    places = page.locator(".list .cut.soft")
    expect(places).to_have_count(50)
    seen = places.all_inner_texts()
    for _ in range(10):
        visitor.clip()
        visitor.press("0")
    visitor.click("Next page")
    expect(places).to_have_count(20)
    assert len({*seen, *places.all_inner_texts()}) == 70


def test_the_same_command_leaves_the_classes_as_they_were_left(project, visit, site):
    project.set_classes([])
    site.stop()
    visitor = visit(site)
    command = "label", "-p", project.folder, "--classes"
    with running(*command, "a,b") as (site.address, _):
        visitor.open("start")
        visitor.click("Rename a")
        visitor.type("owl\n")
        visitor.click("Remove b")
        visitor.click("Remove")
        expect(visitor.page.locator(".classes bdi")).to_have_text(["owl"])
    with running(*command, "a,b,c"):
        expect(visitor.page.locator(".classes bdi")).to_have_text(["owl", "c"])
    visitor.expected_errors.append("503")


def test_verify_keeps_its_count_through_labelling_and_a_restart(taught):
    taught.open("verify?label=1")
    for _ in range(2):
        taught.clip()
        taught.press("y")
    taught.see("2 confirmed")
    taught.open("label")
    taught.answer(1)
    taught.saved()
    taught.site.restart()
    taught.open("verify?label=1")
    taught.see("2 confirmed")


@pytest.mark.parametrize("change", ["threshold", "method"])
def test_verify_follows_a_change_made_outside_the_page(taught, survey, change):
    def tally(project):
        progress = project.verify("whistle").progress()
        return f"{progress.left} of {progress.total} events left"

    with earmark.Project.open(taught.site.folder) as outside:
        for clip in outside.pool.clips(range(170, 176)):  # wrong answers, which methods treat differently
            outside.answer(clip, ["whistle"])
        audit = outside.audit("whistle")
        for clip in audit.next_clips(8 if change == "threshold" else 0):
            audit.answer(clip, "whistle" in survey.truth(clip))
        before = tally(outside)
        taught.open("verify?label=1")
        taught.see(before)
        if change == "threshold":
            audit.choose_threshold(recall=0.3)
        else:
            outside.method = "margin"
        after = tally(outside)
    assert after != before
    taught.open("start")
    taught.open("verify?label=1")
    taught.see(after)


def test_verify_for_a_history_asks_for_one_event_at_each_site(taught):
    taught.open("verify?label=1")
    taught.page.get_by_role("combobox", name="Check").select_option("one a site and day")
    taught.see("2 of 3 occasions left")  # the marsh's were confirmed while labelling
    assert {clip.site for clip in taught.press_each("yy")} == {"ridge", "yard"}
    taught.see("3 confirmed")


def test_verify_keeps_to_the_sites_that_results_chose(taught):
    taught.open("verify?label=1&occasion=1&sites=yard")
    taught.see("Only yard.")
    assert taught.press_each("y")[0].site == "yard"
    taught.see("0 of 1 occasion left")
    taught.click("Verify everywhere", "link")
    assert taught.clip().site == "ridge"


def test_the_views_that_teach_warn_first_that_an_audit_stands(taught):
    audit = taught.site.project.audit("whistle")
    audit.answer(audit.next_clip(), False)
    for view in ("label", "grid", "review"):
        taught.open(view)
        taught.see("Answering here can end the audit of whistle.")


def test_review_corrects_a_teammates_audit_answer_and_the_audit_follows(taught):
    project = taught.site.project
    audit = project.audit("whistle")
    clip = audit.next_clip()
    audit.answer(clip, True, person="Ben")
    taught.open("review?person=Ben")
    assert taught.clip() == clip
    taught.press("0")
    assert [(given.purpose, given.verdicts["whistle"]) for given in taught.new_answers()] == [("audit", "no")]
    assert project.account().verdict(clip.stretch, 1) == "no"
    assert "whistle" in project.audited_classes()
