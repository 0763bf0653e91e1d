"""The benchmark's figures, for each kind of model and for all."""

import numpy as np

from benchmarks.survey.runs import DIVISIONS, OCCASIONS

POOR = 0.75  # a precision or recall under this is no reason to stop


def print_table(name: str, cases: list[dict]) -> None:
    models = list(dict.fromkeys(case["model"] for case in cases))
    columns = [_figures([case for case in cases if case["model"] == model]) for model in models]
    columns.append(_figures(cases))
    print(f"\n| {name} | {' | '.join(models)} | All |\n|{'---|' * (len(columns) + 1)}")
    for row in columns[-1]:
        print(f"| {row} | {' | '.join(column.get(row, '') for column in columns)} |")


def _figures(cases: list[dict]) -> dict[str, str]:
    true = np.array([case["true"] for case in cases])
    estimated, low, high = np.transpose([case["estimated"] for case in cases])
    uniform_width, uniform_held = np.transpose([case["uniform"] for case in cases])
    figures = {"Audits": str(len(cases))}
    figures["Intervals that hold: total"] = _share([(low <= true) & (true <= high)])
    for by in DIVISIONS:
        figures[f"Intervals that hold: by {by}"] = _share([case["held"][by].values() for case in cases])
    if deaf := [case["held"]["site"][case["deaf site"]] for case in cases if case["deaf site"]]:
        figures["Intervals that hold: the deaf site"] = _share([deaf])
    for title, counts in (
        ("raw count before the audit", [case["raw before"] for case in cases]),
        ("raw count after it", [case["raw"] for case in cases]),
        ("estimate", estimated),
    ):
        figures[f"Mean error of the {title}"] = f"{np.mean(np.abs(counts - true) / true):.0%}"
    figures["Width over the truth"] = f"{np.mean((high - low) / true):.2f}"
    figures["The same from uniform windows"] = f"{np.mean(uniform_width / true):.2f}"
    figures["Their intervals that hold"] = f"{uniform_held.mean():.0%}"
    for name in ("results precision", "results recall", "model precision", "model recall"):
        given = [case["figures"][name] for case in cases if name in case["figures"]]
        figures[f"Intervals that hold: {name}"] = _share([[a - 1e-9 <= x <= b + 1e-9 for x, a, b in given]])
    poor = [min(each[0] for each in case["figures"].values()) < POOR for case in cases]
    stops = np.array([case["advice"] == "stop" for case in cases])
    figures["Told to stop, of poor models"] = f"{stops[poor].sum()} of {sum(poor)}"
    figures["Told to stop, of the others"] = f"{stops.sum() - stops[poor].sum()} of {len(cases) - sum(poor)}"
    for days in OCCASIONS:
        if answers := [case[key] for case in cases if (key := f"history {days}") in case]:
            own, from_the_top = np.mean(answers, axis=0)
            figures[f"Answers for a history of {days}-day occasions"] = (
                f"{own:.0f} against {from_the_top:.0f}"
            )
    return figures


def _share(groups: list) -> str:
    return f"{np.mean([held for group in groups for held in group]):.0%}"
