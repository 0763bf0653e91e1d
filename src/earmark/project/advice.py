"""Whether to label, audit or stop."""

from earmark.project.standing import Advice, Findings, describe

GOOD = 0.8  # of precision and of recall

_EXAMPLES, _ANSWERS = 10, 30  # before a model is worth an audit
_AUDIT_ANSWERS = 100
_MORE_TAUGHT, _GAIN = 1.5, 0.03  # half as many answers again should add at least this to F1


def advise(yes: int, no: int, audit: Findings | None, earlier: tuple[int, float] | None) -> Advice:
    """`yes` and `no` count the answers that taught the model. `earlier` is the last audit's windows taught and F1."""
    if audit is None or not audit.current:
        if yes < _EXAMPLES or yes + no < _ANSWERS:
            return Advice(
                "label",
                f"Keep labelling. An audit is worth its time from about {_EXAMPLES} examples and {_ANSWERS} "
                f"answers; this class has {yes:,} and {yes + no:,}.",
            )
        if audit is None:
            return Advice(
                "audit", f"Audit now: about {_AUDIT_ANSWERS} blind answers show how good the model is."
            )
        return Advice("audit", "The model has changed since its audit. When you pause, start a new one.")
    if audit.answers < _AUDIT_ANSWERS and audit.left:
        more = min(audit.left, _AUDIT_ANSWERS - audit.answers)
        return Advice("audit", f"Keep auditing: about {more} more will show whether to label or stop.")

    precision, recall, f1 = audit.estimate.precision, audit.estimate.recall, audit.estimate.f1
    if precision.low >= GOOD and recall.low >= GOOD:
        return Advice("stop", f"You can stop: precision and recall are both at least {GOOD:.0%}.")
    if precision.low >= GOOD and (recall.value is None or recall.value >= GOOD):
        return Advice(
            "stop",
            f"You can stop labelling: precision is at least {GOOD:.0%}, and the audit found little that was "
            f"missed. If you must state recall ({describe('recall', recall)}), audit further.",
        )
    if (
        earlier
        and f1.value is not None
        and audit.taught >= _MORE_TAUGHT * earlier[0]
        and f1.value < earlier[1] + _GAIN
    ):
        return Advice(
            "stop",
            f"More labelling has not visibly helped: F1 was about {earlier[1]:.2f} at the last audit and is about "
            f"{f1.value:.2f} now. Verify the events by ear, or try another embedder or window.",
        )
    if (precision.value or 0) >= GOOD and (recall.value is None or recall.value >= GOOD) and audit.left:
        return Advice("audit", f"The model looks good. Audit further to be sure that it reaches {GOOD:.0%}.")
    weakest = "recall" if (recall.value or 1) < (precision.value or 0) or not audit.flagged else "precision"
    figure = describe(weakest, getattr(audit.estimate, weakest))
    return Advice("label", f"Label more, then audit again: {weakest} ({figure}) seems short of {GOOD:.0%}.")
