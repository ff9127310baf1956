"""Suspect grades and keys, errata, and sitegen check."""

import html
import json
import re
from urllib.parse import parse_qs, urlsplit

import polars as pl
import pytest

import sitegen as api
from sitegen.advice import advise
from sitegen.advice.listing import as_text
from sitegen.api.building import analyse_each
from sitegen.support.progress import silent
from tests.support.cli import ROOT, files_of, real_data, sitegen
from tests.support.tables import grid, results_of, save, words_of
from tests.support.wording import says

ODD = 'a "\\ \x1b[31m 模'


def answered(table, answers, **columns):
    """Every item expects 69; `answers` gives the wrong answers, by item."""
    wrong = pl.col("item_id").replace_strict(answers, default=pl.col("model"))
    return table.with_columns(
        prompt="Question " + pl.col("item_id"),
        expected=pl.lit("69"),
        answer=pl.when("passed").then(pl.lit("69")).otherwise(wrong),
        **columns,
    )


TABLE = answered(
    grid(
        **{
            ODD: "F/FFF F/FFF F/FFF F/FF " + "P " * 20,
            "b": "P P P F/FF " + "P " * 20,
            "c": "P P P F/FF " + "P " * 20,
        }
    ),
    {"q000": "p = 69", "q001": "69.0", "q002": "70", "q003": "96"},
)


def findings(*arguments, **options):
    listed = json.loads(sitegen("check", *arguments, "--format", "json", **options).stdout)["findings"]
    return {own["kind"]: own for own in listed}


def test_a_suspect_failure_opens_neither_its_card_nor_the_report(tmp_path):
    report = api.build(TABLE, out=tmp_path).report.to_dict()
    assert (report["cards"][ODD]["item_id"], report["cards"][ODD]["set_aside"]) == ("q002", {"doubted": 2})
    assert report["puzzle"]["item_id"] == "q002"
    assert [key["item_id"] for key in report["suspect_keys"]] == ["q003"]
    said = words_of(tmp_path / "index.html", "horizons")
    assert "q002" in said and "q000" not in said and says(said, "card.set_aside", n=2, causes="2 in doubt")


def test_what_only_the_lenient_rule_forgives_is_not_called_a_mistake(tmp_path):
    table = answered(
        grid(a="L/LLL F/FFF", b="P P"), {"q000": "69"}, response=pl.lit("69 (sure)"), highlight=["(sure)"]
    )
    assert api.build(table, out=tmp_path).report.puzzle.item_id == "q000"
    said = words_of(tmp_path / "index.html", "horizons")
    assert says(said, "doubt.lenient") and not says(said, "doubt.form")


def test_suspect_keys_come_strongest_first():
    marks = "F F F " + "P " * 5
    table = grid(a=marks, b=marks, c=marks, d="F F F F P P P P")
    table = answered(table, dict.fromkeys(["q000", "q001", "q002"], "96")).with_columns(
        answer=pl.when(model="d", item_id="q000").then(pl.lit("7")).otherwise("answer"),
        family=pl.when(pl.col("item_id").is_in(["q002", "q007"]))
        .then(pl.lit("small"))
        .otherwise(pl.lit("big")),
    )
    keys = api.analyse(api.load(table)).suspect_keys
    assert [key.item_id for key in keys] == ["q002", "q001", "q000"]
    assert [key.strength for key in keys] == pytest.approx([1 + 1 / 2, 1 + 2 / 6, 3 / 4 + 2 / 6])


def test_attempts_that_passed_with_the_same_wrong_answer_share_a_row(tmp_path):
    answers = {"answer": ["169", "169", "269"], "attempt": [0, 1, 2]}
    table = pl.DataFrame({"model": "b", "item_id": "q", "passed": True, "expected": "69", **answers})
    api.build(save(table, tmp_path / "results"), out=tmp_path / "site")
    said = words_of(tmp_path / "site/health/index.html", "passes")
    assert "q 69 169 b in 2 attempts q 69 269 b In all 3" in said


def test_a_wrong_answer_that_passed_is_listed_until_an_erratum_fails_it(tmp_path):
    table = answered(grid(a="P P P F", b="P P P P"), {}).with_columns(
        answer=pl.when(model="b", item_id="q001").then(pl.lit("ANSWER: 169")).otherwise("answer"),
        response=pl.when("passed").then(pl.lit("Done.")).otherwise(pl.lit("<think>First,")),
    )
    results = save(table, tmp_path / "results")
    report = api.build(results, out=tmp_path / "site").report.to_dict()
    assert [(own["model"], own["item_id"]) for own in report["suspect_passes"]] == [("b", "q001")]
    assert "q001 69 ANSWER: 169 b" in words_of(tmp_path / "site/health/index.html", "passes")
    found = findings(results)
    assert [(case["model"], case["message"]) for case in found["cut_off_reasoning"]["cases"]] == [
        ("a", "1 cut off")
    ]
    (tmp_path / "sitegen.toml").write_text(found["suspect_pass"]["cases"][0]["paste"], "utf-8")
    assert "suspect_pass" not in findings(cwd=tmp_path)


def test_agreeing_on_the_trap_is_not_a_suspect_key():
    assert api.analyse(api.load(TABLE.with_columns(trap_answer=pl.lit("96")))).suspect_keys == ()


def test_the_errata_that_check_proposes_settle_it_and_are_listed_in_public(tmp_path):
    results = save(TABLE, tmp_path / "results")
    before = files_of(tmp_path)
    text = sitegen("check", "--strict", cwd=tmp_path, ok=False).stdout
    assert text.index("p = 69") < text.index("q003") and "\x1b" not in text and files_of(tmp_path) == before
    assert [case["item_id"] for case in findings(results)["next_card"]["cases"]] == ["q001"]

    (tmp_path / "sitegen.toml").write_text(sitegen("check", results, "--format", "toml").stdout, "utf-8")
    assert "Nothing to settle" in sitegen("check", "--strict", cwd=tmp_path).stdout
    report = api.build(results, out=tmp_path / "site").report.to_dict()
    assert report["counts"]["items"] == 23 and report["leaderboard"][-1]["score"] == pytest.approx(1 / 23)
    said = words_of(tmp_path / "site/index.html", "limits")
    assert "3 corrections" in said and "q003 Dropped for every model The best models agree on" in said


@pytest.mark.parametrize(
    ("erratum", "words"),
    [
        ('item_id = "q00"\naction = "drop"', "there is no item 'q00'"),
        ('item_id = "q000"\naction = "pass"\nmodel = "B"', "Did you mean 'b'"),
        ('item_id = "q000"\naction = "pass"\nmodel = "b"', "no such failed attempt"),
    ],
)
def test_an_erratum_that_matches_nothing_is_an_error(tmp_path, erratum, words):
    with pytest.raises(api.SitegenError, match=words):
        api.load(save(TABLE, tmp_path, f'[[errata]]\nreason = "why"\n{erratum}'))


def test_a_card_links_to_a_dispute_with_the_details_filled_in(tmp_path):
    api.build(
        save(TABLE, tmp_path / "results", 'repository = "https://example.org/lab/report"'),
        out=tmp_path / "site",
    )
    source = (tmp_path / "site/index.html").read_text("utf-8")
    links = [urlsplit(html.unescape(link)) for link in re.findall(r'href="([^"]+)">Dispute this', source)]
    assert {link.path for link in links} == {"/lab/report/issues/new"}
    assert (
        f"Model: {ODD}\nItem: q002\nStatus: Confirmed; failed 4 of 4" in parse_qs(links[0].query)["body"][0]
    )


def test_gaps_and_repeats_are_found_with_what_to_paste(tmp_path):
    table = grid(a="P " * 10, b="P " * 8 + "U U", half="P " * 5)  # 5 of the 8 common items
    prompts = {"q001": "q000", "q002": "q000"}
    differing = pl.when(item_id="q004").then("model").otherwise(pl.col("item_id").replace(prompts))
    found = findings(save(table.with_columns(prompt=differing), tmp_path))
    assert {
        kind: own["cases"][0]["paste"].split("\n")[:2] for kind, own in found.items() if own["warning"]
    } == {
        "coverage": [""],
        "unfinished": ['finished_reasons = ["length"]'],
        "differing_prompts": ["[[errata]]", 'item_id = "q004"'],
        "repeated_prompts": ["[[errata]]", 'item_id = "q001"'],
    }
    assert (
        found["repeated_prompts"]["cases"][0]["message"] == "9 ids with 7 prompts"
    )  # q004 has no one prompt


def test_the_sample_has_nothing_to_settle():
    assert not {"suspect_key", "suspect_card"} & findings("--strict", cwd=ROOT).keys()


def test_what_check_finds_in_reasoning_gym():

    results = api.load(real_data("reasoning-gym") / "results")
    found = advise(analyse_each(results, silent), results)
    text = as_text(found)
    for words in (
        "claude-sonnet-4",
        "grok-3-mini",
        "(29%)",
        "syllogism-L1-08",
        "syllogism-L1-17",
        "50 ids with 3 prompts",
    ):
        assert words in text
    assert text.count("[[errata]]") == 1 and "passed with 'False' (2 times)" in text
    assert len(text.splitlines()) <= 48
    assert sum(len(own.cases) for own in found) > 100


def test_past_the_limit_the_shallowest_answers_are_judged_and_the_rest_are_counted(monkeypatch):
    monkeypatch.setattr("sitegen.support.limits.MAX_JUDGED_ANSWERS", 2)
    table = answered(
        grid(a="F F F", b="F P P", c="P P P"), {"q000": "69.0", "q001": "69.00", "q002": "69.000"}
    )
    report = api.analyse(api.load(table))
    assert {own.item_id: own.suspect for own in report.failures.describe(report.failures.of(0))} == {
        "q000": True,
        "q001": True,
        "q002": False,
    }
    assert report.cautions.unjudged_attempts == 1


@pytest.mark.parametrize(("keys", "in_doubt"), [("item_id", False), ("model", True)])
def test_prompts_that_all_differ_put_a_card_in_doubt_only_if_the_keys_differ_too(keys, in_doubt):
    table = grid(a="F/FFF P P", b="P P P").with_columns(
        prompt=pl.format("{}: {}", "model", "item_id"), expected=keys
    )
    report = api.analyse(api.load(table))
    assert (report.cautions.differing_ids, report.cards["a"].failure.contested) == (3, in_doubt)


def kinds_found(table):
    results = api.load(table)
    return {own.kind for own in advise(analyse_each(results, silent), results)}


def test_a_key_that_changed_between_runs_puts_the_card_in_doubt():
    table = answered(grid(a="F/FFF P P P", b="P P P P"), {})
    table = table.with_columns(
        expected=pl.when(model="a", item_id="q000").then(pl.lit("6")).otherwise("expected")
    )
    assert {"differing_keys", "suspect_card"} <= kinds_found(table)


def test_line_ends_do_not_make_another_prompt():
    ending = pl.when(model="a", item_id="q000").then(pl.lit("\r\n?")).otherwise(pl.lit("\n?"))
    assert "differing_prompts" not in kinds_found(
        grid(a="F P P", b="P P P").with_columns(prompt=pl.col("item_id") + ending)
    )


@pytest.mark.parametrize(("answer", "suspect"), [("96", True), ("[invalid]", False), ("Error: 429", False)])
def test_agreeing_on_an_error_is_not_a_suspect_key(answer, suspect):
    assert ("suspect_key" in kinds_found(answered(grid(a="F P", b="F P"), {"q000": answer}))) == suspect


def test_empty_responses_are_reported_and_do_not_open_the_report():
    table = grid(a="F/FFF F/FFF", b="P P").with_columns(
        prompt="item_id", response=pl.col("item_id").replace({"q000": " "}), finish_reason=pl.lit("stop")
    )
    report = api.analyse(api.load(table))
    assert (report.cautions.blank_failures, report.puzzle.item_id) == ({"a": 4}, "q001")
    assert "blank_responses" in kinds_found(table)


def test_the_puzzle_avoids_a_family_with_a_suspect_key():
    table = answered(grid(a="F/FF F/FF F/FF", b="P F P"), {"q001": "96"})
    table = table.with_columns(family=pl.col("item_id").replace({"q001": "q000"}))
    assert api.analyse(api.load(table)).puzzle.item_id == "q002"


def test_an_attempt_that_the_author_failed_is_not_the_graders_mistake(tmp_path):
    erratum = '[[errata]]\nitem_id = "q000"\nmodel = "a"\naction = "fail"\nreason = "It read the key."'
    built = api.build(
        save(answered(grid(a="P P", b="P P"), {}), tmp_path / "results", erratum), out=tmp_path / "site"
    )
    said = words_of(tmp_path / "site/index.html", "horizons")
    assert says(said, "card.overturned", reason="It read the key.")
    assert not says(said, "doubt.form") and not built.warnings


def test_a_row_without_a_prompt_takes_its_items():
    table = answered(grid(a="F/FFF P", b="P P"), {}).with_columns(
        pl.when(model="b").then(pl.col("prompt", "expected"))
    )
    results = results_of(table)
    row = results.verdicts["row"][0]
    assert results.text.read([row], ["prompt", "expected"]).row(0) == (row, "Question q000", "69")
