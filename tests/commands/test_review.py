"""`sitegen review` with piped input, and what its errata do to the report."""

import datetime
import json
import tomllib

import polars as pl
import pytest

from sitegen import api
from sitegen.advice.questions import decisions, errata_for, read_attempts
from sitegen.answers.summary import summarise_text
from sitegen.api.reviewing import UnderReview
from tests.support.cli import files_of, read_report, sitegen
from tests.support.tables import grid, results_of, save, words_of
from tests.support.wording import says

SETTINGS = 'resamples = 100\ncontact = "a@example.org"\n'
# By item, the key and what models a to d answered. Only an answer with a star, or the key itself, passed.
ANSWERS = {
    "form": ("69", "69", "69", "69", "p = 69"),
    "plain": ("7", "7", "7", "7", "8"),
    "second": ("12", "12", "12", "13", "14"),
    "key": ("5", "6", "6", "6", "6"),
    "lucky": ("30", "30", "31*", "30", "30"),
}


def table(answers=ANSWERS):
    return pl.DataFrame(
        {
            "model": model,
            "item_id": item,
            "prompt": f"What is the {item} number in my little list?",
            "expected": key,
            "answer": answer.strip("*"),
            "response": f"I say {answer.strip('*')}",
            "passed": answer == key or answer.endswith("*"),
        }
        for item, (key, *given) in answers.items()
        for model, answer in zip("abcd", given, strict=True)
    )


@pytest.fixture
def results(tmp_path):
    return save(table(), tmp_path / "results", SETTINGS)


def review(results, *lines, arguments=()):
    return sitegen("review", results, *arguments, typed="".join(f"{line}\n" for line in lines)).stdout


def asked(output):
    return [line for line in output.splitlines() if " · " in line]


def saved(folder):
    errata = tomllib.loads((folder / "errata.toml").read_text("utf-8")).get("errata", [])
    assert all(abs(own.pop("date") - datetime.date.today()).days <= 1 for own in errata)
    assert all(bool(own.pop("answers", None)) == (own["action"] != "drop") for own in errata)
    return errata


def test_settling_everything_makes_strict_pass(results, tmp_path):
    sitegen("check", results, "--strict", ok=False)
    link = "2*4*1 is not 7: see [the dispute](https://example.org/9) <b>[x](javascript:alert(1))"
    output = review(results, "b", "Two lists.", "s", "", f"s {link}", "r", "Right.", "s Worked out.", "w No.")
    assert asked(output) == [
        "The puzzle that opens the report: plain · d",
        "The puzzle that opens the report: second · c",
        "A card: second · d",
        "In doubt, and in line for a card: form · d",
        "A suspect key: key · a",
        "A suspect pass: lucky · b",
    ]
    assert "  | What is the plain number in my little list?" in output
    assert "> failed  '8'  d\n  passed  '7'  a, b, c" in output
    assert "Saved 6 decisions" in output and "Nothing is left for --strict" in output
    assert [(own["item_id"], own.get("model"), own["action"]) for own in saved(results)] == [
        ("plain", None, "drop"),
        ("second", "c", "uphold"),
        ("second", "d", "uphold"),
        ("form", "d", "pass"),
        ("key", None, "uphold"),
        ("lucky", "b", "fail"),
    ]
    assert asked(review(results)) == []

    site = tmp_path / "site"
    sitegen("build", results, "--out", site, "--strict")
    report = read_report(site)
    assert report["suspect_keys"] == report["suspect_passes"] == []
    assert (report["cards"]["d"]["item_id"], report["cards"]["d"]["upheld"]) == ("second", True)
    page = site / report["pages"]["d"]
    words = words_of(page / "index.html")
    assert "Checked by the author" in words and "The author checked this failure on 20" in words
    assert "The author checked this failure" in (page / "card.md").read_text("utf-8")
    method = (site / "method/index.html").read_text("utf-8")
    assert '2*4*1 is not 7: see <a href="https://example.org/9">the dispute</a> &lt;b&gt;[x](java' in method
    assert says(method, "errata.count", n=3) and says(method, "errata.upheld", n=3)


def test_an_upheld_failure_is_in_no_doubt_and_becomes_the_card(results):
    review(results, "n", "n", "s")  # the input ends before the reason
    assert not (results / "errata.toml").exists()
    review(results, "n", "n", "s The bare number was asked for.", "q")
    card = api.analyse(api.load(results)).to_dict()["cards"]["d"]
    assert (card["item_id"], card["doubts"], card["suspect"], card["stands"]) == ("form", [], False, True)


def test_undo_a_stray_key_and_an_empty_reason_save_nothing(results):
    (results / "errata.toml").write_text("# 我的", "utf-16")
    output = review(results, "b Oops.", "u", "u", "x", "some words", "r", "", 'r 对 "so"\\', "q")
    assert "'x' is not" in output and "'some' is not" in output
    assert "Only the last decision" in output and "Saved 1 decision" in output
    assert saved(results) == [{"item_id": "plain", "model": "d", "action": "pass", "reason": '对 "so"\\'}]
    assert (results / "errata.toml").read_text("utf-8").startswith("# 我的\n")


def test_letters_are_spelled_out_by_each_models_own_options(tmp_path):
    rows = table({"sky": ("B", "B", "B", "B", "C")})
    rows = rows.with_columns(prompt=pl.lit("The sky is\nA. red\nB. blue\nC. green"))
    output = review(save(rows, tmp_path / "same", SETTINGS), "q")
    assert "| B: blue" in output and "| C: green" in output
    assert "> failed  'C: green'  d" in output and "passed  'B: blue'" in output

    shuffled = pl.when(model="d").then(pl.lit("The sky is\nA. green\nB. blue\nC. red")).otherwise("prompt")
    output = review(save(rows.with_columns(prompt=shuffled), tmp_path / "shuffled", SETTINGS), "q")
    assert "| C: red" in output and "C: green" not in output


def test_a_decision_covers_only_the_attempts_with_that_answer(tmp_path):
    first = table({"sum": ("7", "7", "7", "seven-ish", "seven-ish")}).with_columns(attempt=0)
    again = table({"sum": ("7", "7", "7", "9", "seven-ish")}).with_columns(attempt=1)
    results = save(pl.concat([first, again]), tmp_path / "results")  # with no settings at all
    review(results, "a Close enough.", "q")
    (tmp_path / "sitegen.toml").write_text(SETTINGS)  # settings that come later lose no decision
    failed = results_of(results).verdicts.filter(~pl.col("passed"))
    assert failed["model", "attempt"].rows() == [(2, 1)]


def test_one_decision_covers_each_wording_of_an_answer_and_its_reason_is_offered_again(tmp_path):
    answers = {"one": ("69", "69", "69", "p=69", "p = 69"), "two": ("70", "70", "70", "70", "p = 70")}
    results = save(table(answers), tmp_path / "results", SETTINGS)
    output = review(results, "a It names the unknown.", "r", "", "q")
    assert "> failed  'p=69'  c\n> failed  'p = 69'  d" in output
    assert [(own["item_id"], own["model"], own["reason"]) for own in saved(results)] == [
        (*own, "It names the unknown.") for own in (("one", "c"), ("one", "d"), ("two", "d"))
    ]


@pytest.mark.parametrize("turn", range(4))
def test_the_figures_in_memory_are_those_of_a_fresh_reading(results, turn):
    loaded = results_of(results)
    under, made = UnderReview(loaded, summarise_text(loaded)), []
    while under.questions:
        question = under.questions[-1]
        attempts = read_attempts(question, under.results, under.summary)
        offered = decisions(question, attempts)
        errata = errata_for(question, attempts, offered[(turn + len(made)) % len(offered)], "Why.", "")
        under, made = under.after(errata), [*made, *errata]
    stated = [{key: value for key, value in vars(own).items() if value is not None} for own in made]
    fresh = api.load(results, config={"resamples": 100, "errata": stated})
    reports = [under.report.to_dict(), api.analyse(fresh).to_dict()]
    assert reports[0] == reports[1]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('title = "x"', "unknown key title"),
        ('[[errata]]\nitem_id = "plain"\naction = "uphold"\nattempt = 0\nreason = "r"', "names no model"),
        ('[[errata]]\nitem_id = "plane"\naction = "uphold"\nreason = "r"', "errata[1] matches nothing"),
    ],
)
def test_a_mistake_names_its_own_file(results, text, said):
    with (results / "sitegen.toml").open("a") as settings:
        settings.write('[[errata]]\nitem_id = "key"\naction = "drop"\nreason = "r"')
    (results / "errata.toml").write_text(text)
    error = sitegen("check", results, ok=False).stderr.partition("Error")[2]
    assert "errata.toml" in error and said in error


def test_private_text_stays_out_of_the_errata(tmp_path):
    named = table().with_columns(item_id="prompt")
    results = save(named, tmp_path / "results", f"publish_text = false\n{SETTINGS}")
    whole, part = "What is the plain number in my little list?", "THE second  number, in my little"
    review(results, f"b Unclear: {whole}", f"s I read '{part}' twice.", "q")
    assert saved(results)[0]["item_id"].startswith("q-")
    sitegen("build", results, "--out", tmp_path / "site")
    assert read_report(tmp_path / "site")["errata"][1]["reason"] == "I read '[…]' twice."
    assert [name for name, data in files_of(tmp_path / "site").items() if b"in my little" in data] == []


def test_a_site_rebuilds_when_errata_drop_all_of_a_models_rows(tmp_path):
    drop = '[[errata]]\nitem_id = "q000"\naction = "drop"\nreason = "r"'
    results = save(grid(a="P P F P", b="L - - -", c="P F F P", d="F F P P"), tmp_path / "r", SETTINGS + drop)
    assert "every row of 'b'" in sitegen("build", results, "--out", tmp_path / "site").stdout
    again = api.analyse(api.load(tmp_path / "site/data/verdicts.parquet")).to_dict()
    assert json.loads(json.dumps(again)) == read_report(tmp_path / "site") | {"errata": []}


def test_each_benchmark_is_reviewed_and_named(tmp_path):
    both = pl.concat([table().with_columns(set=pl.lit(name)) for name in ("one", "two")])
    results, split = save(both, tmp_path / "results", SETTINGS), ("--split-by", "set")
    output = review(results, *["n"] * 5, "b Unclear.", "q", arguments=split)
    assert asked(output)[5].endswith("two · plain · d")
    assert saved(results) == [
        {"benchmark": "two", "item_id": "plain", "action": "drop", "reason": "Unclear."}
    ]
    reruns = sitegen("check", results, *split, "--format", "reruns").stdout
    assert "d on one\n  plain: 3 reruns\n  second" in reruns and "d on two\n  second: 3 reruns\n" in reruns


def test_the_last_word_on_several_benchmarks_is_that_of_a_strict_build(tmp_path):
    apart = [grid(a="P P", b="P P"), grid(c="P P", d="P P")]
    both = pl.concat(own.with_columns(set=pl.lit(f"set {at}")) for at, own in enumerate(apart))
    output = review(save(both, tmp_path / "results", SETTINGS), arguments=("--split-by", "set"))
    assert "still objects:\nWarning: 4 models are not ranked on every benchmark" in output


def test_results_without_text_are_decided_a_model_at_a_time(tmp_path):
    results = save(grid(a="F/FUP P", b="F P", c="P P"), tmp_path / "results", SETTINGS)
    output = review(results, "a For all.", "r Right.", "q")
    assert "right for all" not in output and len({own["model"] for own in saved(results)}) == 1
