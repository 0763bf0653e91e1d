"""The project on disk: a SQLite database, which matters, and vector shards, which can be made again."""

from earmark.store.answers import Answer, Batch, Purpose, Suggestion, Verdict
from earmark.store.classes import MAX_CLASSES, Merge, SoundClass
from earmark.store.recordings import Recording, Skipped
from earmark.store.store import Store
from earmark.store.vectors import VectorWriter

__all__ = [
    "MAX_CLASSES",
    "Answer",
    "Batch",
    "Merge",
    "Purpose",
    "Recording",
    "Skipped",
    "SoundClass",
    "Store",
    "Suggestion",
    "VectorWriter",
    "Verdict",
]
