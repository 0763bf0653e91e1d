"""The browser tabs that have the page open, and the clips that each holds.

A name cannot say who holds a clip, as two people may share one or give none. A tab can.
"""

import json
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from pydantic import BaseModel

from earmark.project.core.clip import Stretch
from earmark.project.project import Project
from earmark.web.shapes import Id, Text

_LAPSE_S = 10 * 60  # a tab that is silent for this long has been closed or forgotten
_RETURN_S = 60  # how long a tab has to come back after the server restarts
_IN_VIEW_S = 5  # a tab in view asks for the status more often than this


class Tab(BaseModel):
    """As a request names it. `turn` rises with each request, which may arrive in another order."""

    id: Text
    browser: Text = ""
    turn: Id = 0


@dataclass
class _OpenTab:
    browser: str
    person: str = ""
    turn: int = 0
    heard_at: float = field(default_factory=time.monotonic)
    patience_s: float = _LAPSE_S
    lock: threading.Lock = field(default_factory=threading.Lock)


class Tabs:
    """What they hold is also kept in the project's cache, so that it outlives a restart of the server."""

    def __init__(self, project: Project) -> None:
        self._holds = project.holds
        self._file = project.folder / "cache" / "tabs.json"
        self._lock = threading.Lock()
        self._open: dict[str, _OpenTab] = {}
        with suppress(OSError, ValueError, TypeError):
            for tab_id, browser, person, stretches in json.loads(self._file.read_bytes()):
                self._open[tab_id] = _OpenTab(browser, person, patience_s=_RETURN_S)
                self._holds.take([Stretch(*each) for each in stretches], tab_id)

    def heard_from(self, tab_id: str) -> None:
        """Note that a tab is still in use."""
        if known := self._open.get(tab_id):
            known.heard_at = time.monotonic()
            known.patience_s = _LAPSE_S
            self._holds.renew(tab_id)

    @contextmanager
    def serving(self, tab: Tab, person: str | None = None) -> Iterator[bool]:
        """Change what a tab holds within this block. Gives False if a later request has overtaken this."""
        with self._lock:
            self._forget_idle(tab)
            known = self._open.setdefault(tab.id, _OpenTab(tab.browser))
        with known.lock:
            self.heard_from(tab.id)
            is_latest = tab.turn >= known.turn
            known.turn = max(tab.turn, known.turn)
            known.person = known.person if person is None else person
            yield is_latest
        self._save()

    def holders(self, stretches: Iterable[Stretch] | None) -> list[str]:
        """The names of the people who hold any of these stretches, or with None, anything."""
        held = self._holds.current()
        wanted = held if stretches is None else held.keys() & stretches
        tabs = (self._open.get(held[stretch]) for stretch in wanted)
        return sorted({tab.person if tab else "" for tab in tabs})

    def _forget_idle(self, asking: Tab) -> None:
        """A tab that is out of view gives way at once to another in the same browser."""
        for tab_id, other in list(self._open.items()):
            patience_s = _IN_VIEW_S if other.browser == asking.browser != "" else other.patience_s
            if tab_id != asking.id and time.monotonic() - other.heard_at > patience_s:
                self._holds.release_all(tab_id)
                del self._open[tab_id]

    def _save(self) -> None:
        with self._lock, suppress(OSError):  # a read-only project does without
            held = self._holds.current().items()
            tabs = [
                [tab_id, tab.browser, tab.person, [stretch for stretch, holder in held if holder == tab_id]]
                for tab_id, tab in self._open.items()
            ]
            self._file.parent.mkdir(exist_ok=True)
            self._file.write_text(json.dumps(tabs))
