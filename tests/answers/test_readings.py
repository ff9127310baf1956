"""Which text of an attempt is taken for its answer, and which entries of its key."""

import polars as pl
import pytest

import sitegen
from sitegen.answers.summary import summarise_text
from tests.support.tables import report_of, results_of, save

COLUMNS = ["passed", "expected", "answer", "response"]


def summary_of(*rows):
    table = pl.DataFrame(list(rows), schema=COLUMNS, orient="row")
    ids = pl.Series("item_id", [f"q{number:02}" for number in range(len(rows))])
    return summarise_text(results_of(table.with_columns(ids, model=pl.lit("m"))))


def test_the_answer_is_read_after_the_reasoning():
    failed = summary_of(
        (False, "B", "C", "<think>The answer is (C). Wait.</think>\nThe answer is (B)."),
        (False, "B", None, "<thought>The answer is (C).</thought>**Answer: B**"),
        (False, "B", "<think>C?</think>B", "<think>C?</think>B"),
        (False, "B", None, "<think>The answer is B.</think>"),
        (False, "B", "C", "<think>The answer is B.</think>C"),
        (False, "B", "B?", "<think>So the answer is B"),
    ).failed
    assert failed["form"].to_list() == ["after_reasoning", "unextracted", "unextracted", None, None, None]
    assert failed.select("kind", "cut_off").row(-1) == ("no_answer", True)


def test_a_key_lists_accepted_answers_once_a_pass_gave_just_one_entry():
    failures = [
        (False, '["Paris", "City of Light"]', "city of light", ""),
        (False, "Rome | Roma", None, "It is Roma."),
        (False, "Rome | Roma", "Milan", ""),
    ]
    whole, entry = ((True, '["a", "b"]', answer, "") for answer in ("['a', 'b']", "b"))
    assert summary_of(*failures, whole).failed["form"].to_list() == [None] * 3
    assert summary_of(*failures, entry).failed["form"].to_list() == ["accepted", "accepted", None]


def test_a_pass_is_suspect_only_if_it_is_plainly_another_number_or_option():
    suspect = [
        ("15", "215", ""),
        ("15", "ANSWER: 215", ""),
        ("15", None, "So the answer is **16**."),
        ("1000", "1,001", ""),
        ("0.5", "0.7", ""),
        ("(B)", "C", ""),
        ("B", "B", "<think>Maybe the answer is (B).</think>The answer is (C)."),
        ("False", "true", ""),
    ]
    sound = [
        *[("1000", answer, "") for answer in ("1,000", "1000.0", "1e3", "one thousand", "A")],
        *[("0.333", answer, "") for answer in ("0.33", "0.3333", "33.3", "1/3")],
        ("15 | 16", "16", ""),
        ("15", None, "It is 15, from 7 and 8"),
        ("B", "2", ""),
        ("B", "C", "<think>C?</think>B"),
        ("up", "down", ""),
        *[("True", answer, "") for answer in ("yes", "TRUE", "A", "1")],
    ]
    found = summary_of(*[(True, *row) for row in suspect + sound]).suspect_passes
    assert found.rows() == [(row, row == 6) for row in range(len(suspect))]


def test_rules_are_turned_off_for_the_report_or_for_a_family(tmp_path):
    rows = [
        *[(False, "Paris", answer, "") for answer in ("paris", '"paris"', "It is paris.", '"Paris"')],
        (False, "Paris", None, "Paris"),
        (False, "1000", "The answer is 1,000.", ""),
        (True, "15", "215", ""),
        (False, "15", "16", ""),
        *[(True, "15", "15", "")] * 6,
    ]
    table = pl.DataFrame(rows, schema=COLUMNS, orient="row").with_row_index("item_id")
    table = table.join(pl.DataFrame({"family": ["loose", "strict"]}), how="cross")
    table = table.with_columns(
        item_id=pl.format("{}-{}", "family", pl.col("item_id").cast(pl.String).str.zfill(2))
    )
    table = table.join(pl.DataFrame({"model": ["a", "b"]}), how="cross")
    off = '["case", "number", "unextracted", "suspect_pass", "suspect_key"]'
    settings = f"suspect_rules_off = {off}\n[families.loose]\nsuspect_rules_off = []"
    results = results_of(save(table, tmp_path, settings))

    assert summarise_text(results).failed.filter(model=0)["form"].to_list() == [
        *("case", "mixed", "sentence", "punctuation", "unextracted", "sentence", None),
        *(None, None, None, "punctuation", None, None, None),
    ]
    report = report_of(results)
    assert [found.item_id for found in report.suspect_passes] == ["loose-06"] * 2
    assert [found.item_id for found in report.suspect_keys] == ["loose-07"]


def test_an_unknown_rule_is_refused(tmp_path):
    table = pl.DataFrame({"model": ["a"], "item_id": ["q"], "passed": [True]})
    with pytest.raises(sitegen.SitegenError, match="suspect_rules_off"):
        sitegen.load(save(table, tmp_path, 'suspect_rules_off = ["capitals"]'))


def test_a_family_that_stores_none_for_its_keys_has_no_suspect_key_even_beside_keys_that_differ():
    rows = [
        (model, item, family, passed, expected, answer)
        for model in "abc"
        for item, family, passed, expected, answer in (
            ("passed", "keyless", True, "None", "P or Q"),
            ("failed", "keyless", False, "None", "P and Q"),
            ("wrong key", "sums", False, "5", "6"),
            ("own keys", "sums", True, f"key of {model}", None),
        )
    ]
    table = pl.DataFrame(rows, ["model", "item_id", "family", "passed", "expected", "answer"], orient="row")
    assert [found.item_id for found in sitegen.analyse(sitegen.load(table)).suspect_keys] == ["wrong key"]


def test_the_failures_of_some_models_are_examined_as_they_are_among_all():
    answers = {"model": list("aabb"), "item_id": [1, 2, 1, 2], "answer": ["69.0", "70", "x = 69", "71"]}
    results = results_of(pl.DataFrame(answers).with_columns(passed=False, expected=pl.lit("69")))
    everyone, second, nobody = (summarise_text(results, models=some).failed for some in (None, [1], ()))
    assert everyone["form"].to_list() == ["number", None, "assignment", None]
    assert second["form"].to_list() == [None, None, "assignment", None]
    assert second.filter(model=1).drop("compared").equals(everyone.filter(model=1).drop("compared"))
    assert nobody.schema == everyone.schema and not nobody["suspect"].any()
