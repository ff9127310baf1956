"""report.json against figures that were worked out elsewhere."""

import json

import polars as pl
import pytest
from scipy.stats import binomtest

import sitegen as api
from tests.support.cli import ROOT, read_report, real_data, sitegen
from tests.support.expected import assert_agrees, assert_easiest
from tests.support.tables import grid, words_of
from tests.support.wording import says

WORKED = ROOT / "tests" / "data" / "worked-example"


def figures(**models):
    report = api.analyse(api.load(grid(**models))).to_dict()
    return report | {"of": {own["model"]: own for own in report["leaderboard"]}}


def test_the_worked_example_on_paper(tmp_path):
    said = sitegen("build", WORKED / "results", "--out", tmp_path).stdout
    report = read_report(tmp_path)
    scores = {own["model"]: own["score"] for own in report["leaderboard"]}
    assert scores == pytest.approx({"alpha": 1 / 2, "beta": 2 / 3, "gamma": 1 / 2})
    expected = json.loads((WORKED / "expected.json").read_text())
    assert_agrees(report, expected)
    assert_easiest(api.analyse(api.load(WORKED / "results")), expected)
    assert "30 rows: 3 models on 5 items" in said and "statistical tie" in said and str(tmp_path) in said


@pytest.mark.parametrize(
    "name", ["ifeval", "swe-bench-verified", "weirdml", "reasoning-gym-small", "reasoning-gym"]
)
def test_real_results(name, real_site):
    site, expected = real_site(name), json.loads((real_data(name) / "expected.json").read_text())
    assert_agrees(read_report(site), expected)
    assert_easiest(api.analyse(api.load(site / "data/verdicts.parquet", config={"resamples": 100})), expected)
    assert (site / "index.html").stat().st_size < 1_000_000


def test_the_cards_of_reasoning_gym_are_fair(real_site):
    site = real_site("reasoning-gym")
    report = read_report(site)
    card = report["cards"]["deepseek/deepseek-r1"]
    assert card["stands"] and not card["suspect"] and card["set_aside"]["doubted"]
    listed = pl.read_csv(site / "data/horizons.csv").select("model", "item_id").rows()
    assert dict(listed) == {model: card["item_id"] for model, card in report["cards"].items()}
    assert not report["puzzle"]["suspect"] and report["puzzle"]["status"] == "confirmed"
    assert not says(words_of(site / "index.html", "horizons"), "doubt.form")
    assert says(words_of(site / "index.html", "levels"), "levels.not_rerun", levels=2)


def test_no_failures_get_a_wilson_interval_not_zero_to_zero():
    own = figures(a="P " * 40, b="P " * 30 + "F " * 10)["of"]["a"]
    expected = binomtest(0, 30).proportion_ci(method="wilson")  # only the items that b passed have a weight
    assert (own["score"], own["score_low"], own["score_high"]) == pytest.approx((0, 0, expected.high))


@pytest.mark.parametrize(("ahead", "leaders"), [(5, ["a", "b"]), (6, ["a"])])
def test_a_win_takes_six_items(ahead, leaders):
    assert figures(a="P " * 40, b="F " * ahead + "P " * (40 - ahead))["leaders"] == leaders


def test_a_model_that_ran_only_the_easy_half_is_not_ranked():
    report = figures(easy="P " * 20, a="P " * 30 + "F " * 10, b="P " * 20 + "F " * 20)
    own = report["of"]["easy"]
    assert (own["ranked"], own["coverage"], own["score"], own["win_rate"]) == (False, 0.5, 0, None)
    assert report["leaderboard"][-1]["model"] == "easy" and report["leaders"] == ["a"]


def test_a_model_that_passes_nothing_cannot_win():
    report = figures(good="P " * 20 + "F " * 10, hopeless="F " * 30)
    assert report["flat_weights"] and report["leaders"] == ["good"]
    assert report["of"]["good"]["score"] == pytest.approx(1 / 3)


def test_a_lead_that_rests_on_cut_off_attempts_is_a_tie():
    report = figures(cut="P " * 85 + "U " * 15, other="P " * 70 + "F " * 15 + "P " * 15)
    assert report["of"]["cut"]["win_rate"] == 1
    assert [(own["model"], own["reason"]) for own in report["contenders"]] == [("other", "unfinished")]


@pytest.mark.parametrize(
    ("word", "status"),
    [
        ("F/FF", "confirmed"),
        ("F/PFF", "confirmed"),
        ("FFF", "confirmed"),
        ("F/FFPP", "not_reproduced"),
        ("F/PP", "not_reproduced"),
        ("F/FP", "pending"),
        ("F/FUU", "pending"),
        ("F", "pending"),
    ],
)
def test_a_failures_status(word, status):
    counts = figures(a=word, b="P")["counts"]
    assert [name for name in ("confirmed", "not_reproduced", "pending") if counts[name]] == [status]


def test_other_choices_each_have_their_own_order_and_leaders():
    report = figures(a="P " * 50 + "L " * 20 + "P " * 10, b="P " * 70 + "F " * 10, c="F " * 40 + "P " * 40)
    choices = {own["choice"]: (own["order"], own["leaders"]) for own in report["choices"]}
    assert choices["lenient"] == (["a", "b", "c"], ["a"])
    assert choices["flat"][0] == choices["shared"][0] == ["b", "a", "c"]
    assert report["grading"]["forgiven"] == 20 and report["grading"]["leaders_change"]


def test_the_benchmarks_health():
    health = figures(a="P P F P PF", b="P F F - PF", c="P P F - -")["health"]
    kinds = ("all_pass", "none_pass", "telling", "alike", "lone_items")
    assert [health[kind] for kind in kinds] == [1, 1, 1, 1, 1]


def test_near_misses_traps_and_flips():
    table = grid(a="F F F P PF PP").with_columns(
        length_target=10,
        length_actual=pl.Series([9, 11, 7, 10, 10, None, 10, 10]),
        trap_answer=pl.Series(["12", "12", None, "12", None, None, None, None]),
        answer=pl.Series([" 12", "13", "12", "5", "5", "6", "5", "5"]),
    )
    report = api.analyse(api.load(table)).to_dict()
    misses = report["near_misses"]["a"]
    assert (misses["failures"], misses["off_by_one"], misses["too_short"], misses["mean_error"]) == (
        3,
        2,
        2,
        -1,
    )
    assert report["traps"]["a"] == {"count": 1, "cases": 2, "share": 0.5}
    assert report["flip_rates"]["a"] == {"count": 1, "cases": 2, "share": 0.5, "source": "main"}


def test_names_do_not_decide_which_of_two_equal_best_models_the_rest_must_match():
    report = figures(a="P " * 30 + "U " * 7, b="P " * 30 + "F " * 7, c="P " * 37)
    assert report["leaders"] == ["a", "c"]


def test_a_choice_that_changes_no_input_repeats_the_published_board():
    choices = figures(a="P " * 30, b="P " * 20 + "F " * 10)["choices"]
    assert [own["choice"] for own in choices if own["repeats_published"]] == ["unfinished", "shared"]


def test_the_puzzle_is_not_the_failure_of_a_model_that_passes_nothing():
    table = grid(a="P P P F", b="P P P P", c="P P P P", hopeless="F F F F")
    report = api.analyse(api.load(table.with_columns(prompt="item_id"))).to_dict()
    assert (report["puzzle"]["model"], report["puzzle"]["item_id"]) == ("a", "q003")
