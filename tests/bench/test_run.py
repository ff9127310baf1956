"""What `sitegen bench run` asks, and what it stores."""

import json
import sys
import threading

import polars as pl
import pytest

import sitegen
from tests.bench.answers import right, stored, wrong
from tests.bench.mock_server import completion, error


def report():
    return sitegen.analyse(sitegen.load("results")).to_dict()


def test_a_row_holds_the_raw_reply_and_the_request(ask, endpoint):
    usage = {"prompt_tokens": 31, "completion_tokens": 9, "cost": 0.25}
    server = endpoint(lambda request: completion(" <think>x</think> Fog. ", usage=usage, reasoning="Why."))
    done = ask(server, "--max-tokens", 99, "--extra-body", '{"top_p": 0.5}', model="lab/m:1", limit=1)

    (request,), (row,) = server.requests, stored().to_dicts()
    settings = {"temperature": 0, "max_tokens": 99, "top_p": 0.5}
    assert request.path == "/v1/chat/completions"
    assert request.body == {
        "model": "lab/m:1",
        "messages": [{"role": "user", "content": row["prompt"]}],
        **settings,
    }
    assert json.loads(row["request"]) == settings
    assert (
        row
        | {
            "model": "lab/m:1",
            "item_id": "negative_instruction-L1-001",
            "phase": "main",
            "attempt": 1,
            "response": " <think>x</think> Fog. ",
            "reasoning": "Why.",
            "finish_reason": "stop",
            "tokens": 9,
            "prompt_tokens": 31,
            "token_budget": 99,
            "cost": 0.25,
            "passed": False,
            "reason": "Has 1 word; at least 10 were asked for.",
        }
        == row
    )
    assert (
        "0 passed, 1 failed, 0 unfinished. 40 tokens. Cost, as the server states it: 0.2500." in done.stdout
    )
    assert report()["models"]["lab/m:1"]["run_settings"] == {
        "temperature": "0",
        "max_tokens": "99",
        "top_p": "0.5",
    }


def test_dry_run_counts_what_is_left_and_needs_no_endpoint(ask, bench, endpoint, project):
    assert "1,120 requests" in bench("run", "--model", "m", "--dry-run").stdout
    assert not (project / "results").exists()
    server = endpoint(right)
    ask(server)
    assert "1,117 requests" in bench("run", "--model", "m", "--dry-run").stdout
    assert "5,600 requests" in bench("run", "--model", "m", "--dry-run", "--stability", 5).stdout
    assert len(server.requests) == 3


def test_limit_spreads_over_families_and_levels_and_a_higher_one_adds_to_it(ask, endpoint):
    server = endpoint(right)
    ask(server, limit=16)
    assert set(stored()["family"].value_counts()["count"]) == {2}
    assert stored()["level"].n_unique() == 15
    ask(server, limit=120)
    assert len(server.requests) == stored().select("family", "level").n_unique() == 120
    assert stored()["passed"].all()


def test_concurrency_is_used_and_never_exceeded(ask, endpoint):
    together = threading.Barrier(5, timeout=30)

    def in_fives(request):
        together.wait()
        return right(request, delay=0.1)

    server = endpoint(in_fives)
    ask(server, "--concurrency", 5, limit=15)
    assert server.most_at_once == 5


def test_stability_samples_give_a_flip_rate_and_leave_the_score_alone(ask, endpoint):
    server = endpoint(right)
    ask(server, "--max-tokens", 99, limit=4)
    wobbly = server.requests[0].prompt
    server.reply = lambda request: (wrong if (request.prompt, request.repeat) == (wobbly, 3) else right)(
        request
    )
    ask(server, "--stability", 5, limit=4)
    assert [(own.body["temperature"], own.body["max_tokens"]) for own in server.requests[4:]] == [
        (0.7, 99)
    ] * 20
    figures = report()
    assert figures["flip_rates"]["m"] == {"count": 1, "cases": 4, "share": 0.25, "source": "stability"}
    assert figures["leaderboard"][0]["pass_rate"] == 1
    assert figures["models"]["m"]["run_settings"]["stability temperature"] == "0.7"


def test_a_run_goes_on_with_its_settings_and_refuses_others(ask, endpoint):
    server = endpoint(right)
    ask(server, "--temperature", 0.3, limit=1)
    assert "temperature 0.3, and this run asks for 1" in ask(server, "--temperature", 1, ok=False).stderr
    ask(server)
    assert [request.body["temperature"] for request in server.requests] == [0.3] * 3


def test_a_setting_that_the_server_refuses_can_be_left_out(ask, endpoint):
    server = endpoint(lambda request: error(400) if "temperature" in request.body else right(request))
    ask(server, ok=False)
    ask(server, "--extra-body", '{"temperature": null}')
    ask(server, limit=4)
    assert stored()["passed"].to_list() == [True] * 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--extra-body", "{top_p: 1}"], "cannot be sent as JSON"),
        (["--extra-body", "[1]"], "not an object"),
        (["--extra-body", '{"stream": true}'], "sets 'stream'"),
        (["--extra-body", '{"temperature": 1}', "--temperature", 1], "Set it once"),
        (["--temperature", "inf"], "cannot be sent as JSON"),
        (["--model", " m"], "without outer spaces"),
        (["--out", "bank.parquet"], "inside the results folder"),
        (["--out", "."], "inside the results folder"),
    ],
)
def test_bad_options_are_refused_before_any_request(ask, endpoint, options, cause):
    server = endpoint(right)
    assert cause in ask(server, *options, ok=False).stderr
    assert not server.requests


def test_any_model_name_gets_a_file_of_its_own_inside_the_folder(ask, endpoint, project):
    names = ["a/b", "a:b", "../up", "通义", "千问"]
    for name in names:
        ask(endpoint(right), model=name, limit=1)
    assert len(list(project.glob("results/*.parquet"))) == 5
    assert sorted(stored()["model"]) == sorted(names)


def test_grade_restores_verdicts_without_requests_and_keeps_the_authors_columns(ask, bench, endpoint):
    server = endpoint(right)
    ask(server)
    stored().with_columns(passed=False, remark=pl.lit("mine")).write_parquet("results/bench-m.parquet")
    assert "graded 3 rows; 3 changed verdict" in bench("grade").stdout
    assert stored().select("passed", "remark").rows() == [(True, "mine")] * 3
    assert len(server.requests) == 3


def test_a_missing_sdk_is_named(ask, endpoint, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    for module in ("sitegen.bench.client", "sitegen.bench.runner", "sitegen.commands.bench_ask"):
        monkeypatch.delitem(sys.modules, module, raising=False)
    assert "extra `bench`" in ask(endpoint(right), ok=False).stderr
