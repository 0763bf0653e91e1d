"""Sites, clocks and calibrations, as a project keeps and shows them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import earmark

pytestmark = pytest.mark.usefixtures("no_processes")

BEXT = bytes(320) + b"2025-06-0104:00:00" + bytes(264)


def found(project, *fields):
    every = project.find_recordings("", limit=100)[1]
    return {each.file: tuple(getattr(each, field) for field in fields) for each in every}


def test_index_and_status_show_sites_and_times_and_where_they_came_from(record, run):
    record("pond/20240531_223911.wav", 0)
    record("pond/take.wav", 1, bext=BEXT)
    record("ridge/a.wav", 2)
    for outcome in (run("index", "audio", "--embedder", "spectral"), run("status")):
        lines = [" ".join(line.split()) for line in outcome.out.splitlines()]
        assert "Sites 2, from folder names" in lines
        assert "pond 2 recordings 8 s 2024-05-31 22:39 to 2025-06-01 04:00" in lines
        assert "from Broadcast WAV headers 1 recording 2025-06-01 04:00" in lines
        assert "not known 1 recording" in lines
    for command in ("index", "status"):
        clocks = json.loads(run(command, "--json").out)["clocks"]
        assert {each["source"]: each["first"] for each in clocks} == {
            "name": "2024-05-31T22:39:11",
            "bext": "2025-06-01T04:00:00",
            None: None,
        }


def test_a_recording_keeps_its_site_as_folders_are_added(new, record, tmp_path):
    folders = ["spring/pond", "spring/ridge", "autumn/pond", "autumn/fen/Data", "far/away/7", "far/away/8"]
    for seed, folder in enumerate(folders):
        record(f"{folder}/x.wav", seed)
    project = new(below="spring")
    project.index(tmp_path / "audio/autumn")
    project.index(tmp_path / "audio")
    sites = [project.clip(f"{folder}/x.wav").site for folder in folders]
    assert sites == ["pond", "ridge", "pond", "fen", "7", "8"]
    (tmp_path / "audio/spring/ridge").rename(tmp_path / "audio/spring/crest")
    project.index()
    assert project.clip("spring/crest/x.wav").site == "crest"


def test_a_piece_loses_the_copied_clock_when_its_siblings_arrive(new, record):
    record("20250601_040100.wav", 0, bext=BEXT)
    project = new()
    record("20250601_040200.wav", 1, bext=BEXT)
    project.index()
    assert list(found(project, "clock", "clock_source").values()) == [
        ("2025-06-01T04:01:00", "name"),
        ("2025-06-01T04:02:00", "name"),
    ]


def test_the_clock_of_a_slowed_file_runs_at_lifes_pace(new, record):
    record("bat.wav", 0, seconds=30, guan=b"TE: 10\nTimestamp: 2025-06-01T22:00:00")
    assert new().clip("bat.wav", 20, 21).clock.isoformat() == "2025-06-01T22:00:02"


def test_the_users_table_outranks_folders_and_names(small, record, run, tmp_path):
    record("pond/20240531_223911.wav", 5)
    record("ridge/20240531_230000.wav", 6)
    rows = ["file,site,time,who", "20240531_223911.wav,Mill Pond,2024-06-01 04:00:00,", "lost.wav,Fen,,Ana"]
    (tmp_path / "sites.csv").write_text("\n".join([*rows, "a.wav,ridge,2024-01-02 03:00,"]))
    notes = run("index", "--sites", "sites.csv").err
    assert "lost.wav" in notes
    assert "who" in notes
    small.index((tmp_path / "audio").rename(tmp_path / "moved"))
    places = found(small, "site", "site_source", "clock", "clock_source")
    assert {file: place for file, place in places.items() if place[2]} == {
        "pond/20240531_223911.wav": ("Mill Pond", "table", "2024-06-01T04:00:00", "table"),
        "ridge/20240531_230000.wav": ("ridge", "folder", "2024-05-31T23:00:00", "name"),
        "ridge/a.wav": ("ridge", "table", "2024-01-02T03:00:00", "table"),
    }


def test_rows_about_folders_and_sites_hold_for_later_recordings_too(small, record, tmp_path):
    table = tmp_path / "sites.csv"
    table.write_bytes("folder;site\nPOND;Třeboň\nnowhere;Fen\n".encode("cp1250"))
    (warning,) = small.index(sites=table, encoding="cp1250").warnings
    assert "nowhere" in warning
    table.write_text("site,calibration\nTřeboň,120.5\nridge,110\n", encoding="utf-8")
    assert small.index(sites=table).warnings == []
    record("pond/later/c.wav", 9)
    small.index()
    places = found(small, "site", "calibration_db")
    assert places["pond/a.wav"] == places["pond/later/c.wav"] == ("Třeboň", 120.5)
    assert places["ridge/b.wav"] == ("ridge", 110)


def as_format_1_left_it(project, **changes):
    """Undo what indexing now finds, and set what it used to."""
    with closing(sqlite3.connect(project.folder / "earmark.sqlite")) as database, database:
        database.execute("PRAGMA journal_mode = TRUNCATE")  # Windows cannot delete the project's open journal
        database.execute("UPDATE recordings SET faults = NULL, header_time = NULL, expansion = 1")
        database.execute("DELETE FROM audio_checksums")
        for name, value in changes.items():
            database.execute(f"UPDATE recordings SET {name} = {value}")


def test_an_older_project_gets_clocks_sites_and_faults_with_no_new_embedding(new, record, vectors):
    record("creek/20250601_DAWN/take.wav", 0, bext=BEXT)
    record("creek/20250602_DAWN/1234.250602043000.wav", 0, samples=[0.0] * 32_000)
    project = new()
    right, before = found(project, "site", "clock", "faults"), vectors(project)
    as_format_1_left_it(
        project, clock="NULL", clock_source="NULL", site="'20250601_DAWN'", site_source="'folder'"
    )
    assert "not embedded again" in project.status().upgrades[0]
    assert project.index().indexed == 0
    assert (found(project, "site", "clock", "faults"), vectors(project)) == (right, before)
    assert project.status().upgrades == []


@pytest.mark.parametrize("home", ["C:\\Users\\Åsa\\", "\\\\server\\share\\", "/home/åsa/"])
def test_a_project_from_any_system_has_the_same_files_and_examples(tmp_path, home):
    shutil.unpack_archive(Path(__file__).parents[1] / "saved/project-1.zip", tmp_path)
    files = [file for file, *_ in json.loads((tmp_path / "contents.json").read_text())["recordings"]]
    separator = home[-1]
    with closing(sqlite3.connect(tmp_path / "earmark.sqlite")) as database, database:
        ids = database.execute("SELECT id FROM recordings WHERE standing = 'current' ORDER BY id").fetchall()
        for (recording_id,), file in zip(ids, files, strict=True):
            path = f"{home}survey/{file}".replace("/", separator).encode()
            database.execute("UPDATE recordings SET path = ? WHERE id = ?", (path, recording_id))
        database.execute("REPLACE INTO state VALUES ('parent', ?)", [json.dumps(f"{home}survey")])
        database.execute(
            "INSERT INTO recordings (id, path, size, mtime_ns, fingerprint, duration_s, rate_hz, channels, "
            "standing, windows) VALUES (999, ?, 0, 0, '', 2, 8000, 1, 'example', 0)",
            [f"examples{separator}owl.wav".encode()],
        )
    with earmark.Project.open(tmp_path) as project:
        assert [project.clip(file).file for file in files] == files
        assert project.clip(999).path == project.folder / "examples/owl.wav"
