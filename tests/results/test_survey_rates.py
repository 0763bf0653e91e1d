"""Corrected rates, comparisons and histories, through `Project` and the commands."""

import csv
import json
import re
import shutil
from datetime import date
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import soundfile

import earmark
from earmark.learning.audit.bins import Bins
from earmark.learning.audit.counts import CountModel, FoundEvents, SurveyWindows
from earmark.learning.audit.sample import Strata
from earmark.learning.audit.tally import Tally
from earmark.project.audit.advice import advise
from earmark.project.audit.wording import describe

ESTIMATES = ("estimated", "estimated_low", "estimated_high")


def read(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def holds(survey, clip):
    return any(
        (file, label) == (clip.file, "whistle") and min(end_s, clip.end_s) - max(start_s, clip.start_s) > 0.2
        for file, start_s, end_s, label in survey.events
    )


def listen(questions, survey, answers):
    for clip in questions.next_clips(answers):
        questions.answer(clip, holds(survey, clip))
    return questions


@pytest.fixture
def dated(taught):
    """The marsh was recorded on four days, the ridge on the first and the last, and the yard on the first."""
    days = {"marsh": (1, 2, 3, 4), "ridge": (1, 1, 4, 4), "yard": (1, 1, 1, 1)}
    for each in taught.store.recordings.all():
        hour = each.clock_at(0).hour
        clock = f"2026-05-{days[each.site][hour // 6]:02}T{hour:02}:00:00"
        taught.store.recordings.update(each.id, clock=clock)
    return taught


def test_estimates_stand_beside_raw_counts_everywhere_and_add_up(taught, survey, run):
    listen(taught.audit("whistle"), survey, 60)
    (total,) = taught.rates("whistle")
    assert total.estimated_low <= 12 <= total.estimated_high
    assert total.estimated == pytest.approx(12, abs=2)
    assert total.estimated_per_hour == pytest.approx(total.estimated / 0.1)

    said = json.loads(run("audit", "whistle", "--by", "site", "--json").out)
    assert said["classes"][0]["rate"]["estimated"] == total.estimated
    forecast = said["classes"][0]["rate_forecast"]
    assert forecast["estimated_high"] - forecast["estimated_low"] < total.estimated_high - total.estimated_low
    assert all(rate["estimated_low"] <= 4 <= rate["estimated_high"] for rate in said["rates"])
    assert all(words in run("audit").out for words in ("Raw count", "The model alone", "100 more answers"))

    assert run("report").status == 0
    for name in ("quality", "by-site", "by-hour", "by-date"):
        rows = read(f"report-tables/{name}.csv")
        whistles = [float(row["estimated"]) for row in rows if row["label"] == "whistle"]
        assert sum(whistles) == pytest.approx(total.estimated, abs=0.02)
        assert {row[end] for row in rows if row["label"] == "knock" for end in ESTIMATES} == {""}
    page = Path("report.html").read_text(encoding="utf-8")
    assert "The rates of <bdi>knock</bdi> are raw" in page
    assert f"We estimate {total.estimated:.0f} (" in page


def test_an_audit_with_no_answers_is_no_audit_and_judges_the_model_of_its_first_answer(taught, survey):
    audit = taught.audit("whistle")
    audit.next_clip()
    assert (audit.standing().audit, taught.audited_classes(), taught.model_quality()) == (None, [], {})
    assert taught.rates("whistle")[0].estimated is None
    assert all(words in taught.report_html() for words in ("These rates are raw", "Not audited"))

    file, start_s, *_ = survey.events[2]
    taught.answer(taught.clip(file, start_s - 0.5, start_s + 1.5), ["whistle"])
    assert listen(audit, survey, 1).standing().audit.current
    assert taught.audited_classes() == ["whistle"]


def test_precision_takes_in_verifying_and_the_model_keeps_its_own(taught, survey, tmp_path):
    audit = taught.audit("whistle")
    for clip in audit.next_clips(8):
        audit.answer(clip, holds(survey, clip))
    assert audit.standing().audit.estimate.precision.low < 1
    walk = taught.verify("whistle")
    for number, clip in enumerate(walk):
        walk.answer(clip, number >= 2)
    findings = audit.standing().audit
    assert all(event.confirmed for event in taught.detect() if event.label == "whistle")
    assert (findings.answers, findings.estimate.precision.low) == (8, 1)
    assert findings.untaught.precision.high < 0.9
    headline = re.search(r"model alone\s+<td>(.*?)<br>.*?>(.*?)<", taught.report_html()).groups()
    assert headline == ("100% (100% to 100%)", describe("precision", findings.untaught.precision))

    taught.export_model(tmp_path / "model.onnx")
    exported = earmark.load(tmp_path / "model.onnx").quality["whistle"]["precision"]
    assert exported["value"] == findings.untaught.precision.value


@pytest.mark.parametrize(("present", "tally"), [(True, "confirmed"), (False, "rejected"), (None, "unsure")])
def test_a_verdict_stays_with_an_event_whose_edges_have_moved(taught, present, tally):
    walk = taught.verify("whistle")
    clip, left = walk.next_clip(), walk.progress().left
    walk.answer(taught.clip(clip.file, clip.start_s - 0.04, clip.end_s - 0.04), present)
    assert (getattr(walk.progress(), tally), walk.progress().left) == (1, left - 1)
    assert clip.stretch not in [each.stretch for each in walk.next_clips(left)]


def wholly_heard(searched):
    """The tally and the windows of one recording whose every window was audited."""
    size, nothing = len(searched), np.zeros(len(searched), int)
    strata = Strata(np.array([size]), np.zeros(1))
    tally = Tally.blank(strata, Bins.by_score(strata.sizes), 1, np.zeros(1), 0)
    windows = SurveyWindows(nothing, nothing, nothing, searched, heard=np.ones(size, bool))
    return tally.with_answers(nothing[searched], nothing[~searched]), windows


def test_a_yes_to_a_window_of_two_calls_counts_for_less_than_a_yes_to_each():
    rows = np.arange(40)
    tally, windows = wholly_heard(rows % 4 == 0)

    def estimated(calls, marked):
        at = np.repeat(rows[::4], calls)
        events = FoundEvents(0 * at, at, at, at, confirmed=at >= 0, marked=np.full(len(at), marked))
        return CountModel.of(tally, windows, events, 1).best(np.zeros(1, int), 1)[0]

    assert estimated([2] + [1] * 9, marked=True) == 11
    assert estimated([2] + [1] * 9, marked=False) == 10
    assert 28 < estimated(3, marked=False) < 30  # a sound that always repeats


def test_events_that_fill_their_windows_may_be_many_calls_until_each_is_confirmed():
    rows = np.arange(80)
    tally, windows = wholly_heard(rows % 8 < 3)

    def counts(marked):
        at = rows[::8]
        events = FoundEvents(0 * at, at, at + 2, at, confirmed=at >= 0, marked=np.full(len(at), marked))
        return CountModel.of(tally, windows, events, 1).counts(np.zeros(1, int), 1)

    assert counts(marked=False).value == counts(marked=True).value == 10
    assert counts(marked=False).high >= 30
    assert counts(marked=True).high <= 12


def test_recordings_indexed_after_an_audit_get_no_estimate(taught, survey, tmp_path):
    audit = listen(taught.audit("whistle"), survey, 40)
    before = audit.standing().rate
    (tmp_path / "late").mkdir()
    soundfile.write(
        tmp_path / "late/20260601_060000.wav", np.random.default_rng(0).normal(0, 0.01, 80_000), 16_000
    )
    taught.index([tmp_path / "late"], workers=1)
    standing = audit.standing()
    assert standing.rate.hours_recorded == pytest.approx(before.hours_recorded)
    assert "outside it: 1" in standing.notes[0]
    estimated = {rate.date: rate.estimated is not None for rate in taught.rates("whistle", by="date")}
    assert estimated == {date(2026, 5, 1): True, date(2026, 6, 1): False}
    assert taught.rates("whistle")[0].estimated is None


def test_the_advice_is_to_let_indexing_finish_before_an_audit(taught, run):
    taught.store.state.set("indexing_complete", False)
    assert "let indexing finish first" in run("audit").err
    assert advise(20, 50, None, None, partial=True).action == "index"


def test_filters_narrow_the_report_and_its_effort(dated, run):
    assert (
        run(
            "report", "--site", "marsh", "--site", "Ridge", "--from", "2026-05-02", "--to", "2026-05-04"
        ).status
        == 0
    )
    rows = [row for row in read("report-tables/by-site.csv") if row["label"] == "whistle"]
    seconds = {row["site"]: round(float(row["hours_recorded"]) * 3600) for row in rows}
    assert seconds == {"marsh": 90, "ridge": 60}
    found = dated.detect(sites=["marsh", "ridge"], from_date="2026-05-02").counts()["whistle"]
    assert sum(int(row["events"]) for row in rows) == found
    assert "The sites are marsh, ridge, yard" in run("report", "--site", "moor").err


def test_a_comparison_uses_only_the_hours_that_both_parts_recorded(dated, survey, run):
    listen(dated.audit("whistle"), survey, 180)
    seasons = dated.compare(
        "whistle", sites="ridge", to_date="2026-05-01", against_sites="marsh", against_to="2026-05-04"
    )
    assert (seasons.hours_of_day, seasons.corrected) == ([0, 6], True)
    assert (seasons.ratio, seasons.first_rate) == pytest.approx((1, 120))
    assert seasons.low < 0.3 < 3 < seasons.high

    said = run("compare", "knock", "--site", "yard").out
    assert all(words in said for words in ("against the other sites", "no clear difference", "raw"))
    apart = run("compare", "--site", "ridge", "--to", "2026-05-01", "--against-from", "2026-05-02")
    assert "never recorded at the same hour" in apart.err
    assert "overlap" in run("compare", "--site", "yard", "--against-site", "yard").err
    assert run("compare").status == 2


def test_a_history_has_ones_zeros_and_gaps_and_verifying_settles_it_in_few_answers(dated, survey, run):
    for each in dated.store.recordings.all():
        if each.file == "marsh/20260501_120000.wav":
            dated.answer(dated.clip(each.id), [], asked=["whistle"])
    said = run("export", "history", "history.csv", "--class", "whistle")
    assert "rest on no confirmed event" in said.err

    def column(name):
        return [[row[f"{name}.{at}"] for at in range(1, 5)] for row in read("history.csv")]

    expected = [["1", "1", "0", "1"], ["1", "NA", "NA", "1"], ["1", "NA", "NA", "NA"]]
    assert column("y") == expected != column("confirmed")
    assert float(column("effort")[2][0]) == pytest.approx(120 / 3600, abs=1e-6)
    assert column("date")[0] == [f"2026-05-0{day}" for day in range(1, 5)]

    walk = dated.verify("whistle", occasion_days=1)
    left = walk.progress().left
    walk.answer(walk.next_clip(), True)
    assert walk.progress().left == left - 1
    answers = [walk.answer(clip, holds(survey, clip)) for clip in islice(walk, 20)]
    assert len(answers) == left - 1 < dated.verify("whistle").progress().total
    assert (walk.progress().confirmed, walk.progress().left) == (6, 0)
    assert run("export", "history", "history.csv", "--class", "whistle").err == ""
    assert column("confirmed") == column("y") == expected

    assert run("export", "history", "weeks", "--occasion", "3", "--site", "ridge").status == 0
    assert sorted(path.name for path in Path("weeks").iterdir()) == [
        "history-knock.csv",
        "history-whistle.csv",
    ]
    assert [(row["site"], row["date.2"]) for row in read("weeks/history-knock.csv")] == [
        ("ridge", "2026-05-04")
    ]
    assert run("export", "history", "weeks", "--occasion", "0").status == 2


def test_a_history_starts_at_from_and_has_no_zero_for_a_dead_or_undated_recorder(taught, tmp_path):
    for name in ("dead/20260501_060000.wav", "undated/take.wav"):
        (tmp_path / "more" / name).parent.mkdir(parents=True)
        noise = np.random.default_rng(0).normal(0, 0.01, 80_000)
        soundfile.write(tmp_path / "more" / name, noise * name.startswith("undated"), 16_000)
    taught.index([tmp_path / "more"], workers=1)
    (history,) = taught.export_history(tmp_path / "history.csv", "whistle", from_date="2026-04-30").values()
    rows = read(tmp_path / "history.csv")
    assert list(rows[0])[:5] == ["site", "y.1", "y.2", "confirmed.1", "confirmed.2"]  # as csvToUMF needs
    expected = {"dead": ("NA", "NA")} | dict.fromkeys(("marsh", "ridge", "yard"), ("NA", "1"))
    assert {row["site"]: (row["y.1"], row["y.2"]) for row in rows} == expected
    assert history.first_days == [date(2026, 4, 30), date(2026, 5, 1)]
    assert "in no occasion: 1" in " ".join(taught.history("whistle").notes)


def test_a_rejected_event_brings_up_the_next_of_its_site_and_occasion(dated):
    walk = dated.verify("whistle", occasion_days=7, sites="ridge")
    for given in dated.answers():
        if given.clip.site == "ridge":
            dated.undo(given.id)
    events = [event for event in dated.detect(sites="ridge") if event.label == "whistle"]
    asked = [walk.answer(clip, False) for clip in islice(walk, 20)]
    assert len(asked) == len(events) > 1
    assert walk.progress().rejected == 1
    assert not dated.history("whistle", occasion_days=7, sites="ridge").detected.any()


def test_next_seasons_report_needs_no_project_and_a_dead_recorder_is_no_effort(taught, survey, run):
    listen(taught.audit("whistle"), survey, 40)
    taught.export_model("model.onnx")
    shutil.copytree(survey.folder / "marsh", "season/marsh")
    Path("season/dead").mkdir()
    soundfile.write("season/dead/20260501_060000.wav", np.zeros(160_000), 16_000)
    earmark.load("model.onnx").predict("season", workers=1).write("events.csv")

    assert run("report", "--events", "events.csv", "-p", "nowhere").status == 0
    rates = [row for row in read("report-tables/by-site.csv") if row["label"] == "whistle"]
    whistles = sum(row["label"] == "whistle" for row in read("events.csv"))
    assert [(row["site"], int(row["events"]), row["estimated"]) for row in rates] == [("marsh", whistles, "")]
    assert float(rates[0]["hours_recorded"]) == pytest.approx(120 / 3600, abs=1e-6)
    dead = read("report-tables/faults.csv")[0]
    assert (dead["site"], float(dead["seconds_silence"])) == ("dead", 10)
    assert float(read("report-tables/sites.csv")[0]["hours_recorded"]) == 0
    page = Path("report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("These rates are raw", "Nothing could be heard here", "<audio"))
    assert read("report-tables/quality.csv")[0]["model_precision"]
    assert "is an input" in run("report", "--events", "events.csv", "-o", "events.csv").err
