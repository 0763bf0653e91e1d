from pathlib import Path

import pytest

from earmark.formats import Known, Matcher, Name

HOME = Path("/survey").absolute()
FILES = ["pond/x.wav", "ridge/x.wav", "ridge/only.WAV", "ridge/e\u0301.flac", "pond/v1.2.wav"]


def match(names, files=FILES, home=HOME):
    matcher = Matcher([Known(file, str(home / file), file.split("/")[0]) for file in files])
    names = [Name(Path("labels.csv"), name) if isinstance(name, str) else name for name in names]
    return [files[found] if isinstance(found, int) else found for found in matcher.match(names).values()]


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("pond/x.wav", "pond/x.wav"),
        ("./survey/ridge/x.wav", "ridge/x.wav"),
        ("D:\\Field work\\Ridge\\X.WAV", "ridge/x.wav"),
        ("only.wav", "ridge/only.WAV"),
        ("only", "ridge/only.WAV"),
        ("\u00e9.wav", "ridge/e\u0301.flac"),
        ("v1.2", "pond/v1.2.wav"),
        (Name(HOME / "pond/labels.csv", "x.wav"), "pond/x.wav"),
        (Name(Path("labels.csv"), "x.wav", site="ridge"), "ridge/x.wav"),
        (Name(Path("tracks/ridge/x.txt"), "x", from_table_name=True), "ridge/x.wav"),
        (Name(Path("tracks/only_labels.txt"), "only", from_table_name=True), "ridge/only.WAV"),
    ],
)
def test_a_row_finds_its_recording_by_the_end_of_its_path(name, file):
    assert match([name]) == [file]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("x.wav", "fits pond/x.wav and ridge/x.wav"),
        ("nly.wav", "no indexed recording"),
        ("v1.3", "no indexed recording"),
        ("pond/only.wav", "another folder"),
        ("marsh/only.wav", "another folder"),
        (Name(Path("tracks/pond/only.txt"), "only", from_table_name=True), "another folder"),
    ],
)
def test_a_row_is_never_given_to_a_recording_that_it_may_not_mean(name, reason):
    assert reason in match([name])[0]


def test_rows_of_a_site_that_is_not_indexed_do_not_land_on_one_that_is():
    found = match(["pond/x.wav", "ridge/x.wav", "ridge/y.wav"], ["x.wav", "y.wav"], HOME / "pond")
    assert found[0] == "x.wav"
    assert ["another folder" in reason for reason in found[1:]] == [True, True]
    assert match(["audio/x.wav"], ["x.wav"], HOME / "renamed") == ["x.wav"]


def test_tracks_of_a_site_that_is_not_indexed_do_not_land_on_one_that_is(tmp_path):
    def tracks(*folders):
        names = [Name(tmp_path / folder / "x.txt", "x", from_table_name=True) for folder in folders]
        return [found == "x.wav" for found in match(names, ["x.wav"], tmp_path / "pond")]

    assert tracks("tracks/pond", "tracks/ridge") == [True, False]
    assert tracks("pond", "tracks/monday", "tracks/tuesday") == [True, True, True]
    for site in ("pond", "ridge"):
        (tmp_path / site).mkdir()
        (tmp_path / site / "x.wav").touch()
    assert tracks("ridge") == [False]


def test_many_recordings_with_one_name_are_told_apart():
    files = [f"{number}/audio.wav" for number in range(5_000)]
    assert match([f"E:\\old\\{file}" for file in files], files) == files
