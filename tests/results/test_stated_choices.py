"""The pages say how the results were really read."""

from pathlib import Path

import pytest

import sitegen as api
from tests.importers.reading import read, write
from tests.support.cli import sitegen
from tests.support.tables import report_of, words_of
from tests.support.wording import says

CASES = Path(__file__).parents[1] / "data" / "cases"


def test_the_method_page_gives_the_threshold_and_the_guesses_of_the_import(tmp_path):
    marks = write(tmp_path / "t.csv", "model,id,grade\na,1,9\na,2,-1\na,3,6\nb,1,7\nb,2,2\nb,3,1\n")
    sitegen("import", marks, "--pass-threshold", 7, cwd=tmp_path)
    sitegen("build", cwd=tmp_path)
    said = words_of(tmp_path / "site" / "method" / "index.html", "inputs")
    assert "pass_threshold 7" in said and says(said, "method.reading.score_column", value="grade")
    assert says(said, "method.reading.ungraded", value=-1) and says(said, "method.reading.guessed")
    front = words_of(tmp_path / "site" / "index.html", "verdict")
    assert says(front, "verdict.threshold", thresholds=7)
    assert not says(front, "verdict.other_leader") and not says(front, "verdict.other_order")
    assert "was graded at 7" in read(tmp_path / "results", pass_threshold=5).warnings[0]
    assert (
        read(tmp_path / "site" / "data" / "verdicts.parquet").results.choices
        == read(marks, pass_threshold=7).results.choices
    )


def test_a_threshold_that_reverses_the_scores_is_a_warning_and_the_front_page_says_so(tmp_path):
    built = api.build(CASES / "continuous-scores", out=tmp_path / "site", pass_threshold=1)
    assert any("'a' has the best mean score" in said for said in built.warnings)
    front = words_of(built.out / "index.html", "verdict")
    assert says(front, "verdict.threshold", thresholds=1)
    assert says(front, "verdict.other_leader", model="a", mean="0.95")


def test_a_threshold_that_fits_the_scores_ranks_as_their_means_do():
    found = read(CASES / "continuous-scores", pass_threshold=0.5)
    report = report_of(found.results)
    assert (report.leaders, found.warnings, report.partial_scores.other_order) == (["a"], [], {})


def test_trial_runs_neither_rank_nor_shrink_the_common_items():
    report = api.analyse(api.load(CASES / "trial-runs")).to_dict()
    coverage = {own["model"]: own["coverage"] for own in report["leaderboard"]}
    assert [own["model"] for own in report["leaderboard"] if own["ranked"]] == ["a", "b"]
    assert report["leaders"] == ["a"]
    assert sorted(coverage.values()) == pytest.approx([0.04, 0.04, 0.04, 1, 1])
