"""Windows to vectors: one log-mel front end, one runner, and one small file for each model."""

from earmark.embedders.blueprint import Blueprint
from earmark.embedders.catalogue import MODELS
from earmark.embedders.choosing import WeightFiles, choose, fetch, upgrade_note
from earmark.embedders.downloads import cache_folder
from earmark.embedders.embedder import Embedder
from earmark.embedders.loading import load
from earmark.embedders.runtime import Session, providers
from earmark.embedders.spec import EmbedderSpec

__all__ = [
    "MODELS",
    "Blueprint",
    "Embedder",
    "EmbedderSpec",
    "Session",
    "WeightFiles",
    "cache_folder",
    "choose",
    "fetch",
    "load",
    "providers",
    "upgrade_note",
]
