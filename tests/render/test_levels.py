"""Measured levels, and the sections that results cannot fill."""

import random
import re
from collections import Counter
from fractions import Fraction

import polars as pl
import pytest

import sitegen as api
from tests.render.explorer.reading import counted
from tests.support.browser import broken_links
from tests.support.cli import read_report
from tests.support.tables import grid, save, words_of
from tests.support.wording import says

SECTIONS = ["horizons", "matrix", "levels", "grading"]


def staircase(reruns=""):
    """Of six models, the last k fail item k, so p falls from 1 by exact fifths. `a` leads, failing item 6."""
    words = {
        model: " ".join(f"F{reruns}" if 6 - at <= k else "P" for k in [*range(7)] * 8)
        for at, model in enumerate("abcdef")
    }
    return grid(**words)


def test_an_edge_belongs_to_the_easier_band(built):
    site = built(staircase())
    bands = read_report(site)["measured_levels"]
    assert [(band["low"], band["high"]) for band in bands][::4] == [(0.8, 1), (0, 0.2)]
    assert [band["failures"] for band in bands] == [8 * (1 + 2), 8 * 3, 8 * 4, 8 * 5, 8 * 6]
    assert [band["leader_failures"] for band in bands] == [0, 0, 0, 0, 8]
    said = words_of(site / "index.html", "levels")
    assert says(said, "levels.easy.unconfirmed", n=24, of=168) and says(
        said, "levels.easy.leaders", n=0, of=8
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_bands_match_exact_fractions(tmp_path, seed):
    rng = random.Random(seed)
    words = ["P", "P", "F", "F", "PF", "PPF", "PPPPF", "PFFFF", "U", "-", "-"]
    rows = {f"m{at}": ["P", *rng.choices(words, k=60)] for at in range(rng.randint(4, 7))}
    expected = Counter()
    for item in zip(*rows.values(), strict=True):
        shares = [Fraction(word.count("P"), len(word)) for word in item if word not in "U-"]
        for x in shares:
            if x < 1 and len(shares) > 1:
                expected[4 - min(int(5 * (sum(shares) - x) / (len(shares) - 1)), 4)] += 1
    table = grid(**{model: " ".join(row) for model, row in rows.items()})
    report = api.analyse(api.load(save(table, tmp_path, "reruns = 9\nneeded = 5"))).to_dict()
    assert report["basis"] == "unconfirmed"
    assert [band["failures"] for band in report["measured_levels"]] == [expected[band] for band in range(5)]


def test_a_leader_that_was_not_rerun_is_not_said_to_have_no_failures(built):
    site = built(staircase("/FFF").filter((pl.col("model") != "a") | (pl.col("phase") == "main")))
    said = words_of(site / "index.html", "levels")
    assert says(said, "levels.easy.confirmed", n=24, of=160) and says(said, "term.not_rerun")
    assert not says(said, "levels.easy.leaders_none") and not says(said, "levels.easy.leaders")


def by_item(table, **columns):
    number = pl.col("item_id").str.slice(1).cast(int)
    return table.with_columns(**{name: make(number) for name, make in columns.items()})


@pytest.mark.parametrize(
    ("table", "shown"),
    [
        (grid(a="P P", b="P P", c="P P", d="P P"), []),
        (grid(a="P F", b="P P", c="F P"), ["horizons"]),
        (grid(a="P F/PPP", b="P P", c="P P", d="P P"), ["horizons"]),
        (grid(a="P L", b="P P", c="F P", d="P P"), ["horizons", "levels", "grading"]),
        (by_item(grid(a="P F", b="F P"), family=lambda n: n.cast(str), level=lambda n: n), SECTIONS[:3]),
    ],
)
def test_a_section_is_shown_and_linked_or_else_a_line_under_limits(built, table, shown):
    site = built(table)
    body, limits = (site / "index.html").read_text("utf-8").split('<section id="limits"')
    for found in (r'<section id="(\w+)"', r'href="#(\w+)"'):
        assert [name for name in dict.fromkeys(re.findall(found, body)) if name in SECTIONS] == shown
    assert re.findall(r'<p id="(\w+)"', limits) == [name for name in SECTIONS if name not in shown]
    assert bool(read_report(site)["measured_levels"]) == (table["model"].n_unique() >= 4)
    assert broken_links(site) == []


def test_the_worst_level_is_named_when_it_is_neither_first_nor_last(built):
    table = grid(a="P P F F F P", b="F P F P P P")
    site = built(by_item(table, level=lambda n: n // 2 + 1, family=lambda n: pl.lit("sums")))
    for page in (site / "index.html", *site.glob("families/*/index.html")):
        assert says(words_of(page), "levels.between", levels=2, rate="75%"), page


@pytest.mark.parametrize("plotly", [True, False])
def test_a_bar_opens_as_many_failures_as_it_counts(built, visit, plotly):
    tab = visit(built(staircase()))
    if not plotly:
        tab.context.add_init_script("Object.defineProperty(navigator.connection, 'saveData', {value: true})")
    for figure, bar, expected in ((0, 1, 24), (0, 3, 40), (1, -1, 8)):
        page = tab.open("index.html#levels")
        chart = page.locator("#levels figure").nth(figure)
        chart.scroll_into_view_if_needed()
        chart.locator(".trace.bars:first-child .point" if plotly else "a.bar.grey").nth(bar).click(force=True)
        page.wait_for_url("**/failures/**")
        assert counted(page) == expected


def test_the_keyboard_reaches_each_count(built, visit):
    page = visit(built(staircase())).open()
    page.locator("#levels summary").press("Enter")
    links = page.locator("#levels tbody a")
    assert links.all_inner_texts() == ["24", "24", "32", "40", "48", "8"]
    links.first.press("Enter")
    page.wait_for_url("**/failures/**")
    assert counted(page) == 24
