"""Teach a computer a new sound from a few key presses."""

from importlib import import_module
from typing import Any

from earmark.errors import EarmarkError

# Each name is imported on first use, so that `import earmark` is quick.
_HOMES = {
    "Learner": "earmark.learning.learner",
    "Project": "earmark.project.project",
    "embed": "earmark.project.indexing.embedding",
    "load": "earmark.project.portable.model",
    "simulate": "earmark.learning.simulation",
}

__all__ = ["EarmarkError"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'earmark' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
