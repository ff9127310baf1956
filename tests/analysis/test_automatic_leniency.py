"""Results without lenient verdicts are ranked again, with right answers in another form forgiven."""

import random

import polars as pl
import pytest

import sitegen as api
from sitegen.config.suspect_rules import FORMS
from sitegen.support import limits
from tests.support.cli import files_of, inflated, read_report, sitegen
from tests.support.tables import save, words_of
from tests.support.wording import says

# P passes, F is wrong, N and X are right in another form, and ? has no text.
_ANSWERS = {"P": "{}", "F": "7{}3", "N": "{}.0", "X": "x = {}", "?": None}
OVERTAKEN = {
    "a": "P " * 50 + "N " * 25 + "X " * 4 + "?",
    "b": "P " * 65 + "F " * 15,
    "c": "F " * 40 + "P " * 40,
}


def answered(**models):
    """A word per item, and a letter per attempt."""
    return pl.DataFrame(
        {
            "model": model,
            "item_id": f"q{item:03}",
            "attempt": attempt,
            "passed": letter == "P",
            "expected": str(9100 + item),
            "answer": _ANSWERS[letter] and _ANSWERS[letter].format(9100 + item),
        }
        for model, words in models.items()
        for item, word in enumerate(words.split())
        for attempt, letter in enumerate(word)
    )


def figures(table, folder, settings=""):
    save(table, folder, settings)
    return api.analyse(api.load(folder / "results.parquet", config=folder / "sitegen.toml")).to_dict()


def build(table, folder, settings=""):
    sitegen("build", "results.parquet", "--out", "site", cwd=save(table, folder, settings))
    return folder / "site"


def test_every_place_that_shows_the_lenient_board_says_whose_rule_it_is(tmp_path):
    site = build(answered(**OVERTAKEN), tmp_path, 'lenient_rule = "Unused rule."')
    report = read_report(site)
    grading = report["grading"]
    assert grading["automatic"] and grading["forgiven_by_form"] == {"number": 25, "assignment": 4}
    assert (grading["forgiven"], grading["failures"], grading["unexamined"]) == (29, 85, 1)
    assert [row["pass_rate"] for row in report["lenient"]] == [79 / 80, 65 / 80, 40 / 80]
    assert report["lenient_leaders"] == ["a"] != report["leaders"]
    assert (grading["example"]["model"], grading["example"]["form"]) == ("a", "number")

    section = words_of(site / "index.html", "grading")
    assert says(section, "grading.unexamined", n=1, of=85) and says(section, "grading.form", n=25)
    assert f"{9100 + int(grading['example']['item_id'][1:])}.0" in section
    for page in ("index.html", "method/index.html", "data/lenient.md", report["pages"]["a"] + "index.html"):
        assert says(words_of(site / page), "grading.automatic") and "Unused" not in words_of(site / page)
    assert says(words_of(site / "index.html", "verdict"), "choices.outcome.automatic")
    assert says(words_of(site / "index.html", "choices"), "choices.name.automatic")
    assert "passed_lenient" not in pl.read_parquet_schema(site / "data" / "verdicts.parquet")


@pytest.mark.parametrize("seed", range(3))
def test_it_gives_the_board_of_a_column_that_forgives_the_same_attempts(tmp_path, seed):
    chance = random.Random(seed)
    words = {
        model: " ".join("".join(chance.choices("PPFNX", k=chance.randint(1, 3))) for _ in range(30))
        for model in "abcd"
    }
    table = answered(**words)
    automatic = figures(table, tmp_path)
    stated = figures(table.with_columns(passed_lenient=~pl.col("answer").str.starts_with("7")), tmp_path)
    for key in ("lenient", "lenient_leaders", "leaderboard"):
        assert automatic[key] == stated[key]
    assert automatic["grading"]["shifts"] == stated["grading"]["shifts"]
    unread = figures(table.drop("answer"), tmp_path)
    assert unread["lenient"] is None and unread["leaderboard"] == automatic["leaderboard"]


def test_the_benchmarks_verdicts_win_even_for_models_that_have_none(tmp_path):
    table = answered(**OVERTAKEN).with_columns(passed_lenient=pl.when(model="b").then(True))
    grading = figures(table, tmp_path)["grading"]
    assert not grading["automatic"] and not grading["forgiven_by_form"] and not grading["unexamined"]
    assert {shift["model"]: shift["forgiven"] for shift in grading["shifts"]} == {"a": 0, "b": 15, "c": 0}


@pytest.mark.parametrize(
    ("settings", "forgiven"),
    [
        ('[[errata]]\nitem_id = "q050"\nmodel = "a"\naction = "uphold"\nreason = "Integers only."', 28),
        ('suspect_rules_off = ["assignment"]', 25),
        ('suspect_rules_off = ["assignment", "number"]', 0),
        (f"suspect_rules_off = {list(FORMS)}", None),
    ],
)
def test_upheld_verdicts_and_rules_that_are_off_forgive_nothing(tmp_path, settings, forgiven):
    grading = figures(answered(**OVERTAKEN), tmp_path, settings)["grading"]
    assert (grading and grading["forgiven"]) == forgiven


def test_failures_past_the_limit_count_as_unexamined(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_JUDGED_ANSWERS", 4)
    grading = figures(answered(a="N " * 10, b="P " * 10), tmp_path)["grading"]
    assert (grading["forgiven"], grading["unexamined"]) == (4, 6)


def test_private_answers_are_forgiven_and_not_shown(tmp_path):
    site = build(answered(**OVERTAKEN), tmp_path, "publish_text = false")
    grading = read_report(site)["grading"]
    assert grading["forgiven"] == 29 and grading["example"] is None
    assert not any(b"9150.0" in inflated(content) for content in files_of(site).values())
