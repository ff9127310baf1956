"""What the pages say, on results whose right answers are known."""

import datetime
import json
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import sitegen
from sitegen.config import Config, ModelFacts
from tests.support.browser import broken_links
from tests.support.cli import read_report, real_data
from tests.support.known_curves import runs_on_curve
from tests.support.sections import table, timed
from tests.support.tables import grid, save, words_of
from tests.support.wording import says, wording

TIME, COST, LONG = (f"ceiling/{section}/index.html" for section in ("time-horizon", "cost", "long-tasks"))
FALLING = {1: "PPPP", 4: "PPPF", 16: "PPFF", 64: "PFFF", 256: "FFFF"}  # symmetric about 16 minutes


@pytest.fixture
def build(tmp_path):
    def run(rows, language="en", **settings):
        results = rows if isinstance(rows, pl.DataFrame) else table(rows)
        config = Config(repeats="main", resamples=200, **settings)
        return sitegen.build(results, out=tmp_path / language, config=config, language=language).out

    return run


def page_of(site, model):
    return site / read_report(site)["pages"][model] / "index.html"


def test_without_the_columns_there_is_no_trace_and_no_code_is_loaded(tmp_path):
    save(grid(a="P F P", b="F F P"), tmp_path / "results")
    script = "import sitegen, sys; sitegen.build('results'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "sitegen.render.sections" in loaded
    assert not re.search(
        r"analysis.(time_horizon|long_tasks)|sections.(time_horizon|cost|long_tasks)", loaded
    )
    assert not (tmp_path / "site/ceiling").exists()
    for page in (tmp_path / "site").rglob("index.html"):
        assert not re.search('ceiling/|id="(time-horizon|cost|long-tasks)"', page.read_text("utf-8"))


def test_the_example_switches_on_every_part_and_its_planted_doubling_time_comes_back(example):
    site = example / "site"
    parts = {
        "index.html": "time-horizon cost long-tasks",
        page_of(site, "sim-birch-2"): "time-horizon cost long-tasks",
        TIME: "horizons curves fragility trend floor calculator",
        COST: "cost tokens seconds retries format",
        LONG: "solved grid hidden patches stops modes progress contamination",
    }
    for page, ids in parts.items():
        assert ids in " ".join(re.findall('<section id="(.*?)"', (site / page).read_text("utf-8")))
    assert read_report(site)["time_horizon_trend"]["doubling"]["days"] == pytest.approx(180, rel=0.1)
    assert says(
        words_of(site / TIME, "trend"), "time.trend.finding", start="January 2024", end="December 2025"
    )
    assert says(words_of(site / LONG, "hidden"), "hidden.finding", model="sim-birch-2")
    assert says(
        words_of(site / LONG, "progress"), "progress.budgets_differ", least="2M tokens", most="8M tokens"
    )
    assert says(words_of(site / LONG), "contamination.finding", n=10, model="sim-cedar-open")
    assert [link for link in broken_links(site) if "ceiling/" in link] == []


def test_the_examples_tables_hold_what_its_rows_add_up_to(example):
    runs = pl.read_parquet(example / "results/agents.parquet").filter(model="sim-birch-2")
    solved, cost = runs["passed"].sum(), runs["cost"].sum()
    assert f"sim-birch-2 ${cost / solved:.2f} ${cost / 200:.2f}" in words_of(example / "site" / COST, "cost")
    every, some = runs.group_by("item_id").agg(a=pl.all("passed"), b=pl.any("passed"))["a", "b"].sum().row(0)
    text = words_of(page_of(example / "site", "sim-birch-2"))
    at_5 = re.search(r" 5 ([\d.]+)% ([\d.]+)%", text[text.index("Tries (k)") :])
    assert (float(at_5[1]), float(at_5[2])) == (some * 2.5, every * 2.5)
    assert says(text, "solved.own_tests", n=some, of=40)


def test_a_model_without_a_cost_is_never_shown_as_free(example):
    money = words_of(example / "site" / COST, "cost")
    assert "sim-cedar-open" not in money and says(money, "cost.missing", n=1)
    assert "$" not in words_of(page_of(example / "site", "sim-cedar-open"), "cost")


def test_no_english_is_left_in_chinese(chinese_example):
    for page in (TIME, COST):
        text = re.sub(r"sim-[\w-]+", "", words_of(chinese_example / page), flags=re.ASCII)
        names = {"token", "pass", "sitegen", "javascript", "svg", "png"}
        assert set(re.findall("[a-z]{3,}", text.lower())) <= names


def test_weirdml_is_within_a_percent_of_the_independent_fit(real_site):
    site = real_site("weirdml")
    expected = json.loads((real_data("weirdml") / "expected.json").read_text("utf-8"))["time_horizons"]
    found = read_report(site)["time_horizons"]
    assert len(expected) == 10
    for model, horizons in expected.items():
        assert {rate: found[model][rate] for rate in horizons} == pytest.approx(horizons, rel=0.01)
    assert says(words_of(site / TIME), "time.half.within", length="36 hours") and says(
        words_of(site / TIME), "time.most.within", length="16 hours"
    )


def test_swe_bench_has_a_model_without_a_horizon_and_crossings_below_its_shortest_task(real_site):
    site = real_site("swe-bench-verified")
    text = words_of(site / TIME, "horizons")
    assert says(text, "time.why.does_not_fall", passes=1, attempts=500)
    assert says(words_of(site / TIME, "curves"), "time.curves.weighted")  # they do not add up to the total
    assert "gpt-oss-20b" + f" {wording('time.below', length='3.9 min')}" * 2 in text
    assert not re.search(r"\d s\b|years", text)
    assert says(
        words_of(site / "index.html", "cost"),
        "cost.unquoted.few_passes",
        models="Qwen/Qwen2.5-Coder-32B-Instruct",
        n=10,
    )


@pytest.mark.parametrize(
    ("record", "key", "figures"),
    [
        (FALLING, "time.half.within", {"model": "a", "length": "16 minutes"}),
        ({1: "PP", 90: "PP"}, "time.unbeaten", {"model": "a", "longest": "1.5 hours"}),
        ({1: "FF", 8: "FF"}, "time.why.all_failed", {}),
        ({0.5: "PF"}, "time.why.one_length", {"longest": "30 seconds"}),
        ({1: "PFF", 8: "PPF"}, "time.why.does_not_fall", {"passes": 3, "attempts": 6}),
        ({1: "P", 2: "P", 32: "F", 64: "F"}, "time.cliff", {"models": "a"}),
        ({1: "P" * 40 + "F", 8: "P" * 39 + "F"}, "time.half.above", {"length": "8.0 minutes"}),
        ({2: "F" * 39 + "P", 8: "F" * 40 + "P"}, "time.half.below", {"length": "2.0 minutes"}),
    ],
)
def test_each_kind_of_record_is_a_sentence(build, record, key, figures):
    site = build(timed("a", record))
    of_model = words_of(page_of(site, "a"), "time-horizon")
    assert says(words_of(site / TIME, "horizons"), key, **figures) and says(of_model, key, **figures)
    assert not re.search(r"\b(inf|nan|None|e[+-]\d+|\d,\d{3} (h|hours))\b", of_model + words_of(site / TIME))


def test_lengths_of_zero_or_less_are_named_on_the_front_page(build):
    some = words_of(build(timed("a", FALLING | {0: "F", -5: "F"})) / "index.html", "time-horizon")
    assert "16 minutes" in some and says(some, "time.without_length", n=2)
    assert says(words_of(build(timed("a", {0: "PF"})) / "index.html"), "time.none.no_lengths")


def test_one_length_for_all_is_said_once(build):
    rows = grid(a="P F P", b="F F P").with_columns(human_minutes=120.0)
    assert says(
        words_of(build(rows) / "index.html", "time-horizon"), "time.none.one_length", length="2.0 hours"
    )


def test_a_model_that_mostly_passes_without_a_curve_is_not_called_shorter(build):
    flat = dict.fromkeys(FALLING, "PPPF")
    text = words_of(build(timed("a", FALLING) + timed("b", flat)) / "index.html", "time-horizon")
    assert says(text, "time.rivals", models="b")


def test_prices_are_in_the_authors_currency_and_a_recorded_zero_is_questioned(build):
    rows = grid(a="P F P F", b="P P P F", c="P F F F").with_columns(
        cost=pl.col("model").replace_strict({"a": 0.5, "b": 300.0, "c": 0.0}),
        tokens=pl.col("model").replace_strict({"a": 10, "b": 0, "c": 10}),
    )
    page = build(rows, currency="CNY") / COST
    assert f"a 1.00 CNY {wording('cost.few_passes', n=2)} 0.50 CNY 50%" in words_of(page, "cost")
    assert says(words_of(page, "cost"), "cost.range", most="400 CNY", dear="b")
    assert says(words_of(page, "cost"), "cost.free", models="c")
    assert says(words_of(page, "tokens"), "cost.missing", n=1)


@pytest.mark.parametrize(("seed", "language"), [(0, "en"), (1, "zh"), (2, "en")])
def test_sparse_and_extreme_columns_build_without_a_broken_number(build, seed, language):
    random = np.random.default_rng(seed)
    choices = {
        "passed": [True, False],
        "human_minutes": [1e-12, 0.0, 3.0, 5.0, 1e12],
        "cost": [0.0, 1e-12, 2.0, 1e18],
        "tokens": [0.0, 1.0, 5e9],
        "seconds": [1e-7, 2.0],
        "token_budget": [100.0, 1e10],
        "format_ok": [True, False],
        "contaminated": [True, False],
        "failure_mode": ["x", "y"],
        **{f"tests_{kind}": [4] for kind in ("visible", "hidden", "kept")},
        **{f"tests_{kind}_passed": [0, 4] for kind in ("visible", "hidden", "kept")},
    }
    rows = []
    for model in "abcd":
        given = {
            name: values for name, values in choices.items() if name == "passed" or random.random() < 0.7
        }
        for item in random.integers(8, size=random.integers(1, 16)):
            cells = {name: values[random.integers(len(values))] for name, values in given.items()}
            rows.append({"model": model, "item_id": f"q{item}", **cells})
    days = {model: ModelFacts(released=datetime.date(2025, 1, 1 + at)) for at, model in enumerate("abc")}
    site = build(rows, language, models=days)
    pages = [*(site / "ceiling").rglob("*.html"), site / "index.html", *(page_of(site, m) for m in "abcd")]
    for page in pages:
        assert not re.search(r"\b(inf|nan|None)\b(?! of| was)|[{}]", words_of(page))


def test_a_providers_error_is_not_passed_off_as_a_miss_of_the_format(tmp_path):
    responses = {"a": "Error code: 503 - Service Unavailable", "b": "Seven, I think."}
    rows = grid(a="P P F", b="P P F").with_columns(
        format_ok="passed",
        response=pl.when("passed").then(pl.lit("7")).otherwise(pl.col("model").replace(responses)),
    )
    site = sitegen.build(
        save(rows, tmp_path / "results", "count_as_unfinished = []"), out=tmp_path / "site"
    ).out
    pages = (COST, "models/a/index.html", "models/b/index.html")
    assert [bool(says(words_of(site / page), "form.outages")) for page in pages] == [
        True,
        True,
        False,
    ]


def test_many_models_and_tasks_are_cut_and_the_pages_say_so(build, monkeypatch):
    for name in ("MOST_MODELS", "MOST_POINTS"):
        monkeypatch.setattr(f"sitegen.render.sections.section.{name}", 4)
    monkeypatch.setattr("sitegen.analysis.long_tasks.suites.MAX_GRID_MODELS", 3)
    monkeypatch.setattr("sitegen.analysis.long_tasks.suites.MAX_GRID_ITEMS", 5)
    runs = runs_on_curve(np.random.default_rng(0), {f"m{n}": 8 * (n + 1) for n in range(6)}, tasks=30, runs=2)
    site = build(runs.with_columns(cost=1.0, tests_hidden=9, tests_hidden_passed=pl.col("passed") * 9))
    for page, section in ((TIME, "horizons"), (COST, "cost"), (COST, "retries"), (LONG, "solved")):
        assert says(words_of(site / page, section), "section.cut", n=2)
    for page, section in ((TIME, "floor"), (COST, "cost")):
        assert says(words_of(site / page, section), "section.chart_cut", n=4, of=6)
    assert says(words_of(site / LONG, "grid"), "grid.sample", n=5, of=30)
    assert says(words_of(site / LONG, "grid"), "grid.best_only", n=3, of=6)
    assert all(says(words_of(page_of(site, f"m{n}")), "time.half.within") for n in range(6))
