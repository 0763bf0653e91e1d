"""What the page tells a newcomer about their recordings, and the way to a sound that nobody expected."""

import shutil

import numpy as np
import soundfile
from playwright.sync_api import expect

import earmark


def test_start_shows_cut_files_dead_recorders_and_the_command_for_birds(serve, visit, survey, tmp_path):
    audio = shutil.copytree(survey.folder / "marsh", tmp_path / "audio/marsh").parent
    cut = audio / "marsh/20260501_000000.wav"
    cut.write_bytes(cut.read_bytes()[:400_000])
    (audio / "pond").mkdir()
    soundfile.write(audio / "pond/20260502_000000.wav", np.zeros(16_000 * 10), 16_000)
    with earmark.Project.create(tmp_path / "project", embedder="spectral") as project:
        project.index([audio], workers=1)
        ((_, note),) = [each for each in project.status().notes if each[0].endswith(cut.name)]
    visitor = visit(serve(project.folder))
    visitor.open("start")
    visitor.see(note)
    visitor.see("--embedder birdnet+mn04")
    expect(visitor.page.get_by_role("row", name="pond 1 10 s 2 May 2026 100% silence")).to_be_visible()
    visitor.click("pond/20260502_000000.wav", "link")
    expect(visitor.page.locator("[data-view=recordings] tbody tr")).to_have_count(1)


def test_an_unusual_window_becomes_the_first_example_of_a_new_class(visitor, survey):
    visitor.site.project.set_classes([])
    visitor.open("unusual")
    clip = visitor.clip()
    assert survey.truth(clip)
    visitor.press("a")
    visitor.type("odd\n")
    expect(visitor.page.locator(".list .tags")).to_have_text(["odd"])
    assert [(given.clip, given.verdicts) for given in visitor.saved()] == [(clip, {"odd": "yes"})]
    assert visitor.violations() == []
    visitor.page.get_by_role("combobox", name="Show").select_option("whole recordings")
    visitor.page.locator("tbody a").first.click()
    visitor.page.locator(".lens").wait_for()


def test_a_search_and_a_head_start_say_which_names_they_use(serve, visit, survey, mn04_weights, tmp_path):
    with earmark.Project.create(tmp_path / "project", embedder="mn04", weights=mn04_weights) as project:
        project.index([survey.folder / survey.events[0][0]], workers=1)
        project.set_classes(["siren", "dog bark"])
        names, head_starts = project.sound_names("dog bark"), project.head_starts()
    visitor = visit(serve(project.folder))
    visitor.open("start")
    visitor.see(f"Head start from: {head_starts['siren']}")
    visitor.page.get_by_label("A sound's name").fill("Dog bark")
    visitor.press("Enter")
    expect(visitor.page.locator("h1")).to_have_text("Which of these are dog bark?")
    visitor.see(f"by the names {names}")


def test_classes_that_look_exclusive_are_offered_as_such(visitor, survey):
    project = visitor.site.project
    project.add_class("quiet")
    with project.store.transaction():
        for clip in project.pool.clips(range(60)):
            project.answer(clip, survey.truth(clip) or ["quiet"])
    visitor.open("start")
    visitor.see("Every clip so far has been exactly one class.")
    visitor.open("label")
    visitor.click("Always one class")
    expect(visitor.page.get_by_role("button", name="None of these")).to_be_hidden()
    assert project.exclusive
