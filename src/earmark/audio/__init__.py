"""Find recordings, decode and resample any part of them, cut windows and read recorders' metadata."""

from earmark.audio.bandwidth import Band
from earmark.audio.clock import Clock, Timed, read_clock, settle_clocks
from earmark.audio.errors import AudioError, blaming
from earmark.audio.faults import Fault, Faults, Meter, is_dead
from earmark.audio.finding import existing_paths, find_recordings
from earmark.audio.headers import Header, HeaderTime, stamp_wav
from earmark.audio.probing import (
    AudioInfo,
    began_as,
    has_sound,
    probe,
    probe_opening,
    whole_fingerprint,
)
from earmark.audio.reading import mono, read
from earmark.audio.seek_tables import save_seek_table
from earmark.audio.sites import sites_of
from earmark.audio.stamps import time_in_name
from earmark.audio.stretches import AudioStretch, stretches
from earmark.audio.windowing import Windowing

__all__ = [
    "AudioError",
    "AudioInfo",
    "AudioStretch",
    "Band",
    "Clock",
    "Fault",
    "Faults",
    "Header",
    "HeaderTime",
    "Meter",
    "Timed",
    "Windowing",
    "began_as",
    "blaming",
    "existing_paths",
    "find_recordings",
    "has_sound",
    "is_dead",
    "mono",
    "probe",
    "probe_opening",
    "read",
    "read_clock",
    "save_seek_table",
    "settle_clocks",
    "sites_of",
    "stamp_wav",
    "stretches",
    "time_in_name",
    "whole_fingerprint",
]
