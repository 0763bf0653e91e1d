import os

import pytest

from earmark import EarmarkError, audio


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("Not sound.", "utf-16")


def found(folder, **options):
    return [path.relative_to(folder).as_posix() for path in audio.find_recordings(folder, **options)]


def test_hidden_files_and_other_kinds_are_passed_over(tmp_path):
    make(tmp_path, "b.WAV", "a/c.flac", "._b.WAV", ".trash/d.wav", "$RECYCLE.BIN/e.wav", "CONFIG.TXT", "wav")
    assert found(tmp_path) == ["a/c.flac", "b.WAV"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_links_are_followed_once_and_never_in_a_loop(tmp_path):
    make(tmp_path, "survey/pond/a.wav", "drive/b.wav", "private/c.wav")
    links = {"again": "pond", "pond/up": "..", "out": "..", "self": "self", "x": "../drive", "y": "../drive"}
    for link, target in links.items():
        (tmp_path / "survey" / link).symlink_to(target)
    assert found(tmp_path / "survey") == found(tmp_path / "survey", mixed=True) == ["pond/a.wav", "x/b.wav"]


def test_a_mixed_order_takes_from_every_folder_in_turn(tmp_path):
    make(tmp_path, *(f"{site}/Data/{number}.wav" for site in "abc" for number in range(9)))
    mixed = found(tmp_path, mixed=True)
    assert [name[0] for name in mixed[:6]] == list("abcabc")
    assert sorted(mixed) == found(tmp_path)


def test_a_path_that_leads_nowhere_is_named(tmp_path):
    with pytest.raises(EarmarkError, match=r"no file or folder at .*typo"):
        audio.find_recordings([tmp_path, tmp_path / "typo"])
