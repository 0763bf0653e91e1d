"""Simulated audits of real models on the soundscapes: do the intervals hold the truth, and how wide are they?

python -m benchmarks.audit [--repeats N] [--seed N]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

import earmark
from benchmarks import data
from earmark.learning.audit.estimate import Tally
from earmark.learning.audit.sample import asking_order, draw
from earmark.project.audit.standing import FIGURES

DESIGNED_ON = ("buzz", "car_horn", "crow", "dog", "frog")
# Prevalence (None leaves it as it is) and the number of audit answers.
CONDITIONS = ((None, 100), (0.001, 100), (0.003, 100), (0.01, 100), (0.07, 100), (None, 30), (None, 400))


class Model(NamedTuple):
    kind: str
    label: str
    truth: np.ndarray
    scores: np.ndarray  # NaN for windows that it was taught
    threshold: float


def soundscapes(name: str) -> tuple[np.ndarray, np.ndarray, list[str]]:
    project = earmark.Project.open(data.indexed(name))
    truth = project.read_truth(data.soundscapes(name) / "events.csv", every_recording=True)
    return project.pool.take(truth.rows), truth.labels, truth.classes


def taught(vectors: np.ndarray, truth: np.ndarray, rng: np.random.Generator) -> Iterator[tuple]:
    """The default learner and the rows that it was told, after 20 and 100 simulated answers."""
    learner = earmark.Learner(vectors, ["sound"])
    rows = [int(rng.choice(np.flatnonzero(truth == side))) for side in (True, False)]
    for count in range(100):
        rows += [learner.ask()] if count >= 2 else []
        learner.tell(rows[count], ["sound"] * bool(truth[rows[count]]))
        if len(rows) in (20, 100):
            yield learner, rows


def models(rng: np.random.Generator) -> Iterator[Model]:
    (pool, labels, classes), (other, other_labels, _) = soundscapes("pool"), soundscapes("test")
    plain, other_plain = ((each - pool.mean(0)) / (pool.std(0) + 1e-6) for each in (pool, other))
    for column, label in enumerate(classes):
        truth, other_truth = labels[:, column], other_labels[:, column]
        for learner, rows in taught(pool, truth, rng):
            scores = learner.predict_proba(pool)[:, 0].astype(np.float32)
            threshold = scores[learner.predict(pool)[:, 0]].min(initial=1)
            scores[rows] = np.nan
            yield Model(f"default, {len(rows)} answers", label, truth, scores, threshold)
        # Models from other sites, flagging between half and one and a half times the true number.
        for kind, counts in (
            ("one example", (1, 20)),
            ("8 examples", (8, 100)),
            ("all examples", (None, 1500)),
        ):
            sides = [rng.permutation(np.flatnonzero(other_truth == side)) for side in (True, False)]
            rows = np.concatenate([side[:count] for side, count in zip(sides, counts, strict=True)])
            logistic = LogisticRegression(C=30 / pool.shape[1], class_weight="balanced")
            scores = logistic.fit(other_plain[rows], other_truth[rows]).predict_proba(plain)[:, 1]
            scores = scores.astype(np.float32)
            threshold = np.sort(scores)[-int(truth.sum() * rng.uniform(0.5, 1.5))]
            yield Model(f"logistic, {kind}", label, truth, scores, threshold)
        # The hardest case: the class has a second kind of sound, of which the model knows nothing.
        yield Model("blind to one kind", label, truth | labels[:, column % 9 + 1], scores, threshold)


def at_prevalence(model: Model, prevalence: float | None, rng: np.random.Generator) -> Model:
    """Drop positives or negatives at random."""
    if prevalence is None:
        return model
    ratio = prevalence / (1 - prevalence) * (~model.truth).sum() / model.truth.sum()
    kept = rng.random(len(model.truth)) < np.where(model.truth, ratio, 1 / ratio)
    return model._replace(truth=model.truth[kept], scores=model.scores[kept])


def calls(model: Model, threshold: float) -> np.ndarray:
    return np.where(np.isnan(model.scores), model.truth, model.scores >= threshold)


def true_figures(truth: np.ndarray, flagged: np.ndarray) -> list[float]:
    hits, positives = (truth & flagged).sum(), truth.sum()
    with np.errstate(invalid="ignore"):
        f1 = 2 * hits / (flagged.sum() + positives)
        return [hits / flagged.sum(), hits / positives, f1, truth.mean(), positives - hits]


def audit(model: Model, answers: int, rng: np.random.Generator) -> Tally:
    strata, rows, stratum = draw(model.scores, model.threshold, rng)
    asked = asking_order(strata, stratum, strata.cut(model.threshold), rng)[:answers]
    said = model.truth[rows[asked]]
    yes, no = (
        np.bincount(stratum[asked[said == side]], minlength=len(strata.sizes)) for side in (True, False)
    )
    known = model.truth[np.isnan(model.scores)]
    return Tally(strata, yes, no, 0 * yes, known.sum(), (~known).sum())


def uniform_f1(model: Model, draws: int, rng: np.random.Generator) -> tuple[float, float]:
    """The rival's interval: Wilson's for hits among hits and errors, which maps onto F1."""
    rows = rng.choice(len(model.truth), draws, replace=False)
    truth, flagged = model.truth[rows], calls(model, model.threshold)[rows]
    hits, n, z2 = (truth & flagged).sum(), (truth | flagged).sum(), 1.96**2
    reach = np.sqrt(z2 * (hits * (n - hits) / max(n, 1) + z2 / 4))
    share = (hits + z2 / 2 + np.array([-reach, reach])) / (n + z2)
    return tuple(2 * share / (1 + share))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    held, widths = defaultdict(list), defaultdict(lambda: defaultdict(list))

    def judge(groups: list[str], estimate, truth: np.ndarray, flagged: np.ndarray) -> None:
        pairs = zip(vars(estimate).values(), true_figures(truth, flagged), strict=True)
        row = [np.nan if np.isnan(true) else f.low - 1e-9 <= true <= f.high + 1e-9 for f, true in pairs]
        for group in groups:
            held[group].append(row)

    for whole in models(rng):
        for prevalence, answers in CONDITIONS * options.repeats:
            model = at_prevalence(whole, prevalence, rng)
            tally = audit(model, answers, rng)
            cut, flagged = tally.strata.cut(model.threshold), calls(model, model.threshold)
            estimate, untaught = tally.estimate(cut), ~np.isnan(model.scores)
            groups = ["all", f"answers: {answers:3}", f"model: {model.kind}"]
            groups += [f"prevalence: {f'{prevalence:.1%}' if prevalence else 'as mixed'}"]
            groups += ["classes not used in the design"] * (model.label not in DESIGNED_ON)
            judge(groups, estimate, model.truth, flagged)
            if not untaught.all():
                alone = tally.estimate(cut, untaught=True)
                judge(["untaught windows alone"], alone, model.truth[untaught], flagged[untaught])
            for goal, wanted in (("precision", 0.8), ("recall", 0.6)):
                if answers == 100 and (chosen := tally.cut_for(goal, wanted)):
                    flags = calls(model, tally.strata.floors[chosen.cut - 1])
                    judge([f"threshold chosen for {goal}"], tally.estimate(chosen.cut), model.truth, flags)
            if 0.007 < model.truth.mean() < 0.014:
                for kind in ("all", model.kind) if answers == 100 else ("all",):
                    row = widths[f"{answers:3} answers, {kind}"]
                    for name in ("precision", "recall", "f1"):
                        row[name].append(getattr(estimate, name).high - getattr(estimate, name).low)
                    for draws in (200, 1000):
                        row[f"f1 of {draws}"] += [np.ptp(uniform_f1(model, draws, rng)) for _ in range(20)]

    print(f"{'Intervals that hold the truth':38}{'audits':>7}" + "".join(f"{name:>12}" for name in FIGURES))
    for group, rows in sorted(held.items()):
        print(f"{group:38}{len(rows):7}" + "".join(f"{share:12.1%}" for share in np.nanmean(rows, axis=0)))
    names = widths["100 answers, all"]
    print(f"\n{'Mean width at about 1% prevalence':45}" + "".join(f"{name:>12}" for name in names))
    for group, row in sorted(widths.items()):
        print(f"{group:45}" + "".join(f"{np.mean(values):12.2f}" for values in row.values()))
    print(f"The widest precision interval from 100 answers: {max(names['precision']):.2f}")


if __name__ == "__main__":
    main()
