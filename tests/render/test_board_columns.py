"""The columns that `board_columns` adds, and the leaderboard as a reader narrows, sorts and saves it."""

import json
import random
import re
from itertools import combinations
from statistics import mean
from xml.etree import ElementTree

import polars as pl
import pytest
from PIL import Image

import sitegen as api
from tests.support.browser import PHONE, axe_findings, sideways_scroll
from tests.support.cli import real_data
from tests.support.tables import grid, save
from tests.support.wording import wording

SIZES = """model,Size,submitted by,secret
a,1.5T,<b>Zed</b>,hush-hush
b,70B,Amy & Co,hush-hush
c,7b,,hush-hush
d,undisclosed,Bob,hush-hush
"""


def columns_of(table, *names, **settings):
    loaded = api.load(table, config={"board_columns": list(names), "resamples": 100, **settings})
    return api.analyse(loaded).to_dict()["board_columns"]


def shown(page):
    return "".join(page.locator("#leaderboard tbody tr:visible .name").all_inner_texts())


def saved(page, label, folder):
    with page.expect_download() as download:
        page.locator("#leaderboard .save-as").get_by_text(label).click()
    download.value.save_as(file := folder / download.value.suggested_filename)
    return file


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    words = {"a": "PP " * 20, "b": "PP PF " * 10, "c": "PF FF " * 10, "d": "P F F F F " * 4, "e": "PP " * 2}
    table = grid(**words).with_columns(level=pl.col("item_id").str.tail(1).cast(int) % 2 + 1, cost=0.25)
    settings = 'resamples = 100\nboard_columns = ["level", "pass^2", "cost", "size", "submitted_by"]\n'
    results = save(table, tmp_path_factory.mktemp("columns") / "results", settings + "[models.e]\nsize = 70")
    (results / "models.csv").write_text(SIZES)
    return api.build(results, out=results.parent / "site").out


@pytest.mark.parametrize("seed", range(3))
def test_any_and_all_of_k_are_those_of_every_choice_of_attempts(seed):
    draw = random.Random(seed)
    runs = ["".join(draw.choices("PF", k=draw.randint(3, 5))) for _ in range(12)]
    # Only one of the three models ran the last item, so it is not scored.
    table = grid(many=" ".join([*runs, "FFF"]), once="P " * 12, stray="PPP " + "P " * 11)
    found = columns_of(table, "pass@3", "pass^3")
    for name, rule in (("pass@3", any), ("pass^3", all)):
        chances = (mean(rule(x == "P" for x in some) for some in combinations(run, 3)) for run in runs)
        assert found[name] == {"many": pytest.approx(mean(chances))}


def test_tau_bench_shows_its_published_figures():
    found = columns_of(real_data("tau-bench") / "tau1", *(f"pass^{k}" for k in range(1, 5)))
    assert [round(column["gpt-4o"], 3) for column in found.values()] == [0.42, 0.273, 0.22, 0.2]


def test_levels_of_partial_scores_are_mean_scores():
    table = pl.DataFrame(
        {"model": "m", "item_id": list("abcd"), "difficulty": ["easy", "easy", "hard", "hard"]}
    ).with_columns(score=pl.Series([1.0, 0.5, 0.5, 0.0]))
    assert columns_of(table, "level:easy", "level:3") == {"level:easy": {"m": 0.75}, "level:3": {"m": 0.25}}
    with pytest.raises(api.SitegenError, match="pass_threshold"):
        columns_of(table, "pass@1")


@pytest.mark.parametrize(
    ("name", "fix"),
    [
        ("levels", "Did you mean 'level'"),
        ("level", "column named level"),
        ("family:algebr", "Did you mean 'algebra'"),
        ("pass@2", "more attempts"),
        ("pass@0", "models.csv"),
        ("cost", "column named cost"),
        ("vendor", "models.csv"),
    ],
)
def test_a_name_that_nothing_fills_is_refused(name, fix):
    with pytest.raises(api.SitegenError, match=fix):
        columns_of(grid(a="P F").with_columns(family=pl.lit("algebra")), name)


@pytest.mark.parametrize(
    ("written", "meant"),
    [(["128k", "~1.8T"], [128e3, 1.8e12]), (["1,5B", "70亿"], [1.5e9, 7e9]), (["Team 1", "2"], None)],
)
def test_sizes_are_read_as_people_write_them(written, meant):
    models = {model: {"size": size} for model, size in zip("abc", [*written, "8x7B"], strict=True)}
    found = columns_of(grid(a="P", b="F", c="F"), "size", models=models)["size"]
    assert list(found.values()) == (meant or [*written, "8x7B"])


def test_a_key_that_no_board_names_is_still_a_slip():
    with pytest.raises(api.SitegenError, match=r"unknown key models\.a\.sise"):
        columns_of(grid(a="P F"), "size", models={"a": {"size": "7B", "sise": "7B"}})


def test_every_export_has_the_columns_and_no_file_has_the_others(site):
    found = json.loads((site / "data/report.json").read_text())["board_columns"]
    assert found["size"] == {"a": 1.5e12, "b": 7e10, "c": 7e9, "e": 70}
    table = pl.read_csv(site / "data/leaderboard.csv").select("model", *found)
    assert table.row(1) == ("b", 1, 0.5, 0.5, 0.25, 7e10, "Amy & Co")
    assert table.row(3) == ("d", 0.2, 0.2, None, 0.25, None, "Bob")
    for suffix in ("md", "tex", "svg"):
        text = (site / f"data/leaderboard.{suffix}").read_text()
        assert all(cell in text for cell in ("Level 2", "$0.25", "1.5T", "undisclosed", "Bob"))
        assert "<b>" not in text
    assert not any(b"hush-hush" in file.read_bytes() for file in site.rglob("*.*"))


def test_facts_sort_and_filter_as_numbers(site, visit):
    page = visit(site).open()
    for heading, order in (("Size", "abcde"), ("Size", "cbade"), ("Submitted by", "abdce")):
        page.get_by_role("button", name=heading).click()
        assert shown(page) == order
    assert not page.get_by_label(wording("board.filter.max")).is_visible()
    page.get_by_text(wording("board.filter.title")).click()
    page.get_by_label(wording("board.filter.max")).select_option(label="≤ 70B")
    assert (shown(page), page.evaluate("location.search")) == ("bce", "?size.max=70000000000")
    page.goto(page.url + "&size.min=8e9")
    assert shown(page) == "b"
    assert axe_findings(page) == []


def test_on_a_phone_they_open_under_the_row_and_sorting_opens_with_the_filters(site, visit):
    page = visit(site, width=PHONE).open()
    assert page.locator("td.added:visible").count() == 0
    page.locator(".more summary").nth(1).click()
    cells = ["100.0%", "50.0%", "50.0%", "$0.25", "70B", "Amy & Co"]
    assert [text.rstrip("†") for text in page.locator("td.added:visible").all_inner_texts()] == cells
    page.locator(".more summary").nth(1).click()
    assert page.locator("#leaderboard thead").bounding_box()["height"] < 50
    page.get_by_text(wording("board.filter.and_sort")).click()
    page.get_by_role("button", name="Size").click()
    assert page.locator("td.added:visible").all_inner_texts() == ["1.5T", "70B", "7b", "undisclosed", "70"]
    assert (sideways_scroll(page), axe_findings(page)) == (0, [])


def test_save_as_keeps_the_measure_the_filter_and_the_order(sample_site, visit, serve, tmp_path):
    page = visit(serve(sample_site)).open()
    assert saved(page, "PNG", tmp_path).read_bytes() == (sample_site / "data/leaderboard.png").read_bytes()
    page = visit(sample_site).open()
    page.locator(".switch").get_by_text(wording("measure.pass_rate.name")).click()
    page.get_by_text(wording("board.filter.title")).click()
    page.get_by_label(wording("board.open")).check()
    page.get_by_role("button", name=wording("term.model"), exact=True).click()
    rows = [("vole-32b", "90.9"), ("newt-8b", "81.7"), ("marten-70b", "92.8")]
    for label in ("Markdown", "LaTeX"):
        text = saved(page, label, tmp_path).read_text()
        assert re.findall(r"/(\w+-\w+)\S* [|&] ([\d.]+)", text) == rows
    table = pl.read_csv(saved(page, "CSV", tmp_path)).filter("simulated")
    assert [(row["model"].split("/")[1], f"{100 * row['pass_rate']:.1f}") for row in table.to_dicts()] == rows
    svg = ElementTree.parse(saved(page, "SVG", tmp_path)).getroot()
    strips = [(strip, " ".join(strip.itertext())) for strip in svg.findall("{*}g")]
    drawn = [(strip, found) for strip, text in strips if (found := re.search(r"([\d.]+)% \w+/(\S+)$", text))]
    assert [(found[2], found[1]) for _, found in drawn] == rows
    tops = [int(strip.get("data-top")) + int(strip.get("transform")[12:-1]) for strip, _ in drawn]
    assert tops[2] - tops[1] == tops[1] - tops[0] > 0
    picture = Image.open(saved(page, "PNG", tmp_path))
    assert f"0 0 {picture.width} {picture.height}" == svg.get("viewBox")
    assert picture.convert("L").getextrema()[0] < 50


def test_a_benchmark_has_its_own_list_and_the_overview_has_the_facts(built, visit, tmp_path):
    tables = {"x": grid(a="PP PF", b="FF PF", c="PP PP"), "y": grid(a="P P", b="F P")}
    table = pl.concat(part.with_columns(benchmark=pl.lit(name)) for name, part in tables.items())
    settings = """split_by = "benchmark"
        board_columns = ["pass@1", "size"]
        benchmarks.x.board_columns = ["pass^2"]
        models = { a = { size = "70B" }, b = { size = "7B" }, c = { size = "8B" } }"""
    site = built(table, settings)
    files = ("data/suite.json", "benchmarks/x/data/report.json", "benchmarks/y/data/report.json")
    found = [list(json.loads((site / file).read_text())["board_columns"]) for file in files]
    assert found == [["size"], ["pass^2"], ["pass@1", "size"]]
    page = visit(site).open("index.html?size.max=1e10")
    assert shown(page) == "bc"
    assert pl.read_csv(saved(page, "CSV", tmp_path))["model", "size"].rows() == [("b", 7e9), ("c", 8e9)]


def test_after_going_back_the_page_agrees_with_its_address(sample_site, visit):
    page = visit(sample_site).open()
    before = shown(page), page.locator(".views input:checked").input_value()
    page.locator(".contents a").first.click()
    page.locator(".switch").get_by_text(wording("measure.pass_rate.name")).click()
    page.get_by_text(wording("board.filter.title")).click()
    page.get_by_label(wording("board.open")).check()
    page.locator(".views label").last.click()
    page.go_back()
    page.wait_for_selector(".board-view[data-by=score]:not(.filtered)")
    page.wait_for_selector(f".views input[value={before[1]}]:checked", state="attached")
    assert (shown(page), page.evaluate("location.search")) == (before[0], "")
    page.go_forward()
    page.wait_for_selector(".board-view[data-by=pass_rate].filtered")


def test_the_plot_has_the_room_and_keeps_clear_of_the_headings(sample_site, visit):
    page = visit(sample_site).open()
    table, plot, title, tick, heading = (
        page.locator(f"#leaderboard {part}").last.bounding_box()
        for part in ("table", ".interval", ".axis-title", ".ticks span", "th.result button")
    )
    assert plot["width"] > 0.38 * table["width"]
    assert max(box["x"] + box["width"] for box in (title, tick)) + 12 < heading["x"]


def test_a_folded_board_shows_every_leader(built, visit):
    tied = {f"t{n}": "P " * 30 for n in range(11)}
    page = visit(built(grid(**tied, **{f"w{n}": "P F " * 15 for n in range(5)}))).open()
    assert shown(page) == "".join(sorted(tied))
