"""Other tools' tables, to and from one event record."""

from earmark.formats.event import Event, Problem, Table
from earmark.formats.matching import Known, Matcher, Name
from earmark.formats.rows import RowWriter, check_table_name, is_workbook, write_rows
from earmark.formats.sites import SiteRow, read_sites
from earmark.formats.tables import FORMATS, read_table, read_tables
from earmark.formats.workbook import write_workbook
from earmark.formats.writing import WRITTEN, EventWriter, check_format, write_answers, write_events

__all__ = [
    "FORMATS",
    "WRITTEN",
    "Event",
    "EventWriter",
    "Known",
    "Matcher",
    "Name",
    "Problem",
    "RowWriter",
    "SiteRow",
    "Table",
    "check_format",
    "check_table_name",
    "is_workbook",
    "read_sites",
    "read_table",
    "read_tables",
    "write_answers",
    "write_events",
    "write_rows",
    "write_workbook",
]
