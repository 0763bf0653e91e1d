import pytest

from earmark.formats import TableOptions, read_table


@pytest.fixture
def read(tmp_path):
    def read(text, name="labels.csv", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return read_table(tmp_path / name, TableOptions(**options))

    return read


@pytest.fixture(scope="session")
def said():
    """A table's events in short, as "x.wav 1-2 owl". A no is -owl, unsure ?owl, and a guess ~owl."""

    def words(event):
        yield event.file
        if event.start_s is not None:
            yield f"{event.start_s:g}-{event.end_s:g}"
        if event.label:
            yield "~" * event.is_guess + event.label
        yield from (f"-{label}" for label in event.absent)
        yield from (f"?{label}" for label in event.unsure)
        if event.none_of_them:
            yield "(none)"

    def said(table):
        return [" ".join(words(event)) for event in table.events] + [f"! {p.reason}" for p in table.problems]

    return said
