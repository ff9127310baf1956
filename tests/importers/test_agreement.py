"""Readers agree with their harnesses on who ran, which verdict is the last, and whose fault an error is."""

import shutil

import polars as pl
import pytest

from tests.importers import logs
from tests.importers.logs import harbor_trial, inspect_log, inspect_sample, promptfoo_row, tb_trial
from tests.importers.reading import CASES, read, refusal, stored, write
from tests.support.cli import sitegen


def imported(folder, *inputs):
    sitegen("import", *inputs, "--out", folder / "results", cwd=folder)
    return read(folder / "results")


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("swe-bench-resolved-key", {"20260101_heron": (6, 10), "20260101_ibis": (3, 10)}),
        ("inspect-tool-without-role", {"heron": (9, 10), "ibis": (7, 10)}),
        (
            "harbor-no-model",
            {"tinker (job=2026-01-01-10-00-00)": (8, 10), "tinker (job=2026-01-02-10-00-00)": (3, 10)},
        ),
        ("harbor-regrade", {"m1": (3, 3)}),
        ("inspect-edited-score", {"mockllm/m": (3, 5)}),
        ("inspect-zeroed", {"mockllm/m": (3, 6)}),
        ("inspect-rescored", {"mockllm/m": (4, 4)}),
        ("vlm-two-judges", {"m1": (1, 2), "m2": (1, 2)}),
        ("vlm-circular-error", {"m1": (1, 1)}),
    ],
)
def test_passes_of_the_finished_attempts(tmp_path, case, expected):
    rows = imported(tmp_path, CASES / case).rows.filter("finished")
    counts = rows.group_by("model").agg(pl.col("passed").sum(), pl.len())
    assert {model: (passes, total) for model, passes, total in counts.rows()} == expected
    assert rows["item_id"].n_unique() == max(total for _, total in expected.values())


def test_skills_make_another_competitor(tmp_path):
    rates = imported(tmp_path, CASES / "harbor-skills").rates().expected
    assert rates.pop("m1") == pytest.approx(1 / 3)
    assert [(name.partition("#")[0], rate) for name, rate in rates.items()] == [("m1 (skills=", 1)]


@pytest.mark.parametrize(
    ("config", "apart"),
    [
        ({"agent": {"mcp_servers": [{"name": "hush", "headers": {"X": "hush"}}]}}, True),
        ({"extra_instructions": ["Say hush."]}, True),
        ({"extra_instruction_paths": ["/home/hush/a.md"]}, True),
        ({"agent": {"not_invented_yet": "hush"}}, True),
        ({"not_invented_yet": {"on": True}}, True),
        ({"environment": {"override_cpus": 1}}, True),
        ({"user_agent": {"model_name": "hush"}}, True),
        (
            {"job_id": "j", "trials_dir": "x", "task": {"path": "x"}, "verifier": {"max_timeout_sec": 5}},
            False,
        ),
        ({"environment": {"type": "daytona", "delete": True, "cpu_enforcement_policy": "auto"}}, False),
        ({"timeout_multiplier": 1.0, "agent": {"skills": [], "n_concurrent": 4, "new": False}}, False),
    ],
)
def test_a_harbor_setting_separates_jobs_unless_it_is_known_not_to_matter(tmp_path, config, apart):
    logs.harbor(tmp_path / "1", [harbor_trial("a", 1)])
    logs.harbor(tmp_path / "2", [harbor_trial("a", 0, config=config)])
    found = read(tmp_path)
    assert len(found.results.models) == 1 + apart
    assert "hush" not in f"{found.results.models} {found.said}"


@pytest.mark.parametrize(("config", "models"), [({"new_limit": 3}, 2), ({"max_samples": 3, "new": False}, 1)])
def test_so_does_a_setting_of_inspect(tmp_path, config, models):
    inspect_log(tmp_path / "a.json", [inspect_sample("x", "C")])
    inspect_log(tmp_path / "b.json", [inspect_sample("x", "I")], config=config)
    assert len(read(tmp_path).results.models) == models


@pytest.mark.parametrize("harness", ["harbor", "terminal-bench"])
def test_jobs_without_a_model_stay_apart_under_one_folder_name_and_across_imports(tmp_path, harness):
    for name, passed in (("a", True), ("b", False)):
        job = tmp_path / "jobs" / name / "run"
        if harness == "harbor":
            logs.harbor(job, [harbor_trial("x", int(passed), None, id=name)])
        else:
            logs.terminal_bench(job, [tb_trial("x", passed, id=name)], None)
        stored(tmp_path / "results", job)
    assert stored(tmp_path / "results", tmp_path / "jobs").added_rows == 0
    for folder in ("jobs", "results"):
        assert sorted(read(tmp_path / folder).rates().expected.values()) == [0, 1]


def test_the_author_can_say_that_such_jobs_ran_one_model(tmp_path):
    assert imported(tmp_path, CASES / "harbor-no-model", "--model", "heron").rates() == {"heron": 11 / 20}


def regrade(task, reward, source, **more):
    return harbor_trial(task, reward, config={"source_trial": {"action": "regrade"} | source}, **more)


def test_a_regrade_costs_nothing_more(tmp_path):
    assert imported(tmp_path, CASES / "harbor-regrade").rows["cost"].sum() == 1.5
    assert read(CASES / "harbor-regrade").warnings == []


def test_the_last_valid_regrade_counts_under_the_settings_of_its_trial(tmp_path):
    told = {"extra_instructions": ["Be brief."]}
    logs.harbor(tmp_path / "first", [harbor_trial(task, 0, config=told) for task in "abcde"], mean=0)
    ids = [{"trial_id": f"first-{n}"} for n in range(4)]
    early, late = {"finished_at": "2026-01-01T00:00:00"}, {"finished_at": "2026-01-02T00:00:00"}
    second = [regrade("a", 1, {"path": "/jobs/first/a__0"}, trial_name="r"), regrade("b", 1, ids[1])]
    logs.harbor(tmp_path / "z", [*second, regrade("c", 0, ids[2], **early)])
    third = [regrade("b", 0, {"trial_id": "z-1"}), regrade("c", 1, ids[2], **late)]
    logs.harbor(tmp_path / "b", [*third, regrade("d", None, ids[3], error="EnvironmentStartTimeoutError")])
    found = read(tmp_path)
    assert found.cells("model", "passed") == [("alpha", mark == "P") for mark in "PFPFF"]
    assert found.warnings == []


@pytest.mark.parametrize("config", [{}, {"extra_instructions": ["Be brief."]}])
def test_a_regrade_of_stored_trials_is_never_added_to_them(tmp_path, config):
    logs.harbor(tmp_path / "first", [harbor_trial("a", 0, config=config)])
    logs.harbor(tmp_path / "again", [regrade("a", 1, {"trial_id": "first-0"})])
    imported(tmp_path, "first")
    done = sitegen("import", "again", "--out", "results", cwd=tmp_path, ok=bool(config))
    assert "--replace" in done.stdout + done.stderr
    assert read(tmp_path / "results").column("passed") == [False]
    assert imported(tmp_path, "first", "again", "--replace").column("passed") == [True]


def test_a_reviewers_verdict_has_its_reason_and_is_not_doubted(tmp_path):
    rows = imported(tmp_path, CASES / "inspect-edited-score").rows
    assert rows.filter(item_id="sums:s3")["passed", "reason"].rows() == [(False, "It read the answer key.")]
    assert "errata" not in sitegen("check", "results", "--format", "toml", cwd=tmp_path).stdout


def edited(id, old, new, time="2026-01-01T00:00:00Z", **score):
    edit = {"value": new, "provenance": {"reason": "Checked.", "timestamp": time}}
    return inspect_sample(id, 0, scores={"match": {"value": new, "history": [{"value": old}, edit]} | score})


def test_an_edit_settles_what_a_grader_could_not(tmp_path):
    only_noted = {
        "match": {"value": "I", "explanation": "No.", "history": [{"value": "I"}, {"metadata": {}}]}
    }
    samples = [
        edited("a", None, "C", reason="grader_failed", explanation="Grade not found in model output"),
        inspect_sample("b", 0, scores=only_noted),
    ]
    found = read(inspect_log(tmp_path / "log.json", samples))
    assert found.cells("passed", "reason") == [(True, "Checked."), (False, "No.")]


def test_an_edited_copy_replaces_its_log_though_it_grades_less(tmp_path):
    first = inspect_sample("a", "C")
    inspect_log(tmp_path / "original.eval", [first, inspect_sample("b", "C")], eval_id="e")
    inspect_log(tmp_path / "b.json", [first, edited("b", "C", None, reason="excluded")], eval_id="e")
    assert read(tmp_path).column("passed") == [True, None]


def test_logs_that_were_scored_again_need_no_telling_names(tmp_path):
    for name, path in zip("bdca", sorted((CASES / "inspect-rescored").iterdir()), strict=True):
        shutil.copy(path, tmp_path / f"{chr(219 - ord(name))}.eval")
    assert read(tmp_path).rates() == {"mockllm/m": 1}


def test_promptfoo_fails_the_model_and_not_its_grader(tmp_path):
    rows = imported(tmp_path, CASES / "promptfoo-real-failures").rows
    verdicts = {item.partition(" #")[0]: passed for item, passed in rows["item_id", "passed"].rows()}
    assert [verdicts[name] for name in ("not-json", "not-json-two", "judge-fails-it")] == [False] * 3
    assert {verdicts[name] for name in verdicts if name.endswith("-down") or name == "judge-prose"} == {None}


@pytest.mark.parametrize(
    ("output", "reason", "outcome"),
    [
        (
            "four",
            "Python code execution failed: Expecting value\njson.decoder.JSONDecodeError",
            (False, None),
        ),
        ('{"a"', "Custom function threw error: Unexpected end of JSON input", (False, None)),
        ("{}", 'Custom function threw error: "undefined" is not valid JSON', (None, "grader error")),
        ("{}", "Custom function threw error: Cannot read properties of undefined", (False, "unknown_error")),
        ("four", "Python code execution failed: NameError", (None, "grader error")),
        ("four", "API errors are ignored.", (False, None)),
        ("four", "API error 500: down", (None, "grader error")),
    ],
)
def test_whose_fault_a_failed_assertion_is(tmp_path, output, reason, outcome):
    graded = {"pass": False, "reason": reason, "componentResults": [{"pass": False, "reason": reason}]}
    row = promptfoo_row("a", "q", False, gradingResult=graded, response={"output": output})
    [found] = read(logs.promptfoo(tmp_path / "out.json", [row])).rows.to_dicts()
    assert (found["passed"], found.get("finish_reason")) == outcome


@pytest.mark.parametrize("dataset", ["MMBench_DEV_EN_V11", "Q-Bench1_VAL", "Pets"])
def test_no_judge_is_part_of_a_data_sets_name(tmp_path, dataset):
    for model, judge in {"a": "gpt4", "b": "InternLM2-20B", "c": "o3", "d": "my_judge"}.items():
        logs.vlm_sheet(tmp_path / model / f"{model}_{dataset}_{judge}_result.xlsx", [{"hit": 1}])
    logs.vlm_sheet(tmp_path / "d" / f"d_{dataset}.xlsx", [{}])
    assert read(tmp_path).column("item_id") == [f"{dataset}~0"] * 4


def test_a_leaderboard_submission_needs_its_reports_and_fails_what_has_no_patch(tmp_path):
    write(tmp_path / "heron/results/results.json", {"no_generation": ["a__b-3"], "resolved": ["a__b-1"]})
    assert "report.json" in refusal(tmp_path)
    logs.swe_report(tmp_path / "heron/logs", "a__b-1")
    logs.swe_report(tmp_path / "heron/logs", "a__b-2", failing=["test_d"])
    assert read(tmp_path).rates() == {"heron": 1 / 3}
