"""sitegen diff, and the test behind "beyond chance"."""

import json
import re

import numpy as np
import polars as pl
import pytest
from scipy import stats

from sitegen.analysis.changes.significance import holm, paired_p_value
from tests.support.cli import sitegen
from tests.support.tables import grid, save


def diff(old, new, *options):
    changes = json.loads(sitegen("diff", old, new, *options, "--format", "json").stdout)
    return changes | {"models": {change["model"]: change for change in changes["models"]}}


def test_each_failure_goes_where_it_belongs_from_results_and_from_sites(built, serve):
    old = grid(a="F/FFF F/FFF F/FFF F/FFF F/FFF P P P F F/PPP F/FFF", b="P " * 11, gone="F/FFF " * 11)
    new = grid(a="P U - F/PPP F/FFF F/FFF F F/PPP F/FFF P PF", b="P " * 11, come="F/FFF " * 11)
    sites = built(old, name="old"), built(new, name="new")
    changes = diff(*(site.parent / "results" for site in sites))
    listed = {
        kind: [row["item_id"] for row in rows] for kind, rows in changes["models"]["a"]["failures"].items()
    }
    assert listed == {
        "fixed": ["q000"],
        "not_run": ["q001", "q002"],
        "no_longer_confirmed": ["q003", "q010"],
        "new": ["q005", "q008"],
        "new_unconfirmed": ["q006"],
    }
    assert changes["counts"]["new"] == 2
    assert [row["model"] for row in changes["added_models"] + changes["removed_models"]] == ["come", "gone"]
    assert diff(serve(sites[0]), sites[1]) == changes


def test_a_real_change_exceeds_chance_and_a_small_one_does_not(tmp_path):
    old = grid(a="F/FFF " * 12 + "P " * 28, b="P " * 37 + "F " * 3, c="P " * 40, d="P " * 40)
    new = grid(a="P " * 40, b="P " * 39 + "F", c="P " * 40, d="P " * 40)
    folders = save(old, tmp_path / "old"), save(new, tmp_path / "new")
    a, b, c = map(diff(*folders)["models"].get, "abc")
    # Twelve coins that all fall one way, in either direction, and two models that changed.
    assert (a["p_value"], a["adjusted_p_value"]) == pytest.approx((2 / 2**12, 4 / 2**12))
    assert (a["old"]["rank"], a["new"]["rank"], a["exceeds_chance"]) == (4, 1, True)
    assert a["paired_change"] == pytest.approx(-12 / (37 + 2 * 5 / 6 + 2 / 3))
    assert (b["p_value"], b["exceeds_chance"], c["p_value"]) == (0.5, False, 1)

    markdown = sitegen("diff", *folders, "--format", "md", "--fail-on-new").stdout
    cells = next(line for line in markdown.splitlines() if line.startswith("| `a`")).strip("| ").split(" | ")
    assert cells[1:4] + cells[5:] == ["4 → 1", "0.308 → 0.000", "−0.3051", "12", "0", "0"]
    failed = sitegen("diff", *reversed(folders), "--fail-on-new", "--format", "json", ok=False)
    counts = json.loads(failed.stdout)["counts"]
    assert (failed.returncode, counts["new"], counts["new_unconfirmed"], counts["fixed"]) == (1, 12, 2, 0)


def test_a_score_that_moves_with_the_field_is_not_the_models_own_change(tmp_path):
    run = "F " * 20 + "P " * 20
    old, new = grid(a=run, b="P " * 40), grid(a=run, b="P " * 40, c=run)
    a = diff(save(old, tmp_path / "old"), save(new, tmp_path / "new"))["models"]["a"]
    assert (a["old"]["score"], a["new"]["score"]) == pytest.approx((1 / 2, 1 / 3))
    assert (a["paired_change"], a["exceeds_chance"]) == (0, False)


def test_results_with_nothing_in_common_do_not_pass_as_unchanged(tmp_path):
    folders = save(grid(v1="P P"), tmp_path / "old"), save(grid(v2="F/FFF P"), tmp_path / "new")
    said = sitegen("diff", *folders, "--fail-on-new", ok=False).stderr
    assert "no model is in both" in said and "--pair 'v1=v2'" in said
    assert diff(*folders, "--pair", "v1=v2")["counts"]["new"] == 1
    assert "Did you mean 'v2'" in sitegen("diff", *folders, "--pair", "v1=v22", ok=False).stderr


def test_the_gate_stops_a_checkpoint_that_fell_though_nothing_was_rerun(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    grid(**{"step=1": "P " * 87 + "F " * 13}).write_csv(old)
    grid(**{"step=2": "F " * 52 + "P " * 40 + "F " * 8}).write_csv(new)
    failed = sitegen("diff", old, new, "--pair", "step=1=step=2", "--fail-on-worse", ok=False)
    assert failed.returncode == 1
    assert "'step=2'" in failed.stderr
    passed = sitegen("diff", new, old, "--pair", "step=2=step=1", "--fail-on-worse", "--rank-by", "pass_rate")
    assert "40.0% → 87.0%" in passed.stdout and "+47.00" in passed.stdout


def test_a_model_that_stopped_finishing_is_worse_and_its_gaps_are_counted(tmp_path):
    folders = save(grid(a="P " * 20), tmp_path / "old"), save(grid(a="P " * 5 + "U " * 15), tmp_path / "new")
    assert sitegen("diff", *folders, "--fail-on-worse", ok=False).returncode == 1
    assert diff(*folders)["models"]["a"]["gaps"] == 15


def test_a_new_failure_carries_its_doubt_from_results_and_from_a_site(built):
    def run(verdicts):
        table = grid(a=verdicts, b="P P").with_columns(prompt="item_id", expected=pl.lit("0.5"))
        wrong = pl.when(pl.col("item_id") == "q000").then(pl.lit("1/2")).otherwise(pl.lit("7"))
        answer = pl.when("passed").then("expected").otherwise(wrong)
        return table.with_columns(answer=answer, response=answer)

    old, new = built(run("P P"), name="old"), built(run("F/FFF F/FFF"), name="new")
    changes = diff(old, new)
    doubted = {row["item_id"]: bool(row["doubt"]) for row in changes["models"]["a"]["failures"]["new"]}
    assert doubted == {"q000": True, "q001": False}
    assert diff(old, new.parent / "results") == changes


def test_the_overall_board_of_a_site_keeps_its_weights_and_the_words_follow_the_language(built):
    parts = {"x": grid(a="P P P P", b="P F F F"), "y": grid(a="F F F F", b="P P F F")}
    table = pl.concat(part.with_columns(test=pl.lit(name)) for name, part in parts.items())
    site = built(table, 'language = "zh"\nsplit_by = "test"\n[benchmarks.x]\nweight = 3')
    arguments = ("diff", site, site.parent / "results")
    overall = json.loads(sitegen(*arguments, "--format", "json").stdout)["overall"]
    rates = {row["model"]: (row["old"]["pass_rate"], row["new"]["pass_rate"]) for row in overall}
    assert rates == {"a": (0.75, 0.75), "b": (0.3125, 0.3125)}
    assert not re.search("[A-Za-z]{2}", sitegen(*arguments).stdout)


@pytest.mark.parametrize(("better", "worse"), [(0, 0), (5, 0), (6, 0), (9, 21), (150, 150), (420, 360)])
def test_single_attempts_give_mcnemars_exact_test(better, worse):
    old = np.array([0] * better + [1] * worse + [1] * 5)
    new, ones = np.array([1] * better + [0] * worse + [1] * 5), np.ones(len(old), dtype=int)
    exact = stats.binomtest(better, better + worse).pvalue if better + worse else 1
    assert paired_p_value(ones * 1.0, (old, ones), (new, ones)) == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize(
    ("items", "attempts", "redrawn"),
    [
        (60, (1, 1), False),
        (25, (10, 1), False),
        (2000, (3, 1), False),
        (40, (8, 8), True),
        (40, (8, 4), True),
    ],
)
def test_an_equal_model_rarely_exceeds_chance(items, attempts, redrawn):
    """`redrawn` gives an equally good model that is good at other items."""
    random, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        rates = (
            [random.beta(0.5, 0.5, items) for _ in range(2)] if redrawn else [random.beta(18, 1, items)] * 2
        )
        sides = [
            (random.binomial(n, rate), np.full(items, n)) for n, rate in zip(attempts, rates, strict=True)
        ]
        alarms += paired_p_value(random.uniform(0.2, 1, items), *sides) < 0.05
    assert alarms <= 22  # 5% of 300, and two standard deviations


def test_a_real_change_is_found_with_unequal_attempts():
    threes, ones = np.full(30, 3), np.ones(30, dtype=int)
    assert paired_p_value(ones * 1.0, (threes, threes), (np.arange(30) // 15, ones)) == pytest.approx(
        2 / 2**15
    )


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_the_old_side_need_not_fill_the_boards_columns(tmp_path):
    (tmp_path / "sitegen.toml").write_text('board_columns = ["cost"]\n')
    (tmp_path / "old.csv").write_text("model,item_id,passed\na,1,1\na,2,0\n")
    (tmp_path / "new.csv").write_text("model,item_id,passed,cost\na,1,1,2\na,2,0,2\n")
    assert sitegen("diff", "old.csv", "new.csv", cwd=tmp_path).returncode == 0
