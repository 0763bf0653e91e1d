"""The report: one HTML file that needs nothing else, and its tables as CSV."""

from base64 import b64encode
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader, StrictUndefined

from earmark.errors import EarmarkError
from earmark.files import StrPath, output_file
from earmark.project.answers.log import AnswerLog
from earmark.project.audit import standing
from earmark.project.core.workspace import Workspace
from earmark.project.model.snapshot import Snapshot
from earmark.project.report import charts, examples
from earmark.project.report.contents import Contents, gather
from earmark.project.report.tables import TABLES, write_tables

# Past these, the page shows the first or the busiest, and the CSV files hold the rest.
MAX_CLASSES, MAX_ROWS = 20, 60
MAX_ENCLOSED_BYTES = 500_000


def render(
    workspace: Workspace, log: AnswerLog, snapshot: Snapshot, standings: list[standing.Standing]
) -> str:
    contents = gather(workspace, log, snapshot, standings)
    with TemporaryDirectory() as folder:
        return _page(workspace, contents, write_tables(contents, Path(folder)))


def write(
    workspace: Workspace,
    log: AnswerLog,
    snapshot: Snapshot,
    standings: list[standing.Standing],
    path: StrPath,
) -> list[Path]:
    """Write the report, and give the paths of its tables: for `report.html`, those in `report-tables`."""
    path = Path(path).absolute()
    if path.is_dir():
        raise EarmarkError(f"Cannot write {path}: it is a folder. Give a file name, such as report.html.")
    folder = path.with_name(f"{path.stem}-tables")
    for output in (path, *(folder / name for name in TABLES)):
        workspace.guard_output(output)
    contents = gather(workspace, log, snapshot, standings)
    tables = write_tables(contents, folder)
    with output_file(path) as draft:
        draft.write_text(_page(workspace, contents, tables), encoding="utf-8", errors="replace")
    return tables


def _page(workspace: Workspace, contents: Contents, tables: list[Path]) -> str:
    counts = list(contents.found.counts().values())
    shown = sorted(sorted(range(len(counts)), key=counts.__getitem__, reverse=True)[:MAX_CLASSES])
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"n": "{:,}".format, "amount": charts.amount, "base64": _base64}
    environment.globals |= {"words": standing, "max_rows": MAX_ROWS}
    return environment.get_template("report.html").render(
        vars(contents),
        made=datetime.now().astimezone(),
        counts=counts,
        sections=[
            (label, charts.of_class(contents, label), examples.of_class(workspace, contents.found, label))
            for label in shown
        ],
        tables={
            path.name: path.read_bytes() if path.stat().st_size <= MAX_ENCLOSED_BYTES else None
            for path in tables
        },
    )


def _base64(data: bytes) -> str:
    return b64encode(data).decode()
