"""The sounds that the project tells apart."""

from collections.abc import Iterable, Sequence

from earmark.project.api.settings import SettingsMethods
from earmark.project.core.workspace import name_list
from earmark.store.classes import name_key


class ClassMethods(SettingsMethods):
    @property
    def classes(self) -> list[str]:
        """The classes' names, in order."""
        return self._workspace.class_names

    @property
    def exclusive(self) -> bool:
        """Whether each clip holds exactly one class. Otherwise it holds any number."""
        return self._workspace.exclusive

    def classes_look_exclusive(self) -> bool:
        """Whether the answers suggest that each clip holds exactly one class, though nobody has said so."""
        return self._trainer.exclusive_note(self.pool, self._log.read()) is not None

    def set_classes(self, names: Sequence[str], exclusive: bool | None = None) -> None:
        """Make these the classes. One that is left out keeps its answers, in case it is named again."""
        with self.store.transaction():
            self.store.classes.set(name_list(names))
            if exclusive is not None:
                self.store.state.set("exclusive", exclusive)

    def add_class(self, name: str) -> None:
        """Add a class. In earlier answers it is unknown, not absent."""
        self.store.classes.add([name])

    def add_classes(
        self, names: Sequence[str], *, exclusive: bool | None = None, method: str | None = None
    ) -> None:
        """Add those that are new. If the method does not suit the classes, nothing changes."""
        with self.store.transaction():
            self.store.classes.add(name_list(names))
            self.set_classes(self.classes, exclusive)
            if method is not None or exclusive is not None:
                self.method = method or self.method

    def seed_classes(
        self, names: Sequence[str], *, exclusive: bool | None = None, method: str | None = None
    ) -> list[str]:
        """Like `add_classes`, but each name is added only the first time that it is given here.

        So a command that is run again leaves alone a class that has since been renamed, merged or removed.
        Gives the names that were left out for that reason.
        """
        with self.store.transaction():
            seeded = self.store.state.get("seeded_classes", [])
            new = [name for name in names if name_key(name) not in seeded]
            self.add_classes(new, exclusive=exclusive, method=method)
            self.store.state.set("seeded_classes", [*seeded, *map(name_key, new)])
        present = set(map(name_key, self.classes))
        return [name.strip() for name in names if name_key(name) not in present]

    def rename_class(self, name: str, new_name: str) -> None:
        """Its answers, its suggestions and its audit follow it."""
        self.store.classes.rename(name, new_name)

    def merge_class(self, name: str, into: str) -> None:
        """Make two classes one, which is present where either was, and absent only where both were."""
        self.store.classes.merge(name, into)

    def remove_class(self, name: str) -> None:
        """Its answers are kept, and come back if it is added again."""
        self.store.classes.remove(name)

    def column(self, name: str) -> int:
        """A class's position in `classes`, and so in a classifier's probabilities."""
        return self._workspace.column(name)

    def class_ids(self) -> dict[str, int]:
        """Each class's id, which outlives a change of name."""
        return {name: class_id for class_id, name in self.store.classes.all()}

    def find_classes(self, names: Iterable[str]) -> list[int | None]:
        """For each name, in any letter case, its class's id, or None if there is no such class."""
        ids = {name_key(known): class_id for class_id, known in self.store.classes.all()}
        return [ids.get(name_key(name)) for name in names]

    def class_names(self, class_ids: Iterable[int]) -> list[str]:
        """Today's names of these classes. A merged one has its new name, and a removed one is left out."""
        account = self._log.read()
        names = dict(account.classes)
        today = dict.fromkeys(map(account.rules.class_of, class_ids))
        return [names[class_id] for class_id in today if class_id in names]
