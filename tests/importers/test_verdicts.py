"""A category, an error rate, a sentinel, a grader's crash and a broken sandbox are no verdicts."""

import json
import re
from pathlib import Path

import pytest

from tests.importers import logs
from tests.importers.logs import inspect_log, inspect_sample, lm_eval, lm_row, promptfoo_row
from tests.importers.reading import read, refusal, write
from tests.support.cli import files_of, sitegen

CASES = Path(__file__).parents[1] / "data" / "cases"


def scored(path, values, **spec):
    return inspect_log(path / "log.json", [inspect_sample(n, v) for n, v in enumerate(values)], **spec)


def advised(message):
    """The option that a refusal's fix names, as `read` takes it."""
    flag, value = re.search(r"Fix:.*?--([a-z-]+) ([\w./]*\w)", message).groups()
    return {flag.replace("-", "_"): float(value) if flag == "pass-threshold" else value}


def test_categories_are_refused():
    assert "gives categories, such as 'right', 'left'" in refusal(CASES / "inspect-label-right")


@pytest.mark.parametrize("values", ["CCCA", ("right", "right", "left"), ("C", "calm", "angry")])
def test_a_category_that_looks_like_a_grade_is_none(tmp_path, values):
    assert "categories" in refusal(scored(tmp_path, values))


@pytest.mark.parametrize(
    ("values", "scorers"), [(("right", "wrong"), []), (("yes", "no"), [{"name": "match", "metrics": []}])]
)
def test_words_that_inspect_does_not_count_need_the_authors_word(tmp_path, values, scorers):
    log = scored(tmp_path, values, scorers=scorers)
    assert read(log, **advised(refusal(log))).column("passed") == [True, False]


def test_the_advice_on_categories_names_a_scorer_that_grades(tmp_path):
    scores = [{"side": {"value": s}, "exact": {"value": v}} for s, v in (("right", "I"), ("left", "C"))]
    log = inspect_log(tmp_path / "log.json", [inspect_sample(n, 0, scores=s) for n, s in enumerate(scores)])
    assert read(log, **advised(refusal(log))).column("passed") == [False, True]


def test_a_task_of_categories_does_not_stop_the_others():
    found = read(CASES / "inspect-label-right", CASES / "inspect-helper-scorer")
    assert set(found.column("family")) == {"sums"}
    assert "hands: skipped" in found.warnings[0]


def test_a_scorer_without_a_metric_does_not_decide():
    assert read(CASES / "inspect-helper-scorer").rates() == {"acme/heron": 5 / 6, "acme/ibis": 1 / 6}


def test_an_error_rate_needs_a_limit_and_passes_below_it():
    message = refusal(CASES / "evalscope-error-rate")
    assert "lower is better for 'wer'" in message
    assert read(CASES / "evalscope-error-rate", **advised(message)).rates() == {"a": 0}


@pytest.mark.parametrize("harness", ["inspect", "lm-eval", "evalscope"])
def test_every_harness_knows_an_error_rate(tmp_path, harness):
    rates = (0.0, 0.1, 1.0)
    if harness == "inspect":
        samples = [inspect_sample(n, 0, scores={"wer": {"value": rate}}) for n, rate in enumerate(rates)]
        inspect_log(tmp_path / "log.json", samples)
    elif harness == "lm-eval":
        rows = [lm_row(n, metrics=["slips"], slips=rate) for n, rate in enumerate(rates)]
        lm_eval(tmp_path, rows, config={"metric_list": [{"metric": "slips", "higher_is_better": False}]})
    else:
        reviews = logs.evalscope(tmp_path, rates)
        reviews.write_text(reviews.read_text().replace("accuracy", "cer"))
    found = read(tmp_path, **advised(refusal(tmp_path)))
    assert found.column("passed") == [True, True, False]
    assert "score" not in found.rows


def test_a_limit_of_zero_does_not_pass_every_answer_of_another_task(tmp_path):
    found = read(CASES / "evalscope-error-rate", scored(tmp_path, "CI"), pass_threshold=0)
    assert found.rates() == {"a": 0, "alpha": 0.5}


def test_minus_one_below_a_scale_is_ungraded(tmp_path):
    log = scored(tmp_path, (9, 3, -1))
    found = read(log, **advised(refusal(log)))
    assert found.column("passed") == [True, False, None]
    assert "-1" in found.warnings[0]


def test_a_crashed_judge_is_unfinished_and_its_error_stays_off_the_site(tmp_path):
    found = read(CASES / "promptfoo-judge-error")
    assert sorted(found.column("finished")) == [False] * 9 + [True] * 3
    sitegen("build", CASES / "promptfoo-judge-error", "--out", tmp_path / "site")
    published = b"".join(files_of(tmp_path / "site").values()) + str(found.rows.rows()).encode()
    assert not re.search(rb"Incorrect API key|nosuch is not|node_modules/promptfoo", published)


@pytest.mark.parametrize(
    ("test", "passed", "reason"), [({}, False, "Expected 4"), ({"threshold": 0.5}, None, None)]
)
def test_a_true_failure_beside_a_crash_stands_unless_the_crash_could_decide(tmp_path, test, passed, reason):
    checks = [{"pass": False, "reason": "Expected 4"}, {"pass": False, "reason": "API call error: sk-1"}]
    graded = {"pass": False, "reason": checks[1]["reason"], "componentResults": checks}
    rows = [promptfoo_row("a", "q", False, gradingResult=graded, testCase=test)]
    [row] = read(logs.promptfoo(tmp_path / "out.json", rows)).rows.to_dicts()
    assert (row["passed"], row.get("reason")) == (passed, reason)


def test_inspects_errors_are_unfinished_and_leave_no_text(tmp_path):
    def judged(**score):
        return {"scores": {"match": score}}

    samples = [
        inspect_sample(1, 0, **judged(value="I", explanation="Grade not found in model output: secret")),
        inspect_sample(2, 0, **judged(value=0, reason="scoring_failed", explanation="secret")),
        inspect_sample(3, "I", output={"completion": "secret", "error": "secret"}),
        inspect_sample(4, 0, **judged(value="I", explanation="Traceback (most recent call last): secret")),
    ]
    found = read(inspect_log(tmp_path / "log.json", samples))
    assert found.column("passed") == [None, None, None, False]
    assert "secret" not in str(found.rows.rows())


def test_a_model_whose_every_sample_errored_is_still_there(tmp_path):
    inspect_log(tmp_path / "b.json", [inspect_sample(0, 0, scores=None, error={"message": "401"})], "beta")
    scored(tmp_path, "C")
    assert read(tmp_path).cells("model", "finished") == [("alpha", True), ("beta", False)]


@pytest.mark.parametrize("counted", [True, False])
def test_evalscopes_errored_samples_are_unfinished(tmp_path, counted):
    reviews = logs.evalscope(tmp_path, [1, 0, 0, 0, 1])
    rows = list(map(json.loads, reviews.read_text().splitlines()))
    rows[2]["sample_score"]["score"] |= {"status": "transport_error", "explanation": "secret"}
    rows[3]["sample_score"]["score"] |= {"explanation": "Evaluation failed: secret"}
    write(reviews, [rows[0], *rows[2:]])
    (tmp_path / "predictions/alpha/sums_main.jsonl").unlink()
    report = tmp_path / "reports/alpha/sums.json"
    if counted:
        execution = {"execution_summary": {"subsets": {"main": {"requested": 5, "errored": 1}}}}
        write(report, json.loads(report.read_text()) | execution)
    else:
        write(tmp_path / "configs/task_config_1a.yaml", "ignore_errors: true")
    found = read(tmp_path)
    assert found.column("passed") == [True, None, None, None, True]
    assert "secret" not in str(found.rows.rows())


def test_a_failed_request_of_helm_is_unfinished_even_without_statistics(tmp_path):
    stats = logs.helm(tmp_path, [{"exact_match": 0}] * 2, result={"success": False, "error": "401"})
    write(stats, json.loads(stats.read_text())[:1])
    assert read(tmp_path).cells("passed", "finish_reason") == [(None, "error")] * 2


@pytest.mark.parametrize("part", ["", "logs", "org__m.first.json"])
def test_a_broken_sandbox_is_unfinished(part):
    assert read(CASES / "swe-bench-infrastructure" / part).column("passed") == [
        True,
        False,
        None,
        None,
        False,
    ]


def test_pass_at_one_over_four_samples_is_four_attempts():
    found = read(CASES / "lmeval-pass-at-k")
    assert found.rates() == {"acme/heron": 0.8125, "acme/ibis": 0.5}
    assert found.rows.height == 2 * 8 * 4
    assert (found.rows["passed"] == (found.rows["response"] == found.rows["expected"])).all()


def test_no_sample_is_shown_as_failed_where_the_log_does_not_say_which(tmp_path):
    samples = [["def a", "def b"]]
    rows = [
        lm_row(n, metrics=["pass@2", "pass@1"], resps=samples, filtered_resps=samples) | scores
        for n, scores in enumerate(({"pass@1": 0.5, "pass@2": 1}, {"pass@1": 0, "pass@2": 0}))
    ]
    lm_eval(tmp_path, rows)
    expected = [(True, None), (False, None), (False, "def a"), (False, "def b")]
    assert read(tmp_path).cells("passed", "response") == expected


def test_a_subset_of_evalscope_in_which_every_sample_errored_has_its_rows(tmp_path):
    logs.evalscope(tmp_path, [1])
    report = tmp_path / "reports/alpha/sums.json"
    execution = {"execution_summary": {"subsets": {"hard": {"requested": 2, "errored": 2}}}}
    write(report, json.loads(report.read_text()) | execution)
    expected = [("sums#0", True), ("sums_hard#0", False), ("sums_hard#1", False)]
    assert read(tmp_path).cells("item_id", "finished") == expected


def test_of_a_scorers_values_the_verdict_is_taken_or_else_the_guess_is_told(tmp_path):
    def log(**value):
        return logs.inspect_log(tmp_path / "log.json", [logs.inspect_sample(1, value)])

    found = read(log(refused=1, incorrect=1, correct=0))
    assert (found.column("passed"), found.warnings) == ([False], [])
    found = read(log(short=1, polite=0))
    assert "--metric" in found.warnings[0] and found.results.choices[0].guessed
    found = read(log(short=1, polite=0), metric="polite")
    assert (found.column("passed"), found.warnings) == ([False], [])


def test_a_guessed_family_is_a_warning_and_is_stored(tmp_path):
    samples = [logs.inspect_sample(n, "C", metadata={"subject": "ab"[n % 2]}) for n in range(4)]
    log = logs.inspect_log(tmp_path / "log.json", samples)
    found = read(log)
    assert "--family-field" in found.warnings[0]
    assert [(own.setting, own.value) for own in found.results.choices if own.guessed] == [
        ("family", "subject")
    ]
    assert read(log, family_field="subject").warnings == []


def test_a_data_set_of_evalscope_that_left_only_a_report_is_named(tmp_path, monkeypatch):
    logs.evalscope(tmp_path / "run", [1, 0])
    logs.evalscope(tmp_path / "run", [0], "beta").unlink()
    (tmp_path / "run/predictions/beta/sums_main.jsonl").unlink()
    monkeypatch.chdir(tmp_path)
    (warning,) = read("run").warnings
    assert "beta" in warning and "reviews" in warning


@pytest.mark.parametrize(
    ("reason", "passed"),
    [
        ("Error code: 429 - {'error': 'slow down'}", None),
        ("Judge error: timed out", None),
        ("Grading failed: Error code: 500 - {}", None),
        ("ZeroDivisionError: division by zero", False),
        ("Error code: 404 - the page that it wrote is missing", False),
        ("The answer calls it a judge error: it is none.", False),
    ],
)
def test_a_failure_for_the_graders_own_error_is_unfinished(tmp_path, reason, passed):
    rows = [{"model": "a", "id": n, "correct": n, "reason": reason} for n in (0, 1)]
    samples = [
        inspect_sample(n, 0, scores={"match": {"value": "IC"[n], "explanation": reason}}) for n in (0, 1)
    ]
    for path in (write(tmp_path / "t.jsonl", rows), inspect_log(tmp_path / "log.json", samples)):
        found = read(path)
        assert found.column("passed") == [passed, True]
        assert len(found.warnings) == (passed is None)


def summed_up(path, values, figure):
    return scored(path, values, results={"scores": [{"name": "match", "metrics": {figure: {"value": 0.5}}}]})


def test_scores_that_inspect_sums_up_as_an_error_rate_pass_below_a_limit(tmp_path):
    log = summed_up(tmp_path, [0.0, 1.0], "WordErrorRate")
    assert read(log, **advised(refusal(log))).column("passed") == [True, False]
    assert read(summed_up(tmp_path, "CI", "error_rate")).column("passed") == [True, False]


def test_numbers_that_inspect_sums_up_as_something_else_are_a_guess(tmp_path):
    log = summed_up(tmp_path, [0, 1], "refusal_rate")
    assert "--metric match" in read(log).warnings[0]
    assert read(log, metric="match").warnings == []
    assert read(summed_up(tmp_path, [0, 1], "success_rate")).warnings == []


@pytest.mark.parametrize("more", [{}, {"unresolved_ids": ["a__b-1"]}])
def test_a_summary_of_swe_bench_must_tell_passes_from_failures(tmp_path, more):
    summary = {"resolved_instances": 1, "resolved_ids": ["a__b-1"]} | more
    assert "SWE-bench" in refusal(write(tmp_path / "alpha.run.json", summary))
