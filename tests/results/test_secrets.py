"""With default settings, a secret in a column, an error or an argument reaches no file and no output."""

import json
import random
import shutil
import string

import polars as pl
import pytest

from sitegen import api
from sitegen.results.secrets import LONG_WORD, is_plain
from tests.importers.logs import helm, inspect_log, inspect_sample, promptfoo, promptfoo_row
from tests.render.explorer.reading import answers, shown
from tests.results.test_privacy import files_with
from tests.support.browser import sideways_scroll
from tests.support.cli import ROOT, read_report, sitegen
from tests.support.tables import grid, results_of, save
from tests.support.wording import wording

SECRET = "FAKESECRET0a1b2c3d"
ARGUMENT = "zq8xv2lm9rt4"
ERRORS = [
    f"API Error: 401 for account {SECRET}",
    f"Error code: 429 - {{'error': {{'message': 'Limit for {SECRET}'}}}}",
    f"httpx.ProxyError: cannot connect to {SECRET}.example.org",
    f'{{"error": {{"message": "{SECRET} is not valid"}}}}',
]


def assert_kept(folder, *commands):
    said = [sitegen(*command, cwd=folder) for command in (["build"], *commands)]
    for secret in ("FAKESECRET", "fakesecret"):
        assert files_with(folder / "site", secret) == []
        assert [done.stdout for done in said if secret in done.stdout + done.stderr] == []


CHECKS = [["check", "--format", name] for name in ("text", "json", "toml", "reruns")]
CARD = ["card", "a", "--from", "results", "--all", "--format", "json"]


@pytest.mark.parametrize("settings", ["", "count_as_unfinished = []"])
@pytest.mark.parametrize("case", ["secret-in-columns", "secret-in-error-response"])
def test_the_cases(tmp_path, case, settings):
    shutil.copytree(ROOT / "tests/data/cases" / case, tmp_path / "results")
    (tmp_path / "sitegen.toml").write_text(settings)
    sitegen("edition", "first", cwd=tmp_path)
    assert files_with(tmp_path / "editions", "FAKESECRET") == []
    assert_kept(tmp_path, CARD, CHECKS[1])


@pytest.mark.parametrize("settings", ["", "count_as_unfinished = []"])
@pytest.mark.parametrize("column", ["response", "answer", "reason", "finish_reason", "failure_mode"])
def test_an_error_in_any_column(tmp_path, column, settings):
    table = grid(a="F F P U P", b="P P F P F").with_columns(
        pl.Series(column, [*ERRORS, None] * 2), expected=pl.Series(["4", "KeyError", "4", "4", "4"] * 2)
    )
    save(table, tmp_path / "results", settings)
    assert_kept(tmp_path, CARD, CHECKS[1])


def test_a_request_that_ended_in_an_error_loses_its_text_however_it_is_worded(tmp_path):
    table = grid(a="F P", b="P P").with_columns(
        finish_reason=pl.Series(["error", None, None, None]),
        response=pl.Series([f"nobody knows {SECRET}", "4", "4", "4"]),
        reason=pl.Series([SECRET, None, None, None]),
    )
    save(table, tmp_path / "results")
    assert_kept(tmp_path)


def test_an_error_that_the_question_asks_for_is_an_answer(built):
    table = grid(a="F").with_columns(expected=pl.lit("KeyError"), response=pl.lit("ValueError: bad request"))
    assert "models/a/failures.csv" in files_with(built(table), "ValueError: bad request")


def test_figures_and_listed_columns_are_published(tmp_path):
    (tmp_path / "results").mkdir()
    table = grid(a="F " * 201).with_columns(
        wait=pl.Series(["1.5"] * 200 + [SECRET]),
        pin=pl.lit("1234"),
        note=pl.lit(SECRET),
        trail=pl.lit("sums"),
        item_id=pl.int_range(1000, 1201),
    )
    table.write_csv(tmp_path / "results/a.csv")
    (tmp_path / "sitegen.toml").write_text('publish_columns = ["trail", "trails"]')
    assert_kept(tmp_path)
    failures = pl.read_parquet(tmp_path / "site/models/a/failures.parquet")
    assert {"wait", "pin", "note", "trail"} & set(failures.columns) == {"wait", "trail"}
    assert failures["wait"].to_list().count("1.5") == 200
    assert "'trails'" in sitegen("check", "--strict", cwd=tmp_path, ok=False).stdout


def test_an_items_page_shows_listed_columns_and_says_that_there_was_an_error(built, visit):
    address = "https://logs.example.org/view?run=" + "7" * 80
    table = grid(a="F", b="P", c="F").with_columns(
        response=pl.Series(["5", "4", ERRORS[0]]),
        log=pl.Series([address, "javascript:alert(1)", None]),
        shown=pl.Series(["<b>bold</b>", None, None]),
        tries=pl.Series([0, 37, None]),
    )
    site = built(table, 'publish_columns = ["log", "shown", "tries"]')
    page = shown(visit(site, width=360), f"failures/index.html?item={table['item_id'][0]}")
    cards = answers(page)
    assert "<b>bold</b>" in cards["a"] and "javascript:alert(1)" in cards["b"] and "37" in cards["b"]
    assert [link.get_attribute("href") for link in page.locator(".parts a").all()] == [address]
    assert wording("explorer.error_removed") in cards["c"] and not sideways_scroll(page)


def test_a_private_familys_keys_answers_and_reasons_are_in_no_output(tmp_path):
    key, other = "FAKESECRET", "FAKESECRETS"
    given = {"form": [key, key, key, f"**{key}**"], "key": [other] * 4, "cut": [key, key, key, other]}
    rows = [
        {"model": model, "item_id": item, "expected": key, "answer": answer, "passed": answer == key}
        | {"finish_reason": f"wanted {key}" if (item, model) == ("cut", "d") else "stop", "log": key}
        | {"failure_mode": f"It gave {answer}, and not {key}."}
        for item, answers in given.items()
        for model, answer in zip("dcba", answers, strict=True)
    ]
    table = pl.DataFrame(rows).with_columns(family=pl.lit("shut"), prompt="Which? " + pl.col("item_id"))
    settings = 'publish_columns = ["log"]\nfamilies.shut.publish_text = false'
    save(table, tmp_path / "results", settings)
    save(table.with_columns(passed=True), tmp_path / "earlier", settings)
    diffs = (["diff", "earlier", "results", "--format", name] for name in ("text", "md", "json"))
    assert_kept(tmp_path, CARD, *CHECKS, *diffs)
    findings = json.loads(sitegen(*CHECKS[1], cwd=tmp_path).stdout)["findings"]
    assert "suspect_key" in {finding["kind"] for finding in findings}


@pytest.mark.parametrize("name", ["hf_meta_llama_3_1_70b_instruct_awq", "hf_" + "long_name_" * 6])
def test_a_name_with_a_keys_prefix_is_a_name(name):
    assert results_of(grid(**{name: "P"})).models == (name,)
    with pytest.raises(api.SitegenError, match="API key"):
        api.load(grid(**{"hf_" + "aB" * 17: "P"}))


def test_words_are_plain_and_random_strings_are_not():
    words = [
        "cot",
        "True",
        "-1",
        "1e-05",
        "bfloat16",
        "few_shot",
        "ReAct",
        "v1.2",
        "gpt-4o",
        "Q4_K_M",
        "简体",
    ]
    assert all(map(is_plain, words))
    assert not any(map(is_plain, ["db.inside.example", "10.0.0.12", "a b", "a/b", "s3cr3t", "word_" * 6]))
    draw = random.Random(1)
    for letters in (string.ascii_letters + string.digits, string.hexdigits[:16]):
        assert not any(is_plain("".join(draw.choices(letters, k=20)), LONG_WORD) for _ in range(500))


def logs_with(folder, values):
    for n, value in enumerate(values):
        samples = [inspect_sample(1, "I", input=f"Question {n}")]
        inspect_log(folder / f"task-{n}.json", samples, task_args={"source": value})
        samples = [inspect_sample(1, "I")]
        inspect_log(folder / f"run-{n}.json", samples, task="other", task_args={"cot": value})
        inspect_log(folder / f"solver-{n}.json", samples, "beta", "third", model_args={"provider": value})
        promptfoo(folder / f"foo-{n}.json", [promptfoo_row(f"exec: run.sh --as {value}", "2+2?", False)])
        helm(folder / f"helm-{n}", [{"exact_match": 0}], model="gamma")
        spec = folder / f"helm-{n}/run_spec.json"
        spec.write_text(spec.read_text().replace('"subject": "easy"', f'"source": "{value}"'))


def test_an_argument_is_in_a_name_only_if_it_is_plain(tmp_path):
    logs_with(tmp_path / "logs", [ARGUMENT, "wiki"])
    sitegen("import", "logs", cwd=tmp_path)
    sitegen("build", cwd=tmp_path)
    assert files_with(tmp_path / "site", ARGUMENT) == []
    assert not any(ARGUMENT.encode() in file.read_bytes() for file in (tmp_path / "results").iterdir())
    names = read_report(tmp_path / "site")["models"]
    assert {"alpha (cot=wiki)", "beta (provider=wiki)", "exec: run.sh --as wiki"} < set(names)
    ids = set(results_of(tmp_path / "results").items["item_id"])
    assert len(ids) == 7 and {"sums (source=wiki):1", "sums:source=wiki/id0"} < ids


def test_logs_that_are_stored_under_their_arguments_add_nothing(tmp_path, monkeypatch):
    logs_with(tmp_path / "logs", [ARGUMENT, "wiki"])
    with monkeypatch.context() as earlier:
        for module in ("naming", "settings", "helm"):
            earlier.setattr(f"sitegen.importers.harnesses.{module}.is_plain", lambda *_: True)
        sitegen("import", "logs", cwd=tmp_path)
    stored = sorted((tmp_path / "results").iterdir())
    assert sum(ARGUMENT in model for model in results_of(tmp_path / "results").models) == 3
    sitegen("import", "logs", cwd=tmp_path)
    assert sorted((tmp_path / "results").iterdir()) == stored
