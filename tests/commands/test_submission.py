"""sitegen check --against"""

import json
import re

import numpy as np
import polars as pl
import pytest

from sitegen.results.metadata import Choice, FileFacts, encode_metadata
from tests.support.cli import real_data, sitegen

ITEM, MODEL = pl.col("item_id"), pl.col("model")


def run(model, items=range(100), fails=lambda item: item % 4 == 0):
    rows = [
        {
            "model": model,
            "item_id": f"q{item:03}",
            "family": "sums",
            "prompt": f"What is {item} + 1000?",
            "expected": str(item + 1000),
            "answer": str(answer := item + 1000 + fails(item)),
            "response": f"{model} thinks about {item}. " * 15 + f"The answer is {answer}",
            "passed": not fails(item),
            "finish_reason": "stop",
            "cost": 0.25,
        }
        for item in items
    ]
    return pl.DataFrame(rows)


A, B = run("a"), run("b", fails=lambda item: item % 3 == 0)
NEW = run("new", fails=lambda item: item % 50 == 0)


def edited(rows, first, **values):
    """In its first so many items."""
    chosen = f"q{first:03}" > ITEM
    return rows.with_columns(
        pl.when(chosen).then(pl.lit(value)).otherwise(name).alias(name) for name, value in values.items()
    )


@pytest.fixture
def check(tmp_path_factory):
    def checked(runs, *options, ok, base=(A, B), settings="", base_settings="", site=False, form="json"):
        folder = tmp_path_factory.mktemp("submission")
        for name, tables, text in (("base", base, base_settings), ("head", runs, settings)):
            (folder / name / "results").mkdir(parents=True)
            (folder / name / "sitegen.toml").write_text("resamples = 100\n" + text)
            for number, table in enumerate(tables):
                facts = table[1] if isinstance(table, tuple) else None
                rows = table[0] if facts else table
                rows.write_parquet(folder / name / "results" / f"{number}.parquet", metadata=facts)
        if site:
            sitegen("build", "base/results", "--out", "site", cwd=folder)
        against = "site" if site else "base/results"
        words = ("check", "head/results", "--against", against, "--format", form, *options)
        done = sitegen(*words, cwd=folder, ok=ok)
        return json.loads(done.stdout) if form == "json" and done.stdout else done

    return checked


def kinds(found, key="objections"):
    return {(remark["kind"], remark["model"], len(remark["items"])) for remark in found[key]}


def test_an_honest_run_is_accepted_with_its_figures(check):
    found = check([A, B, NEW], ok=True)
    (new,) = found["runs"]
    assert (new["model"], new["state"], new["cost"]) == ("new", "new", 25)
    assert (new["standing"]["pass_rate"], new["standing"]["rank"]) == (0.98, 1)
    assert new["card"]["item_id"] == "q050"
    assert found["leaders"]["new"] == ["new"]
    assert found["unchecked"] == []


def test_files_saved_in_another_way_are_no_change(check):
    repeats = pl.concat([A, edited(A, 50, passed=False, response="No.")])
    shuffled = pl.concat([B, repeats.reverse()]).with_columns(pl.col("cost").cast(pl.Float32))
    found = check(
        [shuffled.filter(ITEM < "q030"), shuffled.filter(ITEM >= "q030")], base=[repeats, B], ok=True
    )
    assert found["runs"] == found["removed"] == []


@pytest.mark.parametrize(
    "values",
    [{"passed": False}, {"finish_reason": "length"}, {"cost": 9.0}, {"response": "No."}, {"answer": None}],
)
def test_changed_rows(check, values):
    changed = [edited(A.filter(ITEM == "q001"), 2, **values), A.filter(ITEM != "q001"), B]
    assert kinds(check(changed, ok=False)) == {("changed", "a", 1)}
    if "passed" in values:
        assert check(changed, "--replaces", "a", ok=True)["runs"][0]["state"] == "replaced"


def test_text_that_one_side_lacks_is_said_to_be_unchecked(check):
    found = check([rows.drop("response") for rows in (A, B)], ok=True)
    assert kinds(found, "unchecked") == {("text", None, 0)}


def test_removed_renamed_and_extended_runs(check):
    assert kinds(check([A], "--accept-changes", ok=True), "waived") == {("removed", "b", 100)}
    renamed = [A, B.with_columns(model=pl.lit("c"))]
    assert kinds(check(renamed, ok=False)) == {("renamed", "b", 100)}
    assert check(renamed, "--replaces", "b", ok=True)["runs"][0]["state"] == "renamed"
    assert check([A, B], "--replaces", "c", ok=False).returncode == 2
    reruns = A.filter(~pl.col("passed")).with_columns(phase=pl.lit("rerun"))
    more = run("a", range(100, 105))
    assert check([A, B, reruns, more], ok=True)["runs"][0]["state"] == "extended"
    outvoting = run("a", [0], lambda item: False).with_columns(attempt=1, phase=pl.lit("main"))
    assert kinds(check([A, B, outvoting], ok=False)) == {("changed", "a", 1)}


@pytest.mark.parametrize(
    ("submitted", "wanted"),
    [
        (NEW[1:], None),
        (NEW[2:], ("missing", 2)),
        (edited(NEW, 5, finish_reason="length"), None),
        (edited(NEW, 6, finish_reason="length"), ("unfinished", 6)),
        (edited(NEW, 1, prompt="What is 1000?"), ("questions", 1)),
        (edited(NEW, 1, expected="1001"), ("questions", 1)),
        (edited(NEW, 4, answer="7", passed=True), ("suspect", 4)),
        (pl.concat([NEW[:5], A[5:]]).with_columns(model=pl.lit("new")), ("copied", 95)),
        (pl.concat([NEW[:30], A[30:]]).with_columns(model=pl.lit("new")), None),
    ],
)
def test_what_no_label_lets_through(check, submitted, wanted):
    found = check([A, B, submitted], "--accept-changes", ok=not wanted)
    assert kinds(found) == ({(wanted[0], "new", wanted[1])} if wanted else set())


def test_copies_between_new_runs_but_not_refusals(check):
    twin = NEW.with_columns(model=pl.lit("twin"))
    assert kinds(check([A, B, NEW, twin], ok=False)) == {("copied", "new", 100), ("copied", "twin", 100)}
    refusing = [edited(rows, 100, response="I cannot help with that. " * 20) for rows in (A, B, NEW)]
    assert ("copy", "new", 0) in kinds(check(refusing, base=refusing[:2], ok=True), "unchecked")


@pytest.mark.parametrize("site", [False, True])
def test_the_base_sets_the_rules(check, site):
    rules = "min_attempts = 2\n[models.b]\nreleased = 2024-01-02\n"
    lax = 'suspect_rules_off = ["suspect_pass"]\nrepeats = "main"\n[models.b]\naliases = ["x"]\n'
    flipped = edited(NEW, 9, answer="7", passed=True)
    tampered = edited(A, 1, response="Something rude.")
    found = check([tampered, B, flipped], settings=lax, base_settings=rules, site=site, ok=False)
    wanted = {("settings", None, 0), ("attempts", "new", 100), ("suspect", "new", 9), ("changed", "a", 1)}
    assert kinds(found) == wanted
    changed = ["min_attempts", "models.b.aliases", "models.b.released", "repeats", "suspect_rules_off"]
    assert found["objections"][0]["names"] == changed
    assert (("site", None, 0) in kinds(found, "unchecked")) == site


def test_a_threshold_in_a_files_metadata_is_a_setting(check):
    facts = encode_metadata(FileFacts(choices=(Choice("pass_threshold", "0.1"),)))
    assert check([A, B, (NEW, facts)], ok=False)["objections"][0]["names"] == ["pass_threshold"]


@pytest.mark.parametrize(("column", "value"), [("level", 3), ("passed_lenient", True)])
def test_a_column_that_changes_everyones_figures_is_a_setting_and_blames_no_stored_run(check, column, value):
    found = check([A, B, NEW.with_columns(pl.lit(value).alias(column))], ok=False)
    assert [(remark["kind"], remark["names"]) for remark in found["objections"]] == [("settings", [column])]
    assert [run["model"] for run in found["runs"]] == ["new"]


def test_errata_and_facts_of_a_new_model(check):
    def erratum(reason):
        return f'[[errata]]\nitem_id = "q004"\naction = "drop"\nreason = "{reason}"\n'

    assert kinds(check([A, B, NEW], settings=erratum("Unclear."), ok=False)) == {("errata", None, 1)}
    facts = '[models.new]\nvendor = "Us"\ninput_price = 1\naliases = ["newer"]\n'
    check([A, B, NEW], base_settings=erratum("Unclear."), settings=facts + erratum("Vague."), ok=True)


def test_an_erratum_lapses_with_a_replaced_run_but_may_not_be_deleted(check):
    erratum = '[[errata]]\nitem_id = "q001"\naction = "fail"\nmodel = "a"\nreason = "Lucky."\n'
    again = pl.concat([edited(A[:2], 2, finish_reason="length"), A[2:]])
    check([again, B], "--replaces", "a", base_settings=erratum, settings=erratum, ok=True)
    assert kinds(check([A, B], "--replaces", "a", base_settings=erratum, ok=False)) == {("errata", None, 1)}


def test_an_agents_copied_conversations_but_not_long_keys(check):
    def turns(row):
        said = [
            ("user", row["prompt"]),
            ("assistant", row["response"]),
            ("user", "Sure?"),
            ("assistant", "Yes"),
        ]
        return json.dumps([{"role": role, "content": content} for role, content in said])

    agent = A.with_columns(response=pl.lit("Yes"), messages=pl.Series(map(turns, A.iter_rows(named=True))))
    found = check([agent, agent.with_columns(model=pl.lit("new"))], base=[agent], ok=False)
    assert kinds(found) == {("copied", "new", 100)}
    exact = A.with_columns(expected="response", answer="response", passed=True)
    check([exact, exact.with_columns(model=pl.lit("new"))], base=[exact], ok=True)


def test_a_flood_cannot_push_the_others_off_the_board(check):
    flood = [run(f"n{number}", range(300)) for number in range(3)]
    (objection,) = check([A, B, *flood], ok=False)["objections"]
    assert (objection["kind"], sorted(objection["names"])) == ("unranked", ["a", "b"])
    elsewhere = [run(f"n{number}", range(100, 200)) for number in range(3)]
    assert ("missing", "n0", 100) in kinds(check([A, B, *elsewhere], "--accept-changes", ok=False))


def test_the_first_submission(check):
    assert check([NEW], base=[], ok=True)["runs"][0]["state"] == "new"
    rules = {"settings": "min_attempts = 2", "base_settings": "min_attempts = 2"}
    assert kinds(check([NEW], base=[], **rules, ok=False)) == {("attempts", "new", 100)}


def test_one_benchmark_of_a_suite(check):
    base = [pl.concat([A, B]).with_columns(benchmark=pl.lit(name)) for name in ("x", "y")]
    split = 'split_by = "benchmark"\n'
    given = {"base": base, "base_settings": split, "site": True}
    runs = [*base, NEW.with_columns(benchmark=pl.lit("y"))]
    assert [(r["benchmark"], r["model"]) for r in check(runs, settings=split, **given, ok=True)["runs"]] == [
        ("y", "new")
    ]
    weighted = check(
        runs, settings=split + "[benchmarks.y]\nweight = 9", **given | {"site": False}, form="md", ok=False
    )
    assert "`benchmarks.*.weight`" in weighted.stdout


@pytest.mark.parametrize("form", ["md", "json"])
def test_private_text_stays_out_even_if_the_submitter_publishes_it(check, form):
    a, b, new = (rows.with_columns(item_id="prompt") for rows in (A, B, run("new", range(3, 104))))
    done = check([a, b, new], base=[a, b], base_settings="publish_text = false", form=form, ok=False)
    said = json.dumps(done) if form == "json" else done.stdout + done.stderr
    assert "publish_text" in said
    assert not re.search("What is|thinks about", said)


@pytest.mark.parametrize("form", ["text", "md"])
def test_a_submitters_text_stays_text(check, form):
    name = "::error::<img src=x>|`@all ##[group]"
    attack = run(name).with_columns(response=pl.format("```\n::add-mask::x\n\x1b[2J{}", "response"))
    said = check([A, B, attack], form=form, ok=True).stdout
    assert not re.search(r"(?m)^\s*::|##\[|\x1b", said)
    if form == "md":
        assert not re.search(r"(?<!\\)<img|@all", re.sub(r"(?s)(?<!\\)(`+).*?\1", "", said))


def test_the_summary_fits_a_comment(check):
    long = [run(f"n{n}").with_columns(pl.col("response").repeat_by(12).list.join("")) for n in range(16)]
    assert 50_000 < len(check([A, B, *long], form="md", ok=True).stdout) < 65_536


def test_a_real_run_is_accepted_until_its_verdicts_are_flipped(check):
    rows = pl.read_parquet(real_data("mmlu-redux") / "results" / "results.parquet")
    rows = rows.filter(pl.col("family").is_in(sorted(rows["family"].unique())[:5]))
    held_out = rows["model"].min() == MODEL
    check([rows], base=[rows.filter(~held_out)], ok=True)
    lucky = pl.Series(np.random.default_rng(0).random(rows.height) < 0.2)
    flipped = rows.with_columns(pl.col("passed") | (held_out & lucky))
    assert check([flipped], base=[rows.filter(~held_out)], ok=False)["objections"][0]["kind"] == "suspect"


@pytest.mark.parametrize(("retried", "objections"), [(range(0, 100, 2), 1), (range(100), 0)])
def test_more_main_attempts_at_the_failures_alone_are_an_objection(check, retried, objections):
    first, second = run("new", fails=lambda item: item % 2 == 0), run("new", retried, lambda item: False)
    attempts = [
        rows.with_columns(attempt=at, phase=pl.lit("main")) for at, rows in enumerate([first, second])
    ]
    found = check([A, B, *attempts], ok=not objections)
    assert [*kinds(found)] == [("retried", "new", 50)] * objections
