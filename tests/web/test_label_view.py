import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect


def test_each_key_press_is_one_answer(visitor, survey):
    visitor.open()
    clips = visitor.answer(12)
    assert [(given.clip, sorted(given.present)) for given in visitor.saved()] == [
        (clip, survey.truth(clip)) for clip in clips
    ]
    assert len(set(clips)) == 12
    assert visitor.violations() == []


def test_several_classes_unsure_skip_and_undo(visitor):
    visitor.open()
    first = visitor.clip()
    visitor.press("Shift+1", "2")
    second = visitor.clip()
    visitor.press("s")
    third = visitor.clip()
    visitor.press("z")
    assert visitor.clip() == second
    visitor.press("u")
    assert visitor.clip() == third
    visitor.click("None of these")
    assert [(given.clip, *given.verdicts.values()) for given in visitor.saved()] == [
        (first, "yes", "yes"),
        (second, "unsure", "unsure"),
        (third, "no", "no"),
    ]


def test_one_clip_is_fetched_ahead_and_the_guess_is_hidden_until_asked_for(visitor):
    asked = []
    visitor.page.on("request", lambda request: asked.append(request.url.split("?")[0].split("/")[-1]))
    visitor.open()
    visitor.answer(2)
    visitor.clip()
    visitor.saved()
    visitor.page.wait_for_timeout(500)
    assert 3 <= asked.count("next") <= 4
    assert "guess" not in asked
    visitor.press("g")
    expect(visitor.page.locator(".pad .tags")).to_contain_text("%")


def test_listening_controls_and_help(visitor):
    page = visitor.page
    visitor.open()
    visitor.clip()
    visitor.press("l")
    sweep = page.locator(".playhead").evaluate("(line) => line.getAnimations()[0].effect.getTiming()")
    assert (round(sweep["duration"]), sweep["iterations"]) == (2000, float("inf"))
    with page.expect_response(lambda response: "speed=0.5" in response.url):
        visitor.press(",")
    with page.expect_response(lambda response: "high_hz=4000" in response.url):
        visitor.press("+")
    before = page.locator(".picture canvas").evaluate("(canvas) => canvas.toDataURL()")
    visitor.press("]", "t", "ArrowRight", "c", "Shift+Space", "Escape", "?")
    assert page.locator(".picture canvas").evaluate("(canvas) => canvas.toDataURL()") != before
    expect(page.get_by_role("dialog")).to_contain_text("Zoom the frequencies")
    visitor.press("1")
    assert visitor.violations() == []
    assert visitor.saved() == []


def test_one_class_is_yes_or_no(visitor):
    visitor.site.project.set_classes(["whistle"])
    visitor.open()
    expect(visitor.page.locator("h1")).to_have_text("Do you hear whistle?")
    for key in "yn":
        visitor.clip()
        visitor.press(key)
    assert [given.verdicts for given in visitor.saved()] == [{"whistle": "yes"}, {"whistle": "no"}]


def test_fifty_classes_are_answered_by_typing(visitor):
    visitor.site.project.set_classes(
        [*(f"sound {n}" for n in range(48)), "Sea waves", "église"], exclusive=True
    )
    visitor.open()
    for typed in ("wav", "egl", "unsure"):
        visitor.clip()
        visitor.page.keyboard.type(typed)
        visitor.press("Enter")
    visitor.clip()
    third = visitor.page.locator(".choices button").nth(2).get_attribute("title")
    visitor.press("0", "3")
    assert [given.present for given in visitor.saved()] == [["Sea waves"], ["église"], [], [third]]
    visitor.page.keyboard.type("s")
    assert visitor.violations() == []


def test_a_stopped_server_loses_no_answer_even_across_a_reload(visitor):
    page, site = visitor.page, visitor.site
    visitor.open()
    clips = [*visitor.answer(1), visitor.clip()]
    visitor.saved()
    site.stop()
    visitor.press("2")
    expect(page.get_by_role("alert")).to_contain_text("keeps 1 unsent answer")
    site.start()
    expect(page.get_by_role("alert")).to_be_hidden()
    clips.append(visitor.clip())

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/api/answers?*", lose_the_reply)
    with page.expect_event("requestfailed"):
        visitor.press("1")
    page.unroute_all(behavior="wait")
    page.reload()
    assert [given.clip for given in visitor.saved()] == clips


def test_a_missing_recording_is_explained_and_can_be_skipped(visitor):
    recordings = visitor.site.project.store.recordings
    for recording in recordings.all():
        recordings.update(recording.id, path=recording.path.with_suffix(".gone"))
    visitor.open()
    first = visitor.clip()
    expect(visitor.page.locator(".fault")).to_contain_text(first.path.name)
    visitor.press("s")
    assert visitor.clip() != first
    visitor.expected_errors.append("400")


def test_a_shared_page_asks_for_a_name_first(visitor):
    visitor.site.server.session.shared = True
    visitor.page.goto(visitor.site.address)
    visitor.page.get_by_role("textbox", name="Your name").fill("Ana")
    visitor.press("Enter")
    visitor.answer(1)
    assert [given.person for given in visitor.saved()] == ["Ana"]


def test_a_held_key_or_a_symbol_on_a_digits_key_gives_no_answer(visitor):
    visitor.open()
    visitor.clip()
    for event in (
        {"key": "1", "repeat": True},
        {"key": "[", "modifierAltGraph": True},
        {"key": "@", "altKey": True},
    ):
        visitor.page.dispatch_event("main", "keydown", {"code": "Digit1", **event})
    assert visitor.saved() == []


NOTE_WHAT_PLAYS = """{
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function () {
    window.played = this.buffer;
    start.call(this);
  };
}"""


def test_the_sound_that_plays_is_the_clips_own(visitor):
    page = visitor.page
    page.add_init_script(NOTE_WHAT_PLAYS)
    visitor.open()
    for key in "10z":
        visitor.clip()
        visitor.press(key)
        clip = visitor.clip()
        duration_s, rate_hz, start = page.evaluate(
            "[played.duration, played.sampleRate, [...played.getChannelData(0).slice(0, 20000)]]"
        )
        recorded, recorded_hz = soundfile.read(clip.path)
        times_s = clip.start_s + np.arange(len(start)) / rate_hz
        expected = np.interp(times_s, np.arange(len(recorded)) / recorded_hz, recorded)
        assert duration_s == pytest.approx(clip.end_s - clip.start_s, abs=0.01)
        assert np.corrcoef(start, expected)[0, 1] > 0.9  # any other stretch of noise gives about 0
