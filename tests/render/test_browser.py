"""The report in a real browser."""

import polars as pl
import pytest

import sitegen as api
from tests.support.browser import DESK, PHONE, axe_findings, sideways_scroll
from tests.support.cli import read_report
from tests.support.tables import grid
from tests.support.wording import says, wording

PAGES = ["index.html", "models/index.html", "method/index.html", "health/index.html", "404.html"]


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")


@pytest.mark.parametrize(("width", "dark", "served"), [(PHONE, True, False), (DESK, False, True)])
def test_pages_are_accessible_and_fit(sample_site, visit, serve, width, dark, served):
    tab = visit(serve(sample_site) if served else sample_site, width=width, dark=dark)
    for path in PAGES:
        page = tab.open(path)
        unfold(page)
        assert (path, sideways_scroll(page), axe_findings(page)) == (path, 0, [])


def test_real_results_in_chinese_on_a_phone(real_site, visit):
    page = visit(real_site("reasoning-gym-small", "zh"), width=PHONE).open()
    unfold(page)
    assert page.get_attribute("html", "lang") == "zh-Hans"
    assert (sideways_scroll(page), axe_findings(page)) == (0, [])


LINES_OF_WORDS = """(pattern) => {
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT), lines = [];
  while (texts.nextNode()) {
    if (!texts.currentNode.parentElement.closest("table")) continue;
    for (const word of texts.currentNode.data.matchAll(new RegExp(pattern, "g"))) {
      const range = document.createRange();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      lines.push(new Set([...range.getClientRects()].filter((box) => box.width).map((box) => box.top)).size);
    }
  }
  return lines;
}"""


@pytest.mark.parametrize(
    ("path", "section"),
    [("index.html", "#choices"), ("compare/index.html", "#comparison"), ("health/index.html", "#keys")],
)
def test_on_a_phone_names_and_keys_wrap_between_words(tmp_path, visit, path, section):
    names = [f"lanternfish/lanternfish-{size}" for size in "abc"]
    rows = grid(**{name: "F " * (n + 1) + "P " * (11 - n) for n, name in enumerate(names)}).with_columns(
        expected=pl.lit("undetermined outcome"),
        answer=pl.when("passed").then(pl.lit("undetermined outcome")).otherwise(pl.lit("overdetermined")),
        item_id="a-rather-long-name-" + pl.col("item_id"),
    )
    api.build(rows, out=tmp_path)
    page = visit(tmp_path, width=PHONE).open(path)
    unfold(page)
    page.wait_for_selector(f"{section} table")
    assert max(page.evaluate(LINES_OF_WORDS, "lanternfish|[a-z]+determined")) == 1


def test_every_figure_is_there_without_javascript(sample_site, visit):
    report, page = read_report(sample_site), visit(sample_site, javascript=False, width=PHONE).open()
    for standing, row in zip(report["leaderboard"], page.locator("#leaderboard tbody tr").all(), strict=True):
        assert standing["model"] in row.inner_text() and f"{standing['score']:.3f}" in row.inner_text()
    assert page.locator("#leaderboard .interval").first.bounding_box()["width"] > 100
    assert page.locator("#matrix .dots i").count() == report["counts"]["confirmed"]
    labels = page.locator("#levels figure").nth(1).locator(".label").all_text_contents()
    assert labels == [str(report["levels"].get(str(level), 0)) for level in range(1, 16)]
    assert page.locator("#levels .bar").first.is_visible() and page.locator("#grading polyline").count() == 6
    assert not page.locator("#puzzle .response").is_visible()
    page.click("#puzzle summary")
    assert page.locator("#puzzle .response").is_visible()


def test_plotly_loads_late_and_filters(sample_site, visit):
    tab = visit(sample_site)
    page = tab.open()
    assert not any("plotly" in address for address in tab.requests)
    figure = page.locator("#levels figure").first
    figure.scroll_into_view_if_needed()
    figure.locator(".legend button").last.wait_for()
    assert (
        figure.locator(".trace.bars").count() == 2 and not figure.locator(".plot .y-tick").first.is_visible()
    )
    figure.locator(".legend button").last.click()
    figure.locator(".trace.bars").nth(1).wait_for(state="detached")
    assert sum("plotly" in address for address in tab.requests) == 1


def test_the_leaderboard_sorts_by_keyboard_and_keeps_unranked_models_below(tmp_path, visit):
    api.build(grid(b="P " * 20, c="P F " * 10, a="F F P P F " * 4, d="P P"), out=tmp_path)
    page = visit(tmp_path).open()

    def order_after(heading):
        page.locator("#leaderboard thead").get_by_role("button", name=heading).press("Enter")
        return "".join(page.locator("#leaderboard tbody .model > a").all_inner_texts())

    assert [
        order_after(name)
        for name in ("Model", "Model", wording("measure.pass_rate.name"), wording("measure.pass_rate.name"))
    ] == [
        "abcd",
        "cbad",
        "bcad",
        "acbd",
    ]


def test_names_and_responses_stay_text(tmp_path, visit):
    markup = '</script><img src=x onerror="document.title=1"><b id=made>**{{7*7}}**</b>'
    table = grid(a="F/FFF L/LLL P", b="P P F/FFF").with_columns(
        *((pl.lit(markup) + pl.col(name)).alias(name) for name in ("model", "item_id")),
        **dict.fromkeys(("family", "prompt", "response", "reason"), pl.lit(markup + "w" * 200)),
        level=1,
    )
    api.build(table, out=tmp_path)
    tab = visit(tmp_path, width=PHONE)
    for path in reversed(PAGES):
        page = tab.open(path)
        unfold(page)
        assert (path, page.locator("#made, main img").count(), sideways_scroll(page)) == (path, 0, 0)
    assert page.locator("#horizons .more .response").first.inner_text() == markup + "w" * 200
    page.locator("#grading figure").scroll_into_view_if_needed()
    assert "<" in page.locator("#grading .annotation-text").first.text_content()
    assert page.locator("#made, main img").count() == 0


@pytest.mark.parametrize("missing", ["leaderboard/", "models/gone/", "a/b/c.html"])
def test_the_404_page_finds_its_way_home(sample_site, visit, serve, missing):
    tab = visit(serve(sample_site))
    tab.page.route(tab.root + missing, lambda route: route.fulfill(path=sample_site / "404.html"))
    tab.open(missing).wait_for_selector(f"#home[href='{tab.root}index.html']")
    assert all("404" in problem for problem in tab.problems)  # the folders in which it looked first
    tab.problems.clear()


def test_a_large_field_stays_readable_and_says_what_was_cut(tmp_path, visit):
    models = {f"m{n:03}": "F/FF " * (n % 7 + 1) + "P " * (19 - n % 7) for n in range(104)}
    api.build(grid(**models).with_columns(family=pl.col("item_id")), out=tmp_path)
    page = visit(tmp_path).open()
    assert page.locator("#leaderboard tbody tr").count() == 100
    assert says(page.inner_text("#leaderboard"), "front.more_models", n=4)
    assert says(page.inner_text("#horizons"), "horizons.cut", n=64)
    assert page.locator("#matrix .scroll").last.bounding_box()["height"] < 1300
    assert sideways_scroll(page) == 0


@pytest.mark.parametrize("path", ["models/brackwater--otter-2/index.html", "health/index.html"])
def test_every_section_starts_at_the_same_margin_on_a_phone(sample_site, visit, path):
    page = visit(sample_site, width=PHONE).open(path)
    edges = page.eval_on_selector_all(
        "main > section > h2", "all => all.map(h => h.getBoundingClientRect().left)"
    )
    assert len(edges) > 1 and len(set(edges)) == 1
