"""Leaving items out, or unfinished, never helps a model, and is never hidden."""

import json

import numpy as np
import polars as pl
import pytest

import sitegen as api
from sitegen.analysis.changes.own_change import Answers, change_with_gaps
from sitegen.config.measure import Measure
from tests.support.cli import ROOT, read_report, real_data, sitegen
from tests.support.tables import grid, words_of
from tests.support.wording import says

CASES = ROOT / "tests/data/cases"


def figures(*inputs, **settings):
    report = api.analyse(api.load(*inputs, config={"resamples": 400, **settings})).to_dict()
    return report, {row["model"]: row for row in report["leaderboard"]}


def field(seed, strengths, items=600):
    random = np.random.default_rng(seed)
    hardness = random.normal(0, 1.5, items)
    return pl.concat(
        pl.DataFrame(
            {
                "model": model,
                "item_id": np.arange(items),
                "passed": random.logistic(size=items) < strength - hardness,
            }
        )
        for model, strength in strengths.items()
    )


STRENGTHS = {"ash": 1.0, "beech": 0.8, "cedar": 0.5, "elm": 0.2, "fir": 0.0, "oak": -0.5}


@pytest.mark.parametrize("seed", range(3))
def test_a_run_without_its_failures_is_not_ranked_and_one_without_random_items_is(seed):
    table = field(seed, STRENGTHS)
    of_elm = pl.col("model") == "elm"
    failures = table.filter(of_elm, ~pl.col("passed"))["item_id"].head(100).to_list()
    report, rows = figures(table.filter(~(of_elm & pl.col("item_id").is_in(failures))))
    assert (rows["elm"]["unranked_reason"], rows["elm"]["win_rate"]) == ("skipped_hard", None)
    assert "elm" not in report["leaders"] and rows["elm"]["coverage"] == pytest.approx(500 / 600)
    _, rows = figures(table.filter(~(of_elm & (pl.col("item_id") < 100))))
    assert (rows["elm"]["ranked"], rows["elm"]["gaps"]) == (True, 100)


def test_items_that_few_models_ran_are_not_scored_but_keep_their_failures(built):
    table = grid(a="P " * 18 + "F " * 12, b="P " * 12 + "F " * 8, c="P " * 10 + "F " * 10)
    site = built(table)
    report = read_report(site)
    assert [(row["items"], row["pass_rate"]) for row in report["leaderboard"]] == [
        (20, 0.9),
        (20, 0.6),
        (20, 0.5),
    ]
    assert (report["scored_items"], report["counts"]["items"], report["matrix"]["a"]) == (20, 30, {"all": 12})
    for said in (
        words_of(site / "index.html", "leaderboard"),
        (site / "data/leaderboard.md").read_text("utf-8"),
    ):
        assert says(said, "board.unscored", n=20, others=10)
    report, rows = figures(table, scored_items="all")
    assert {model: row["ranked"] for model, row in rows.items()} == {"a": True, "b": False, "c": False}
    assert (rows["a"]["pass_rate"], report["leaders"]) == (0.6, [])


def test_a_lead_must_survive_items_that_were_not_run():
    # Those that `a` left out are no harder for `c` and `d`, so it is ranked.
    table = grid(a="P " * 85, b="F " * 15 + "P " * 85, c="P F " * 50, d="F P " * 50)
    report, rows = figures(table, rank_by="pass_rate")
    assert rows["a"]["ranked"] and report["leaders"] == ["a", "b"]
    assert [rival["reason"] for rival in report["contenders"]] == ["unfinished"]


@pytest.mark.parametrize(
    ("case", "model", "rate"), [("cut-off-wins", "rambler", 80), ("refusal-is-free", "refuser", 82)]
)
def test_a_row_says_what_its_gaps_could_cost_wherever_it_is_shown(case, model, rate, tmp_path):
    sitegen("build", CASES / case, "--out", tmp_path)
    report = read_report(tmp_path)
    row = report["leaderboard"][0]
    assert report["leaders"] == [model, "steady"] and (row["pass_rate"], row["gaps"]) == (1, 100 - rate)
    assert (row["place_if_gaps_fail"], row["pass_rate_if_gaps_fail"]) == (2, rate / 100)
    assert [other["place_if_gaps_fail"] for other in report["leaderboard"][1:]] == [None, None]
    assert pl.read_csv(tmp_path / "data/leaderboard.csv")["pass_rate_if_gaps_fail"][0] == rate / 100
    for path in (
        "index.html",
        f"models/{model}/index.html",
        f"models/{model}/card.md",
        f"models/{model}/card.json",
    ):
        assert f"{rate}.0%" in (tmp_path / path).read_text("utf-8"), path
    for suffix in ("md", "tex", "svg"):
        assert f"{rate}.0" in (tmp_path / f"data/leaderboard.{suffix}").read_text("utf-8").replace("\\", "")


def test_one_item_does_not_tie_for_first():
    report, rows = figures(CASES / "one-item-ties-for-first")
    assert (report["leaders"], rows["heron"]["ranked"], rows["ibis"]["ranked"]) == ([], True, False)


def test_the_verdict_says_when_one_large_family_decides_the_lead(tmp_path):
    sitegen("build", CASES / "pooled-benchmarks", "--out", tmp_path)
    report = read_report(tmp_path)
    assert report["leaders"] == ["a"]
    assert [row["leaders"] for row in report["choices"] if row["choice"] == "equal_families"] == [["b"]]
    said = words_of(tmp_path / "index.html", "verdict").partition("How sure")[0]
    assert says(said, "verdict.outcome.winner", models="b")


@pytest.mark.parametrize(
    ("case", "leader", "mean"), [("partial-scores", "close", 0.97), ("continuous-scores", "a", 0.95)]
)
def test_partial_scores_rank_by_their_mean_until_the_author_says_what_passes(case, leader, mean, tmp_path):
    sitegen("import", CASES / case, "--out", tmp_path / "stored")
    for results in (CASES / case, tmp_path / "stored"):
        report, rows = figures(results)
        assert (report["settings"]["rank_by"], report["leaders"]) == ("mean_score", [leader])
        assert rows[leader]["mean_score"] == pytest.approx(mean, abs=0.002)
        for settings in ({"pass_threshold": 1}, {"rank_by": "score"}):
            assert figures(results, **settings)[0]["settings"]["rank_by"] == "score"
    sitegen("build", tmp_path / "stored", "--strict", "--out", tmp_path / "site")
    assert figures(tmp_path / "site/data/verdicts.parquet", rank_by="mean_score")[0]["leaders"] == [leader]


def test_scores_beside_the_authors_verdicts_do_not_rank():
    table = pl.read_csv(CASES / "partial-scores/r.csv").with_columns(passed=pl.col("score") == 1)
    assert figures(table)[0]["settings"]["rank_by"] == "score"


@pytest.mark.parametrize(("rank_by", "frontier"), [("pass_rate", ["wide"]), ("score", ["wide", "sure"])])
def test_best_value_follows_the_measure_and_the_price_per_solved_item(rank_by, frontier):
    table = grid(
        sure="P " * 20 + "F " * 20,
        wide="F " * 5 + "P " * 35,
        poor="P " * 15 + "F " * 25,
        **{f"easy{n}": "P " * 12 + "F " * 28 for n in range(5)},
    )
    # Per attempt `poor` is the cheapest, and per solved item `wide` is.
    table = table.with_columns(cost=pl.col("model").replace_strict({"poor": 0.9}, default=1.0))
    assert figures(table, rank_by=rank_by)[0]["spending"]["cost"]["frontier"] == frontier


def test_a_real_run_without_its_failures_does_not_lead():
    table = pl.read_parquet(real_data("livecodebench") / "2025-04.parquet")
    ninth = figures(table)[0]["leaderboard"][8]["model"]
    theirs = pl.col("model") == ninth
    left_out = table.filter(theirs, pl.col("score") == 0)["item_id"].head(200).to_list()
    report, rows = figures(table.filter(~(theirs & pl.col("item_id").is_in(left_out))))
    assert ninth not in report["leaders"] and rows[ninth]["unranked_reason"] == "skipped_hard"


def test_a_real_benchmark_that_grew_ranks_on_the_items_that_most_ran():
    old, new = (
        pl.read_parquet(real_data("livecodebench") / f"{name}.parquet") for name in ("2024-04", "2025-04")
    )
    both = pl.concat(
        [old.filter(~pl.col("model").is_in(new["model"].implode())), new], how="diagonal_relaxed"
    )
    report, rows = figures(both)
    newer, older = rows["GPT-4-Turbo-2024-04-09"], rows["GPT-4-Turbo-1106"]
    assert (newer["mean_score"], older["mean_score"]) == pytest.approx((0.440, 0.383), abs=0.001)
    assert report["scored_items"] == 400 and newer["rank"] < older["rank"]


@pytest.mark.parametrize("new", ["new-cut", "new-short", "new-all-error"])
def test_a_gate_counts_gaps_as_failures(new):
    files = (CASES / "gate/old.csv", CASES / f"gate/{new}.csv")
    done = sitegen("diff", *files, "--fail-on-worse", "--format", "json", ok=False)
    (change,) = json.loads(done.stdout)["models"]
    assert done.returncode == 1 and change["worse"] and change["exceeds_chance"]
    assert change["gaps"] == {"new-cut": 90, "new-short": 97, "new-all-error": 100}[new]


def test_a_gate_that_tested_nothing_fails():
    broken = CASES / "gate/new-all-error.csv"
    assert sitegen("diff", broken, broken, "--fail-on-worse", ok=False).returncode == 1


def test_new_items_neither_hide_a_loss_nor_pass_for_a_gain():
    old = grid(m="P " * 40)
    assert api.diff(old, grid(m="F " * 12 + "P " * 100)).worse == ["m"]
    grown = api.diff(old, grid(m="P " * 100))
    assert (grown.worse, grown.better) == ([], [])


def test_items_that_errata_drop_are_not_left_out(built):
    table = grid(a="P " * 40, b="P F " * 20)
    errata = "".join(
        f'[[errata]]\nitem_id = "q{n:03}"\naction = "drop"\nreason = "Unclear."\n' for n in range(20)
    )
    assert api.diff(built(table, name="old"), built(table, errata, name="new")).worse == []


def test_equal_runs_with_equal_rates_of_gaps_pass_the_gate():
    """Each simulated model is compared alone, so that no adjustment for their number helps."""
    random, alarms = np.random.default_rng(0), 0
    ease = random.random(100)

    def run():
        ran, finished = random.random(100) > 0.1, random.random(100) > 0.2
        passes = (ran & finished & (random.random(100) < ease)).astype(int)
        return Answers(ran.astype(int), passes, passes.astype(float), None, ran & finished)

    for _ in range(300):
        change = change_with_gaps(run(), run(), Measure.PASS_RATE)
        alarms += change.is_loss(Measure.PASS_RATE) and change.p_value < 0.05
    assert alarms <= 15
