import csv
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import EarmarkError
from earmark.formats import WRITTEN, Event, read_table, write_events, write_rows
from earmark.formats.text import guard, join_labels, split_labels, tidy_label, unguard

OWLS = [Event("a/x.wav", 1.5, 2.0, "owl", low_hz=200, high_hz=900), Event("a/x.wav", 7.0, 9.25, "a, b")]
awkward = st.text("a =+-@'\",;\t\n", max_size=8)


@pytest.mark.parametrize("format", WRITTEN)
@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whichever_separator_a_spreadsheet_splits_at(format, separator, tmp_path):
    labels = ["=1+1", "+1", "-1", "@A1", "a;=1", "a, =1", '"=1']
    write_events([Event("=x.wav", 0, 1, label) for label in labels], tmp_path / "out.txt", format)
    with (tmp_path / "out.txt").open(newline="") as file:
        cells = [cell.strip() for row in csv.reader(file, delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []
    assert [event.label for event in read_table(tmp_path / "out.txt").events] == labels


@settings(max_examples=200, derandomize=True)
@given(awkward, st.lists(awkward.map(tidy_label).filter(bool), max_size=3))
def test_text_comes_back_from_a_cell_as_itself(text, labels):
    assert unguard(guard(text)) == text
    assert split_labels(join_labels(labels)) == tuple(labels)


def test_numbers_stay_numbers(tmp_path):
    values = [-1, np.float32(-0.1), 0.1 + 0.2, np.True_, None, datetime(2026, 5, 1, tzinfo=UTC)]
    write_rows(tmp_path / "out.csv", "abcdef", [values])
    assert (tmp_path / "out.csv").read_text().split()[1] == "-1,-0.1,0.3,yes,,2026-05-01T00:00:00+00:00"


def test_a_failed_write_leaves_the_old_table(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_rows(tmp_path / "out.csv", ["a"], ([1 / n] for n in (1, 0)))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_raven_time_runs_on_through_the_files_and_agrees_with_the_offset(tmp_path):
    events = [*OWLS, Event("b/x.wav", 3.0, 4.0, "owl", path="/survey/b/x.wav")]
    write_events(events, tmp_path / "out.txt", "raven", durations={"a/x.wav": 60, "b/x.wav": 60})
    *_, last = csv.DictReader((tmp_path / "out.txt").read_text().splitlines(), delimiter="\t")
    wanted = {"Begin Time (s)": "63.0", "End Time (s)": "64.0", "File Offset (s)": "3.0"}
    assert last.items() >= (wanted | {"Begin File": "x.wav", "Begin Path": "/survey/b/x.wav"}).items()


def test_audacity_gives_each_recording_its_own_file_and_replaces_none(tmp_path):
    events = [Event(file, 0, 1, "owl") for file in ("a/x.wav", "a/x.flac", "../y.wav")]
    write_events(events, tmp_path / "tracks", "audacity")
    written = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.txt"))
    assert written == ["tracks/a/x.flac.txt", "tracks/a/x.wav.txt", "tracks/y.txt"]
    with pytest.raises(EarmarkError, match="not an empty folder"):
        write_events(events, tmp_path / "tracks", "audacity")
    with pytest.raises(EarmarkError, match="Give a folder"):
        write_events(events, tmp_path / "one.txt", "audacity")


def test_crowsetta_reads_the_raven_and_audacity_output(tmp_path):
    crowsetta = pytest.importorskip("crowsetta")
    wanted = [(event.start_s, event.end_s, event.label) for event in OWLS]
    write_events(OWLS, tmp_path / "raven.txt", "raven")
    boxes = crowsetta.formats.bbox.Raven.from_file(tmp_path / "raven.txt").to_bbox()
    assert [(box.onset, box.offset, box.label) for box in boxes] == wanted

    write_events(
        [replace(event, low_hz=None, high_hz=None) for event in OWLS], tmp_path / "plain.txt", "audacity"
    )
    segments = crowsetta.formats.seq.AudSeq.from_file(tmp_path / "plain.txt").to_seq().segments
    assert [(each.onset_s, each.offset_s, each.label) for each in segments] == wanted

    write_events(OWLS[:1], tmp_path / "bands.txt", "audacity")
    (box,) = crowsetta.formats.bbox.AudBBox.from_file(tmp_path / "bands.txt").to_bbox()
    assert (box.onset, box.offset, box.label, box.low_freq, box.high_freq) == (*wanted[0], 200, 900)
