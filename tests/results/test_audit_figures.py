from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from earmark.learning.audit.asking import asking_order
from earmark.learning.audit.bins import NO_CLOCK, Bins, Whereabouts, bin_windows
from earmark.learning.audit.estimate import Figure, cut_for, estimate
from earmark.learning.audit.sample import Strata, draw
from earmark.learning.audit.tally import Tally
from earmark.project.audit.wording import describe


def model(seed=0, *, windows=10_000, prevalence=0.02, blind=0.0):
    """Scores and truth. The model cannot tell a `blind` share of the positives from the rest."""
    rng = np.random.default_rng(seed)
    truth = rng.random(windows) < prevalence
    return (rng.normal(size=windows) + 3.5 * truth * (rng.random(windows) >= blind)).astype(np.float32), truth


def audit(scores, truth, answers, *, threshold=2.5, seed=0):
    strata = Strata.of(scores, threshold)
    cut, stratum = strata.cut(threshold), strata.holding(scores)
    rows = draw(stratum, np.random.default_rng(seed))
    tally = Tally.blank(strata, Bins.by_score(strata.sizes), cut, np.zeros(1, int), 0)
    waiting = np.ones(len(rows), bool)
    for start in range(0, answers, 50):
        asked = list(islice(asking_order(tally, stratum[rows], waiting, cut, seed), min(50, answers - start)))
        waiting[asked] = False
        heard = rows[asked]
        tally = tally.with_answers(stratum[heard[truth[heard]]], stratum[heard[~truth[heard]]])
    return tally, cut


def true_figures(scores, truth, threshold=2.5):
    flagged, hits, positives = (scores >= threshold).sum(), truth[scores >= threshold].sum(), truth.sum()
    return [
        hits / flagged,
        hits / positives,
        2 * hits / (flagged + positives),
        truth.mean(),
        positives - hits,
    ]


def own(tally, cut):
    return estimate(tally, cut, untaught=True)


def width(figure):
    return figure.high - figure.low


def test_an_audit_of_every_window_gives_the_exact_figures():
    scores, truth = model(windows=600, prevalence=0.1)
    tally, cut = audit(scores, truth, 600)
    for figure, true in zip(vars(own(tally, cut)).values(), true_figures(scores, truth), strict=True):
        assert (figure.low, figure.value, figure.high) == pytest.approx((true,) * 3)


@pytest.mark.parametrize("blind", [0, 0.7])
def test_intervals_hold_the_truth_even_where_the_model_is_blind(blind):
    held = []
    for seed in range(20):
        scores, truth = model(seed, blind=blind)
        tally, cut = audit(scores, truth, 100, seed=seed)
        pairs = zip(vars(own(tally, cut)).values(), true_figures(scores, truth), strict=True)
        held.append([figure.low <= true <= figure.high for figure, true in pairs])
        assert width(own(tally, cut).precision) < 0.4  # from 36 flagged windows
    assert np.mean(held, axis=0).min() >= 0.9


def test_every_site_is_asked_about_and_one_where_nothing_is_found_may_be_deaf():
    scores, truth = model(windows=15_000)
    site = np.arange(len(scores)) // 1_000
    scores[site == 0] = np.random.default_rng(1).normal(size=1_000).clip(max=2)
    strata = Strata.of(scores, 2.5)
    cut, stratum = strata.cut(2.5), strata.holding(scores)
    where = Whereabouts(np.arange(len(site)), site, np.full(len(site), NO_CLOCK))
    bins, bin_of = bin_windows(stratum, stratum < cut, where)
    tally, rows = (
        Tally.blank(strata, bins, cut, np.zeros(15, int), 0),
        draw(stratum, np.random.default_rng(0)),
    )
    heard = rows[list(islice(asking_order(tally, bin_of[rows], np.ones(len(rows), bool), cut, 0), 200))]
    assert np.bincount(site[heard]).min() >= 8

    tally = tally.with_answers(bin_of[heard[truth[heard]]], bin_of[heard[~truth[heard]]])
    unflagged = tally.unheard * (bins.stratum >= cut)
    deaf, *others = (
        np.quantile((unflagged * (bins.site == at)) @ tally.chances[0], 0.975) for at in range(15)
    )
    assert deaf > max(truth[site == 0].sum(), 1.5 * np.median(others))


def test_intervals_narrow_as_the_forecast_says():
    (few, cut), (many, _) = (audit(*model(), answers) for answers in (100, 1000))
    forecast = own(few.after(np.repeat(few.bins.stratum, many.yes + many.no - few.yes - few.no)), cut)
    for name in ("precision", "recall", "f1"):
        later = width(getattr(own(many, cut), name))
        assert later < 0.6 * width(getattr(own(few, cut), name))
        assert width(getattr(forecast, name)) == pytest.approx(later, abs=0.12)


def test_no_answers_bound_nothing():
    tally, cut = audit(*model(), 0)
    assert {(figure.value, figure.bounded) for figure in vars(own(tally, cut)).values()} == {(None, False)}


def test_recall_of_a_very_rare_sound_has_no_useful_floor_but_precision_has():
    tally, cut = audit(*model(windows=500_000, prevalence=1e-4), 100, threshold=4)
    figures = own(tally, cut)
    assert figures.recall.low < 0.05
    assert width(figures.precision) < 0.35


def test_answers_that_all_agree_leave_a_perfect_precision_possible():
    scores, _ = model()
    tally, cut = audit(scores, scores >= 1.5, 100, threshold=1.5)
    assert 0.8 < own(tally, cut).precision.low < own(tally, cut).precision.high == 1


def test_unsure_answers_could_have_gone_either_way():
    tally, cut = audit(*model(), 100)
    unsure = tally.yes // 2
    doubtful = own(replace(tally, yes=tally.yes - unsure, unsure=unsure), cut).precision
    assert doubtful.high >= own(tally, cut).precision.high - 0.02
    assert doubtful.low < own(tally, cut).precision.low - 0.15


def test_answers_correct_the_results_but_not_the_model_alone():
    scores, truth = np.array([3, 3, 0, 0, 0], np.float32), np.array([1, 0, 1, 0, 0], bool)
    tally, cut = audit(scores, truth, 5)
    tally = replace(tally, taught_yes=np.array([2]), taught_no=3)
    results, own = estimate(tally, cut), estimate(tally, cut, untaught=True)
    assert [each.value for each in vars(results).values()] == [1, 1, 1, 0.4, 0]
    assert [each.value for each in vars(own).values()] == [0.5, 0.5, 0.5, 0.4, 1]


@pytest.mark.parametrize(("goal", "index", "wanted"), [("precision", 0, 0.85), ("recall", 1, 0.7)])
def test_a_chosen_threshold_meets_its_goal(goal, index, wanted):
    scores, truth = model(prevalence=0.05)
    tally, _ = audit(scores, truth, 800)
    cut, assured = cut_for(tally, goal, wanted)
    figures = true_figures(scores, truth, tally.strata.floors[cut - 1])
    assert assured
    assert figures[index] >= wanted
    assert figures[1 - index] > 0.5


def test_a_useless_model_has_no_threshold_for_a_high_precision():
    tally, _ = audit(*model(blind=1), 200)
    assert cut_for(tally, "precision", 0.8) is None


@pytest.mark.parametrize("scores", [[0.0] * 50, [3.0] * 50, [3.0], [0.0, 3.0] * 25])
def test_tied_scores_and_tiny_pools_are_audited(scores):
    scores = np.array(scores, np.float32)
    tally, cut = audit(scores, np.ones(len(scores), bool), 50)
    assert estimate(tally, cut, untaught=True).missed.high == (scores < 2.5).sum()


@pytest.mark.parametrize(
    ("name", "figure", "text"),
    [
        ("precision", Figure(0.996, 0.9099, 0.9991, True), "100% (90% to 100%)"),
        ("prevalence", Figure(0.00123, 0.000456, 0.0712, True), "0.12% (0.045% to 7.2%)"),
        ("f1", Figure(0.5, 0.29, 0.57, True), "0.50 (0.29 to 0.57)"),
        ("missed", Figure(40.0, 3, 1200, True), "40 (3 to 1,200)"),
        ("recall", Figure(None, 0, 1, False), "cannot bound"),
    ],
)
def test_intervals_are_rounded_outwards(name, figure, text):
    assert describe(name, figure) == text
