"""The overview of a field with gaps: its estimates, its search and sorting, and its downloads."""

import re
import shlex

import polars as pl
import pytest

from tests.analysis.test_estimates import results
from tests.support.browser import PHONE, axe_findings, broken_links, sideways_scroll
from tests.support.cli import sitegen
from tests.support.tables import grid, save, words_of
from tests.support.wording import says, wording

SETTINGS = 'resamples = 100\nsplit_by = "benchmark"\nsimulated = true\n'
BOARD, GRID = ".board tbody tr:visible", ".benchmark-grid tbody tr:visible"
FILLED = wording("suite.estimate.filled", benchmarks="easy")


def built(table, folder):
    sitegen("build", save(table, folder / "results", SETTINGS), "--out", folder / "site")
    return folder / "site"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    strengths = [at / 4 - 1.5 for at in range(13)]
    table = results(strengths, gapbest=(2.5, "middle", "hard"), gapsparse=(0.1, "easy"))
    return built(table, tmp_path_factory.mktemp("gaps"))


def names(page, rows):
    return page.locator(f"{rows} th .name").all_inner_texts()


def test_the_search_finds_every_model_in_both_tables_and_an_estimate_is_hollow(site, visit):
    page = visit(site).open("index.html?name=gap")
    assert names(page, BOARD) == names(page, GRID) == ["gapbest", "gapsparse"]
    best, sparse = page.locator(BOARD).all()
    assert FILLED in best.inner_text() and "≈" in best.inner_text() and "%" not in sparse.inner_text()
    assert not re.search(r"\d", best.locator(".rank").inner_text()) and axe_findings(page) == []
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert best.locator(".interval i").evaluate("dot => getComputedStyle(dot).backgroundColor") == paper
    page.fill("input[name=name]", "m1")
    assert names(page, BOARD) == names(page, GRID) == ["m12", "m11", "m10", "m1"]
    page.fill("input[name=name]", "")
    assert len(names(page, BOARD)) == 15 and names(page, GRID)[10:] == ["gapbest"]


def test_the_grid_sorts_all_its_rows_and_never_puts_an_estimate_first_overall(site, visit):
    page = visit(site).open()
    page.locator(".benchmark-grid").get_by_role("button", name="hard").click()
    assert names(page, GRID) == ["gapbest", *(f"m{at}" for at in range(12, -1, -1)), "gapsparse"]
    page.click(".benchmark-grid th.total button")
    assert names(page, GRID)[0] == "m12"


def test_the_verdict_names_an_estimate_that_rivals_the_leader_and_the_benchmark_that_it_leads(site):
    assert says(words_of(site / "index.html", "verdict"), "suite.estimate.rival", model="gapbest")
    assert re.search(r"gapbest \( ?(middle|hard) ?\)", words_of(site / "index.html", "leaderboard"))


def test_a_phone_shows_the_whole_overall_column(site, visit):
    page = visit(site, width=PHONE).open()
    box = page.locator(".benchmark-grid th.total").bounding_box()
    assert box["x"] + box["width"] <= PHONE - 16 and not sideways_scroll(page)


def test_a_models_page_has_its_estimate_downloads_a_command_and_one_left_edge(site, visit):
    page = visit(site).open("models/gapbest/index.html")
    assert FILLED in page.inner_text(".board .estimated") and page.locator("#downloads a").count() == 12
    edges = page.locator("main > :is(header, section) > *").evaluate_all(
        "parts => parts.map(part => part.getBoundingClientRect().left)"
    )
    assert len(set(edges)) == 1
    _, *command, _ = shlex.split(page.locator("#checking .snippet").first.inner_text())
    assert "hard" in sitegen(*command, site).stdout


def test_every_export_marks_the_estimate_and_the_data_page_lists_them(site):
    assert broken_links(site) == []
    for name in ("leaderboard.md", "leaderboard.tex", "leaderboard.svg", "benchmarks.md", "benchmarks.tex"):
        text = (site / "data" / name).read_text("utf-8")
        assert FILLED in text and re.search(r"(≈|approx\$)8\d\.\d", text) and "gapsparse" in text, name
    assert pl.read_csv(site / "data/estimates.csv")[["model", "filled"]].rows() == [("gapbest", "easy")]
    assert pl.read_csv(site / "data/leaderboard.csv")["pass_rate"].count() == 13
    assert pl.read_csv(site / "data/benchmarks.csv").height == 13 * 3 + 3
    listed = words_of(site / "data/index.html")
    assert all(
        file.name in listed for file in (site / "data").iterdir() if file.suffix not in (".html", ".js")
    )


def test_cells_rank_by_their_figure_and_a_tie_near_the_top_is_called_crowded(tmp_path, visit):
    # slips fails fewer items than steady, but ones that all the others pass.
    mixed = grid(
        top="P " * 60,
        slips="F " * 14 + "P " * 46,
        steady="P " * 44 + "F " * 16,
        low="P " * 30 + "F " * 30,
    )
    easy = grid(**dict.fromkeys(["top", "slips", "steady", "low"], "P " * 48 + "F " * 2))
    table = pl.concat([mixed.with_columns(benchmark=pl.lit("a")), easy.with_columns(benchmark=pl.lit("b"))])
    site = built(table, tmp_path)
    cells = pl.read_csv(site / "data/benchmarks.csv").filter(benchmark="a")
    assert cells["rank"].to_list() == [1, 3, 2, 4] and cells["result_rank"].to_list() == [1, 2, 3, 4]
    page = visit(site).open()
    printed = page.locator(f"{GRID} > :nth-child(3) small").all_inner_texts()
    assert printed[1:] == [wording("suite.grid.rank", rank=rank) for rank in (2, 3, 4)]
    assert says(words_of(site / "index.html"), "suite.saturated.one", benchmark="b", n=4)


def test_every_table_of_simulated_results_says_so(site):
    tables = list(site.glob("**/data/*.csv"))
    assert site / "data/estimates.csv" in tables
    assert all(pl.read_csv(table, infer_schema=False)["simulated"].is_in(["true"]).all() for table in tables)
