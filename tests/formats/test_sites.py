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
        (["02/13/2026 04:00", "13/02/2026 04:00"], "another row has the month first"),
        (["04:30"], "not a date with a time"),
        (["2026-05-31"], "not a date with a time"),
        (["2026-05-31 04:30 CST"], "known zone"),
        (["2026-05-31 04:30+99"], "known zone"),
    ],
)
def test_a_time_is_never_guessed(clocks, cells, cause):
    with pytest.raises(EarmarkError, match=f"sites.csv: on line {len(cells) + 1}, .*{cause}"):
        clocks(*cells)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from(["%d/%m/%Y", "%m-%d-%Y", "%Y.%m.%d"]),
)
def test_any_time_comes_back_when_another_row_shows_the_order(time, order):
    times = [time.replace(microsecond=0), datetime(2026, 5, 31)]
    assert read_dates([each.strftime(f"{order} %H:%M:%S") for each in times]) == times


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["24-05-31 22:00", "24-06-01 04:00"], "2024-05-31T22:00:00"),  # as days, they would be in 2031
        (["31-05-24 22:00", "01-06-24 04:00"], "2024-05-31T22:00:00"),
        (["24/05/31 22:00", "24/06/01 04:00"], "2024-05-31T22:00:00"),
        (["13/05/24 22:00", "14/05/24 04:00"], "2024-05-13T22:00:00"),
        (["240531_220000"], "2024-05-31T22:00:00"),
        (["31.05.2024 22.39.11"], "2024-05-31T22:39:11"),
    ],
)
def test_a_year_of_two_digits_is_found_wherever_it_stands(clocks, cells, first):
    assert clocks(*cells)[0] == first


@pytest.mark.parametrize("cells", [["24-05-13 22:00"], ["24/05/13 22:00", "24/05/14 22:00"]])
def test_a_year_that_could_be_a_day_is_refused(clocks, cells):
    with pytest.raises(EarmarkError, match="day or the year first"):
        clocks(*cells)


@pytest.mark.parametrize(
    "cell",
    [
        "46173;0,6875",
        "46173;16:30",
        "2026-05-31;0.6875",
        "46173.0;16.30",
        "46,173.6875;",
        "31/05/2026;16.30.00",
    ],
)
def test_a_spreadsheets_numbers_are_dates_and_times(clocks, cell):
    assert clocks(cell, header="Date;Time") == ["2026-05-31T16:30:00"]


def test_whole_days_are_midnight_only_beside_other_times(clocks):
    assert clocks("46173", "46173.25") == ["2026-05-31T00:00:00", "2026-05-31T06:00:00"]
    with pytest.raises(EarmarkError, match="not a date with a time"):
        clocks("46173", "46174")


def test_a_column_may_give_the_zone_by_its_name_or_as_hours(clocks):
    assert clocks("2026-05-31 16:30", header="Start time (UTC)") == ["2026-05-31T16:30:00+00:00"]
    assert clocks("2026-05-31 16:30;-5", header="Time;UTC offset") == ["2026-05-31T16:30:00-05:00"]


def test_calibrations_are_read_and_other_columns_are_named(tmp_path):
    (table := tmp_path / "sites.csv").write_text("Site;Calibration (dB);Gain\npond;120,5 dB;3\nridge;NA;3")
    notes = []
    rows = read_sites(table, on_note=notes.append)
    assert [(row.site, row.calibration_db) for row in rows] == [("pond", 120.5), ("ridge", None)]
    assert "'Gain'" in notes[0]
    table.write_text("site,calibration\npond,-176")
    with pytest.raises(EarmarkError, match=r"line 2, -176 .* not a sensitivity"):
        read_sites(table)
