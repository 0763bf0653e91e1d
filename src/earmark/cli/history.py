"""`earmark export history`."""

from pathlib import Path
from typing import Annotated

import typer

from earmark.cli.options import (
    DEFAULT_PROJECT,
    JsonOption,
    ProjectOption,
    count,
    open_project,
    print_json,
    say,
    say_notes,
)
from earmark.cli.selection import FromOption, SiteOption, ToOption


def history(
    out: Annotated[
        Path,
        typer.Argument(metavar="OUT", help="A CSV file, or a folder. Each class gets a file of its own."),
    ],
    occasion: Annotated[int, typer.Option(metavar="DAYS", help="The length of an occasion.")] = 1,
    label: Annotated[str | None, typer.Option("--class", metavar="NAME", help="Only this class.")] = None,
    sites: SiteOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write sites by occasions, for R's unmarked."""
    opened = open_project(project)
    written = opened.export_history(
        out, label, occasion_days=occasion, sites=sites, from_date=from_date, to_date=to_date
    )
    notes = list(dict.fromkeys(text for each in written.values() for text in each.notes))
    say_notes(notes, partial=opened.partial)
    files = [
        {
            "path": path,
            "label": each.label,
            "sites": len(each.sites),
            "occasions": len(each.first_days),
            "detections": int(each.detected.sum()),
            "confirmed": int(each.confirmed.sum()),
        }
        for path, each in written.items()
    ]
    if as_json:
        print_json({"histories": files, "notes": notes, "partial": opened.partial})
        return
    for path, each in written.items():
        shape = f"{count(len(each.sites), 'site')} by {count(len(each.first_days), 'occasion')}"
        found = f"{count(int(each.detected.sum()), 'detection')}, {int(each.confirmed.sum()):,} confirmed"
        say(f"Wrote {path}: {each.label} in {shape}, with {found}.")
