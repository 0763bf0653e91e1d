"""The account that `earmark predict` gives of a run."""

from pathlib import Path
from typing import TYPE_CHECKING

from earmark.cli.coverage import length_of_time
from earmark.cli.index import list_some
from earmark.cli.options import count, note, say

if TYPE_CHECKING:
    from earmark.project.portable.journal import JournalEntry
    from earmark.project.portable.summary import Audibility, PredictSummary
    from earmark.store.recordings import FaultSpan


def summary_json(summary: "PredictSummary") -> dict[str, object]:
    """The keys of `--json`, but for the output's name."""
    return {
        "rows": summary.rows,
        "events": sum(summary.counts.values()),
        "classes": summary.counts,
        "recordings": summary.recordings,
        "new_recordings": summary.new_recordings,
        "notes": summary.notes,
        "skipped": [{"file": file, "reason": reason} for file, reason, _ in summary.skipped],
        "sites": [{"site": site or None, **vars(each)} for site, each in summary.sites.items()],
        "troubled": [{"file": file, **vars(each)} for file, each in summary.troubled.items()],
    }


def say_summary(summary: "PredictSummary", output: Path | None) -> None:
    """With no `output`, the table was printed, so all of this goes to standard error."""
    write = say if output else note
    totals = f"{count(sum(summary.counts.values()), 'event')} in {count(summary.recordings, 'recording')}"
    if summary.new_recordings < summary.recordings:
        totals += f" ({summary.new_recordings:,} new)"
    write(f"Wrote {output}: {totals}." if output else f"Found {totals}.")
    width = max(map(len, summary.counts))
    for name, events in summary.counts.items():
        write(f"  {name:{width}}  {events:,}")
    if summary.skipped:
        write(f"Skipped {count(len(summary.skipped), 'file')}:")
        list_some([f"  {file}: {reason}" for file, reason, _ in summary.skipped], write, "--json")
    if summary.troubled:
        write(f"Faults or unfamiliar sound in {count(len(summary.troubled), 'recording')}:")
        list_some(_worst_first(summary.troubled), write, "--json")
        if sites := {site: each for site, each in summary.sites.items() if site and each.trouble_s}:
            write("By site:")
            list_some(_worst_first(sites), write, "--json")
    list_some(summary.notes, note, "--json")


def note_file(entry: "JournalEntry") -> None:
    """Say what one watched file held."""
    from earmark.project.portable.summary import Audibility
    from earmark.store import Skipped

    if isinstance(entry, Skipped):
        note(f"{entry.file}: skipped: {entry.reason}")
        return
    audibility = Audibility.of(entry)
    trouble = f"; {_in_words(audibility)}" if audibility.trouble_s else ""
    note(f"{entry.recording.file}: {count(len(entry.records), 'event')}{trouble}")


def note_fault(fault: "FaultSpan") -> None:
    """Say that a stream has stopped carrying usable sound."""
    note(f"Check the microphone: {fault.kind} since {length_of_time(fault.start_s)} into the stream.")


def _worst_first(troubled: "dict[str, Audibility]") -> list[str]:
    def share(name: str) -> float:
        return sum(troubled[name].trouble_s.values()) / troubled[name].recorded_s

    return [f"  {name}: {_in_words(troubled[name])}" for name in sorted(troubled, key=share, reverse=True)]


def _in_words(audibility: "Audibility") -> str:
    kinds = ", ".join(f"{kind} {length_of_time(seconds)}" for kind, seconds in audibility.trouble_s.items())
    return f"{kinds}, of {length_of_time(audibility.recorded_s)}"
