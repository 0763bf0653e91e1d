"""`earmark status`."""

from dataclasses import asdict

import typer

from earmark.cli.coverage import describe_coverage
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
    how_cut = [f"{state.window_s:g} s each" if state.window_s else "of any length"]
    if state.channel:
        how_cut.append(f"channel {state.channel}")
    if state.speed != 1:
        how_cut.append(f"speed {state.speed:g}")
    say(f"Recordings  {state.recordings:,} ({state.hours:,.2f} hours)")
    for line in describe_coverage(state, _LISTED):
        say(line)
    say(f"Windows     {state.windows:,} ({', '.join(how_cut)})")
    say(f"Embedder    {state.embedder or 'none: your own vectors'}")
    say(f"Method      {state.method}")
    say(f"Answers     {state.labels:,}")
    width = max((len(tally.name) for tally in state.classes), default=0)
    for tally in state.classes:
        say(f"  {tally.name:{width}}  {tally.yes:,} yes, {tally.no:,} no, {tally.unsure:,} unsure")
    for heading, rows in zip(("Skipped {}:", "Indexed {} with a note:"), listed.values(), strict=True):
        _say_some(heading.format(count(len(rows), "file")), [f"{file}: {reason}" for file, reason in rows])
    waiting = count(sum(each.answers for each in state.set_aside), "answer")
    _say_some(
        f"Set aside {waiting}, until the audio is indexed again:",
        [f"{each.file} was {each.cause}: {count(each.answers, 'answer')}" for each in state.set_aside],
    )
    for remark in filter(
        None, [state.embedder_note, *state.upgrades, PARTIAL_NOTE if state.partial else None]
    ):
        say(f"\n{remark}")


def _say_some(heading: str, lines: list[str]) -> None:
    if lines:
        say(f"\n{heading}")
    for line in lines[:_LISTED]:
        say(f"  {line}")
    if len(lines) > _LISTED:
        say(f"  and {len(lines) - _LISTED:,} more, which --json lists")
