"""Whether to label, audit or stop."""

from earmark.project.audit.standing import Advice, Findings, describe

GOOD = 0.8  # of precision and of recall

_EXAMPLES, _ANSWERS = 10, 30  # before a model is worth an audit
_AUDIT_ANSWERS = 100
_MORE_TAUGHT, _GAIN = 1.5, 0.03  # half as many answers again should add at least this to F1


def advise(yes: int, no: int, audit: Findings | None, earlier: tuple[int, float] | None) -> Advice:
    """`yes` and `no` count what taught the model. `earlier` is the last audit's windows taught, and F1."""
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
    return _verdict(audit, earlier)


def _verdict(audit: Findings, earlier: tuple[int, float] | None) -> Advice:
    precision, recall, f1 = audit.estimate.precision, audit.estimate.recall, audit.estimate.f1.value
    finds_enough = audit.estimate.missed.low == 0 if recall.value is None else recall.value >= GOOD
    if precision.low >= GOOD and recall.low >= GOOD:
        return Advice("stop", f"You can stop: precision and recall are both at least {GOOD:.0%}.")
    if finds_enough and (precision.value or 0) >= GOOD and not audit.left:
        return Advice(
            "stop", f"You can stop: the model seems to reach {GOOD:.0%}, and the audit has no more to ask."
        )
    if precision.low >= GOOD and finds_enough:
        return Advice(
            "stop",
            f"You can stop labelling: precision is at least {GOOD:.0%}, and the audit found little that was "
            "missed. If you must state recall, audit further: its interval is still wide.",
        )
    if earlier and f1 is not None and audit.taught >= _MORE_TAUGHT * earlier[0] and f1 < earlier[1] + _GAIN:
        return Advice(
            "stop",
            f"More labelling has not visibly helped: F1 was about {earlier[1]:.2f} at the last audit and is "
            f"about {f1:.2f} now. Verify the events by ear, or try another embedder or window.",
        )
    if precision.value is not None and precision.value < GOOD:
        fault = f"precision, at {describe('precision', precision)}, seems short of {GOOD:.0%}"
    elif finds_enough and audit.left:
        return Advice(
            "audit", f"The model may be good enough. Audit further to be sure that it reaches {GOOD:.0%}."
        )
    elif recall.value is None:
        fault = "the model misses some, though the audit cannot yet say what share"
    else:
        fault = f"recall, at {describe('recall', recall)}, seems short of {GOOD:.0%}"
    return Advice("label", f"Label more, then audit again: {fault}.")
