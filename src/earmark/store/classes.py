"""The project's classes. Answers name them by id, so renaming, merging or removing one loses nothing."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from earmark.errors import UsageError
from earmark.store.database import Database

MAX_CLASSES = 2_000
MAX_NAME_LENGTH = 200


class SoundClass(NamedTuple):
    id: int
    name: str


class Merge(NamedTuple):
    class_id: int
    into: int  # which may itself have been merged since
    after_answer: int  # later answers about `into` speak for this class too


@lru_cache(maxsize=2 * MAX_CLASSES)
def name_key(name: str) -> str:
    """Names that differ only in letter case, outer spaces or Unicode form are one name."""
    return unicodedata.normalize("NFC", name.strip()).casefold()


def _checked(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise UsageError(f"A class name needs 1 to {MAX_NAME_LENGTH} characters; {name[:40]!r} does not fit.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UsageError(f"The class name {name!r} holds a control character. Type it on one line.")
    return name


class Classes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[SoundClass]:
        query = "SELECT id, name FROM classes WHERE position NOT NULL ORDER BY position"
        return [SoundClass(*row) for row in self._database.rows(query)]

    def ids(self, names: Sequence[str]) -> list[int]:
        if not names:
            return []
        classes = self.all()
        known = {name_key(name): class_id for class_id, name in classes}
        for name in names:
            if name_key(name) not in known:
                listed = ", ".join(name for _, name in classes) or "none yet"
                raise UsageError(f"There is no class {name!r}. Add it first; the classes are: {listed}.")
        return [known[name_key(name)] for name in names]

    def merges(self) -> tuple[Merge, ...]:
        query = "SELECT id, merged_into, merged_after FROM classes WHERE merged_into NOT NULL ORDER BY id"
        return tuple(map(Merge._make, self._database.rows(query)))

    def set(self, names: Sequence[str]) -> None:
        """Make these the classes, in this order. One that was removed comes back with its answers."""
        wanted = {name_key(name): _checked(name) for name in names}
        if len(wanted) < len(names):
            raise UsageError("Two classes have the same name, letter case aside. Name each once.")
        if len(wanted) > MAX_CLASSES:
            raise UsageError(f"A project holds at most {MAX_CLASSES:,} classes, not {len(wanted):,}.")
        with self._database.transaction():
            query = "SELECT id, name FROM classes WHERE merged_into IS NULL ORDER BY position NOT NULL, id"
            known = {name_key(name): class_id for class_id, name in self._database.rows(query)}
            self._database.run("UPDATE classes SET position = NULL")
            self._database.run_many(
                "INSERT INTO classes (id, name, position) VALUES (?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET name = excluded.name, position = excluded.position",
                [(known.get(key), name, position) for position, (key, name) in enumerate(wanted.items())],
            )

    def add(self, names: Sequence[str]) -> list[int]:
        """Add those that are new, and give the id of each name."""
        with self._database.transaction():
            merged: dict[str, str] = {}
            for name in [*(name for _, name in self.all()), *names]:
                merged.setdefault(name_key(name), name)
            self.set(list(merged.values()))
            return self.ids(names)

    def rename(self, name: str, new_name: str) -> None:
        with self._database.transaction():
            (class_id,) = self.ids([name])
            if any(
                name_key(other.name) == name_key(new_name) for other in self.all() if other.id != class_id
            ):
                raise UsageError(
                    f"There is already a class {new_name!r}. Merge the two, or pick another name."
                )
            self._database.run("UPDATE classes SET name = ? WHERE id = ?", _checked(new_name), class_id)
            self._relabel_suggestions(name, new_name)

    def merge(self, name: str, into: str) -> None:
        with self._database.transaction():
            source, target = self.ids([name, into])
            if source == target:
                raise UsageError(f"Cannot merge {name!r} into itself. Pick another class.")
            self._database.run(
                "UPDATE classes SET merged_into = ?, position = NULL, "
                "merged_after = (SELECT coalesce(max(id), 0) FROM answers) WHERE id = ?",
                target,
                source,
            )
            self._relabel_suggestions(name, into)

    def remove(self, name: str) -> None:
        self._database.run("UPDATE classes SET position = NULL WHERE id = ?", *self.ids([name]))

    def _relabel_suggestions(self, name: str, new_name: str) -> None:
        """Suggestions name their class in words, as it need not exist yet."""
        for (label,) in self._database.rows("SELECT DISTINCT label FROM suggestions"):
            if name_key(label) == name_key(name):
                self._database.run(
                    "UPDATE suggestions SET label = ? WHERE label = ?", new_name.strip(), label
                )
