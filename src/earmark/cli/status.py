"""`earmark status`."""

from dataclasses import asdict

import typer

from earmark.cli.options import (
    DEFAULT_PROJECT,
    PARTIAL_NOTE,
    JsonOption,
    ProjectOption,
    count,
    open_project,
    print_json,
    say,
)

commands = typer.Typer()

_LISTED = 20


@commands.command()
def status(project: ProjectOption = DEFAULT_PROJECT, as_json: JsonOption = False) -> None:
    """Show what has been indexed, skipped and answered."""
    state = open_project(project).status()
    listed = {"skipped": [(each.file, each.reason) for each in state.skipped], "notes": state.notes}
    if as_json:
        files = {key: [{"file": file, "reason": why} for file, why in rows] for key, rows in listed.items()}
        print_json(asdict(state) | files)
        return
    windows = f"{state.window_s:g} s each" if state.window_s else "of any length"
    say(f"Recordings  {state.recordings:,} ({state.hours:,.2f} hours)")
    say(f"Windows     {state.windows:,} ({windows})")
    say(f"Embedder    {state.embedder or 'none: your own vectors'}")
    say(f"Method      {state.method}")
    say(f"Answers     {state.labels:,}")
    width = max((len(tally.name) for tally in state.classes), default=0)
    for tally in state.classes:
        say(f"  {tally.name:{width}}  {tally.yes:,} yes, {tally.no:,} no, {tally.unsure:,} unsure")
    for heading, rows in zip(("Skipped {}:", "Indexed {} with a note:"), listed.values(), strict=True):
        if rows:
            say("\n" + heading.format(count(len(rows), "file")))
            for file, reason in rows[:_LISTED]:
                say(f"  {file}: {reason}")
            if len(rows) > _LISTED:
                say(f"  and {len(rows) - _LISTED:,} more, which --json lists")
    for remark in filter(None, [state.embedder_note, PARTIAL_NOTE if state.partial else None]):
        say(f"\n{remark}")
