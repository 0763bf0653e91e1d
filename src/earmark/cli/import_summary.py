"""What `earmark import` prints: the rows that it could not use, how it read each table, and the classes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from earmark.cli.options import count, note, say

if TYPE_CHECKING:
    from earmark.project.tables.importing import ImportedTable, ImportSummary

_MOST_LISTED = 20  # tables of one layout, and classes


def describe_import(summary: "ImportSummary", *, encoding_given: bool) -> None:
    """The problems come first, so that a long list of them cannot push the result off the screen."""
    for (table, reason), alike in groupby(summary.problems, lambda problem: (problem.table, problem.reason)):
        places = ", ".join(dict.fromkeys(filter(None, (problem.where for problem in alike))))
        say(f"Not used: {table}{places and ', '}{places}: {reason}")
    by_layout = defaultdict(list)
    for each in summary.tables:
        by_layout[each.format, each.encoding, *each.columns.items(), *each.passed_over].append(each)
    for tables in by_layout.values():
        _describe_tables(tables)
    if summary.labels:
        say(f"Classes: {_commonest(summary.labels)} ({len(summary.new_classes):,} new).")
    if summary.new_classes and len(summary.new_classes) < len(summary.labels):
        say(f"New classes: {_listed(summary.new_classes)}.")
    if summary.suggested:
        say(f"Suggested: {_commonest(summary.suggested)}.")
        say("Suggestions are guesses that nobody has checked. Check them in the page: `earmark label`.")
        say("If a person has checked them all, import again with --as answers.")
    if unused := {(each.table, each.where) for each in summary.problems}:
        say(f"{count(len(unused), 'row')} could not be used; see above.")
    if not encoding_given and any((each.encoding or "").startswith("cp") for each in summary.tables):
        note("The encoding was guessed. If letters look wrong, undo the import and give --encoding.")
    for text in summary.notes:
        note(text)


def _describe_tables(tables: Sequence["ImportedTable"]) -> None:
    """Tables that were all read in one way."""
    first = tables[0]
    kind = ", ".join(filter(None, (first.format, first.encoding)))
    if len(tables) > _MOST_LISTED:
        say(f"{first.table} and {len(tables) - 1:,} more tables ({kind}): {_gain(tables)}.")
    else:
        for each in tables:
            say(f"{each.table} ({kind}): {_gain([each])}.")
    if first.columns:
        say(f"  Columns: {_listed([f'{role}={name}' for name, role in first.columns.items()], 50)}.")
    if first.passed_over:
        say(f"  Passed over: {', '.join(first.passed_over)}.")


def _gain(tables: Sequence["ImportedTable"]) -> str:
    kinds = {
        "new answer": sum(each.answers for each in tables),
        "new suggestion": sum(each.suggestions for each in tables),
    }
    new = " and ".join(count(number, noun) for noun, number in kinds.items() if number)
    return f"{count(sum(each.rows for each in tables), 'row')} placed, {new or 'nothing new'}"


def _commonest(rows: Mapping[str, int]) -> str:
    return _listed([f"{name} {number:,}" for name, number in Counter(rows).most_common()])


def _listed(texts: Sequence[str], most: int = _MOST_LISTED) -> str:
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
