import datetime
import math
from functools import partial

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats

from sitegen.analysis.logistic import fit_curves
from sitegen.analysis.runs import t_quantile
from sitegen.analysis.time_horizon import TimeHorizon, floor_and_ceiling, uncertainty
from sitegen.config import ModelFacts
from tests.support.known_curves import runs_on_curve
from tests.support.sections import figures_of, strict_json, timed

analysed = partial(figures_of, "time_horizon")

FALLING = {1: "PPPP", 4: "PPPF", 16: "PPFF", 64: "PFFF", 256: "FFFF"}


def loss(curve, x, weight, rate, penalty):
    z = curve[0] + curve[1] * x
    likelihood = rate * special.log_expit(z) + (1 - rate) * special.log_expit(-z)
    return penalty * curve[1] ** 2 / 2 - (weight * likelihood).sum()


def plain_horizons(runs, penalty=1e-5):
    """The method as written, a point per attempt, through a general optimiser."""
    items_in_family = pl.col("item_id").n_unique().over("family")
    weight = runs.select(1 / (pl.len().over("item_id") * items_in_family.sqrt())).to_series().to_numpy()
    data = (np.log2(runs["human_minutes"].to_numpy()), weight / weight.sum(), runs["passed"].to_numpy() * 1.0)
    a, b = optimize.minimize(loss, [0, 0], (*data, penalty), method="BFGS", options={"gtol": 1e-9}).x
    return 2 ** (-a / b), 2 ** ((math.log(4) - a) / b)


def dated(**days):
    first = datetime.date(2024, 1, 1)
    return {model: ModelFacts(released=first + datetime.timedelta(day)) for model, day in days.items()}


def test_three_columns_switch_nothing_on():
    assert analysed({"model": m, "item_id": i, "passed": i > 1} for m in "ab" for i in range(4)) is None


def test_horizons_and_their_fragility_match_a_plain_fit_with_unequal_families_and_attempts():
    random = np.random.default_rng(3)
    runs = runs_on_curve(random, {"a": 30}, task_noise=1).sample(fraction=0.7, seed=1)
    runs = runs.with_columns(family=pl.col("item_id").sqrt().floor().cast(pl.String))
    figures = analysed(runs)
    horizon, fit = figures.time_horizons["a"], figures.time_horizon_fits["a"]

    assert (horizon.p50, horizon.p80) == pytest.approx(plain_horizons(runs), rel=1e-4)
    stiff = (fit.p50.strong_penalty.minutes, fit.p80.strong_penalty.minutes)
    assert stiff == pytest.approx(plain_horizons(runs, penalty=0.1), rel=1e-4)
    longest = runs.filter("passed").unique("item_id").top_k(3, by="human_minutes")
    thinned = (fit.p50.without_longest.minutes, fit.p80.without_longest.minutes)
    assert thinned == pytest.approx(plain_horizons(runs.join(longest, on="item_id", how="anti")), rel=1e-4)
    assert fit.p50.longer_items == runs.filter(pl.col("human_minutes") > horizon.p50)["item_id"].n_unique()
    assert special.expit(fit.intercept + fit.slope * math.log2(horizon.p80)) == pytest.approx(0.8)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(
    st.lists(st.tuples(st.floats(-12, 12), st.sampled_from([0, 0, 0.2, 0.5, 1, 1])), min_size=2, max_size=12),
    st.sampled_from([None, (0.0, -40.0), (25.0, 3.0)]),
)
def test_no_optimiser_improves_on_the_fit_from_any_start(points, start):
    x, rate = np.array([*points, (0.5, 1), (1.0, 0)]).T
    weight = np.full(len(x), 1 / len(x))
    (curve,) = fit_curves(x, weight[None], (weight * rate)[None], start=start and np.array(start))
    best = optimize.minimize(loss, curve, (x, weight, rate, 1e-5), method="Nelder-Mead")
    assert loss(curve, x, weight, rate, 1e-5) <= best.fun + 1e-8


def test_a_symmetric_record_crosses_in_its_middle_and_is_binned():
    figures = analysed(timed("a", FALLING))
    assert figures.time_horizons["a"].p50 == pytest.approx(16)
    bins = [(b.minutes, b.items, b.success) for b in figures.time_horizon_fits["a"].bins]
    assert bins == [(1, 1, 1), (4, 1, 0.75), (16, 1, 0.5), (64, 1, 0.25), (256, 1, 0)]


def test_an_items_length_is_the_geometric_mean_of_its_values_and_serves_every_model():
    rows = [row | {"human_minutes": None} for row in timed("a", FALLING)]
    for model, factor in (("b", 8), ("c", 1 / 2)):
        rows += [row | {"human_minutes": row["human_minutes"] * factor} for row in timed(model, FALLING)]
    assert [h.p50 for h in analysed(rows).time_horizons.values()] == pytest.approx([32, 32, 32])


def test_reruns_and_unfinished_attempts_stay_out_of_the_curve():
    main = [row | {"phase": "main"} for row in timed("a", FALLING)]
    rerun = [row | {"phase": "rerun"} for row in timed("a", {4: "FFF"})]
    cut = [row | {"phase": "main", "finish_reason": "length"} for row in timed("a", {1: "FFF"})]
    assert analysed(main + rerun + cut).time_horizons == analysed(main).time_horizons


@pytest.mark.parametrize(
    ("record", "shape"),
    [
        ({1: "PP", 8: "PP"}, "all_passed"),
        ({1: "FF", 8: "FF"}, "all_failed"),
        ({8: "PPF"}, "one_length"),
        ({1: "PFF", 8: "PPF"}, "does_not_fall"),
        ({1: "PF", 8: "PF", 50: "FP"}, "does_not_fall"),
        ({1: "FF", 8: "PP"}, "does_not_fall"),
    ],
)
def test_a_curve_that_does_not_fall_has_no_horizon(record, shape):
    figures = analysed(timed("a", record))
    assert figures.time_horizon_fits["a"].shape == shape
    assert figures.time_horizons["a"] == TimeHorizon()


def test_with_perfect_separation_the_interval_spans_the_gap():
    figures = analysed(
        timed("a", {m: "PPPPP" if m < 50 else "FFFFF" for m in [*range(1, 21), *range(90, 110)]})
    )
    horizon = figures.time_horizons["a"]
    assert figures.time_horizon_fits["a"].shape == "cliff"
    assert 10 < horizon.p50_low <= 20 < horizon.p80 < horizon.p50 < 90 <= horizon.p50_high < 180


def test_a_crossing_far_beyond_the_tasks_has_a_side_and_no_number():
    figures = analysed(timed("a", {1: "P" * 96 + "F" * 4, 100: "P" * 95 + "F" * 5}))
    assert figures.time_horizon_fits["a"].p50.side == "above"
    assert figures.time_horizons["a"] == TimeHorizon()


def test_lengths_of_zero_or_less_are_counted_and_left_out():
    figures = analysed(timed("a", FALLING | {0: "F", -5: "F"}))
    assert (figures.task_lengths.items, figures.task_lengths.not_positive) == (5, 2)
    assert figures.time_horizons["a"].p50 == pytest.approx(16)
    assert analysed(timed("a", {0: "PF"})).time_horizons == {}


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(
        st.dictionaries(
            st.sampled_from([-1, 1e-300, 0.5, 1, 1.0000001, 2, 60, 1e6, 1e300]),
            st.text("PF", min_size=1, max_size=3),
            min_size=1,
        ),
        min_size=2,
        max_size=3,
    )
)
def test_any_record_gives_strict_json_and_intervals_around_their_estimates(records):
    rows = [row for model, record in zip("abc", records, strict=False) for row in timed(model, record)]
    figures = analysed(rows, models=dated(a=0, b=100, c=200))
    strict_json(figures)
    for h in figures.time_horizons.values():
        assert h.p50 is None or h.p50_low <= h.p50 <= (h.p50_high or math.inf)
        assert h.p50 is None or h.p80 is None or h.p80 <= h.p50


@pytest.mark.parametrize(
    "design",
    [
        {"tasks": 30, "families": 1},
        {"tasks": 40, "families": 8, "task_noise": 0.7, "family_noise": 0.7},
    ],
    ids=["one family", "families differ"],
)
def test_intervals_cover_the_true_horizon_about_95_times_in_100(design, monkeypatch):
    monkeypatch.setattr(uncertainty, "RESAMPLES", 300)
    trials = (runs_on_curve(np.random.default_rng(seed), {"a": 32}, **design) for seed in range(150))
    horizons = [analysed(trial).time_horizons["a"] for trial in trials]
    assert 0.91 <= np.mean([h.p50_low <= 32 <= h.p50_high for h in horizons]) <= 0.99


def test_past_the_resampling_limit_the_intervals_stay_about_the_same(monkeypatch):
    runs = runs_on_curve(np.random.default_rng(0), {"a": 32}, tasks=300, families=30, family_noise=1)
    resampled = analysed(runs)
    monkeypatch.setattr(uncertainty, "MAX_RESAMPLED_PAIRS", 299)
    direct = analysed(runs)
    assert (resampled.task_lengths.resamples, direct.task_lengths.resamples) == (1000, 0)
    assert vars(direct.time_horizons["a"]) == pytest.approx(vars(resampled.time_horizons["a"]), rel=0.1)


def test_the_seed_moves_the_interval_and_not_the_estimate():
    runs = runs_on_curve(np.random.default_rng(0), {"a": 32})
    first, second = (analysed(runs, seed=seed).time_horizons["a"] for seed in (0, 1))
    assert first.p50 == second.p50
    assert first.p50_low != second.p50_low


def test_a_planted_doubling_time_comes_back_from_the_best_models_of_their_day():
    days = {"a": 0, "b": 210, "c": 420, "small": 500, "d": 630, "e": 840}
    truth = {model: 8 * 2 ** (day / 210) for model, day in days.items()} | {"small": 4}
    runs = runs_on_curve(np.random.default_rng(0), truth, tasks=200, runs=8, families=20, task_noise=0.5)
    trend = analysed(runs, models=dated(**days)).time_horizon_trend
    assert trend.frontier == ("a", "b", "c", "d", "e")
    assert trend.doubling.days == pytest.approx(210, rel=0.06)
    assert 170 < trend.doubling.days_low < 210 < trend.doubling.days_high < 260


def test_a_model_beyond_the_longest_task_is_off_the_line_and_still_holds_the_record():
    longer = {minutes * 2: marks for minutes, marks in FALLING.items()}
    rows = timed("a", FALLING) + timed("b", dict.fromkeys(FALLING, "PP")) + timed("c", longer)
    trend = analysed(rows, models=dated(a=0, b=100, c=200)).time_horizon_trend
    assert (trend.frontier, trend.out_of_range, trend.doubling) == (("a",), ("b",), None)


def test_floor_against_ceiling_counts_the_pairs_that_disagree():
    runs = runs_on_curve(np.random.default_rng(0), {"a": 8, "b": 40, "c": 200, "unranked": 400})
    found = floor_and_ceiling(analysed(runs).time_horizon_fits, {"a": 0.3, "b": 0.1, "c": 0.2})
    assert (found.lowest_score, found.longest_horizon, found.pairs, found.reversed_pairs) == ("b", "c", 3, 1)


@pytest.mark.parametrize("freedom", [2, 3.5, 9, 200])
def test_students_quantile(freedom):
    assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=0.01)
