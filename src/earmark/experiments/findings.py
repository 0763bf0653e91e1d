"""The tables and figures that an experiment leaves in its folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from earmark.experiments.simulating import write_json
from earmark.files import refuse_overwrite
from earmark.formats import write_rows
from earmark.learning.simulation.results import aligned


@dataclass
class Findings:
    folder: Path
    inputs: list[Path]
    setting: list[str] = field(default_factory=list)  # what was run, on what
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)

    @classmethod
    def begin(cls, folder: Path, inputs: list[Path]) -> "Findings":
        folder.mkdir(parents=True, exist_ok=True)  # a folder that cannot be made fails before the work
        return cls(folder, inputs)

    def file(self, name: str) -> Path:
        refuse_overwrite(self.folder / name, self.inputs)
        self.files.append(self.folder / name)
        return self.files[-1]

    def table(self, name: str, title: str, rows: list[list[str]], remark: str = "") -> None:
        """Keep a table, whose first row is its header, and save it as CSV."""
        self.tables[name] = {"title": title, "rows": rows, "remark": remark}
        write_rows(self.file(f"{name}.csv"), rows[0], rows[1:])

    def finish(self, details: dict[str, Any]) -> "Findings":
        write_json(self.file("results.json"), {"setting": self.setting, "tables": self.tables, **details})
        return self

    def __str__(self) -> str:
        tables = [f"{t['title']}\n{aligned(t['rows'])}\n{t['remark']}".strip() for t in self.tables.values()]
        return "\n\n".join(["\n".join(self.setting), *tables])
