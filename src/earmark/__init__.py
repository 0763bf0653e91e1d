"""Teach a computer a new sound from a few key presses.

`Project` does the whole job on a folder of recordings. `Learner` and `simulate` run the same engine on any
vectors, `embed` makes vectors from audio, `load` opens an exported model, and `report_events` reports on
what it found.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from earmark.errors import EarmarkError

__all__ = ["EarmarkError", "Learner", "Project", "embed", "load", "report_events", "simulate"]

if TYPE_CHECKING:
    from earmark.learning.learner import Learner
    from earmark.learning.simulation import simulate
    from earmark.project.indexing.embedding import embed
    from earmark.project.portable.model import load
    from earmark.project.project import Project
    from earmark.project.report import report_events
else:
    # Each name is imported on first use, so that `import earmark` is quick.
    _HOMES = {
        "Learner": "earmark.learning.learner",
        "Project": "earmark.project.project",
        "embed": "earmark.project.indexing.embedding",
        "load": "earmark.project.portable.model",
        "report_events": "earmark.project.report",
        "simulate": "earmark.learning.simulation",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'earmark' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
