"""Clips that have been handed out and not yet answered, so that nobody else is handed them."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from earmark.project.core.clip import Stretch

_HOLD_S = 30 * 60


class Holds:
    """A holder is a person's name, or a browser tab's id. Threads may share this."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[Stretch, tuple[str, float]] = {}  # the holder, and when the hold lapses
        self._watchers: dict[int, set[Stretch]] = {}

    def current(self) -> dict[Stretch, str]:
        """Each held stretch with its holder."""
        with self._lock:
            now = time.monotonic()
            self._held = {stretch: hold for stretch, hold in self._held.items() if hold[1] > now}
            return {stretch: holder for stretch, (holder, _) in self._held.items()}

    def take(self, stretches: Iterable[Stretch], holder: str) -> None:
        """Hold these stretches, whoever had them."""
        with self._lock:
            self._held.update(dict.fromkeys(stretches, (holder, time.monotonic() + _HOLD_S)))

    def renew(self, holder: str) -> None:
        """Start the time of a holder's holds again."""
        with self._lock:
            own = [stretch for stretch, hold in self._held.items() if hold[0] == holder]
            self._held.update(dict.fromkeys(own, (holder, time.monotonic() + _HOLD_S)))

    def release(self, stretch: Stretch) -> None:
        """Free one stretch, which has been answered."""
        with self._lock:
            self._held.pop(stretch, None)
            for answered in self._watchers.values():
                answered.add(stretch)

    @contextmanager
    def answered_meanwhile(self) -> Iterator[set[Stretch]]:
        """The stretches that are released during the block.

        To someone who read the answers before, such a stretch would seem neither answered nor held.
        """
        answered: set[Stretch] = set()
        with self._lock:
            self._watchers[id(answered)] = answered
        try:
            yield answered
        finally:
            with self._lock:
                del self._watchers[id(answered)]

    def release_all(self, holder: str) -> None:
        """Free all that a holder has."""
        with self._lock:
            self._held = {stretch: hold for stretch, hold in self._held.items() if hold[0] != holder}
