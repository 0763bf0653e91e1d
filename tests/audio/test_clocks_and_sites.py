import struct
from datetime import datetime, timedelta, timezone
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import audio


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("20240531_223911.WAV", "2024-05-31T22:39:11"),
        ("24E144055E080032_20240531_223911.WAV", "2024-05-31T22:39:11"),
        ("5E8860BC.WAV", "2020-04-04T10:26:04+00:00"),
        ("S4A20240_20240531_223911.wav", "2024-05-31T22:39:11"),
        ("20191012_20240531_223911.wav", "2024-05-31T22:39:11"),  # a serial number that looks like a date
        ("SM3__0__20240531$223911_000.wav", "2024-05-31T22:39:11"),
        ("Swift_20240531_223911_-0400.wav", "2024-05-31T22:39:11-04:00"),
        ("Swift_20240531_223911(UTC-0400).wav", "2024-05-31T22:39:11-04:00"),
        ("20240531T223911+1000_REC [-27.4 153.0].flac", "2024-05-31T22:39:11+10:00"),
        ("S20240531T223911.123456+0930_E20240531T233911.000000+0930.wav", "2024-05-31T22:39:11+09:30"),
        ("20240531T223911Z.wav", "2024-05-31T22:39:11+00:00"),
        ("20240531_223911_zoo.wav", "2024-05-31T22:39:11"),
        ("20240531_220000-20240531_230000.wav", "2024-05-31T22:00:00"),
        ("2024-05-31_06h00.wav", "2024-05-31T06:00:00"),
        ("2024-05-31 22.39.11.m4a", "2024-05-31T22:39:11"),
        ("20240531223911.wav", "2024-05-31T22:39:11"),
        ("1234.240531223911.wav", "2024-05-31T22:39:11"),
        ("WISPR_240531_223911.wav", "2024-05-31T22:39:11"),
        ("Tawny_Owl-87-2024-05-31-birdnet-RTSP_1-22:39:11.mp3", "2024-05-31T22:39:11"),
        ("WhatsApp Audio 2024-05-31 at 10.39.11 PM.opus", "2024-05-31T22:39:11"),
        ("Recording 2024-05-31 at 12.39.11\u202fAM.m4a", "2024-05-31T00:39:11"),
        ("Marsh_20240531_223911_Z.wav", "2024-05-31T22:39:11+00:00"),
        ("20240531_235950_40.000.wav", "2024-06-01T00:00:30"),  # an exported clip
        ("hut_120524_223911.wav", None),  # the year may be first or last
        ("20240531_0001.wav", None),  # take one
        ("20240231_120000.wav", None),
        ("20240531.wav", None),
        ("60123456.wav", None),  # a catalogue number
        ("1-100032-A-0.wav", None),
    ],
)
def test_a_name_gives_the_start_with_a_zone_only_if_it_has_one(name, start):
    clock = audio.read_clock(name)
    assert (clock and clock.start.isoformat()) == start


@pytest.mark.parametrize(
    "days",
    [
        {"sg639_240524_060000.wav": "2024-05-24", "sg639_240601_060000.wav": "2024-06-01"},
        {"hut_240524_060000.wav": None, "hut_250524_060000.wav": None},
        {"hut_240524_060000.wav": None, "buoy_240601_060000.wav": "2024-06-01"},  # another recorder's
        {"a_240524_060000.wav": None, "a_010624_060000.wav": None, "a_240601_060000.wav": "2024-06-01"},
    ],
)
def test_a_two_digit_year_is_read_where_names_of_the_same_form_settle_its_place(days):
    clocks = audio.settle_clocks([audio.Timed(PurePosixPath(name), 60, None) for name in days])
    assert [clock and str(clock.start.date()) for clock in clocks] == list(days.values())


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.datetimes(datetime(2000, 1, 1), datetime(2090, 1, 1)), st.integers(-48, 56))
def test_any_time_in_any_zone_survives_each_source(moment, quarters):
    start = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    hours, minutes = divmod(abs(15 * quarters), 60)
    zone = f"{'-' if quarters < 0 else '+'}{hours}{f':{minutes}' * bool(minutes)}" * bool(quarters)
    for clock in (
        audio.read_clock(f"{start:%Y%m%dT%H%M%S%z}.wav"),
        audio.read_clock("a.wav", audio.Header(guano=f"GUANO|Version: 1.0\nTimestamp: {start.isoformat()}")),
        audio.read_clock(
            "a.wav", audio.Header(comment=f"Recorded at {start:%H:%M:%S %d/%m/%Y} (UTC{zone}) by AudioMoth 1")
        ),
    ):
        assert clock.start.isoformat() == start.isoformat()


def test_guano_outranks_the_comment_which_outranks_the_name():
    name, comment = "20200101_000000.wav", "Recorded at 01:00:00 02/02/2021 (UTC) during deployment 7"
    guanos = {"Timestamp: 2022-03-03 02:00:00-7:00": ("guano", 2022), "Timestamp: soon": ("audiomoth", 2021)}
    for guano, expected in guanos.items():
        clock = audio.read_clock(name, audio.Header(guano=guano, comment=comment))
        assert (clock.source, clock.start.year) == expected


def test_packed_silence_is_known_by_the_name_that_the_recorder_gave():
    guano = "Timestamp:2024-09-03T19:31:30\nOriginal Filename:20240903_193130T.WAV"
    assert audio.read_clock("20240903_193130T.WAV").packed
    assert audio.read_clock("renamed.wav", audio.Header(guano=guano)).packed
    assert not audio.read_clock("20240903_193130.WAV", audio.Header(guano=guano)).packed  # since expanded


def test_real_headers_give_their_times(shared):
    for file, expected in {
        "batdetect2/0166_20240531_223911.wav": ("2024-05-31T22:39:11", "guano"),
        "batdetect2/AudiomothNoBatCalls.WAV": ("2024-09-03T19:31:30+01:00", "guano"),
        "opensoundscape/audiomoth_gps.wav": ("2024-05-28T10:00:00+00:00", "audiomoth"),
    }.items():
        clock = audio.probe(shared / "data/recorders" / file).clock
        assert (clock.start.isoformat(), clock.source) == expected


@pytest.mark.parametrize(
    "sites",
    [
        {"s/pond/Data": "pond", "s/ridge/Data": "ridge"},
        {"s/2024-05-01/pond": "pond", "s/2024-05-02/pond": "pond", "s/20240502/ridge": "ridge"},
        {"s/2024/05/31/pond": "pond", "s/2025/06/01/ridge": "ridge"},
        {"s/May 2024/pond": "pond", "s/31.05.2024/ridge": "ridge", "s/2024_Jun/marsh": "marsh"},
        {"s/01/20240501": "01", "s/02/20240501": "02"},
        {"s/2024/01": "01", "s/2024/02": "02", "s/2024/37": "37"},
        {"s/2024/01/Data": "01", "s/2024/37/Data": "37"},
        {"s/pond/2024-05-01": None, "s/pond/2024-05-02": None},
        {"s": None, "s/all/pond": "pond", "s/all/ridge": "ridge"},
        {"s/creek/20250601_DAWN": None, "s/creek/20250602_DUSK [-27.4 153.0]": None},
        {"s/pond_2024-05-31": "pond", "s/pond_2024-06-30": "pond", "s/fen_2024-05-31": "fen"},
        {"s/1987": "1987", "s/2001": "2001", "s/4410": "4410"},  # recorders' numbers
    ],
)
def test_the_site_is_the_first_level_that_differs_and_is_not_a_date(sites):
    folders = [PurePosixPath("/", folder) for folder in sites]
    assert list(audio.sites_of(folders).values()) == list(sites.values())


def wamd(**fields):
    numbers = {"serial": 2, "timestamp": 5, "expansion": 15}
    return b"".join(struct.pack("<HI", numbers[name], len(data)) + data for name, data in fields.items())


@pytest.mark.parametrize(
    ("header", "start", "source"),
    [
        ({"wamd": wamd(timestamp=b"2025-06-01 04:30:00-4:00")}, "2025-06-01T04:30:00-04:00", "wamd"),
        (
            {"wamd": wamd(serial=b"S4U", timestamp=b"2025-06-01 04:30:00Z")},
            "2025-06-01T04:30:00+00:00",
            "wamd",
        ),
        ({"bext": bytes(320) + b"2025:06:0104.30.00"}, "2025-06-01T04:30:00", "bext"),
        ({"bext": bytes(320) + b"1970-01-0100:00:00"}, "2020-01-01T00:00:00", "name"),
        ({"bext": bytes(602), "wamd": b"\5\0\xff\xff\xff\xff"}, "2020-01-01T00:00:00", "name"),
    ],
)
def test_wamd_and_bext_give_the_start_unless_they_are_blank(header, start, source):
    clock = audio.read_clock("20200101_000000.wav", audio.Header(**header))
    assert (clock.start.isoformat(), clock.source) == (start, source)


def test_a_header_says_how_much_a_file_was_slowed():
    headers = [{"guano": "TE: 10"}, {"wamd": wamd(expansion=b"\x08\0")}, {"guano": "TE: nan"}, {}]
    assert [audio.Header(**header).expansion() for header in headers] == [10, 8, 1, 1]


def test_a_stamped_wav_carries_its_own_start_and_the_same_sound(wav):
    start, before = datetime(2025, 6, 2, 0, 0, 30, 500_000, timezone(timedelta(hours=-3.5))), audio.probe(wav)
    audio.stamp_wav(wav, start, source="a\nTimestamp: 1999-01-01T00:00", expansion=10)
    after = audio.probe(wav)
    assert (after.clock.start.isoformat(), after.expansion) == (start.isoformat(), 10)
    assert (after.fingerprint, after.note) == (before.fingerprint, None)


@pytest.mark.parametrize(
    "minutes",
    [
        {"20250601_040000.wav": 0, "20250601_040100.wav": 1, "20250601_040200.wav": 2},
        {"out000.wav": None, "out001.wav": None},
        {"owl/clip1.wav": None, "fox/clip2.wav": None},
        {"pond/take.wav": 0, "ridge/take.wav": 0},
        {"20250601_040000_part1.wav": None, "20250601_040000_part2.wav": None},
        {"whole.wav": 0, "whole_1.wav": None, "whole_2.wav": None},
        {"take_Tr1.wav": 0, "take_Tr2.wav": 0},  # the tracks of one take
        {"pond/20250601_040000.wav": 0, "ridge/20250601_040000.wav": 0},  # recorders on one schedule
    ],
)
def test_pieces_of_one_file_do_not_share_its_clock(minutes):
    header = audio.Header(guano="Timestamp: 2025-06-01T04:00:00").time()
    files = [audio.Timed(PurePosixPath(name), 120 if name == "whole.wav" else 60, header) for name in minutes]
    assert [clock and clock.start.minute for clock in audio.settle_clocks(files)] == list(minutes.values())


@settings(derandomize=True, max_examples=100, deadline=None)
@given(*[st.lists(st.lists(st.sampled_from(["a", "b", "7", "2024", "Data"]), max_size=4), max_size=5)] * 2)
def test_adding_any_folders_changes_no_site_that_was_named(first, later):
    first, later = ([PurePosixPath("/", *names) for names in paths] for paths in (first, later))
    named = {folder: site for folder, site in audio.sites_of(first).items() if site}
    assert named.items() <= audio.sites_of(first + later, settled=named).items()
