import csv
import re
import shutil
from base64 import b64decode
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import earmark
from earmark.audio import Windowing
from earmark.project.audit.effort import Effort
from earmark.project.core.selection import Selection
from earmark.project.report import charts
from earmark.store import Recording

# file: its length, and its events, in seconds
CASE = {
    "east/20260501T235900+1000_REC.wav": (120, [(10, 11), (58, 62), (70, 71)]),  # crosses midnight
    "east/20260504T050000+1000_REC.wav": (60, []),  # after a day with no recording
    "west/SWIFT_20260501_053000_-0400.wav": (30, [(4, 5)]),
    "west/undated.wav": (90, [(20, 21)]),
}


def make_case(folder, **options):
    rng = np.random.default_rng(0)
    for file, (seconds, _) in CASE.items():
        (folder / "audio" / file).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / "audio" / file, rng.normal(0, 0.05, seconds * 8000), 8000)
    (folder / "audio/west/broken.wav").write_text("not audio")
    project = earmark.Project.create(folder / "project", embedder="spectral", **options)
    project.index([folder / "audio"], workers=1)
    project.set_classes(["owl"])
    for file, (_, events) in CASE.items():
        project.answer(project.clip(file), [])
        for event in events:
            project.answer(project.clip(file, *event), ["owl"])
    project.report(folder / "report.html")
    return project


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    return make_case(tmp_path_factory.mktemp("case")).folder.parent


def table(folder, name):
    with (folder / "report-tables" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def rates(folder, name):
    """Minutes recorded, events, and events an hour."""
    return {
        tuple(place): (round(float(hours) * 60, 3), int(events), float(rate))
        for _, *place, hours, events, rate in (row[:-6] for row in table(folder, name))
    }


def test_rates_match_a_case_worked_by_hand(case):
    assert rates(case, "by-site.csv") == {("east",): (3, 3, 60), ("west",): (2, 2, 60)}
    assert rates(case, "by-hour.csv") == {
        ("east", "0"): (1, 1, 60),
        ("east", "5"): (1, 0, 0),
        ("east", "23"): (1, 2, 120),
        ("west", "5"): (0.5, 1, 120),
    }
    assert rates(case, "by-date.csv") == {
        ("east", "2026-05-01"): (1, 2, 120),
        ("east", "2026-05-02"): (1, 1, 60),
        ("east", "2026-05-04"): (1, 0, 0),
        ("west", "2026-05-01"): (0.5, 1, 120),
    }
    assert [(row[2], row[6]) for row in table(case, "sites.csv")] == [("0", "UTC+10:00"), ("1", "UTC-04:00")]


def test_the_page_shows_no_recording_apart_from_no_events(case):
    page = (case / "report.html").read_text(encoding="utf-8")
    cells = re.findall(r'<i class="(\w+)" title="(.*?)">', page)
    assert cells[-8:-4] == [
        ("s4", "1 May 2026 · 2 in 0.0167 h"),
        ("s2", "2 May 2026 · 1 in 0.0167 h"),
        ("none", " · no recording"),
        ("s0", "4 May 2026 · 0 in 0.0167 h"),
    ]
    assert 'title="05:00 · 1 in 0.025 h"' in page  # both sites, each by its own clock


def test_the_page_needs_no_other_file_and_encloses_its_tables(case):
    page = (case / "report.html").read_text(encoding="utf-8")
    assert {address[:5] for address in re.findall(r'(?:src|href)="(.*?)"', page)} == {"data:"}
    assert page.count("<audio") == 5
    assert all(words in page for words in ("west/broken.wav", "Not audited", "spectral", "numpy"))
    enclosed = re.findall(r'download="(.*?)" href=".*?,(.*?)"', page)
    written = {path.name: path.read_bytes() for path in (case / "report-tables").iterdir()}
    assert {name: b64decode(data) for name, data in enclosed} == written


def test_sound_between_windows_is_not_effort_and_missing_audio_is_no_obstacle(tmp_path):
    project = make_case(tmp_path, hop_s=10.0)
    assert rates(tmp_path, "by-site.csv")["east",][0] == pytest.approx(3 / 5, abs=0.07)
    shutil.rmtree(tmp_path / "audio")
    assert "could not be read" in project.report_html()


def recording(clock, duration_s, **more):
    return Recording(Path("a.wav"), 0, 0, "", duration_s, 8000, 1, clock=clock.isoformat(), **more)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.datetimes(datetime(1960, 1, 1), datetime(2100, 1, 1)),
    st.floats(0.01, 200_000),
    st.floats(0, 0.9),
    st.sampled_from([1, 10]),
)
def test_splitting_by_hour_and_selection_loses_no_time_and_no_event(clock, duration_s, place, expansion):
    selection = Selection(start=clock + timedelta(seconds=place * duration_s / expansion))
    effort = Effort([recording(clock, duration_s, expansion=expansion)], Windowing(), selection)
    seconds = effort.hours * 3600 * expansion
    assert seconds.sum() == pytest.approx(duration_s, abs=1e-3)
    assert seconds[effort.selected(selection)].sum() == pytest.approx((1 - place) * duration_s, abs=1e-3)
    piece = effort.piece_of(np.array([place * duration_s + 0.0005]), np.array([duration_s]))[0]
    assert piece >= 0
    late_s = (selection.start - datetime(1970, 1, 1)).total_seconds() - effort.hour[piece] * 3600
    assert -0.001 <= late_s <= 3601


def test_an_hour_long_file_that_overruns_by_a_moment_has_not_recorded_the_next_hour():
    effort = Effort([recording(datetime(2026, 5, 1, 6), 3600.05)], Windowing())
    assert (effort.hour % 24).tolist() == [6]


def test_the_workbook_has_a_sheet_for_each_table(case):
    book = openpyxl.load_workbook(case / "report-tables/tables.xlsx")
    assert set(book.sheetnames) == {path.stem for path in (case / "report-tables").glob("*.csv")}
    assert [(row[1], row[3]) for row in book["by-site"].values][1:] == [("east", 3), ("west", 2)]


def test_users_text_stays_text(taught, run):
    taught.rename_class("whistle", "=1+<script>alert(1)</script>")
    assert run("report").status == 0
    assert "<script" not in Path("report.html").read_text(encoding="utf-8")
    assert not table(Path(), "quality.csv")[0][0].startswith("=")


def test_quality_comes_from_the_audit_and_is_marked_once_the_model_changes(taught, survey, tmp_path):
    audit = taught.audit("whistle")
    for clip in islice(audit, 40):
        audit.answer(clip, "whistle" in survey.truth(clip))
    taught.report(tmp_path / "report.html")
    precision = audit.standing().audit.estimate.precision
    row = table(tmp_path, "quality.csv")[0]
    assert row[4:6] == ["40", "yes"]
    assert list(map(float, row[6:9])) == pytest.approx(
        [precision.value, precision.low, precision.high], abs=1e-6
    )
    assert "earlier model" not in taught.report_html()
    taught.answer(taught.next_clip(), ["whistle"])
    assert "earlier model" in taught.report_html()


def test_many_sites_over_years_stay_a_small_page(taught, monkeypatch):
    monkeypatch.setattr(charts, "MAX_SITES", 5)
    monkeypatch.setattr(charts, "MAX_COLUMNS", 13)
    for at, recording in enumerate(taught.store.recordings.all()):
        clock = f"2026-{at + 1:02}-15T06:00:00" if at else "1970-01-01T00:00:00"
        taught.store.recordings.update(recording.id, site=f"site {at}", clock=clock)
    page = taught.report_html()
    assert "The 5 of 12 sites" in page
    assert re.findall(r"--columns:(\d+)", page) == ["24", "13"] * 2
    assert "Jan 1970" in page


def test_a_report_never_replaces_a_recording(taught, survey, run):
    assert "is an input" in run("report", "-o", survey.folder / survey.events[0][0]).err
