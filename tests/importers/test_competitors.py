"""Runs with other settings are other competitors, and a repeat never replaces a fuller run."""

import json
from pathlib import Path

import pytest

from sitegen.errors import SitegenError
from sitegen.results.metadata import Choice
from tests.importers import logs
from tests.importers.logs import inspect_log, inspect_sample, lm_eval, lm_row, metr_row, promptfoo_row
from tests.importers.reading import read, stored, write

CASES = Path(__file__).parents[1] / "data" / "cases"


def inspect_run(folder, day, grades, **spec):
    samples = [inspect_sample(n, grade) for n, grade in enumerate(grades)]
    inspect_log(folder / f"{day}.json", samples, created=f"2025-01-0{day}T00:00:00", **spec)


def lm_run(folder, day, grades, **header):
    rows = [lm_row(n, exact_match=grade) for n, grade in enumerate(grades)]
    samples = lm_eval(folder, rows, time=f"2025-01-0{day}T00-00-00")
    results = samples.with_name(f"results_2025-01-0{day}T00-00-00.json")
    write(results, json.loads(results.read_text()) | header)


def evalscope_run(folder, day, grades, yaml="{}"):
    logs.evalscope(folder / f"2025010{day}_000000", grades)
    write(folder / f"2025010{day}_000000/configs/task_config.yaml", yaml)


def helm_run(folder, day, grades, arguments=""):
    logs.helm(folder / f"v{day}", [{"exact_match": grade} for grade in grades], arguments=arguments)


def promptfoo_run(folder, day, grades, config=None):
    rows = [promptfoo_row("alpha", f"q{n}", bool(grade)) for n, grade in enumerate(grades)]
    path = logs.promptfoo(folder / f"{day}.json", rows, f"2025-01-0{day}T00:00:00Z")
    write(path, json.loads(path.read_text()) | {"config": {"providers": [{"id": "alpha", "config": config}]}})


def test_two_solvers_are_two_competitors():
    expected = {"acme/heron (solver=careful)": 1, "acme/heron (solver=hasty)": 1 / 6}
    assert read(CASES / "inspect-two-solvers").rates() == expected


def test_a_later_trial_does_not_replace_the_full_run():
    found = read(CASES / "inspect-later-trial")
    assert (found.rates(), found.rows.height) == ({"mockllm/a": 0.7}, 10)


@pytest.mark.parametrize(
    ("run", "settings", "difference"),
    [
        (inspect_run, {"model_generate_config": {"reasoning_effort": "high"}}, "high"),
        (inspect_run, {"model_generate_config": {"reasoning_tokens": 4096}}, "reasoning_tokens=4096"),
        (inspect_run, {"model_args": {"extra_body": {"enable_thinking": False}}}, "enable_thinking=false"),
        (inspect_run, {"config": {"message_limit": 9}}, "message_limit=9"),
        (inspect_run, {"task_args": {"cot": True}}, "cot=true"),
        (
            inspect_run,
            {"task_args": {"agent": "react", "cot_style": "brief"}},
            "agent=react, cot_style=brief",
        ),
        (lm_run, {"config": {"model_args": "load_in_4bit=True,api_key=sk-1"}}, "load_in_4bit=true"),
        (lm_run, {"config": {"model_args": {"add_bos_token": True}}}, "add_bos_token=true"),
        (lm_run, {"config": {"gen_kwargs": "temperature=0.7"}}, "temperature=0.7"),
        (lm_run, {"configs": {"sums": {"num_fewshot": 5}}}, "num_fewshot=5"),
        (lm_run, {"chat_template": "{{ messages }}"}, "chat_template=true"),
        (evalscope_run, {"yaml": "generation_config: {reasoning_effort: low, batch_size: 8}"}, "low"),
        (evalscope_run, {"yaml": "dataset_args: {sums: {few_shot_num: 4}}"}, "few_shot_num=4"),
        (helm_run, {"arguments": "temperature=1,"}, "temperature=1"),
        (promptfoo_run, {"config": {"thinking": {"budget_tokens": 2048}}}, "budget_tokens=2048"),
    ],
)
def test_a_setting_that_changes_answers_names_a_competitor(tmp_path, run, settings, difference):
    run(tmp_path, 1, [1, 0])
    run(tmp_path, 2, [1, 1], **settings)
    found = read(tmp_path)
    assert found.rates() == {"alpha": 0.5, f"alpha ({difference})": 1}
    assert found.results.items.height == 2


@pytest.mark.parametrize(
    ("run", "settings"),
    [
        (inspect_run, {"model_generate_config": {"system_message": "secret"}}),
        (lm_run, {"system_instruction": "secret"}),
        (promptfoo_run, {"config": {"user": "secret"}}),
    ],
)
def test_free_text_tells_runs_apart_without_being_published(tmp_path, run, settings):
    run(tmp_path, 1, [1])
    run(tmp_path, 2, [0], **settings)
    models = read(tmp_path).results.models
    assert len(models) == 2
    assert "secret" not in str(models)


@pytest.mark.parametrize(
    ("run", "settings"),
    [
        (inspect_run, {"model_generate_config": {"max_connections": 2, "seed": 1}}),
        (lm_run, {"config": {"model_args": "base_url=http://host,tensor_parallel_size=2,token=hf_1"}}),
        (evalscope_run, {"yaml": "generation_config: {batch_size: 1, timeout: 5, top_p: null}"}),
        (helm_run, {"arguments": "max_eval_instances=9,"}),
        (promptfoo_run, {"config": {"apiKey": "sk-1", "apiBaseUrl": "http://host"}}),
    ],
)
def test_of_repeats_the_newest_full_one_counts(tmp_path, run, settings):
    run(tmp_path, 1, [0, 0, 0, 0])
    run(tmp_path, 2, [0, 1, 1, 1], **settings)
    run(tmp_path, 3, [1])
    assert read(tmp_path).rates() == {"alpha": 0.75}


def test_a_retry_fills_in_only_what_errored(tmp_path):
    samples = [
        inspect_sample(0, "I"),
        inspect_sample(1, 0, error={"message": "timeout"}),
        inspect_sample(2, "I"),
    ]
    inspect_log(tmp_path / "first.json", samples, created="2025-01-01T00:00:00")
    inspect_log(tmp_path / "retry.json", [inspect_sample(1, "C")])
    assert read(tmp_path).column("passed") == [False, True, False]


def test_a_limit_that_belongs_to_the_task_does_not_split_a_model(tmp_path):
    inspect_run(tmp_path, 1, [1], task="sums", model_generate_config={"max_tokens": 16})
    inspect_run(tmp_path, 2, [1], task="essays", model_generate_config={"max_tokens": 2000})
    assert read(tmp_path).results.models == ("alpha",)


def test_promptfoos_twin_providers_are_named_by_their_config(tmp_path):
    rows = [promptfoo_row("alpha", "q", not column, promptIdx=column) for column in (0, 1)]
    path = logs.promptfoo(tmp_path / "out.json", rows)
    providers = [{"id": "alpha", "config": {"temperature": heat}} for heat in (0, 1)]
    write(path, json.loads(path.read_text()) | {"config": {"providers": providers}})
    write(tmp_path / "out.jsonl", rows)
    assert read(tmp_path).rates() == {"alpha (temperature=0)": 1, "alpha (temperature=1)": 0}


def test_metrs_scaffolds_are_competitors_only_where_they_share_tasks(tmp_path):
    rows = [metr_row("a", scaffold="duet"), metr_row("a", scaffold="solo", score_binarized=0)]
    rows += [metr_row(task, "beta", scaffold=task) for task in "ab"]
    found = read(write(tmp_path / "runs.jsonl", rows))
    assert found.rates() == {"alpha (scaffold=duet)": 1, "alpha (scaffold=solo)": 0, "beta": 1}


def test_runs_that_are_imported_one_by_one_are_kept_apart_too(tmp_path):
    def run(name, value, ids, task="sums", **config):
        samples = [logs.inspect_sample(n, value) for n in ids]
        return logs.inspect_log(tmp_path / f"{name}.json", samples, task=task, model_generate_config=config)

    runs = [
        run("high", "C", "ab", reasoning_effort="high"),
        run("low", "I", "cd", reasoning_effort="low"),
        run("low-again", "C", "ab", "words", reasoning_effort="low", max_tokens=9),
        run("plain", "I", "ab"),
    ]
    out = tmp_path / "results"
    assert [stored(out, each).added_rows for each in runs] == [2, 2, 2, 2]
    found = read(out)
    assert found.rates() == {"alpha": 1, "alpha (low)": 0.5, "alpha (reasoning_effort=unset)": 0}
    assert Choice("apart", "reasoning_effort") in found.results.choices
    assert stored(out, *runs).added_rows == 0


def test_a_run_that_conflicts_with_a_stored_one_is_kept_under_another_name(tmp_path):
    first, second = (logs.inspect_log(tmp_path / f"{v}.json", [logs.inspect_sample(1, v)]) for v in "CI")
    stored(tmp_path / "results", first)
    with pytest.raises(SitegenError, match="--model NAME"):
        stored(tmp_path / "results", second)
    stored(tmp_path / "results", second, model="again")
    assert read(tmp_path / "results").rates() == {"alpha": 1, "again": 0}


def test_servers_of_a_model_without_a_name_are_not_taken_for_one(tmp_path):
    for port, answer in ((8001, "4"), (8002, "5")):
        header = {"config": {"model": "gguf", "model_args": f"base_url=http://inside:{port}"}}
        samples = lm_eval(tmp_path / str(port), [lm_row(0, answer)], model="")
        results = next(samples.parent.glob("results_*"))
        write(results, json.loads(results.read_text()) | header)
    found = read(tmp_path)
    assert sorted(found.column("passed")) == [False, True]
    assert len(found.results.models) == 2 and "inside" not in str(found.results.models)


def test_skipping_a_run_that_asks_other_questions_is_a_warning(tmp_path):
    inspect_log(tmp_path / "old.json", [inspect_sample(0, "I", input="Why?")], created="2025-01-01T00:00:00")
    inspect_log(tmp_path / "new.json", [inspect_sample(0, "C")])
    assert "asks other questions" in read(tmp_path).warnings[0]


def test_a_secret_in_a_command_or_an_argument_names_nothing(tmp_path):
    for n in (1, 2):
        commands = (f"exec: python ask.py --api-key hush{n}", f"exec: API_TOKEN='hush {n}' ./ask.sh")
        logs.promptfoo(tmp_path / f"p{n}.json", [promptfoo_row(own, "Why?", False) for own in commands])
        arguments = {key: {"credential": f"hush{n}"} for key in ("task_args", "task_args_passed")}
        inspect_log(tmp_path / f"i{n}.json", [inspect_sample(0, "I", input=str(n))], **arguments)
    found = read(tmp_path)
    assert found.rows.height == 6
    assert "hush" not in str(found.rows.rows()) + found.said


def test_a_secret_among_a_scenarios_arguments_names_nothing(tmp_path):
    logs.helm(tmp_path, [{"exact_match": 1}])
    spec_file = next(tmp_path.rglob("run_spec.json"))
    spec = json.loads(spec_file.read_text())
    spec["scenario_spec"]["args"] = {"animal": "monkey", "num_tokens": 5, "api_key": "hush"}
    write(spec_file, spec)
    found = read(tmp_path)
    assert found.column("family")[0].startswith("sums:animal=monkey,num_tokens=5,")
    assert "hush" not in str(found.rows.rows()) + found.said
