"""Blind spots: a planted one is found with its cause, and even models rarely have one."""

import json

import numpy as np
import polars as pl
import pytest

import sitegen
from tests.support.in_process import run_here
from tests.support.wording import wording


def field(random, skills, families, items, spread=1.0):
    """Models that differ only in strength, on families that differ only in difficulty."""
    difficulty = np.repeat(random.normal(0, spread, families), items) + random.normal(0, 1, families * items)
    passed = random.random((len(skills), len(difficulty))) < 1 / (1 + np.exp(difficulty - np.c_[skills]))
    model, item = np.indices(passed.shape).reshape(2, -1)
    rows = pl.DataFrame({"model": model, "item": item, "passed": passed.ravel()})
    return rows.select(
        "passed",
        model=pl.format("m{}", "model"),
        item_id=pl.format("q{}", "item"),
        family=pl.format("f{}", pl.col("item") // items),
    )


def spots_of(rows):
    return sitegen.analyse(sitegen.load(rows)).to_dict()["blind_spots"]


@pytest.mark.parametrize(
    ("skills", "families", "items", "spread"),
    [
        ([0, 1, 2, 3], 10, 200, 1.5),  # few rivals and large families
        (np.linspace(3, 6, 8), 60, 10, 0.5),  # rare failures
        (np.linspace(-1, 2, 10), 40, 40, 1),
    ],
)
def test_at_most_one_even_model_in_twenty_has_one(skills, families, items, spread):
    random = np.random.default_rng(0)
    found = [
        spots
        for _ in range(20)
        for spots in spots_of(field(random, skills, families, items, spread)).values()
    ]
    assert sum(map(bool, found)) <= 0.05 * len(found)


def planted(answer):
    """m0 alone fails all of f1, giving `answer` for the key 395. Everybody fails f2."""
    rows = field(np.random.default_rng(1), [2, 2, 2, 2, 2], 6, 60, spread=0)
    weak = (pl.col("model") == "m0") & (pl.col("family") == "f1")
    rows = rows.with_columns(passed=pl.col("passed") & ~weak & (pl.col("family") != "f2"))
    wrong = pl.format("{}7", pl.int_range(pl.len()))
    given = pl.when("passed").then(pl.lit("395")).when(weak).then(answer).otherwise(wrong)
    return rows.with_columns(prompt="item_id", expected=pl.lit("395"), answer=given, response=given)


@pytest.mark.parametrize(
    ("answer", "cause"), [(pl.lit("12"), None), (pl.lit("395.0"), "grading"), (pl.lit(""), "format")]
)
def test_a_planted_one_is_found_with_its_cause_and_a_family_that_all_fail_is_not(answer, cause):
    spots = spots_of(planted(answer))
    (spot,) = spots.pop("m0")
    assert (spot["family"], spot["items"], spot["failures"], spot["cause"]) == ("f1", 60, 60, cause)
    assert spot["expected"] < 30
    assert not any(spots.values())


@pytest.mark.parametrize("rates", [(0.95, 0.6, 0.5, 0.55), (0.95, 0.8, 0.7, 0.6, 0.5, 0.15)])
def test_failing_the_easiest_family_is_one_and_makes_none_of_the_hardest(rates):
    rows = field(np.random.default_rng(0), [0] * 6, len(rates), 100)
    chance = np.tile(np.repeat(rates, 100), 6)
    chance[:100] = 0.05
    spots = spots_of(rows.with_columns(passed=np.random.default_rng(0).random(len(chance)) < chance))
    assert [spot["family"] for spot in spots["m0"]] == ["f0"]


@pytest.mark.parametrize("kept", [pl.col("model") < "m3", pl.col("family").is_in(["f0", "f1"])])
def test_it_takes_four_models_and_three_families(kept):
    assert not any(spots_of(planted(pl.lit("12")).filter(kept)).values())


def test_the_page_and_every_card_give_it(tmp_path):
    planted(pl.lit("395.0")).write_parquet(tmp_path / "r.parquet")
    assert run_here(["build", "r.parquet"], tmp_path).returncode == 0
    folder = tmp_path / "site/models/m0"
    (spot,) = json.loads((folder / "card.json").read_text())["blind_spots"]
    said = [
        wording("blind.count", failed=60, n=60, expected=round(spot["expected"])),
        wording("blind.cause.grading"),
    ]
    printed = [run_here(["card", "m0", "--from", given], tmp_path).stdout for given in ("site", "r.parquet")]
    for text in [(folder / "index.html").read_text(), (folder / "card.md").read_text(), *printed]:
        assert all(sentence in " ".join(text.split()) for sentence in said)
    family = (tmp_path / "site/families" / spot["family"] / "index.html").read_text()
    assert wording("blind.cause.grading") in family
