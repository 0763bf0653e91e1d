"""How flagged windows become events."""

import math
from dataclasses import dataclass

from earmark.errors import UsageError

CALL_GAP_S = 0.25  # as the embedder hears it


@dataclass(frozen=True)
class EventOptions:
    """`edges` is "calls" or "windows". Events of a class under `gap_s` apart are joined, and then those
    shorter than `min_length_s` are dropped. Both are in the recording's seconds.

    With no `gap_s`, calls are joined across 0.25 s as the embedder hears them, and windows if they touch.
    """

    edges: str = "calls"
    gap_s: float | None = None
    min_length_s: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "edges", str(self.edges).lower())
        if self.edges not in ("calls", "windows"):
            raise UsageError(f"Events have the edges of their calls or of their windows, not {self.edges!r}.")
        for name, value in (("gap", self.gap_s or 0), ("minimum length", self.min_length_s)):
            if not 0 <= value < math.inf:
                raise UsageError(f"The {name} is a number of seconds, 0 or more, not {value}.")

    def gap_at(self, speed: float) -> float:
        """The gap in force, in the seconds of a recording that the embedder hears at this speed."""
        if self.gap_s is not None:
            return self.gap_s
        return CALL_GAP_S * speed if self.edges == "calls" else 0.0
