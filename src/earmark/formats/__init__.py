"""Other tools' tables, to and from one event record."""

from earmark.formats.audacity import track_paths
from earmark.formats.event import Event, Problem, Table, TableRefused
from earmark.formats.matching import Known, Matcher, Name
from earmark.formats.options import ROLES, TableKeywords, TableOptions
from earmark.formats.rows import RowWriter, check_table_name, is_workbook, separator_for, write_rows
from earmark.formats.sites import SiteRow, read_sites
from earmark.formats.tables import READERS, read_table, read_tables
from earmark.formats.workbook import write_workbook
from earmark.formats.writing import WRITTEN, EventWriter, check_format, write_answers, write_events

__all__ = [
    "READERS",
    "ROLES",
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
    "TableKeywords",
    "TableOptions",
    "TableRefused",
    "check_format",
    "check_table_name",
    "is_workbook",
    "read_sites",
    "read_table",
    "read_tables",
    "separator_for",
    "track_paths",
    "write_answers",
    "write_events",
    "write_rows",
    "write_workbook",
]
