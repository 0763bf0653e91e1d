from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import EarmarkError
from earmark.formats import read_sites
from earmark.formats.dates import read_dates


@pytest.fixture
def clocks(tmp_path):
    def clocks(*cells, header="time"):
        rows = [f"File;Site;{header}", *(f"{n}.wav;pond;{cell}" for n, cell in enumerate(cells))]
        (tmp_path / "sites.csv").write_text("\n".join(rows))
        return [row.clock and row.clock.isoformat() for row in read_sites(tmp_path / "sites.csv")]

    return clocks


@pytest.mark.parametrize(
    "cell",
    ["2026-05-31T16:30", "2026/05/31 16:30:00", "31.05.2026 16:30", "5/31/26 4:30 PM", "31 May 2026 16:30",
     "20260531_163000", "46173.6875"],
)  # fmt: skip
def test_a_time_without_a_zone_stays_without_one(clocks, cell):
    assert clocks(cell, "") == ["2026-05-31T16:30:00", None]


@pytest.mark.parametrize(
    ("zone", "offset"), [("Z", "+00:00"), (" UTC", "+00:00"), ("-0330", "-03:30"), (" (UTC+2)", "+02:00")]
)
def test_a_zone_is_kept(clocks, zone, offset):
    assert clocks(f"2026-05-31 16:30{zone}") == [f"2026-05-31T16:30:00{offset}"]


def test_date_time_and_zone_may_have_a_column_each(clocks):
    assert clocks("2026-05-31;16:30;UTC-5", header="Date;Time;Zone") == ["2026-05-31T16:30:00-05:00"]


def test_one_row_settles_the_order_of_day_and_month_for_all(clocks):
    assert clocks("01/02/2026 04:00", "13/02/2026 04:00")[0] == "2026-02-01T04:00:00"
    assert clocks("01/02/2026 04:00", "02/13/2026 04:00")[0] == "2026-01-02T04:00:00"
    assert clocks("2026-01-02 04:00", "13/02/2026 04:00")[0] == "2026-01-02T04:00:00"


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2026 04:00"], "day or the month first"),
        (["02/13/2026 04:00", "13/02/2026 04:00"], "another row has the day first"),
        (["04:30"], "not a date with a time"),
        (["2026-05-31"], "not a date with a time"),
        (["2026-05-31 04:30 CST"], "known zone"),
        (["2026-05-31 04:30+99"], "known zone"),
    ],
)
def test_a_time_is_never_guessed(clocks, cells, cause):
    with pytest.raises(EarmarkError, match=f"sites.csv: on line 2, .*{cause}"):
        clocks(*cells)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%d/%m/%Y", "%m-%d-%Y", "%Y.%m.%d"]),
)
def test_any_time_comes_back_when_another_row_shows_the_order(time, order):
    times = [time.replace(microsecond=0), datetime(2026, 5, 31)]
    assert read_dates([each.strftime(f"{order} %H:%M:%S") for each in times]) == times
