"""Estimates for models with gaps: how near they come, and when there is none."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import sitegen as api
from sitegen.analysis.ranking.estimates import estimate_overall
from tests.support.cli import real_data

ITEMS = 200


def trial(truth, hidden, weights):
    """For each estimate, how far off it is and whether its interval holds the truth."""
    found = estimate_overall(np.where(hidden, np.nan, truth), np.zeros_like(truth), weights)
    assert set(found) <= set(np.flatnonzero(hidden.any(axis=1)))
    overall = np.nan_to_num(truth) @ weights
    return [
        (abs(value - overall[row]), low - 1e-9 <= overall[row] <= high + 1e-9)
        for row, (value, low, high) in found.items()
    ]


def test_on_real_results_they_are_within_two_points():
    rows = pl.scan_parquet(real_data("zeroeval") / "results/*.parquet")
    rates = rows.group_by("model", "benchmark").agg(pl.col("passed").mean()).collect()
    table = rates.pivot("benchmark", index="model", sort_columns=True).drop_nulls().sort("model")
    truth, trials = table.drop("model").to_numpy(), []
    for benchmark, seed in np.ndindex(3, 5):
        hidden = np.zeros(truth.shape, bool)
        hidden[np.random.default_rng(seed).permutation(len(truth))[: len(truth) // 2], benchmark] = True
        trials += trial(truth, hidden, np.full(3, 1 / 3))
    error, held = np.mean(trials, axis=0)
    assert len(trials) >= 210 and error <= 0.02 and held >= 0.8


@pytest.mark.parametrize("benchmarks", [2, 3, 10])
def test_intervals_hold_on_other_curves_with_weights_and_results_of_nothing_or_all(benchmarks):
    trials = []
    for seed in range(6):
        rng = np.random.default_rng([benchmarks, seed])
        skill = rng.uniform(-1, 1, (24, 1)) + rng.normal(0, 0.1, (24, benchmarks))
        truth = (rng.uniform(0.1, 0.9, benchmarks) + skill * rng.uniform(0.2, 0.6, benchmarks)).clip(0, 1)
        hidden = np.zeros(truth.shape, bool)
        for row in range(12):
            hidden[row, rng.permutation(benchmarks)[: rng.integers(1, benchmarks // 2 + 1)]] = True
        trials += trial(truth, hidden, rng.dirichlet(np.full(benchmarks, 3)))
    error, held = np.mean(trials, axis=0)
    assert len(trials) >= 66 and error <= 0.04 and held >= 0.8


def rate(strength, benchmark):
    return round(ITEMS * expit(strength + {"easy": 1.5, "middle": 0, "hard": -1.5}[benchmark])) / ITEMS


def results(strengths, **partial):
    """`partial` has a strength and then the benchmarks that the model ran."""
    models = {f"m{at}": (strength, "easy", "middle", "hard") for at, strength in enumerate(strengths)}
    return pl.DataFrame(
        {
            "model": model,
            "benchmark": name,
            "item_id": str(item),
            "passed": item < ITEMS * rate(strength, name),
        }
        for model, (strength, *names) in (models | partial).items()
        for name in names
        for item in range(ITEMS)
    )


def figures(table, **settings):
    return api.analyse(api.load(table, config={"resamples": 100, **settings}, split_by="benchmark")).to_dict()


FIELD = np.linspace(-1.5, 1.5, 8)


def test_gaps_are_filled_and_weighted_and_the_estimate_never_leads_in_any_order_of_rows():
    table = results(FIELD, best=(2, "middle", "hard"), sparse=(0, "easy"), weak=(-1, "easy", "middle"))
    found = figures(table, benchmarks={"hard": {"weight": 2}})
    assert [(row["model"], row["filled"]) for row in found["estimates"]] == [
        ("best", ["easy"]),
        ("weak", ["hard"]),
    ]
    for row, strength in zip(found["estimates"], (2, -1), strict=True):
        truth = (rate(strength, "easy") + rate(strength, "middle") + 2 * rate(strength, "hard")) / 4
        assert row["pass_rate"] == pytest.approx(truth, abs=0.01)
        assert row["pass_rate_low"] + 0.015 < truth < row["pass_rate_high"] - 0.015  # the luck of its items
    assert found["leaders"] == ["m7"]
    assert [(row["rank"], row["pass_rate"]) for row in found["leaderboard"][8:]] == [(None, None)] * 3
    assert figures(table.reverse(), benchmarks={"hard": {"weight": 2}}) == found


def test_there_is_none_with_seven_complete_models_or_far_beyond_them():
    assert figures(results(FIELD[1:], gap=(0, "middle", "hard")))["estimates"] == []
    close = results(FIELD / 5, far=(2, "middle", "hard"), near=(0.5, "middle", "hard"))
    assert [row["model"] for row in figures(close)["estimates"]] == ["near"]


@pytest.mark.parametrize("value", [0.0, 0.5, 1.0])
def test_models_that_are_all_alike_give_that_figure(value):
    truth = np.full((9, 2), value)
    [(error, held)] = trial(truth, np.arange(18).reshape(9, 2) == 0, np.full(2, 0.5))
    assert error < 0.01 and held


@pytest.mark.parametrize("rescaled", [False, True])
def test_a_mean_score_is_estimated_on_the_scale_of_the_overall_board(rescaled):
    top = pl.when(pl.col("benchmark") == "hard").then(100 if rescaled else 10).otherwise(10)
    table = results(FIELD, gap=(0.5, "easy", "middle"))
    table = table.with_columns(score=pl.when("passed").then(top).otherwise(-5))
    [row] = figures(table, rank_by="mean_score")["estimates"]
    share = np.mean([rate(0.5, name) for name in ("easy", "middle", "hard")])
    assert row["mean_score"] == pytest.approx(share if rescaled else 15 * share - 5, rel=0.03)
    assert row["mean_score_low"] < row["mean_score"] < row["mean_score_high"] and row["pass_rate"] is None
