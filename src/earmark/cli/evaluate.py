"""`earmark evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from earmark.cli import events, table_options
from earmark.cli.index import WorkersOption, list_some
from earmark.cli.models import load_model
from earmark.cli.options import (
    DEFAULT_PROJECT,
    JsonOption,
    ProjectOption,
    count,
    note,
    open_project,
    print_json,
    say,
)
from earmark.cli.selection import FromOption, SiteOption, ToOption

if TYPE_CHECKING:
    from earmark.learning.detection_scores import DetectionScores, Proportion
    from earmark.project.evaluation.result import Confusion, Evaluation

commands = typer.Typer()

_MISTAKES_SHOWN = 3  # of each kind
_WIDEST_CONFUSION = 12  # labels; a wider matrix is only written to the folder


@commands.command()
def evaluate(
    context: typer.Context,
    truth: Annotated[list[Path], typer.Argument(metavar="TRUTH...", help="Tables that `import` can read.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="DIR", help="Write the tables, and the worst mistakes as clips."
        ),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score this exported model, and not a project.")
    ] = None,
    audio: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="The recordings, if no project holds them. With --model: beside TRUTH."
        ),
    ] = None,
    all_recordings: Annotated[
        bool, typer.Option("--all-recordings", help="Recordings that TRUTH does not name hold nothing.")
    ] = False,
    collar_s: Annotated[
        float | None, typer.Option("--collar", metavar="S", help="Match events by their starts and ends.")
    ] = None,
    segment_s: Annotated[float, typer.Option("--segment", metavar="S", help="A segment's length.")] = 1.0,
    threshold: events.ThresholdOption = None,
    edges: events.EdgesOption = "calls",
    gap_s: events.GapOption = None,
    min_length_s: events.MinLengthOption = 0.0,
    sites: SiteOption = None,
    from_date: FromOption = None,
    to_date: ToOption = None,
    encoding: table_options.EncodingOption = None,
    column: table_options.ColumnOption = None,
    label: table_options.LabelOption = None,
    label_column: table_options.LabelColumnOption = None,
    treat_as: table_options.AsOption = None,
    workers: WorkersOption = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Score the model on your own annotations, without teaching it."""
    from earmark.files import refuse_filled_folder

    if output:
        refuse_filled_folder(output)
    settings: dict[str, Any] = {
        "all_recordings": all_recordings,
        "collar_s": collar_s,
        "segment_s": segment_s,
        "edges": edges,
        "gap_s": gap_s,
        "min_length_s": min_length_s,
        "sites": sites,
        "from_date": from_date,
        "to_date": to_date,
        "workers": workers,
        "audio": audio,
    }
    with (
        table_options.table_keywords(context, encoding, column, label, label_column, treat_as) as table,
        events.reading_progress() as show,
    ):
        settings |= {**table, "on_progress": show}
        if model:
            result = load_model(model, threshold).evaluate(truth, **settings)
        else:
            result = open_project(project).evaluate(truth, threshold=threshold, **settings)
    if output:
        result.write(output)
    if as_json:
        print_json(result.to_json())
        return
    _say_result(result, segment_s, output)
    if result.problems:
        note(f"{count(len(result.problems), 'row')} could not be used:")
        list_some([f"  {problem}" for problem in result.problems], note, "--json")
    for text in result.notes:
        note(text)


def _say_result(result: "Evaluation", segment_s: float, output: Path | None) -> None:
    length = f"{result.hours:,.1f} hours" if result.hours >= 1 else f"{60 * result.hours:.1f} minutes"
    say(f"Scored {length} of {count(result.recordings, 'recording')}. Brackets hold 95% intervals.")
    if (left_out := result.left_out).seconds:
        say(
            f"Left out what the model was taught on: {left_out.seconds:,.0f} s with "
            f"{count(left_out.events, 'true event')}, and {count(left_out.recordings, 'recording')} "
            "from the scores by recording."
        )
    titles = {"event": "By event", "segment": f"By {segment_s:g} s segment", "recording": "By recording"}
    for unit, by_class in result.scores.items():
        rows = [[titles[unit], "true", "found", "right", "precision", "recall", "F1", "average precision"]]
        rows += [_row(name, scores) for name, scores in by_class.items()]
        rows += [_row("(all)", result.overall[unit])] * (len(by_class) > 1)
        _say_table(rows)
    if result.onset_error_s is not None:
        say(f"\nThe right events start a median of {result.onset_error_s:.3f} s from the true ones.")
    if result.confusion:
        _say_confusion(result.confusion)
    for kind, title, sign in (("miss", "Worst misses", 1), ("false alarm", "Worst false alarms", -1)):
        worst = sorted((each for each in result.mistakes if each.kind == kind), key=lambda m: sign * m.score)
        if worst:
            say(f"\n{title}")
        for _, label, clip, score in worst[:_MISTAKES_SHOWN]:
            say(f"  {label}: {clip.file}, {clip.start_s:.2f} to {clip.end_s:.2f} s, score {score:.2f}")
    if output:
        say(f"\nWrote the tables, and {count(len(result.mistakes), 'mistake')} to hear, to {output}.")
    elif result.mistakes:
        say("\nTo hear the worst mistakes, add -o FOLDER.")


def _say_confusion(confusion: "Confusion") -> None:
    if len(confusion.given_labels) <= _WIDEST_CONFUSION:
        pairs = zip(confusion.true_labels, confusion.counts, strict=True)
        rows = [[name, *(f"{each:,}" for each in counts)] for name, counts in pairs]
        _say_table([["True (down), given (across)", *confusion.given_labels], *rows])
    say(f"\nAccuracy: {_figure(confusion.accuracy)}")


def _row(name: str, scores: "DetectionScores") -> list[str]:
    return [f"  {name}", *(f"{each:,}" for each in scores[:3]), *map(_figure, scores[3:])]


def _figure(figure: "Proportion | None") -> str:
    return "-" if figure is None else f"{figure.value:.2f} ({figure.low:.2f}-{figure.high:.2f})"


def _say_table(rows: list[list[str]]) -> None:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    say()
    for name, *cells in rows:
        say("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]))
