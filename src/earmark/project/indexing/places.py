"""Where and when each recording was made. The user's own table outranks all that a file says of itself."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from earmark import audio
from earmark.audio import AudioInfo
from earmark.project.indexing.pipeline import File
from earmark.store import Recording, Store

if TYPE_CHECKING:
    from earmark.formats import SiteRow

TABLE, FOLDER, PACKED = "table", "folder", "packed"
_ULTRASONIC_HZ = 96_000  # nobody records faster than this for what people can hear


def describe(file: File, info: AudioInfo, known: Recording | None = None) -> Recording:
    """A probed file as the store keeps it. `known` is what was kept of the same audio before."""
    recording = Recording(*file, info.fingerprint, info.duration_s, info.rate_hz, info.channels)
    header_time = info.header_time.to_text() if info.header_time else None
    recording = recording._replace(expansion=info.expansion, header_time=header_time)
    notes = [info.note]
    if info.clock and info.clock.packed:
        recording = recording._replace(clock_source=PACKED)
        notes.append(
            f"it began at {info.clock.start}, but its silences were packed, so its sounds have no clock "
            "time; expand it with the AudioMoth Configuration App"
        )
    elif known and known.clock_source == TABLE:
        recording = recording._replace(clock=known.clock, clock_source=TABLE)
    elif info.clock:
        recording = recording._replace(clock=info.clock.start.isoformat(), clock_source=info.clock.source)
    if known:
        kept = ("id", "fingerprint", "site", "site_source", "first_row")
        recording = recording._replace(**{name: getattr(known, name) for name in kept})
    return recording._replace(note="; ".join(filter(None, notes)) or None)


def at_site(recording: Recording, sites: Mapping[PurePath, str | None]) -> Recording:
    """The recording with the site that its folder stands for."""
    if recording.site_source == TABLE:
        return recording
    site = sites.get(recording.path.parent)
    return recording._replace(site=site, site_source=site and FOLDER)


def with_sites(recordings: Sequence[Recording]) -> list[Recording]:
    sites = audio.sites_of({recording.path.parent for recording in recordings})
    return [at_site(recording, sites) for recording in recordings]


def settle_sites(store: Store, recordings: Sequence[Recording]) -> None:
    """Correct the sites that were named before every folder was known."""
    changed = [new for old, new in zip(recordings, with_sites(recordings), strict=True) if new != old]
    with store.transaction():
        for recording in changed:
            store.recordings.update(recording.id, site=recording.site, site_source=recording.site_source)


def apply_site_table(store: Store, table: Path, rows: Sequence["SiteRow"]) -> list[str]:
    """Give recordings the sites and times in these rows, and say why each other row fits none."""
    from earmark.formats import Known, Matcher, Name

    recordings = store.recordings.all()
    matcher = Matcher([Known(each.file, str(each.path), each.site) for each in recordings])
    names = [Name(table, row.file, site=row.site) for row in rows]
    found, problems = matcher.match(names), []
    taken: dict[int, SiteRow] = {}
    for row, name in zip(rows, names, strict=True):
        if isinstance(index := found[name], str):
            problems.append(f"{table}, {row.where}: {index}")
        elif ((first := taken.setdefault(index, row)).site, first.clock) != (row.site, row.clock):
            problems.append(f"{table}, {row.where}: it disagrees with {first.where}, which was used.")
    with store.transaction():
        for index, row in taken.items():
            recording = recordings[index]
            if row.site:
                store.recordings.update(recording.id, site=row.site, site_source=TABLE)
            if row.clock and recording.clock_source != PACKED:
                store.recordings.update(recording.id, clock=row.clock.isoformat(), clock_source=TABLE)
    return problems


def band_warning(rates_hz: Iterable[int], speed: float, top_hz: float) -> str | None:
    """Say so if recordings reach far above what the embedder hears."""
    rate_hz = max(rates_hz, default=0)
    if rate_hz * speed <= _ULTRASONIC_HZ:
        return None
    return (
        f"Some recordings reach {rate_hz / 2000:g} kHz, but the embedder is deaf above "
        f"{top_hz / speed / 1000:.3g} kHz. For bats and other ultrasound, use --speed "
        f"{2 * top_hz / rate_hz:.1g}, which slows the sound into its range; times stay real."
    )
