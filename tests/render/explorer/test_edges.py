"""What the comparison and the family pages may claim, and results with little in them."""

import polars as pl
import pytest

from tests.render.explorer.reading import answers, build, shown
from tests.support.browser import broken_links
from tests.support.cli import read_report
from tests.support.tables import grid, words_of
from tests.support.wording import says, wording


@pytest.mark.parametrize(
    ("models", "count", "item", "comparison"),
    [
        ({"a": "F P"}, "1 failure in all", "explorer.item.tally.one_failed", "compare.alone"),
        (
            {"a": "P P", "b": "P P"},
            "No finished attempt failed",
            "explorer.item.tally.all_passed",
            "compare.verdict.equal",
        ),
        (
            {"a": "U U", "b": "U -"},
            "No finished attempt failed",
            "explorer.item.tally.none_finished",
            "compare.why.no_shared",
        ),
        (
            {"a": "F P - -", "b": "- - F P"},
            "2 failures in all",
            "explorer.item.absent",
            "compare.why.no_shared",
        ),
    ],
)
def test_results_with_no_text_families_or_levels(tmp_path, visit, models, count, item, comparison):
    site = build(grid(**models), tmp_path)
    tab = visit(site)
    page = shown(tab, "failures/index.html?q=")
    assert count in page.inner_text("#count")
    assert page.locator("#filter-family, #filter-level").count() == 0
    said = shown(tab, "failures/index.html?item=q000").inner_text("#item")
    assert says(
        said, item, **{"absent": {"models": "b"}, "all_passed": {"n": 2}}.get(item.split(".")[-1], {})
    )
    assert wording("card.no_text") in page.inner_text("#item") and answers(page)
    assert says(shown(tab, "compare/index.html").inner_text("main"), comparison)
    assert broken_links(site) == []


def test_a_link_to_a_dropped_item_says_why(tmp_path, visit):
    reason = "<b>Two</b> readings: see [the dispute](https://example.org/1)."
    settings = f'[[errata]]\nitem_id = "q000"\naction = "drop"\nreason = "{reason}"'
    tab = visit(build(grid(a="F P", b="P F"), tmp_path, settings))
    page = shown(tab, "failures/index.html?item=q000")
    assert "dropped this item" in page.inner_text("#item")
    assert "The reason: <b>Two</b> readings: see the dispute." in page.inner_text("#item")
    assert page.get_attribute("#item a", "href") == "https://example.org/1"
    assert says(shown(tab, "failures/index.html?item=q9").inner_text("#item"), "explorer.item.unknown")


def test_the_comparison_never_contradicts_the_leaderboard(tmp_path, visit):
    """`quitter` has the best score only because it was cut off wherever `steady` is seen to fail."""
    table = grid(
        quitter="P " * 12 + "U " * 14 + "P " * 74,
        steady="F " * 12 + "P " * 88,
        near="F " * 17 + "P " * 83,
        twin="P " * 87 + "F " * 13,
        weak="P " * 30 + "F " * 50 + "P " * 20,
        part="P " * 20,
    )
    site = build(table, tmp_path)
    assert {"quitter", "steady"} <= set(read_report(site)["leaders"])
    tab = visit(site)
    for pair, verdict, (first, second), reason in (
        ("a=steady&b=quitter", "leader", ("quitter", "steady"), "14 of 100"),
        ("a=weak&b=steady", "clear", ("steady", "weak"), "100.0%"),
        ("a=steady&b=near", "chance", ("steady", "near"), "only 5 items"),
        ("a=steady&b=twin", "chance", ("steady", "twin"), "97.5%"),
        ("a=part&b=steady", "unranked", ("steady", "part"), "20.0%"),
    ):
        page = shown(tab, f"compare/index.html?{pair}")
        assert says(page.inner_text("#outcome"), f"compare.verdict.{verdict}", a=first, b=second)
        assert reason in page.inner_text("#reasons")
    assert shown(tab, "compare/index.html?a=weak&b=weak").inner_text("#outcome") == wording("compare.same")
    said = shown(tab, "compare/index.html?b=nobody").inner_text("#outcome")
    assert says(said, "explorer.unknown.model", name="nobody")
    row = f"quitter against steady {wording('compare.short.leader')} 100.0% 12–0"
    assert row in words_of(site / "compare" / "index.html")


def test_the_comparison_says_where_the_pass_rate_disagrees(tmp_path, visit):
    """`bold` and `lax` each fail 30 items that the others pass, but `bold` passes 80 that they fail."""
    easy, rest = "P " * 60 + "F " * 80, "P " * 60
    others = {f"plain{n}": easy + rest for n in range(12)}
    table = grid(bold="F " * 30 + "P " * 110 + rest, lax="P " * 30 + "F " * 110 + rest, **others)
    tab = visit(build(table, tmp_path))
    for other, verdict, first, rate in (
        ("lax", "chance", "bold", "45.0%"),
        ("plain0", "leader", "plain0", "60.0%"),
    ):
        page = shown(tab, f"compare/index.html?a={other}&b=bold")
        assert says(page.inner_text("#outcome"), f"compare.verdict.{verdict}", a=first)
        assert says(page.inner_text("#reasons"), "compare.though.clear", a="bold", score="85.0%", other=rate)
    assert shown(tab, "compare/index.html?a=lax&b=plain0").locator("#reasons .finding").count() == 0


def test_a_family_shows_its_easiest_item_an_item_of_each_level_and_its_rates(tmp_path):
    number = pl.col("item_id").str.tail(3).cast(int)
    table = grid(a="F P P F F PF P", b="F P F F P F P", c="P P P F P - P").with_columns(
        family=pl.when(number < 6).then(pl.lit("sums")).otherwise(pl.lit("other")),
        level=number // 3 * 4 + 1,
        prompt=pl.format(
            "Question {} {}", number, pl.when(number == 1).then(pl.lit("and on " * 900)).otherwise(pl.lit(""))
        ),
    )
    site = build(table, tmp_path, '[families.sums]\nname = "Sums"\ndescription = "Adding *small* numbers."')
    page = site / "families" / "sums" / "index.html"
    assert "Sums Families 6 items 2 difficulty levels Adding small numbers." in words_of(page)
    rates = words_of(page, "rates")
    assert "fail these items 50% of the time. b fails them most often, 67% of the time." in rates
    assert says(rates, "family.by_level", first=1, first_rate="33%", last=5, last_rate="69%")
    assert "a 33%† 83%† 58%†" in rates and "c 0%† 50%† 20%†" in rates
    assert "q001 Level 1 3 of 3 models passed Prompt Question 1" in words_of(page, "easiest")
    assert (page.parent / "item-0-prompt.txt").read_text() == "Question 1 " + "and on " * 900
    typical = words_of(page, "ladder")
    assert "Level 1 q002 2 of 3 models passed" in typical and "Level 5 q005 2 models passed 25%" in typical
    assert says(words_of(site / "families" / "other" / "index.html"), "family.no_failures")


def test_a_family_names_its_weakest_model_among_those_that_finished_enough(built, visit):
    table = grid(a="F P P P " + "P " * 8, b="F F P P " + "P " * 8, c="P " * 4 + "F " * 8, d="F " + "- " * 11)
    family = pl.when(pl.col("item_id") < "q004").then(pl.lit("sums")).otherwise(pl.lit("other"))
    page = visit(built(table.with_columns(family=family))).open("families/sums/index.html")
    finding = page.inner_text(".finding")
    assert says(finding, "family.weakest.named", models="b", rate="50%")
    assert says(finding, "family.weakest.thorough")
    assert page.locator("#rates tbody th").all_inner_texts() == ["b", "a", "c", "d"]
    page.click("#rates thead th >> nth=1")
    assert page.locator("#rates tbody th").all_inner_texts() == ["d", "b", "a", "c"]
