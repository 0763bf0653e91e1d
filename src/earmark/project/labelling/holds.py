"""Clips that people have been handed and not yet answered, so that no one else is handed them."""

import time
from collections.abc import Iterable

from earmark.project.core.clip import Stretch

_HOLD_S = 30 * 60


class Holds:
    def __init__(self) -> None:
        self._held: dict[Stretch, tuple[str, float]] = {}

    def current(self) -> list[Stretch]:
        now = time.monotonic()
        self._held = {stretch: hold for stretch, hold in self._held.items() if hold[1] > now}
        return list(self._held)

    def take(self, stretches: Iterable[Stretch], person: str) -> None:
        self._held.update(dict.fromkeys(stretches, (person, time.monotonic() + _HOLD_S)))

    def release(self, stretch: Stretch) -> None:
        self._held.pop(stretch, None)

    def release_all(self, person: str) -> None:
        self._held = {stretch: hold for stretch, hold in self._held.items() if hold[0] != person}
