import csv

import pytest


@pytest.fixture
def table(tmp_path):
    def table(*rows, header="file,start,end,label", name="labels.csv"):
        (tmp_path / name).write_text("\n".join([header, *rows]))
        return tmp_path / name

    return table


@pytest.fixture
def exported(tmp_path):
    """A project's answers in short, as "x.wav 1-2 owl". A no is -owl, and unsure is ?owl."""

    def exported(project):
        project.export_labels(tmp_path / "exported.csv")
        with (tmp_path / "exported.csv").open(encoding="utf-8", newline="") as file:
            return [" ".join(filter(None, words(row))) for row in csv.DictReader(file)]

    def words(row):
        yield from (row["file"], f"{float(row['start']):g}-{float(row['end']):g}", row["label"])
        for mark, column in (("-", "absent"), ("?", "unsure")):
            yield from sorted(mark + name for name in row[column].split(";") if name)

    return exported
