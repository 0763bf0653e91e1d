"""Whether to label, audit or stop. Advice to stop rests on the intervals, never on a best estimate."""

from earmark.project.audit.summary import Advice, AuditFindings
from earmark.project.audit.wording import describe

GOOD = 0.8  # of precision and of recall

_EXAMPLES, _ANSWERS = 10, 30  # before a model is worth an audit
_AUDIT_ANSWERS = 100
_MORE_TAUGHT, _GAIN = 1.5, 0.03  # half as many answers again should add at least this to F1


def advise(
    yes: int,
    no: int,
    audit: AuditFindings | None,
    earlier: tuple[int, float] | None,
    *,
    partial: bool = False,
) -> Advice:
    """`yes` and `no` count what taught the model. `earlier` is the last audit's windows taught, and F1.

    `partial` says that some recordings still wait to be indexed.
    """
    if audit is None or not audit.current:
        return _before_an_audit(yes, no, lapsed=audit is not None, partial=partial)
    if audit.answers < _AUDIT_ANSWERS and audit.left:
        more = min(audit.left, _AUDIT_ANSWERS - audit.answers)
        return Advice("audit", f"Keep auditing: about {more} more will show whether to label or stop.")
    return _after_an_audit(audit, earlier)


def _before_an_audit(yes: int, no: int, *, lapsed: bool, partial: bool) -> Advice:
    if yes < _EXAMPLES or yes + no < _ANSWERS:
        return Advice(
            "label",
            f"Keep labelling. An audit is worth its time from about {_EXAMPLES} examples and {_ANSWERS} "
            f"answers; this class has {yes:,} and {yes + no:,}.",
        )
    if partial:
        return Advice("index", "Let indexing finish, then audit. You can go on labelling meanwhile.")
    if lapsed:
        return Advice("audit", "The model has changed since its audit. When you pause, start a new one.")
    return Advice(
        "audit",
        f"Audit now: about {_AUDIT_ANSWERS} blind answers measure the model and correct its counts.",
    )


def _after_an_audit(audit: AuditFindings, earlier: tuple[int, float] | None) -> Advice:
    results, model = audit.estimate, audit.untaught
    if min(results.precision.low, results.recall.low) >= GOOD:
        if weakness := _weakness(audit, own=True):
            return Advice(
                "verify",
                f"With your answers, the results have precision and recall of at least {GOOD:.0%}. The model "
                f"alone is weaker: {weakness}. Label more before you use it on other recordings.",
            )
        return Advice("stop", f"You can stop: precision and recall are both at least {GOOD:.0%}.")
    f1 = model.f1.value
    weakness = _weakness(audit, own=False)
    if not weakness:
        doubt = "precision" if results.recall.low >= GOOD else "recall"
        text = f"The results may be good enough, but {doubt} could be as low as"
        text += f" {int(getattr(results, doubt).low * 100)}%."
        if not audit.left:
            return Advice("verify", f"{text} The audit has no more to ask: quote the intervals.")
        return Advice("audit", f"{text} Audit further to be sure, or quote the intervals as they are.")
    if earlier and f1 is not None and audit.taught >= _MORE_TAUGHT * earlier[0] and f1 < earlier[1] + _GAIN:
        return Advice(
            "verify",
            f"More labelling has not visibly helped: the model's F1 was about {earlier[1]:.2f} at the last "
            f"audit and is about {f1:.2f} now. Verify the events by ear, or try another embedder or window.",
        )
    return Advice("label", f"Label more, then audit again: {weakness}.")


def _weakness(audit: AuditFindings, *, own: bool) -> str | None:
    """What seems short of good, in the results or in the model's own figures."""
    figures = audit.untaught if own else audit.estimate
    for name, figure in (("precision", figures.precision), ("recall", figures.recall)):
        if figure.value is not None and round(figure.value, 2) < GOOD:
            return f"{name}, at {describe(name, figure)}, seems short of {GOOD:.0%}"
    if figures.recall.value is None and figures.missed.low > 0:
        return "it misses some, though the audit cannot yet say what share"
    return None
