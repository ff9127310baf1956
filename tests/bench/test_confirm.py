import pytest

from tests.bench.answers import right, stored, wrong
from tests.bench.mock_server import completion, error


@pytest.fixture
def server(ask, endpoint):
    """Three models have answered four items. All fail the first, "a" and "b" the second, "a" the third."""
    server = endpoint(right)
    ask(server, "--concurrency", 1, "--out", "scouting", model="scout", limit=4)
    server.prompts = [request.prompt for request in server.requests]
    failed = {"a": server.prompts[:3], "b": server.prompts[:2], "c": server.prompts[:1]}
    server.reply = lambda request: (wrong if request.prompt in failed[request.body["model"]] else right)(
        request
    )
    for model in failed:
        ask(server, "--temperature", 0.2, model=model, limit=4)
    server.requests.clear()
    return server


def asked(server):
    return [(request.body["model"], server.prompts.index(request.prompt)) for request in server.requests]


def test_each_failure_is_replayed_three_times_as_it_was_first_asked(bench, server):
    assert "6 failures to replay: 18 requests" in bench("confirm", "--dry-run").stdout
    assert not server.requests
    usual = server.reply
    server.reply = lambda request: right(request) if request.body["model"] == "b" else usual(request)

    assert "4 confirmed, 2 not reproduced, 0 unconfirmed" in bench("confirm").stdout
    assert sorted(asked(server)) == sorted([("a", 0), ("a", 1), ("a", 2), ("b", 0), ("b", 1), ("c", 0)] * 3)
    assert {request.body["temperature"] for request in server.requests} == {0.2}
    assert sorted(stored().filter(phase="rerun", model="c")["attempt"]) == [1, 2, 3]
    assert "0 requests" in bench("confirm").stdout


def test_a_budget_buys_whole_failures_shallowest_first(bench, server):
    assert "leaves 5 failures for later" in bench("confirm", "--budget", 5).stdout
    assert asked(server) == [("a", 2)] * 3
    bench("confirm", "--budget", 6)
    assert sorted(asked(server)[3:]) == [("a", 1)] * 3 + [("b", 1)] * 3


def test_a_replay_that_got_no_answer_is_made_up_later(bench, server):
    server.reply = lambda request: error(500) if request.number == 2 else wrong(request)
    bench("confirm", "--model", "c", "--retries", 0)
    assert "1 request to make" in bench("confirm", "--model", "c").stdout
    assert stored().filter(phase="rerun")["finish_reason"].to_list() == ["stop"] * 3


def test_the_number_of_replays_follows_the_settings(bench, server, project):
    (project / "sitegen.toml").write_text("reruns = 5\n")
    assert "6 failures to replay: 30 requests" in bench("confirm", "--dry-run").stdout


def test_an_unfinished_answer_is_no_failure(ask, bench, endpoint):
    ask(endpoint(lambda request: completion("0", "length" if request.number > 1 else "stop")))
    bench("confirm")
    assert stored().filter(phase="rerun")["item_id"].n_unique() == 1


def test_it_says_when_there_is_nothing_to_confirm(ask, bench, endpoint):
    assert "sitegen bench run" in bench("confirm", ok=False).stderr
    ask(endpoint(wrong), model="heron")
    assert "Did you mean 'heron'?" in bench("confirm", "--model", "herron", ok=False).stderr
