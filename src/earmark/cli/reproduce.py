"""`earmark reproduce`: a paper's experiments in one command, and what `simulate` shares with them."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from earmark.cli.index import EmbedderOption, WeightsOption, WorkersOption, prepare_project, progress_bar
from earmark.cli.options import JsonOption, count, note, print_json, say
from earmark.errors import UsageError

if TYPE_CHECKING:
    from earmark.experiments.findings import Findings
    from earmark.project.project import Project

Number = TypeVar("Number", int, float)

papers = typer.Typer(no_args_is_help=True, help="Rebuild a paper's tables and figures.")

RepeatsOption = Annotated[int, typer.Option(metavar="N", help="Runs of each fold, each with its own seed.")]
SeedOption = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same results.")]
OutputOption = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="For the tables and figures.")
]
ProjectsOption = Annotated[
    Path | None,
    typer.Option(
        "--project",
        "-p",
        metavar="DIR",
        help="Keeps the vectors for the next run. [default: OUTPUT/projects]",
    ),
]
AudioOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="DIR", help="The recordings, once for each table. [default: the table's folder]"),
]


@papers.command()
def wang(
    pool: Annotated[Path, typer.Argument(metavar="TABLE", help="Every event in the pool's recordings.")],
    label: Annotated[str, typer.Option(metavar="NAME", help="The rare sound to learn.")],
    labelled: Annotated[
        Path | None,
        typer.Argument(
            metavar="[TABLE]", help="The same for other sites, to test on. Else some of the first's."
        ),
    ] = None,
    audio: AudioOption = None,
    embedder: EmbedderOption = None,
    weights: WeightsOption = None,
    rounds: Annotated[int, typer.Option(metavar="N", help="Questions in each run.")] = 100,
    repeats: RepeatsOption = 1,
    annotators: Annotated[int, typer.Option(metavar="N", help="Runs of each fold at each error rate.")] = 3,
    error_rates: Annotated[
        str, typer.Option(metavar="A,B", help="Shares of wrong answers. The first is the non-experts'.")
    ] = "0.1,0.2,0.3",
    pool_size: Annotated[int, typer.Option(metavar="N", help="The most windows in the pool.")] = 100_000,
    map_size: Annotated[int, typer.Option(metavar="N", help="The most windows in the t-SNE maps.")] = 20_000,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    output: OutputOption = Path("wang-2019"),
    projects: ProjectsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare query strategies for a rare sound. From Wang et al. (2019), who used vggish."""
    from earmark.experiments import wang

    rates = numbers(error_rates, float, "--error-rates")
    protocol = wang.Protocol(
        rounds=rounds,
        repeats=repeats,
        annotators=annotators,
        pool_size=pool_size,
        map_size=map_size,
        error_rates=rates,
        seed=seed,
    )
    tables = [pool, labelled] if labelled else [pool]
    indexed = _indexed(tables, audio, projects or output / "projects", embedder, weights, 1.0, workers)
    with indexed as sources, runs_bar() as show:
        findings = wang.reproduce(sources, label, output, protocol, workers=workers, on_progress=show)
    _present(findings, as_json)


@papers.command()
def shishkin(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="Each clip's file and label, and perhaps fold.")
    ],
    audio: AudioOption = None,
    embedder: EmbedderOption = None,
    weights: WeightsOption = None,
    budget: Annotated[
        int, typer.Option(metavar="N", help="Labels in each run, the starting ones included.")
    ] = 200,
    repeats: RepeatsOption = 2,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    output: OutputOption = Path("shishkin-2021"),
    projects: ProjectsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare DAL and MAL on clips of one class each. From Shishkin et al. (2021), who used cnn14."""
    from earmark.experiments import shishkin

    plan = shishkin.plan(budget=budget, repeats=repeats, seed=seed)
    indexed = _indexed([table], audio, projects or output / "projects", embedder, weights, "file", workers)
    with indexed as (source,), runs_bar() as show:
        findings = shishkin.reproduce(*source, output, plan, workers=workers, on_progress=show)
    _present(findings, as_json)


def numbers(text: str, kind: type[Number], option: str) -> tuple[Number, ...]:
    try:
        return tuple(map(kind, text.replace(",", " ").split()))
    except ValueError:
        raise UsageError(f"{option} takes numbers with commas between them, not {text!r}.") from None


@contextmanager
def runs_bar() -> Iterator[Callable[[int, int], None]]:
    """Give a function that shows how many runs are done, where standard error is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    columns = ("Simulating", BarColumn(), MofNCompleteColumn(), "runs,", TimeRemainingColumn(), "left")
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, speed_estimate_period=600
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def _indexed(
    tables: Sequence[Path],
    audio: Sequence[Path] | None,
    folder: Path,
    embedder: str | None,
    weights: list[Path] | None,
    window_s: float | Literal["file"],
    workers: int | None,
) -> Iterator[list[tuple["Project", Path]]]:
    """Give a project for each table, all with the same embedder, kept in `folder` for the next run."""
    from earmark.formats import read_tables

    if audio and len(audio) != len(tables):
        raise UsageError("Give --audio once for each table, or not at all.")
    for table in tables:
        if table.is_dir():
            raise UsageError(f"{table} is a folder. Name the table of labels in it.")
        read_tables([table])  # a bad table fails before the indexing
    roots = [root.resolve() for root in audio or [table.parent for table in tables]]
    if any(one.is_relative_to(other) for one, other in permutations(roots, 2)):
        raise UsageError("The two tables' recordings must lie in separate folders. Name them with --audio.")
    with ExitStack() as stack:
        sources = []
        for table, root in zip(tables, roots, strict=True):
            name = f"{root.name}-{zlib.crc32(bytes(root)):08x}"  # so that no other folder's audio joins it
            project = prepare_project(
                folder / name, [root], embedder=embedder, weights=weights, window_s=window_s
            )
            sources.append((stack.enter_context(project), table))
            with progress_bar() as show:
                project.index([root], workers=workers, on_progress=show)
            if skipped := project.skipped_files():
                note(f"Skipped {count(len(skipped), 'file')}: see `earmark status -p {folder / name}`.")
            spec = project.embedder.spec
            embedder, weights = spec.name, [Path(file) for file in spec.files] or None
        yield sources


def _present(findings: "Findings", as_json: bool) -> None:
    if as_json:
        print_json(findings)
    else:
        say(f"{findings}\n\nWrote {', '.join(file.name for file in findings.files)} in {findings.folder}.")
