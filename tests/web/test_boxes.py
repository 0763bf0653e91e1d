"""A person's box is kept exactly, and events are drawn with their own edges and band."""

import pytest
from playwright.sync_api import expect


def test_a_dragged_box_is_saved_with_the_answer_and_comes_out_as_drawn(taught):
    page, project = taught.page, taught.site.project
    taught.open("label")
    clip = taught.clip()
    frame, window = page.locator(".plot .picture").bounding_box(), page.locator(".window").bounding_box()
    left, width = (window["x"] - frame["x"]) / frame["width"], window["width"] / frame["width"]
    taught.drag((left + 0.25 * width, 0.3), (left + 0.75 * width, 0.6))
    taught.press("2")
    whole, box = taught.new_answers()
    assert (whole.clip, whole.verdicts) == (clip, {"whistle": "no", "knock": "yes"})
    assert box.verdicts == {"knock": "yes"}
    drawn = box.clip.start_s, box.clip.end_s
    assert drawn == pytest.approx((clip.start_s + 0.5, clip.start_s + 1.5), abs=0.03)
    assert box.band_hz == pytest.approx((1408, 3656), rel=0.03)
    events = [each for each in project.detect() if (each.file, each.label) == (clip.file, "knock")]
    assert (*drawn, *box.band_hz) in [
        (each.start_s, each.end_s, each.low_hz, each.high_hz) for each in events
    ]
    taught.press("z")
    assert taught.new_answers() == []


def test_a_proposed_box_counts_only_once_it_is_adjusted(taught):
    page = taught.page
    taught.open("review?label=1&newest=1")
    taught.clip()
    taught.press("d")
    expect(page.locator(".box.proposed")).to_have_count(1)
    taught.press("1")
    assert [given.band_hz for given in taught.new_answers()] == [None]

    clip = taught.clip()
    (call,) = taught.site.project.calls_in(clip, "whistle")
    taught.press("d")
    grip = page.locator("[data-grip=right]").bounding_box()
    page.mouse.move(grip["x"] + 7, grip["y"] + grip["height"] / 2)
    page.mouse.down()
    page.mouse.move(grip["x"] + 37, grip["y"] + grip["height"] / 2, steps=2)
    page.mouse.up()
    taught.press("1")
    box = taught.new_answers()[-1]
    assert (box.clip.start_s, *box.band_hz) == pytest.approx(
        (call.start_s, call.low_hz, call.high_hz), rel=1e-3
    )
    assert 0.1 < box.clip.end_s - call.end_s < 0.4


def test_a_recording_and_verify_draw_events_with_their_own_edges_and_band(taught):
    page = taught.page

    def shares(box):
        frame, drawn = page.locator(".plot .picture").bounding_box(), box.bounding_box()
        return drawn["width"] / frame["width"], drawn["height"] / frame["height"]

    taught.open("verify?label=1")
    clip = taught.clip()
    assert clip.end_s - clip.start_s < 1.5  # a whistle lasts a second, and a window two
    assert shares(page.locator(".box"))[1] < 0.3
    taught.open(f"recording?id={clip.recording.id}&at={clip.start_s}")
    width, height = shares(page.locator(".box.fixed", has_text="whistle"))
    assert (20 * width, height < 0.3) == (pytest.approx(clip.end_s - clip.start_s, abs=0.1), True)
