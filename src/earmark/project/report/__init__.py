"""The report: one HTML file that needs nothing else, and its tables as CSV."""

from base64 import b64encode
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader, StrictUndefined

from earmark.errors import EarmarkError
from earmark.files import StrPath, output_file, refuse_overwrite, refuse_protected
from earmark.project.audit import wording
from earmark.project.audit.results import AuditedResults
from earmark.project.core.selection import Selection, When
from earmark.project.portable.reading import read_predictions
from earmark.project.report import charts, examples, sources
from earmark.project.report.contents import ReportContents
from earmark.project.report.methods import methods_paragraph
from earmark.project.report.tables import FILES, write_tables

# Past these, the page shows the first or the busiest, and the CSV files hold the rest.
MAX_CLASSES, MAX_ROWS = 20, 60
MAX_ENCLOSED_BYTES = 500_000


def of_project(results: AuditedResults, path: StrPath, selection: Selection) -> list[Path]:
    """Write a project's report, and give the paths of its tables."""
    path = _checked(path, results.workspace.guard_output)
    return _write(sources.project_contents(results, selection), path)


def page_of_project(results: AuditedResults, selection: Selection) -> str:
    """A project's report as one page, with its tables inside it."""
    contents = sources.project_contents(results, selection)
    with TemporaryDirectory() as folder:
        return _page(contents, write_tables(contents, Path(folder), workbook=False))


def report_events(
    table: StrPath,
    path: StrPath,
    *,
    sites: str | Iterable[str] | None = None,
    from_date: When = None,
    to_date: When = None,
) -> list[Path]:
    """Write the report of a table from `predict`, with no project, and give the paths of its tables.

    `sites`, `from_date` and `to_date` narrow it. Its rates are raw, as no audit covers these recordings.
    """
    selection, found = Selection.of(sites, from_date, to_date), read_predictions(table)

    def guard_output(output: Path) -> None:
        refuse_overwrite(output, [table, *(each.path for each in found.recordings)])
        refuse_protected(output)

    path = _checked(path, guard_output)
    with TemporaryDirectory() as cache:
        return _write(sources.prediction_contents(found, Path(table).stem, selection, Path(cache)), path)


def _checked(path: StrPath, guard_output: Callable[[Path], None]) -> Path:
    """Refuse a report or a table that cannot be written, before the work of making it."""
    path = Path(path).absolute()
    if path.is_dir():
        raise EarmarkError(f"Cannot write {path}: it is a folder. Give a file name, such as report.html.")
    for output in (path, *(_tables_folder(path) / name for name in FILES)):
        guard_output(output)
    return path


def _tables_folder(path: Path) -> Path:
    return path.with_name(f"{path.stem}-tables")


def _write(contents: ReportContents, path: Path) -> list[Path]:
    tables = write_tables(contents, _tables_folder(path))
    with output_file(path) as draft:
        draft.write_text(_page(contents, tables), encoding="utf-8", errors="replace")
    return tables


def _page(contents: ReportContents, tables: list[Path]) -> str:
    busiest = sorted(contents.classes, key=lambda each: -len(each.records))[:MAX_CLASSES]
    shown = [each for each in contents.classes if each in busiest]
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"n": "{:,}".format, "amount": wording.amount, "base64": _base64}
    environment.globals |= {"words": wording, "max_rows": MAX_ROWS}
    return environment.get_template("report.html").render(
        vars(contents),
        made=datetime.now().astimezone(),
        sections=[
            (each, charts.of_class(contents, each), examples.of_class(contents, each)) for each in shown
        ],
        methods=methods_paragraph(contents, shown),
        tables={
            path.name: path.read_bytes() if path.stat().st_size <= MAX_ENCLOSED_BYTES else None
            for path in tables
        },
    )


def _base64(data: bytes) -> str:
    return b64encode(data).decode()
