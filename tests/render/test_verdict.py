"""What the pages say of who leads, by each measure."""

import json

import polars as pl
import pytest

import sitegen as api
from sitegen import routes
from sitegen.analysis.ranking.leaderboard import Estimate
from sitegen.config.measure import Measure
from sitegen.render.language.catalogue import Messages
from sitegen.render.language.measure import MeasureWords
from sitegen.render.language.verdict import Verdict
from tests.support.cli import ROOT, read_report
from tests.support.tables import grid, words_of
from tests.support.wording import says, wording

ENGLISH = Messages("en", [ROOT / "templates"])

# bold alone solves 40 items, which count for little in the score, and slips on 18 that all the others pass.
RIVALS = grid(
    bold="F " * 18 + "P " * 82,
    careful="P " * 60 + "F " * 40,
    weak="P " * 30 + "L " * 10 + "F " * 60,
)


def verdict_of(table):
    return Verdict(api.analyse(api.load(table, config={"resamples": 200})), ENGLISH, str)


def test_every_page_follows_the_pass_rate(built):
    site = built(RIVALS, rank_by="pass_rate")
    verdict = words_of(site / "index.html", "verdict")
    assert says(verdict, "verdict.winner", models="bold") and says(
        verdict, "verdict.reason.winner", figure="82.0%", other="60.0%"
    )
    assert says(
        verdict, "verdict.by.score", outcome=wording("verdict.outcome.tie", models=["careful", "bold"])
    )
    grading = words_of(site / "index.html", "grading")
    assert "30.0%" in grading and "40.0%" in grading

    card = json.loads((site / routes.model_file("careful", "card.json")).read_text("utf-8"))
    assert (card["rank_by"], card["standing"]["score"], card["leader"]) == (
        "pass_rate",
        pytest.approx(20 / 56),
        False,
    )
    assert says(card["summary"]["standing"], "model.standing.ranked", rank=2, n=3) and says(
        card["summary"]["standing"], "model.result", figure="60.0%", n=100
    )
    assert says(
        (site / routes.model_file("careful", "badge.svg")).read_text("utf-8"),
        "model.place.ranked",
        rank=2,
        n=3,
    )
    assert says(
        words_of(site / routes.model_file("weak")), "model.grading.score", strict="30.0%", lenient="40.0%"
    )
    assert says(
        words_of(site / routes.HEALTH),
        "health.gap.now",
        models="bold and careful",
        gap=wording("measure.points", n="22.0"),
    )
    method = words_of(site / routes.METHOD)
    assert says(
        method,
        "method.score.ranked_by",
        measure=wording("measure.pass_rate.noun"),
        direction=wording("measure.higher"),
    )
    assert says(method, "method.score.here", score="0.357", model="careful")


def test_a_mean_score_keeps_its_own_units(built):
    marks = pl.when("passed").then(8.0).otherwise(-2.0)
    site = built(RIVALS.with_columns(score=marks), rank_by="mean_score", language="zh")
    # 0.82 × 8 − 0.18 × 2, and 0.6 × 8 − 0.4 × 2
    assert says(
        words_of(site / "index.html", "verdict"), "verdict.reason.winner", "zh", figure="6.20", other="4.00"
    )
    assert says(words_of(site / "index.html", "grading"), "grading.by_pass_rate", "zh")


def test_models_with_no_item_in_common_are_not_said_to_be_ranked(built):
    site = built(grid(a="P F P - - - - - -", b="- - - P F F - - -", c="- - - - - - P P F"))
    report = read_report(site)
    assert report["no_leaders_reason"] == "no_model"
    assert [row["unranked_reason"] for row in report["leaderboard"]] == ["coverage"] * 3


def test_a_tie_is_blamed_on_unfinished_attempts_only_where_a_tied_model_has_some():
    cut_off = verdict_of(grid(a="U " * 10 + "P " * 50, b="P " * 50 + "F " * 10))
    assert says(" ".join(cut_off.evidence()), "verdict.evidence.unfinished")
    assert cut_off.reason() == wording("verdict.reason.gaps", best=["a"], n=10)

    # The others' cut-off attempts, as failures, take the weight from the 14 items that b fails.
    others = dict.fromkeys("cdefg", "U " * 14 + "P " * 6 + "F " * 40 + "P " * 40)
    a, b = "P " * 14 + "F " + "P " * 85, "F " * 14 + "P " * 86
    moved = verdict_of(grid(a=a.replace("F P P", "F F F"), b=b, **others))
    assert moved.headline() == wording("verdict.tie", models=["a", "b"])
    assert not says(" ".join(moved.evidence()), "verdict.evidence.unfinished")
    assert says(" ".join(moved.evidence()), "verdict.evidence.weights")


def test_a_tie_names_all_who_are_equally_ahead():
    verdict = verdict_of(grid(a="P " * 9 + "F", b="P " * 9 + "F", c="P " * 8 + "F F"))
    assert verdict.reason() == wording("verdict.reason.chance", best=["a", "b"])


def test_a_wide_tie_is_counted():
    verdict = verdict_of(grid(**dict.fromkeys("abcdefg", "P F P")))
    assert verdict.headline() == wording("verdict.wide_tie", n=7)
    assert list(verdict.evidence())[-1] == wording("verdict.why.more", n=3)


@pytest.mark.parametrize(
    ("share", "printed"),
    [(0.9745, "97.45%"), (0.97499, "97.499%"), (0.974, "97.4%"), (0.975, "97.5%"), (0.9755, "97.6%")],
)
def test_a_lead_that_falls_short_never_reads_as_enough(share, printed):
    assert MeasureWords(Measure.SCORE, ENGLISH).lead(share) == printed


@pytest.mark.parametrize(
    ("measure", "low", "high", "ticks"),
    [
        ("score", 0.03, 0.19, "0.00 0.05 0.10 0.15 0.20"),
        ("pass_rate", 0.81, 0.97, "80% 85% 90% 95% 100%"),
        ("pass_rate", 1, 1, "99.9% 100.0%"),
        ("mean_score", -1.5, 6.2, "−2 0 2 4 6 8"),
    ],
)
def test_an_axis_holds_its_figures_between_round_ticks(measure, low, high, ticks):
    axis = MeasureWords(Measure(measure), ENGLISH).axis([Estimate(low, low, high)])
    assert [label for _, label in axis.ticks] == ticks.split()
