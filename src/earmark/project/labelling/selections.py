"""Lists of clips to be answered together, such as a region of the map or the results of a search."""

import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from earmark.errors import UsageError
from earmark.files import whole_file
from earmark.project.answers.account import Account
from earmark.project.core.clip import Stretch

_MOST_KEPT = 200


class ClipList(NamedTuple):
    """Its `id` comes from its contents, so the same list always has the same one."""

    id: str
    title: str
    stretches: list[Stretch]

    def unanswered(self, account: Account, class_id: int) -> list[Stretch]:
        """Those that have no answer of their own for a class."""

        def is_answered(stretch: Stretch) -> bool:
            recording = account.recordings.get(stretch.recording_id)
            return recording is not None and class_id in recording.by_stretch.get(stretch, ())

        return [stretch for stretch in self.stretches if not is_answered(stretch)]


class ClipLists:
    """Keeps the latest lists as files in `folder`, so that they outlive the server."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, title: str, stretches: Iterable[tuple[int, float, float]]) -> ClipList:
        """Keep a list of (recording id, start, end), and give it with its id."""
        distinct = list(dict.fromkeys(Stretch.of(*each) for each in stretches))
        content = json.dumps([title, distinct]).encode()
        list_id = hashlib.sha256(content).hexdigest()[:16]
        with whole_file(self._folder / f"{list_id}.json") as draft:
            draft.write_bytes(content)
        by_age = sorted(self._folder.glob("[0-9a-f]*.json"), key=lambda file: file.stat().st_mtime_ns)
        for old in by_age[:-_MOST_KEPT]:
            old.unlink(missing_ok=True)
        return ClipList(list_id, title, distinct)

    def load(self, list_id: str) -> ClipList:
        """The list that was saved with this id."""
        file = self._folder / f"{list_id}.json"
        if not re.fullmatch("[0-9a-f]{16}", list_id) or not file.is_file():
            raise UsageError("That selection is no longer kept. Select its clips again.")
        title, stretches = json.loads(file.read_bytes())
        return ClipList(list_id, title, [Stretch(*each) for each in stretches])
