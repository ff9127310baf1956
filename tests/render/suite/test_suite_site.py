"""A site of several benchmarks, and the commands that read one."""

import json
import re
import shutil
from urllib.parse import unquote

import polars as pl
import pytest

import sitegen as api
from sitegen.config import Config
from tests.support.browser import axe_findings, broken_links, sideways_scroll
from tests.support.cli import files_of, read_report, sitegen
from tests.support.tables import grid, save, words_of
from tests.support.wording import says, wording

SETTINGS = """
title = "Autumn"
introduction = "About the site."
resamples = 200
split_by = "benchmark"
base_url = "https://example.org/x"
repository = "https://github.com/owner/results"
families.shared.publish_text = true
[benchmarks.sums]
name = "Sums <b>"
description = "About the sums."
[benchmarks.held]
publish_text = false
"""


def run(passes, items=40):
    return "P " * passes + "F/FFF " * (items - passes)


def benchmark(name, **models):
    text = {part: pl.format(f"{name}-{part}-{{}}", "item_id") for part in ("prompt", "expected", "response")}
    return grid(**models).with_columns(benchmark=pl.lit(name), family=pl.lit("shared"), **text)


def results(strong_sums=36):
    return pl.concat(
        [
            benchmark("sums", strong=run(strong_sums), weak=run(10), absent=run(20)),
            benchmark("held", strong=run(20), weak=run(22)),
            benchmark("easy", strong=run(39), weak=run(39), absent=run(39)),
        ]
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = save(results(), tmp_path_factory.mktemp("suite") / "results", SETTINGS)
    done = sitegen("build", folder, "--out", folder.parent / "site")
    assert re.search("2 of 3 .*'strong'", done.stdout)
    return folder.parent / "site"


def test_each_report_has_the_figures_that_it_has_alone(site):
    for name in ("sums", "held", "easy"):
        config = Config(title="Autumn", resamples=200, publish_text=name != "held")
        alone = api.load(results().filter(benchmark=name), config=config)
        assert read_report(site / "benchmarks" / name) == api.analyse(alone).to_dict()


def test_what_is_shared_is_written_once_and_every_link_leads_somewhere(site):
    assert broken_links(site) == []
    assert [path.parent.name for path in site.rglob("site.css")] == ["assets"]
    assert [path.parent for path in site.rglob("404.html")] == [site]
    assert 'href="https://example.org/x/"' in (site / "404.html").read_text("utf-8")
    sitemap = (site / "sitemap.xml").read_text("utf-8")
    for page in ("", "models/weak/", "benchmarks/sums/models/weak/"):
        assert f"<loc>https://example.org/x/{page}</loc>" in sitemap


def test_the_overview_gives_the_verdict_the_gaps_and_what_the_lead_rests_on(site):
    said = words_of(site / "index.html")
    assert says(said, "suite.verdict.winner", models="strong") and says(
        said, "verdict.reason.winner", figure="79.2%", other="59.2%"
    )
    assert says(
        said,
        "suite.without",
        benchmark="Sums <b>",
        outcome=wording("verdict.outcome.tie", models=["weak", "strong"]),
    )
    assert says(said, "suite.saturated.one", benchmark="easy", n=3)
    tied, not_run, second = (wording(f"suite.grid.{key}", rank=2) for key in ("ties", "not_run", "rank"))
    assert f"absent {wording('board.unranked')} 97.5% {tied} {not_run} 50.0% {second}" in said
    assert "About the site." in said and "About the sums." not in said
    sums = words_of(site / "benchmarks/sums/index.html")
    assert "Autumn: Sums <b>" in sums and "About the sums." in sums and "About the site." not in sums


def test_a_models_page_has_its_card_from_each_benchmark_and_disputes_name_theirs(site):
    page = site / "models/weak/index.html"
    assert says(words_of(page), "suite.standing.ranked", rank=2, n=2) and "sums-prompt-q010" in words_of(page)
    assert page.read_text("utf-8").count('<article class="card') == 1  # elsewhere, all fail what it fails
    assert says(words_of(site / "models/absent/index.html"), "suite.standing.not_run", benchmarks="held")
    dispute = unquote(re.search(r'issues/new\?title=%5Bsums[^"]+', page.read_text("utf-8"))[0])
    assert "Benchmark: sums" in dispute and "https://example.org/x/benchmarks/sums/models/weak/" in dispute


def test_no_text_of_a_private_benchmark_is_anywhere_though_its_family_is_public(site):
    assert "q020" in words_of(site / "models/strong/index.html", "benchmark-2")
    for path, content in files_of(site).items():
        if path.endswith(".parquet"):
            content = pl.read_parquet(content).write_ndjson().encode()
        assert not re.search(rb"held-(prompt|expected|response)", content), path
    assert (
        json.loads((site / "benchmarks/held/models/strong/card.json").read_bytes())["card"]["prompt"] is None
    )


def test_the_reader_can_always_tell_where_they_are(site, visit):
    page = visit(site, width=360).open()
    here = page.locator(".benchmark-switch [aria-current]")
    assert (
        here.inner_text() == wording("suite.all") and not sideways_scroll(page) and axe_findings(page) == []
    )
    page.click(".benchmark-grid a[href*='sums/models/weak']")
    assert here.inner_text() == "Sums <b>"
    page.get_by_text(wording("suite.model_across")).click()
    assert (
        here.inner_text() == wording("suite.all") and not sideways_scroll(page) and axe_findings(page) == []
    )
    assert page.locator(".masthead [aria-current]").all_inner_texts() == [wording("suite.all"), "Models"]
    page = visit(site).open("benchmarks/sums/compare/index.html")
    page.wait_for_selector("#differences:not([hidden])")
    assert sorted(page.locator("#choose-a option").all_inner_texts()) == ["absent", "strong", "weak"]


def test_card_gives_one_for_each_benchmark_from_the_site_its_address_or_the_results(site, serve):
    def cards(source):
        return json.loads(sitegen("card", "absent", "--from", source, "--format", "json").stdout)

    found = cards(site)
    assert [(card["benchmark"], card["standing"]["pass_rate"]) for card in found] == [
        ("easy", 0.975),
        ("sums", 0.5),
    ]
    assert cards(serve(site) + "models/weak/") == cards(site.parent / "results") == found
    assert cards(site / "benchmarks/sums") | {"benchmark": "sums"} == found[1]
    assert "strong · Autumn: held" in sitegen("card", "strong", "--from", site).stdout


def test_diff_compares_each_benchmark_and_the_overall_board(site, tmp_path):
    sitegen("diff", site, site.parent / "results", "--fail-on-worse", "--fail-on-new")
    changed = results(strong_sums=9).with_columns(pl.col("benchmark").replace("easy", "other"))
    new = save(changed, tmp_path / "new", SETTINGS)
    done = sitegen("diff", site, new, "--fail-on-worse", ok=False)
    assert "Worse beyond chance on 'sums': 'strong'." in done.stderr
    assert "leaves them out: 'easy'" in done.stderr
    assert "79.2% → 56.7%" in done.stdout
    found = api.diff(site, new)
    assert found.worse == ["strong"] and "held-prompt" not in found.to_markdown()
    assert found.to_dict()["leaders"] == {"old": ["strong"], "new": ["strong", "weak"]}
    assert list(found.to_dict()["benchmarks"]) == ["held", "sums"]
    assert "one benchmark's folder" in sitegen("diff", site / "benchmarks/sums", new, ok=False).stderr


def test_a_built_site_among_the_results_is_not_read(site, tmp_path):
    folder = save(results(), tmp_path / "results", SETTINGS)
    shutil.copytree(site, folder / "site")
    assert not any(notice.warning and "site" in notice.text for notice in api.load(folder).notices)


def test_the_budget_for_text_is_the_whole_sites(tmp_path):
    def text(name):
        words = (pl.format("{} {} {}", "model", "item_id", pl.lit(n)).hash().cast(str) for n in range(1000))
        return benchmark(name, a=run(5, 30), b=run(10, 30)).with_columns(response=pl.concat_str(words))

    def kept(table):
        settings = {"text_budget_mb": 1, "resamples": 100, "split_by": "benchmark"}
        out = api.build(table, config=settings, out=tmp_path / "site", language="zh").out
        assert says(words_of(out / "index.html"), "suite.grid.overall", "zh")
        files = out.glob("benchmarks/*/models/*/failures.parquet")
        return [pl.read_parquet(file)["response"].str.len_bytes().sum() for file in files]

    sizes = kept(pl.concat([text("one"), text("two")]))
    assert len(sizes) == 4 and min(sizes) > 100_000 and sum(sizes) < 700_000  # two thirds are the vendors'


def test_the_sitemap_has_every_page_and_each_part_its_navigation(site):
    mapped = re.findall(r"<loc>https://example.org/x/(.*?)</loc>", (site / "sitemap.xml").read_text("utf-8"))
    pages = [page.relative_to(site).as_posix() for page in site.rglob("index.html")]
    assert sorted(f"{folder}index.html" for folder in mapped) == sorted(pages)

    def navigation(folder):
        source = re.search(r"<nav.*?</nav>", (site / folder / "index.html").read_text("utf-8"), re.S)[0]
        return re.findall(r'<a href="(\w*)/?index.html"', source)

    assert navigation("") == ["", "models", "method", "data"]
    assert navigation("benchmarks/sums") == ["", "models", "failures", "compare", "method", "data"]
