"""Where and when each recording was made. The user's own table outranks all that a file says of itself."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import PurePath

from earmark import audio
from earmark.audio import AudioInfo, HeaderTime, Timed
from earmark.audio.clock import NAME
from earmark.project.indexing.pipeline import File
from earmark.store import Recording, Store

TABLE, FOLDER, PACKED = "table", "folder", "packed"

_LAST_SETTLED = "last settled recording"
_KEPT = ("id", "fingerprint", "site", "site_source", "calibration_db")
_OF_VECTORS = ("first_row", "windows", "faults", "indexed_s")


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
    else:
        recording = _at_clock(recording, info.clock)
    if known:
        recording = recording._replace(**{name: getattr(known, name) for name in _KEPT + _OF_VECTORS})
    return recording._replace(note="; ".join(filter(None, notes)) or None)


def at_site(recording: Recording, sites: Mapping[PurePath, str | None]) -> Recording:
    """The recording with the site that its folder stands for."""
    if recording.site_source == TABLE:
        return recording
    site = sites.get(recording.path.parent)
    return recording._replace(site=site, site_source=site and FOLDER)


def settled(recordings: Sequence[Recording], *, last_settled: int = 0) -> list[Recording]:
    """The recordings with their clocks and sites, each judged beside all the others.

    Those whose id is from 1 to `last_settled` keep their sites.
    """
    timed = _with_clocks(recordings)
    dates: dict[PurePath, set[date]] = defaultdict(set)
    for recording in timed:
        days = dates[recording.path.parent]
        if recording.clock:
            days.add(date.fromisoformat(recording.clock[:10]))
    sites = audio.sites_of(dates, dates=dates, settled=folder_sites(recordings, last_settled))
    return [at_site(recording, sites) for recording in timed]


def folder_sites(recordings: Iterable[Recording], last_settled: int) -> dict[PurePath, str]:
    """The sites that folders stood for when indexing last finished, where they still bear the name."""
    return {
        recording.path.parent: recording.site
        for recording in recordings
        if recording.site and recording.site_source == FOLDER and 0 < recording.id <= last_settled
        if recording.site in str(recording.path.parent)
    }


def last_settled(store: Store) -> int:
    """The id of the newest recording that there was when indexing last finished."""
    return int(store.state.get(_LAST_SETTLED, 0))


def settle(store: Store) -> None:
    """Correct the clocks and sites that were given before every file was known."""
    recordings, last = store.recordings.all(), last_settled(store)
    with_corrections = settled(recordings, last_settled=last)
    with store.transaction():
        for old, new in zip(recordings, with_corrections, strict=True):
            if new != old:
                store.recordings.save(new)
        store.state.set(_LAST_SETTLED, max([last, *(recording.id for recording in recordings)]))


def _with_clocks(recordings: Sequence[Recording]) -> list[Recording]:
    def is_fixed(recording: Recording) -> bool:
        """Format 1 kept the time from a header, but not enough to tell whether the header was copied."""
        is_from_unread_header = recording.clock_source not in (None, NAME) and not recording.header_time
        return recording.clock_source in (TABLE, PACKED) or is_from_unread_header

    clocks = audio.settle_clocks(
        [
            Timed(
                each.path,
                each.duration_s,
                HeaderTime.from_text(each.header_time) if each.header_time else None,
            )
            for each in recordings
        ]
    )
    return [
        recording if is_fixed(recording) else _at_clock(recording, clock)
        for recording, clock in zip(recordings, clocks, strict=True)
    ]


def _at_clock(recording: Recording, clock: audio.Clock | None) -> Recording:
    if clock is None:
        return recording._replace(clock=None, clock_source=None)
    return recording._replace(clock=clock.start.isoformat(), clock_source=clock.source)
