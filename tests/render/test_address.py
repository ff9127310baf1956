"""What a site says of itself when the settings give it no title and no address."""

import re
import shlex

import polars as pl
import pytest

from tests.support.browser import serving
from tests.support.cli import ROOT, real_data, sitegen
from tests.support.tables import grid, save
from tests.support.wording import wording

UNKNOWN = wording("model.badge.address")
MODEL, METHOD = "benchmarks/sums/models/a/index.html", "benchmarks/sums/method/index.html"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("address")
    table = pl.concat(grid(a="P F", b="F P").with_columns(test=pl.lit(name)) for name in ("sums", "dates"))
    save(table, root / "results", 'split_by = "test"\ntitle = "LLMs & Sums"')
    sitegen("build", "--out", "Ann's $& site", cwd=root)
    return root / "Ann's $& site"


def command(page):
    return shlex.split(page.locator("#checking .snippet").first.inner_text())


def test_a_page_on_a_server_fills_in_its_address(site, visit):
    with serving(site, "/some/repo(1)/") as address:
        tab, root = visit(address), address.replace("(1)", "%281%29")
        page = tab.open(MODEL + "?x=1#checking")
        assert command(page) == ["sitegen", "card", "a", "--from", f"{root}benchmarks/sums/"]
        assert f"({root}benchmarks/sums/models/a/badge.svg)" in page.inner_text("#downloads .snippet")
        assert UNKNOWN not in page.inner_text("main")
        assert command(tab.open("models/a/"))[-1] == root
        cited = tab.open(METHOD).inner_text("#cite")
        assert cited.count(f"{root}benchmarks/sums/") == 2 and UNKNOWN not in cited
        assert r"title = {{LLMs \& Sums: sums}}," in cited
        assert tab.problems == []


def test_on_disk_the_command_names_the_folder_and_nothing_else_does(site, visit):
    tab = visit(site)
    typed = command(tab.open(MODEL))
    assert typed[-1] == f"{site.resolve()}/benchmarks/sums/"
    assert "q001" in sitegen(*typed[1:], cwd=site.parent).stdout
    assert wording("model.badge.replace", address=UNKNOWN) in tab.page.inner_text("#downloads")
    assert f"url = {{{UNKNOWN}/benchmarks/sums/}}" in tab.open(METHOD).inner_text("#cite")


def test_without_scripts_the_reader_is_told_what_to_fill_in(site, visit):
    tab = visit(site, javascript=False)
    for path, section in ((MODEL, "#checking"), (MODEL, "#downloads"), (METHOD, "#cite")):
        said = tab.open(path).inner_text(section)
        assert f"{UNKNOWN}/benchmarks/sums/" in said
        assert wording("model.badge.replace", address=UNKNOWN) in said


@pytest.mark.parametrize(
    ("name", "settings", "named"),
    [("GSM8K", "", True), ("GSM8K", "publish_text = false", False), ("/home/ann/test.jsonl", "", False)],
)
def test_a_report_without_a_title_names_its_one_benchmark(tmp_path, name, settings, named):
    save(grid(a="P F", b="F P").with_columns(dataset=pl.lit(name)), tmp_path / "results", settings)
    sitegen("build", cwd=tmp_path)
    title = re.findall("<title>(.*)</title>", (tmp_path / "site/index.html").read_text("utf-8"))[0]
    assert title == wording("site.title") + f": {name}" * named


def test_the_styles_have_the_prefixes_that_safari_needs():
    prefixed = "user-select|text-size-adjust|backdrop-filter|hyphens|line-clamp|box-decoration-break"
    for path in (ROOT / "assets").glob("*.css"):
        for rule in path.read_text("utf-8").split("}"):
            for name in re.findall(rf"[\s;{{]({prefixed}):", rule):
                assert f"-webkit-{name}:" in rule, path.name


@pytest.mark.parametrize(("logs", "name"), [("lm-eval/gsm8k", ": gsm8k"), ("promptfoo/llmmath", "")])
def test_a_logs_task_is_a_benchmark_and_its_harness_is_none(tmp_path, logs, name):
    sitegen("build", real_data("harness-logs") / logs, cwd=tmp_path)
    assert f"<title>{wording('site.title')}{name}</title>" in (tmp_path / "site/index.html").read_text(
        "utf-8"
    )
