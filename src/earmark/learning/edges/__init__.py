"""Where a class's calls start and end inside a window, learned from answers about whole windows.

The arrays here are spectrograms in broad bands with 100 frames a second, as the embedder hears the sound.
The settings were chosen on classes that `benchmarks/events` does not report.
"""

from earmark.learning.edges.calls import find_calls
from earmark.learning.edges.foreground import BEFORE_FRAMES, REACH_FRAMES, Foreground
from earmark.learning.edges.model import CallProfile, EdgeModel
from earmark.learning.edges.steady import find_end, find_start
from earmark.learning.edges.teaching import EdgeExample, learn_profile

__all__ = [
    "BEFORE_FRAMES",
    "REACH_FRAMES",
    "CallProfile",
    "EdgeExample",
    "EdgeModel",
    "Foreground",
    "find_calls",
    "find_end",
    "find_start",
    "learn_profile",
]
