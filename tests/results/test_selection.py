from datetime import date, datetime, timedelta
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.errors import EarmarkError, UsageError
from earmark.project.core.selection import Selection


class Made(NamedTuple):
    site: str | None
    clock: str | None
    duration_s: float = 3600

    def clock_at(self, offset_s):
        return self.clock and datetime.fromisoformat(self.clock) + timedelta(seconds=offset_s)


SURVEY = [
    Made("Marsh", "2026-05-31 23:30+10:00"),
    Made("Marsh", None),
    Made("ridge", "2026-06-01 06:00"),
    Made(None, "2026-05-01 06:00"),
]


@pytest.mark.parametrize(
    "spelling",
    ["2026-05-31", " 2026/5/31", "20260531", "31.05.2026", "5/31/2026", "31 May 2026", date(2026, 5, 31)],
)
def test_a_day_is_read_however_it_is_spelled_and_is_included(spelling):
    assert Selection.of(None, spelling, spelling) == Selection(
        (), datetime(2026, 5, 31), datetime(2026, 6, 1)
    )


@pytest.mark.parametrize(
    ("text", "start", "stop"),
    [
        ("2026", datetime(2026, 1, 1), datetime(2027, 1, 1)),
        ("2026-02", datetime(2026, 2, 1), datetime(2026, 3, 1)),
        ("May 2026", datetime(2026, 5, 1), datetime(2026, 6, 1)),
        ("2026-05-31T04:30+02:00", datetime(2026, 5, 31, 4, 30), datetime(2026, 5, 31, 4, 30)),
    ],
)
def test_years_months_and_moments(text, start, stop):
    assert Selection.of(from_date=text).start == start
    assert Selection.of(to_date=text).stop == stop


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/05/2026", "day or the month first"),
        *(
            (text, "not a date")
            for text in ("spring", "31 May", "2026-02-30", "2026-13-01", "9999", "9" * 50)
        ),
    ],
)
def test_a_doubtful_date_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        Selection.of(to_date=text)


def test_dates_that_run_backwards_are_refused():
    with pytest.raises(UsageError, match="backwards"):
        Selection.of(None, "2026-06-01", "2026-05-31")


def test_a_recording_over_midnight_is_split_on_its_own_clock():
    may = Selection.of("marsh", to_date="2026-05-31")
    assert may.spans(SURVEY).tolist() == [[0, 1800], [0, 0], [0, 0], [0, 0]]
    events = np.array([(0, 1799.0), (0, 1800.0), (2, 5.0)], [("recording", int), ("start_s", float)])
    assert may.events(events, SURVEY).tolist() == [(0, 1799.0)]
    assert "left out: 1" in may.notes(SURVEY)[0]
    assert Selection().recordings(SURVEY) == SURVEY


def test_selecting_nothing_says_what_there_is():
    with pytest.raises(UsageError, match="The sites are Marsh, ridge"):
        Selection.of("mars").recordings(SURVEY)
    with pytest.raises(EarmarkError, match="run from 2026-05-01 to 2026-06-01"):
        Selection.of(from_date="2027").recordings(SURVEY)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(1, 3599))
def test_the_two_sides_of_a_moment_share_out_all_the_time(seconds):
    moment = datetime(2026, 5, 31, 23, 30) + timedelta(seconds=seconds)
    before, after = (Selection.of(**{end: moment}).spans(SURVEY[:1])[0] for end in ("to_date", "from_date"))
    assert [*before, *after] == pytest.approx([0, seconds, seconds, 3600])
