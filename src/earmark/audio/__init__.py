"""Find recordings, decode and resample any part of them, cut windows and read recorders' metadata."""

from earmark.audio.clock import Clock, read_clock
from earmark.audio.errors import AudioError, blaming
from earmark.audio.finding import existing_paths, find_recordings
from earmark.audio.probing import AudioInfo, probe, whole_fingerprint
from earmark.audio.reading import read
from earmark.audio.seek_tables import save_seek_table
from earmark.audio.sites import sites_of
from earmark.audio.stretches import Stretch, stretches
from earmark.audio.windowing import Windowing

__all__ = [
    "AudioError",
    "AudioInfo",
    "Clock",
    "Stretch",
    "Windowing",
    "blaming",
    "existing_paths",
    "find_recordings",
    "probe",
    "read",
    "read_clock",
    "save_seek_table",
    "sites_of",
    "stretches",
    "whole_fingerprint",
]
