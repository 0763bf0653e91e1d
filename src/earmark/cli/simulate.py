"""`earmark simulate`: compare methods with a simulated annotator."""

import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from earmark.cli.index import WorkersOption
from earmark.cli.options import (
    DEFAULT_PROJECT,
    PARTIAL_NOTE,
    JsonOption,
    ProjectOption,
    note,
    open_project,
    print_json,
    say,
)
from earmark.cli.reproduce import RepeatsOption, SeedOption, numbers, papers, runs_bar

commands = typer.Typer()
commands.add_typer(papers, name="reproduce")


class Grouping(StrEnum):
    RECORDING = "recording"
    SITE = "site"


@commands.command(context_settings={"allow_extra_args": True})
def simulate(
    context: typer.Context,
    truth: Annotated[
        Path, typer.Option(metavar="TABLE", help="Every label: of whole files, or of timed events.")
    ],
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME...", help="Such as margin or dal:theta=0.7. [default: default margin random]"
        ),
    ] = None,
    budget: Annotated[
        int, typer.Option(metavar="N", help="Labels for each run, the starting ones included.")
    ] = 100,
    classes: Annotated[
        str | None, typer.Option(metavar="A,B", help="Learn only these. One name makes a rare-sound task.")
    ] = None,
    exclusive: Annotated[
        bool | None,
        typer.Option("--exclusive/--overlapping", help="By default, exclusive if every clip has one class."),
    ] = None,
    complete: Annotated[
        bool, typer.Option("--complete", help="Recordings that the table does not name hold no class.")
    ] = False,
    folds: Annotated[
        int | None, typer.Option(metavar="N", help="Make this many. [default: the table's fold column, or 5]")
    ] = None,
    groups: Annotated[
        Grouping | None,
        typer.Option(
            help="Make folds that keep these whole. [default: the table's group column, or recording]"
        ),
    ] = None,
    test_folds: Annotated[str | None, typer.Option(metavar="A,B", help="Hold out only these folds.")] = None,
    repeats: RepeatsOption = 1,
    start: Annotated[
        int,
        typer.Option(metavar="N", help="Start from N examples of each class and, unless exclusive, of none."),
    ] = 0,
    error_rate: Annotated[
        float, typer.Option(metavar="SHARE", help="The share of answers that are wrong.")
    ] = 0.0,
    at: Annotated[str | None, typer.Option(metavar="N,N", help="Score at these numbers of labels.")] = None,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="For the table, the JSON and the curves.")
    ] = Path("earmark-simulation"),
    folder: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Compare methods on labelled recordings. The project's own answers are neither used nor changed."""
    from earmark.experiments import simulating
    from earmark.learning.simulation.plan import Plan

    # Names after the first, as in `--method margin random`, arrive as extra arguments.
    named = ",".join([*(method or []), *context.args]) or "default,margin,random"
    plan = Plan(
        methods=tuple(filter(None, map(str.strip, re.split(r",(?![^,:]*=)", named)))),  # not before an option
        budget=budget,
        n_folds=folds,
        test_folds=None if test_folds is None else tuple(_names(test_folds)),
        repeats=repeats,
        start=start,
        error_rate=error_rate,
        at=None if at is None else numbers(at, int, "--at"),
        seed=seed,
    )
    with open_project(folder) as project, runs_bar() as on_progress:
        if project.partial:
            note(PARTIAL_NOTE)
        dataset = simulating.read_dataset(
            project,
            truth,
            classes=_names(classes or ""),
            exclusive=exclusive,
            groups=groups,
            complete=complete,
        )
        result, files = simulating.simulate(
            project, truth, dataset, plan, output, workers=workers, on_progress=on_progress
        )
    if as_json:
        print_json(result.to_json())
    else:
        say(f"{result}\n\nWrote {', '.join(map(str, files))}.")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
