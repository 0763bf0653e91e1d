"""Other tools' tables, to and from one event record."""

from earmark.formats.event import Event, Problem, Table
from earmark.formats.matching import Known, Matcher, Name
from earmark.formats.plain import write_answers
from earmark.formats.rows import write_rows
from earmark.formats.sites import SiteRow, read_sites
from earmark.formats.tables import FORMATS, WRITTEN, check_format, read_table, read_tables, write_events

__all__ = [
    "FORMATS",
    "WRITTEN",
    "Event",
    "Known",
    "Matcher",
    "Name",
    "Problem",
    "SiteRow",
    "Table",
    "check_format",
    "read_sites",
    "read_table",
    "read_tables",
    "write_answers",
    "write_events",
    "write_rows",
]
