"""Windows to vectors: one log-mel front end, one runner, and one small file for each model."""

from earmark.embedders.blueprint import Blueprint, EmbedderSpec
from earmark.embedders.catalogue import MODELS
from earmark.embedders.choosing import choose
from earmark.embedders.loading import load
from earmark.embedders.runner import Embedder
from earmark.embedders.runtime import Session, providers

__all__ = ["MODELS", "Blueprint", "Embedder", "EmbedderSpec", "Session", "choose", "load", "providers"]
