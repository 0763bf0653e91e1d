import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.learning.events import Heard, find_events, spans


def events(flags, hop_s=2.0, *, yes=(), no=(), somewhere=()):
    """The events of one recording's two-second windows, flagged where `flags` has an x."""
    start_s = np.arange(len(flags)) * hop_s
    scores = np.array([[0.75 if flag == "x" else 0.25] for flag in flags])
    heard = Heard(*(spans(0, *np.reshape(each, (-1, 2)).T) for each in (yes, no, somewhere)))
    found = find_events(spans(0, start_s, start_s + 2), scores, scores > 0.5, [heard])
    assert (found["score"] == np.where(found["confirmed"], 1, 0.75)).all()
    return found[["start_s", "end_s", "confirmed"]].tolist()


@pytest.mark.parametrize(
    ("flags", "hop_s", "expected"),
    [
        (".xx.x", 2, [(2, 6), (8, 10)]),
        ("....", 2, []),
        ("..xxxxx..", 1, [(2.5, 7.5)]),  # the edges lie halfway through the overlaps
        ("xxxx..", 1, [(0, 4.5)]),  # but reach the recording's own edge
        ("...x...", 0.5, [(1.5, 3.5)]),  # and never close in to less than a window
        ("..x.x..", 0.5, [(1, 4)]),  # so a flicker does not split an event
        ("xx", 5, [(0, 2), (5, 7)]),  # nothing is claimed of sound between windows
    ],
)
def test_flagged_windows_merge(flags, hop_s, expected):
    assert [event[:2] for event in events(flags, hop_s)] == expected


@pytest.mark.parametrize(
    ("flags", "hop_s", "heard", "expected"),
    [
        ("xxx", 2, {"no": [(2, 4)]}, [(0, 2, False), (4, 6, False)]),
        (".x.", 2, {"no": [(2.75, 3.25)]}, [(2, 2.75, False), (3.25, 4, False)]),
        (".xxx.", 1, {"no": [(2, 4)]}, []),
        ("x..x", 2, {"yes": [(2, 4)]}, [(0, 4, True), (6, 8, False)]),
        ("....", 2, {"yes": [(2.25, 2.75)]}, [(2.25, 2.75, True)]),
        (".x..", 2, {"yes": [(2.25, 2.75)], "no": [(0, 2.25), (2.75, 8)]}, [(2.25, 2.75, True)]),
        ("x..x", 2, {"yes": [(2, 4)], "no": [(0, 8)]}, [(2, 4, True)]),
        ("xxx.", 2, {"yes": [(0, 6)], "no": [(2, 4)]}, [(0, 2, True), (4, 6, True)]),
        (".x..", 2, {"somewhere": [(0, 8)]}, [(2, 4, False)]),
        ("xxxx", 2, {"somewhere": [(0, 8)]}, [(0, 8, True)]),
        ("....", 2, {"somewhere": [(0, 8)]}, [(0, 8, True)]),
    ],
)
def test_an_answer_overrides_the_model(flags, hop_s, heard, expected):
    assert events(flags, hop_s, **heard) == expected


def test_an_event_stays_in_its_recording_and_takes_its_best_score():
    scores = np.array([[0.625, 0], [0.75, 0], [0.5, 0.875], [0.25, 0]])
    found = find_events(spans([0, 0, 1, 1], [0, 2, 0, 2], [2, 4, 2, 4]), scores, scores >= 0.5)
    assert [event[:5] for event in found.tolist()] == [
        (0, 0, 4, 0, 0.75),
        (1, 0, 2, 0, 0.5),
        (1, 0, 2, 1, 0.875),
    ]


def test_a_fine_hop_over_hours_is_one_event():
    assert events("x" * 200_000, 0.1) == [(0, 20_001.9, False)]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["x", ".", "xy", ".y", "xn", ".n"]), min_size=1, max_size=12), st.data())
def test_events_are_apart_and_agree_with_every_answer(windows, data):
    hop_s = data.draw(st.sampled_from([0.3, 1, 2]))
    yes, no = ([(at * hop_s, at * hop_s + 2) for at, w in enumerate(windows) if said in w] for said in "yn")
    found = events([window[0] for window in windows], hop_s, yes=yes, no=no)

    def inside(time_s, parts):
        return any(start_s < time_s < end_s for start_s, end_s, *_ in parts)

    assert (np.diff([time_s for event in found for time_s in event[:2]]) > 0).all()
    for time_s in np.arange(0.05, len(windows) * hop_s + 2, 0.1):
        if inside(time_s, yes):
            assert inside(time_s, [event for event in found if event[2]])
        elif inside(time_s, no):
            assert not inside(time_s, found)
        elif hop_s == 2:
            assert inside(time_s, found) == (windows[int(time_s // 2) :][:1] == ["x"])
