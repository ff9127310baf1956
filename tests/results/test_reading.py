"""Results are read right, or refused with the file, the cause and the fix."""

import polars as pl
import pytest

import sitegen as api
from sitegen.config import Config
from tests.support.cli import files_of, sitegen
from tests.support.tables import grid, results_of, save

TABLE = grid(a="P F/FFF P U", b="P P F F/PPP").with_columns(level=pl.col("item_id").str.tail(1).cast(int))


def figures(*inputs, **settings):
    return api.analyse(api.load(*inputs, config=Config(**settings) if settings else None)).to_dict()


def refusal(*inputs):
    with pytest.raises(api.SitegenError) as caught:
        api.load(*inputs)
    assert "Fix: " in str(caught.value)
    return str(caught.value)


def truncated(folder):
    file = save(TABLE, folder) / "results.parquet"
    file.write_bytes(file.read_bytes()[:-200])


def conflicting(folder):
    save(TABLE, folder)
    save(TABLE.with_columns(passed=True), folder, name="later.parquet")


BAD = {
    "a truncated file": (truncated, ["results.parquet", "truncated"]),
    "a missing column": (lambda to: save(TABLE.drop("item_id"), to), ["results.parquet", "item_id"]),
    "maybe": (
        lambda to: save(TABLE.with_columns(passed=pl.lit("maybe")), to),
        ["results.parquet", "maybe", "passed"],
    ),
    "conflicting duplicates": (conflicting, ["results.parquet", "later.parquet", "conflict"]),
    "an empty folder": (lambda to: to.mkdir(), ["results"]),
    "a mistyped setting": (
        lambda to: save(TABLE, to, "resample = 500"),
        ["sitegen.toml", "Did you mean 'resamples'"],
    ),
}


@pytest.fixture(scope="module")
def old_site(tmp_path_factory):
    home = tmp_path_factory.mktemp("old")
    api.build(TABLE, out=home / "site")
    return home / "site"


@pytest.mark.parametrize("kind", BAD)
def test_bad_input_is_named_and_leaves_the_old_site_whole(kind, tmp_path, old_site):
    make, words = BAD[kind]
    make(tmp_path / "results")
    before = files_of(old_site.parent)
    said = sitegen("build", "--out", old_site, cwd=tmp_path, ok=False).stderr
    assert [word for word in [*words, "Fix: "] if word not in said] == []
    assert files_of(old_site.parent) == before


def test_strict_fails_on_a_warning_and_leaves_the_old_site(tmp_path, old_site):
    before = files_of(old_site)
    said = sitegen("build", save(TABLE, tmp_path), "--out", old_site, "--strict", ok=False).stderr
    assert "unfinished" in said and files_of(old_site) == before


def test_files_may_differ_in_types_and_columns_and_take_a_column_from_their_folder(tmp_path):
    first, second = TABLE.partition_by("model")
    save(
        first.drop("model").with_columns(pl.col("passed").cast(pl.Int8), note=1),
        tmp_path / "deep" / "model=a",
    )
    second = second.drop("finish_reason").with_columns(
        pl.col("model").cast(pl.Categorical),
        level="L" + pl.col("level").cast(str),
        passed=pl.col("passed").cast(str),
    )
    save(second, tmp_path)
    assert figures(tmp_path) == figures(TABLE)


def test_a_score_stands_in_for_a_verdict():
    table = pl.DataFrame({"model": "a", "item_id": [1, 2, 3, 4], "score": [1.0, 0.7, 0.2, None]})
    assert figures(table)["leaderboard"][0]["pass_rate"] == pytest.approx(1 / 3)
    assert figures(table, pass_threshold=0.7)["leaderboard"][0]["pass_rate"] == pytest.approx(2 / 3)


def test_normal_stops_in_any_case_and_those_that_the_author_adds():
    reasons = ["STOP", " ", None, "End_Turn", "empty", "length", "Max Tokens"]
    table = pl.DataFrame({"model": "a", "item_id": range(7), "passed": True, "finish_reason": reasons})
    assert figures(table)["counts"]["unfinished"] == 3
    assert figures(table, finished_reasons=("maxTokens",))["counts"]["unfinished"] == 2


def test_without_phase_repeats_of_failures_alone_are_reruns():
    table = grid(a="P FPPP FFFF", b="PP FP PP").drop("phase")
    results = results_of(table)
    assert any("'a'" in notice.text and "reruns" in notice.text for notice in results.notices)
    rates = {own["model"]: own["pass_rate"] for own in figures(table)["leaderboard"]}
    assert rates == pytest.approx({"a": 1 / 3, "b": 2.5 / 3})


def test_repeats_that_could_be_either_are_refused_until_a_setting_decides():
    table = grid(a="PP P P P P P FP FP").drop("phase")
    assert "repeats" in refusal(table)
    assert figures(table, repeats="main")["leaderboard"][0]["pass_rate"] == 7 / 8
    assert figures(table, repeats="rerun")["leaderboard"][0]["pass_rate"] == 6 / 8


def test_a_copied_file_counts_once_with_a_warning(tmp_path):
    save(TABLE, save(TABLE, tmp_path), name="copy.parquet")
    assert figures(tmp_path) == figures(TABLE)
    assert any(notice.warning and "copied" in notice.text for notice in api.load(tmp_path).notices)


def test_rows_that_differ_only_in_their_text_conflict(tmp_path):
    for name in ("x", "y"):
        save(TABLE.with_columns(response=pl.lit(name)), tmp_path, name=f"{name}.parquet")
    assert "'response'" in refusal(tmp_path)


def test_an_item_in_two_families_is_refused():
    said = refusal(TABLE.with_columns(family=pl.col("model")))
    assert "q000" in said and "--prefix-ids" in said


def test_a_family_that_is_spelled_in_two_ways_is_not_told_to_prefix_ids():
    said = refusal(TABLE.with_columns(family=pl.col("model").replace({"a": "Law", "b": "law."})))
    assert said.endswith("Fix: Spell them alike.")


def test_an_unknown_phase_is_refused():
    said = refusal(TABLE.with_columns(phase=pl.lit("Retry")))
    assert all(part in said for part in ("'phase' holds 'Retry'", "rows 1, 2", "main, rerun or stability"))


def test_names_that_differ_in_case_are_reported():
    notices = api.load(grid(gpt="P", GPT="F")).notices
    assert any(notice.warning and "'GPT', 'gpt'" in notice.text for notice in notices)


def test_answers_that_a_killed_bench_run_left_behind_are_reported(tmp_path):
    (save(TABLE, tmp_path) / ".bench").mkdir()
    assert not any(notice.warning for notice in api.load(tmp_path).notices)
    (tmp_path / ".bench" / "a.jsonl").write_text("{}\n")
    assert any(notice.warning and "killed" in notice.text for notice in api.load(tmp_path).notices)


def test_a_newer_format_is_refused(tmp_path):
    TABLE.write_parquet(tmp_path / "new.parquet", metadata={"sitegen.format": "2"})
    assert "upgrade sitegen" in refusal(tmp_path).lower()


def test_too_many_models_are_refused():
    table = pl.DataFrame({"model": [f"m{n}" for n in range(2001)], "item_id": "q", "passed": True})
    assert "limit of 2,000" in refusal(table)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('title = "a', "not valid TOML"),
        ("min_coverage = 80", "a number from 0 to 1"),
        ("pass_threshold = nan", "pass_threshold is 'nan'"),
        ("publish_txt = false", "Did you mean 'publish_text'?"),
        ('families.a.publish_text = "no"', "families.a.publish_text is 'no'.\nFix: Make it true or false"),
        ('date = "March"', "a date such as"),
        ('repeats = "often"', "one of 'auto', 'main', 'rerun'"),
        ("[[errata]]\nitem_id = 17\nreason.en = 17", "errata[1] has no action"),
        ("needed = 4", "more than reruns"),
        ('base_url = "javascript:alert(1)"', "https://"),
        ("[models.gpt-4.1]\nvendor = 'x'", "needs quotes"),
        ("[families.secrte]\npublish_text = false", "do not have"),
        ('file = "x"', "unknown key file"),
        ("[import]\npublish_text = false", "move it above the first line"),
        ('logo = "C:\\Users\\a.png"', "Write a path with /"),
        ('models.a.name = "b"', "both be shown as 'b'"),
    ],
)
def test_bad_settings(tmp_path, settings, words):
    said = refusal(save(TABLE, tmp_path, settings))
    assert "sitegen.toml" in said and words in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_beside_the_results_however_they_were_saved(tmp_path, encoding):
    (tmp_path / "sitegen.toml").write_text('title = "评测"\n', encoding, newline="\r\n")
    assert figures(save(TABLE, tmp_path / "results"))["title"] == "评测"
