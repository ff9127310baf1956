"""Splitting results into benchmarks, each with its own settings and errata."""

import gc
import json
import tomllib

import polars as pl
import pytest

import sitegen as api
from sitegen.results.metadata import FileFacts
from sitegen.results.public_text import PublicText
from sitegen.results.write import write_results
from tests.importers import logs
from tests.support.cli import sitegen
from tests.support.tables import grid, save

ONE = grid(a="P P F", b="P F F").with_columns(benchmark=pl.lit("one"), prompt="One " + pl.col("item_id"))
TWO = grid(a="F P P P", c="P P F F").with_columns(benchmark=pl.lit("two"), prompt="Two " + pl.col("item_id"))
BOTH = pl.concat([ONE, TWO]).sample(fraction=1, shuffle=True, seed=0)
PASSES = {"one": 3, "two": 5}


def split(*inputs, by="benchmark", **settings):
    return api.load(*inputs or [BOTH], config={"resamples": 100, **settings}, split_by=by)


def passes(results):
    return {name: own.verdicts["passed"].sum() for name, own in results.benchmarks.items()}


def erratum(item_id, **more):
    return {"item_id": item_id, "action": "drop", "reason": "Faulty.", **more}


@pytest.mark.parametrize("form", ["parquet", "csv", "ndjson", "folders"])
def test_ids_may_repeat_and_each_benchmark_keeps_its_own_text(form, tmp_path):
    if form == "folders":
        save(ONE.drop("benchmark"), tmp_path / "benchmark=one")
        save(TWO.drop("benchmark"), tmp_path / "benchmark=two")
    else:
        getattr(BOTH.rename({"benchmark": "Benchmark"}), f"write_{form}")(tmp_path / f"all.{form}")
    results = split(tmp_path)
    assert passes(results) == PASSES
    two = results.benchmarks["two"]
    del results
    gc.collect()  # its copies must outlive the other benchmarks
    assert two.text.read(two.verdicts["row"][:2], ["prompt"])["prompt"].to_list() == ["Two q000", "Two q001"]


def test_a_wide_table_and_files_named_after_their_models_are_read_benchmark_by_benchmark(tmp_path):
    (tmp_path / "wide.csv").write_text("suite,id,a,b\none,1,1,0\none,2,1,1\ntwo,1,0,0\ntwo,2,0,1\n")
    assert passes(split(tmp_path / "wide.csv", by="suite")) == {"one": 3, "two": 1}
    for (name, model), rows in BOTH.group_by("benchmark", "model"):
        (tmp_path / "runs" / name).mkdir(parents=True, exist_ok=True)
        rows.drop("model").write_csv(tmp_path / "runs" / name / f"{model}.csv")
    assert [own.models for own in split(tmp_path / "runs").benchmarks.values()] == [("a", "b"), ("a", "c")]


@pytest.mark.parametrize("form", ["parquet", "csv", "stored"])
def test_each_benchmark_is_graded_at_its_own_threshold(form, tmp_path):
    table = pl.DataFrame(
        {
            "benchmark": ["marks"] * 3 + ["shares"] * 3,
            "item_id": [1, 2, 3] * 2,
            "score": [9.0, 7, 2, 0.9, 0.4, 0],
        }
    ).with_columns(model=pl.lit("a"))
    path = tmp_path / ("in.parquet" if form == "parquet" else "in.csv")
    table.write_parquet(path) if form == "parquet" else table.write_csv(path)
    settings = 'split_by = "benchmark"\npass_threshold = 0.5\nbenchmarks.marks.pass_threshold = 7'
    (tmp_path / "sitegen.toml").write_text(settings)
    if form == "stored":
        sitegen("import", path, "--out", path := tmp_path / "results")
    assert passes(api.load(path)) == {"marks": 2, "shares": 1}


def test_import_keeps_rows_that_differ_only_in_their_benchmark(tmp_path):
    for name in ("one", "two", "two"):
        ONE.with_columns(benchmark=pl.lit(name)).write_parquet(tmp_path / "new.parquet")
        done = sitegen("import", "new.parquet", "--split-by", "benchmark", cwd=tmp_path)
    assert "all 6 rows were there already" in done.stdout
    assert passes(split(tmp_path / "results")) == {"one": 3, "two": 3}


def test_logs_are_split_by_task_whether_or_not_they_were_stored(tmp_path):
    logs.lm_eval(tmp_path / "logs/lm", [logs.lm_row(0), logs.lm_row(1)], task="sums")
    marks = [logs.inspect_sample("a:1", 9), logs.inspect_sample("a:2", 3)]
    logs.inspect_log(tmp_path / "logs/essays.json", marks, task="essays")
    (tmp_path / "sitegen.toml").write_text('split_by = "task"\nbenchmarks.essays.pass_threshold = 7')
    sitegen("import", "logs", cwd=tmp_path)
    assert (
        passes(api.load(tmp_path / "logs"))
        == passes(api.load(tmp_path / "results"))
        == {"essays": 1, "sums": 2}
    )


@pytest.mark.parametrize(
    ("harness", "item_id", "family", "task"),
    [
        ("lm-evaluation-harness", "gsm8k/12", "gsm8k", "gsm8k"),
        ("lm-evaluation-harness", "algebra/math/12", "algebra", "math"),
        ("Inspect", "agieval (set=a:b):x:1", "law", "agieval (set=a:b)"),
        ("HELM", "mmlu:anatomy/id3", "mmlu:anatomy", "mmlu:anatomy"),
        ("EvalScope", "arc_ARC-Easy#0", "arc_ARC-Easy", "arc_ARC-Easy"),
        ("SWE-bench", "django__django-1", "django", "SWE-bench"),
    ],
)
def test_a_file_that_states_no_task_has_it_in_its_ids(harness, item_id, family, task, tmp_path):
    rows = pl.DataFrame({"model": ["a"], "item_id": [item_id], "family": [family], "passed": [True]})
    write_results(rows, tmp_path / "old.parquet", FileFacts(source=harness))
    assert list(split(tmp_path, by="task").benchmarks) == [task]


def test_unsplit_results_that_look_like_several_benchmarks_get_a_note_and_no_warning():
    apart = BOTH.with_columns(item_id=pl.col("benchmark") + pl.col("item_id"))
    (note,) = (own for own in api.load(apart).notices if "--split-by benchmark" in own.text)
    assert not note.warning and "2 benchmarks: 'one', 'two'" in note.text
    assert not any("--split-by" in own.text for own in api.load(ONE).notices)
    assert not any("--split-by" in own.text for own in api.load(ONE.rename({"item_id": "task"})).notices)
    with pytest.raises(api.SitegenError, match=r"(?s)q000.*--split-by benchmark"):
        api.load(BOTH)


def test_an_erratum_holds_for_the_benchmark_that_it_names_or_the_only_one_with_its_item():
    results = split(errata=[erratum("q000", benchmark="one"), erratum("q003")])
    ids = {name: own.items["item_id"].to_list() for name, own in results.benchmarks.items()}
    assert ids == {"one": ["q001", "q002"], "two": ["q000", "q001", "q002"]}
    assert [[each.item_id for each in own.config.errata] for own in results.benchmarks.values()] == [
        ["q000"],
        ["q003"],
    ]


def test_settings_need_to_fit_only_one_benchmark():
    table = BOTH.with_columns(family="of " + pl.col("benchmark"))
    results = split(table, models={"c": {"name": "C"}}, families={"of two": {"publish_text": False}})
    assert not any(own.warning for own in results.notices)
    assert [PublicText(own).items.any() for own in results.benchmarks.values()] == [True, False]


def test_a_benchmark_can_be_public_on_a_private_site():
    results = split(publish_text=False, benchmarks={"two": {"publish_text": True}})
    assert [PublicText(own).items.any() for own in results.benchmarks.values()] == [False, True]


def test_settings_in_the_current_folder_keep_a_benchmark_private(tmp_path, monkeypatch):
    folder = save(BOTH, tmp_path / "far/away/results")
    (tmp_path / "sitegen.toml").write_text("benchmarks.one.publish_text = false")
    monkeypatch.chdir(tmp_path)
    results = api.load(folder, split_by="benchmark")
    assert [PublicText(own).items.any() for own in results.benchmarks.values()] == [False, True]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"by": "benchmrk"}, "no column 'benchmrk'.*Did you mean 'benchmark'"),
        ({"by": "task"}, "no column 'task'"),
        ({"benchmarks": {"One": {"publish_text": False}}}, "results do not have.*Did you mean 'one'"),
        ({"benchmarks": {"one": {"publish_text": False}}, "by": ""}, "not split"),
        ({"benchmarks": {"one": {"weight": 0}}}, "benchmarks.one.weight is '0'"),
        ({"benchmarks": {"one": {"name": "two"}}}, "'one' and 'two' would both be shown as 'two'"),
        ({"families": {"held": {"publish_text": False}}}, "results do not have"),
        ({"errata": [erratum("q000")]}, r"errata\[1\].*'one', 'two' share"),
        ({"errata": [erratum("q9")]}, r"errata\[1\].*no item 'q9'"),
        ({"errata": [erratum("q000", benchmark="tow")]}, "no benchmark 'tow'.*Did you mean 'two'"),
        ({"errata": [erratum("q003"), erratum("q003", benchmark="one")]}, r"errata\[2\].*benchmark 'one'"),
        ({"errata": [erratum("q000", benchmark="one")], "by": ""}, "not split"),
    ],
)
def test_what_cannot_be_meant_is_refused(given, said):
    with pytest.raises(api.SitegenError, match=f"(?s){said}"):
        split(**given)


def test_a_row_without_a_benchmark_and_a_column_of_ids_are_refused():
    with pytest.raises(api.SitegenError, match=r"'benchmark' is empty \(row 2\)"):
        split(ONE.head(3).with_columns(benchmark=pl.Series(["one", None, "one"])))
    with pytest.raises(api.SitegenError, match="201 values of 'item_id'"):
        split(grid(a="P " * 201), by="item_id")


def test_check_names_the_benchmark_and_its_errata_can_be_pasted(tmp_path):
    table = BOTH.with_columns(expected=pl.lit("69"), answer=pl.lit("p = 69"))
    folder = save(table, tmp_path / "results", 'resamples = 100\nsplit_by = "benchmark"\n')
    findings = json.loads(sitegen("check", folder, "--format", "json").stdout)["findings"]
    assert {own["benchmark"] for own in findings if own["kind"] == "suspect_card"} == {"one", "two"}
    assert "2 models are not ranked on every benchmark" in sitegen("check", folder).stdout
    errata = tomllib.loads(sitegen("check", folder, "--format", "toml").stdout)["errata"]
    after = passes(split(folder, errata=errata))
    assert after["one"] > PASSES["one"] and after["two"] == 8


def test_the_column_that_splits_is_not_said_to_be_withheld():
    assert not [notice for notice in split().notices if "publish_columns" in notice.text]
