"""`import --replace`: the given models' rows go, everything else stays whole, and a kill loses nothing."""

import itertools
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest
from PIL import Image

from sitegen import load
from sitegen.importers.all_or_nothing import UNFINISHED
from sitegen.results.metadata import FileFacts
from sitegen.results.write import write_results
from tests.importers import logs
from tests.importers.reading import read, write
from tests.support.cli import files_of, sitegen

OLD = "model,id,passed,response,note\na,1,1,p,x\na,2,0,q,x\na,3,0,r,x\nb,1,1,s,y\nb,2,1,t,z\n"
NEW = "model,id,passed\na,1,0\na,2,1\n"
BEFORE, AFTER = {"a": 1 / 3, "b": 1}, {"a": 0.5, "b": 1}


@pytest.fixture
def run(tmp_path):
    def run(table, *options, ok=True):
        done = sitegen("import", write(tmp_path / "t.csv", table), *options, cwd=tmp_path, ok=ok)
        return done.stdout + done.stderr

    return run


def stored_rows(folder):
    return pl.concat(map(pl.read_parquet, folder.rglob("*.parquet")), how="diagonal_relaxed")


def test_a_model_goes_with_its_reruns_and_the_others_in_its_file_stay_whole(tmp_path, run):
    run(OLD)
    others = stored_rows(out := tmp_path / "results").filter(model="b")
    run("model,id,passed\na,2,0\n", "--phase", "rerun")
    assert "--replace" in run(NEW, ok=False)
    said = run(NEW, "--replace")
    assert "4 stored rows of 'a'" in said and "lacks 1 item" in said and "'3'" in said
    assert read(out).rates() == AFTER and len(stored_rows(out)) == 4
    assert stored_rows(out).filter(model="b").select(others.columns).equals(others)
    files = files_of(out)
    run(NEW, "--replace")
    assert files_of(out) == files and all(name.endswith(".parquet") for name in files)


def test_errata_about_the_old_run_are_told_of(tmp_path, run):
    erratum = '[[errata]]\nitem_id = "1"\naction = "fail"\nmodel = "b"\nreason = "Lucky."\n'
    write(tmp_path / "sitegen.toml", erratum)
    run(OLD)
    assert "Errata" not in run(NEW, "--replace")
    assert "Errata about the old run of 'b'" in run("model,id,passed\nb,1,1\nb,2,1\n", "--replace")


def test_a_new_model_is_added(tmp_path, run):
    run(OLD, "--replace")
    assert "0 stored rows of 'c'" in run("model,id,passed\nc,1,0\n", "--replace")
    assert read(tmp_path / "results").rates() == BEFORE | {"c": 0}


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("model,id,passed\na,1,maybe\n", ()),
        ("model,id,passed,attempt\na,1,1,0\na,1,0,0\n", ()),
        (NEW, ("--phase", "rerun")),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, run, table, options):
    run(OLD)
    files = files_of(tmp_path / "results")
    run(table, "--replace", *options, ok=False)
    assert files_of(tmp_path / "results") == files


@pytest.mark.parametrize(
    ("name", "content"),
    [("sitegen.toml", '[models.new]\naliases = ["a"]\n'), ("results/models.csv", "model,aliases\na,new\n")],
)
def test_a_model_goes_under_each_of_its_names(tmp_path, run, name, content):
    run(OLD)
    write(tmp_path / name, content)
    run(NEW.replace("a,", "new,"), "--replace")
    assert stored_rows(tmp_path / "results")["model"].sort().to_list() == ["b", "b", "new", "new"]


@pytest.mark.parametrize("split", [(), ("--split-by", "benchmark")])
def test_only_the_benchmarks_that_the_input_has_for_a_model_go(tmp_path, run, split):
    header = "model,benchmark,id,passed\n"
    run(header + "a,x,1,0\na,x,2,0\na,y,3,0\nb,x,1,0\nb,y,3,0\n", *split)
    assert "kept 1 stored row ('y')" in run(header + "a,x,1,1\nb,y,3,1\n", "--replace", *split)
    rows = stored_rows(tmp_path / "results").select("model", "item_id", "passed").rows()
    assert sorted(rows) == [("a", "1", True), ("a", "3", False), ("b", "1", False), ("b", "3", True)]


def test_a_log_replaces_its_own_task(tmp_path):
    for task in ("sums", "law"):
        logs.lm_eval(tmp_path / "old" / task, [logs.lm_row(0, "5"), logs.lm_row(1, "5")], task=task)
    logs.lm_eval(tmp_path / "new", [logs.lm_row(0), logs.lm_row(1)])
    sitegen("import", "old", cwd=tmp_path)
    sitegen("import", "new", "--replace", cwd=tmp_path)
    found = dict(read(tmp_path / "results").cells("item_id", "passed"))
    assert found == {"law/0": False, "law/1": False, "sums/0": True, "sums/1": True}


def test_settings_choose_among_several_runs_and_not_against_the_only_one(tmp_path):
    def imported(temperature, response, *options):
        folder = tmp_path / f"{temperature}-{response}"
        settings = {"generation_kwargs": {"temperature": temperature, "do_sample": True}}
        logs.lm_eval(folder, [logs.lm_row(0, response)], config=settings)
        sitegen("import", folder, *options, cwd=tmp_path)
        return read(tmp_path / "results")

    imported(0.1, "5")
    found = imported(0.2, "4", "--replace")
    assert found.rates() == {"alpha": 1} and found.results.run_settings["alpha"]["temperature"] == "0.2"
    assert imported(0.3, "4").rates() == {"alpha": 1, "alpha (temperature=0.3)": 1}
    assert imported(0.3, "5", "--replace").rates() == {"alpha": 1, "alpha (temperature=0.3)": 0}


def test_an_agents_new_trials_are_not_numbered_on_from_the_old(tmp_path):
    for job, reward in (("old", 0), ("new", 1)):
        logs.harbor(tmp_path / job, [logs.harbor_trial("a", reward)])
        sitegen("import", job, "--replace", cwd=tmp_path)
    assert stored_rows(tmp_path / "results").select("attempt", "passed").rows() == [(0, True)]


def test_pictures_go_when_no_row_shows_them(tmp_path, run):
    for colour in ("red", "green", "blue"):
        Image.new("RGB", (4, 4), colour).save(tmp_path / f"{colour}.png")
    run("model,id,passed,image\na,1,0,red.png\na,2,0,green.png\nb,1,0,red.png\n")
    run("model,id,passed,image\na,3,1,blue.png\n", "--replace")
    kept = set(files_of(tmp_path / "results" / "pictures").values())
    assert kept == {(tmp_path / name).read_bytes() for name in ("red.png", "blue.png")}


def test_parquet_that_others_wrote_keeps_its_columns_and_its_folder(tmp_path, run):
    (folder := tmp_path / "results" / "benchmark=x").mkdir(parents=True)
    table = pl.read_csv(OLD.encode()).rename({"id": "item_id", "passed": "correct"})
    table.write_parquet(folder / "all.parquet")
    run(NEW.replace("\n", ",x\n").replace("passed,x", "passed,benchmark"), "--replace")
    assert stored_rows(folder).select(table.columns).equals(table.filter(model="b"))
    assert load(tmp_path / "results", split_by="benchmark").benchmarks["x"].models == ("a", "b")


def test_a_model_in_a_folder_of_its_own_goes_and_a_csv_is_told_of(tmp_path, run):
    for model in "ab":
        (folder := tmp_path / "results" / f"model={model}").mkdir(parents=True)
        pl.DataFrame({"item_id": [1, 2], "score": [1.0, 1.0]}).write_parquet(folder / "part.parquet")
    write(tmp_path / "results" / "more.csv", "model,id,passed\nc,1,0\n")
    assert "more.csv" in run(NEW, "--replace")
    assert read(tmp_path / "results").rates() == AFTER | {"c": 0}


def test_an_earlier_releases_run_goes_when_its_logs_come_under_two_names(tmp_path):
    row = pl.DataFrame({"model": "alpha", "item_id": "sums/0", "passed": [False]})
    write_results(row, tmp_path / "results" / "old.parquet", FileFacts(source="lm-evaluation-harness"))
    for shots in (0, 5):
        logs.lm_eval(tmp_path / "logs" / str(shots), [logs.lm_row(0)], config={"num_fewshot": shots})
    sitegen("import", "logs", "--replace", cwd=tmp_path)
    assert read(tmp_path / "results").column("passed") == [True, True]


def test_a_wide_table_is_not_rewritten_and_a_site_is_not_touched(tmp_path, run):
    (out := tmp_path / "results").mkdir()
    pl.DataFrame({"item_id": [1, 2], "a": [True, False], "b": [True, True]}).write_parquet(out / "w.parquet")
    assert "w.parquet" in run(NEW, "--replace", ok=False)
    (out / "w.parquet").unlink()
    run(OLD)
    sitegen("build", "results", cwd=tmp_path)
    site = files_of(shutil.move(tmp_path / "site", out))
    run(NEW, "--replace")
    assert files_of(out / "site") == site and read(out).rates() == AFTER


KILLED = """
import os, sys
from sitegen.importers import store
steps, change_files = int(sys.argv.pop(1)), store.change_files
def die(event, arguments):
    global steps
    if event in ("os.rename", "os.remove") and os.path.exists(arguments[0]) and (steps := steps - 1) < 0:
        os._exit(9)
store.change_files = lambda *given: (sys.addaudithook(die), change_files(*given), os._exit(0))
import runpy; runpy.run_module("sitegen", run_name="__main__")
"""


def test_a_kill_at_any_step_leaves_the_old_results_or_the_new(tmp_path, run):
    run(OLD)
    table, seen = write(tmp_path / "new.csv", NEW), []
    for steps in itertools.count():
        out = Path(shutil.copytree(tmp_path / "results", tmp_path / str(steps)))
        words = map(str, (steps, "import", table, "--replace", "--out", out))
        code = subprocess.run([sys.executable, "-c", KILLED, *words], capture_output=True).returncode
        seen.append(len(read(out).rows))
        assert code in (0, 9) and read(out).rates() == {5: BEFORE, 4: AFTER}[seen[-1]]
        sitegen("import", table, "--replace", "--out", out)
        assert len(stored_rows(out)) == 4 and not (out / UNFINISHED).exists()
        if code == 0:
            break
    assert seen == sorted(seen, reverse=True) and seen.count(5) > 2 and seen.count(4) > 1


def test_a_list_of_leftovers_reaches_nothing_outside_the_results(tmp_path, run):
    run(OLD)
    other = write(tmp_path / "notes.txt", "mine")
    write(tmp_path / "results" / UNFINISHED, f"../notes.txt\n{other}\n")
    run(NEW, "--replace")
    assert other.exists()


def test_imports_into_one_folder_take_turns(tmp_path, run):
    run(OLD)
    tables = [write(tmp_path / f"{model}.csv", f"model,id,passed\n{model},1,0\n") for model in "ab"]
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(
                lambda table: sitegen("import", table, "--replace", "--out", tmp_path / "results"), tables
            )
        )
    assert read(tmp_path / "results").cells("model", "passed") == [("a", False), ("b", False)]
