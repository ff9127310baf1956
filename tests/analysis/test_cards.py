import polars as pl

import sitegen as api
from sitegen.config import Config
from tests.support.tables import grid, results_of
from tests.support.wording import says


def with_answers(table, wrong):
    """Every item expects 69. `wrong` has the responses of the failures that do not say 70, by item."""
    response = (
        pl.when("passed").then(pl.lit("69")).otherwise(pl.col("item_id").replace_strict(wrong, default="70"))
    )
    return table.with_columns(expected=pl.lit("69"), response=response).with_columns(
        answer=pl.when(pl.col("response").str.contains(r"^[\d.]+$")).then("response")
    )


def figures(table):
    return api.analyse(api.load(table, config=Config(count_as_unfinished=()))).to_dict()


NOT_WRONG = {"q000": "API Error: blocked", "q001": "", "q002": "I would rather not.", "q003": "69.0"}


def test_the_card_is_the_easiest_failure_that_stands():
    table = grid(a="F F F F F F P", b="P P P P P F P", c="P P P P F F P")
    report = figures(with_answers(table, NOT_WRONG))
    card = report["cards"]["a"]
    assert (card["item_id"], card["kind"], card["others_pass_rate"]) == ("q004", "wrong", 0.5)
    assert card["set_aside"] == {"request_error": 1, "empty": 1, "no_answer": 1, "doubted": 1}
    assert report["cards"]["b"] is None


def test_only_a_model_with_nothing_that_stands_has_a_card_of_another_kind():
    report = figures(with_answers(grid(a="F F P", b="P P P"), NOT_WRONG))
    assert (report["cards"]["a"]["stands"], report["cards"]["a"]["kind"]) == (False, "request_error")
    assert report["puzzle"] is None


def test_a_confirmed_failure_comes_first_and_one_that_did_not_reproduce_never():
    others = {"b": "P P P P P", "c": "P P F P P"}
    assert figures(grid(a="F/PPP F F/FFF P P", **others))["cards"]["a"]["item_id"] == "q002"
    card = figures(with_answers(grid(a="F/PPP F F/FFF P P", **others), {"q002": ""}))["cards"]["a"]
    assert (card["item_id"], card["status"], card["set_aside"]) == ("q001", "pending", {})


def test_ties_go_to_the_easier_family_and_then_to_the_shorter_prompt():
    table = grid(a="F P F F", b="P F P P").with_columns(
        family=pl.when(pl.col("item_id") < "q002").then(pl.lit("hard")).otherwise(pl.lit("easy")),
        prompt=pl.col("item_id").replace({"q000": "?", "q002": "A longer question"}),
    )
    report = figures(table)
    assert report["cards"]["a"]["item_id"] == "q003"


def test_none_is_no_key_where_a_family_passes_with_other_answers():
    table = grid(a="F F", b="P P").with_columns(
        family="item_id", expected=pl.lit("None"), answer=pl.Series(["x", "x", "U R F", "none"])
    )
    results = results_of(table)
    assert results.text.read([0, 1], ["expected"])["expected"].to_list() == [None, "None"]


def test_a_close_call_gives_way_to_a_plain_mistake_without_being_doubted():
    cases = [
        ("(89, 4)", "[89, 4]", "[89, 4]"),
        ("[]", "assert f([]) == []", "assert f([]) == []"),
        ("20", "100", "100 minutes less 80 leave 20."),
        ("20", "-20", "It is -20."),
    ]
    texts = pl.DataFrame(cases * 2, schema=["expected", "answer", "response"], orient="row")
    table = grid(a="F F F F", b="P P P P").hstack(texts)
    table = table.with_columns(
        pl.when(~pl.col("passed")).then(pl.col("answer", "response")).otherwise("expected")
    )
    card = figures(table)["cards"]["a"]
    assert (card["item_id"], card["set_aside"]) == ("q003", {"close_call": 3})
    alone = figures(table.filter(item_id="q000"))["cards"]["a"]
    assert (alone["stands"], alone["doubts"]) == (True, [])


def test_a_card_says_when_failed_requests_confirmed_it(built):
    responses = ["70", "API Error: 500", "", "70", "69"]
    table = grid(a="F/FFF", b="P").with_columns(expected=pl.lit("69"), response=pl.Series(responses))
    site = built(table, "count_as_unfinished = []")
    for name in ("index.html", "card.md"):
        assert says((site / "models/a" / name).read_text("utf-8"), "card.meaning.replays", n=2)


def test_the_puzzle_is_not_an_item_whose_answer_a_card_shows():
    table = with_answers(grid(a="F F P P", b="P P P P", c="P P P P"), {})
    report = figures(table.with_columns(prompt="What is " + pl.col("item_id")))
    assert {report["puzzle"]["item_id"], report["cards"]["a"]["item_id"]} == {"q000", "q001"}
