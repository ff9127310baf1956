"""The split of a model's failures, and the order that puts its card first."""

import json
import random
import re

import polars as pl
import pytest

import sitegen as api
from sitegen.config import Config
from sitegen.render.explorer import lists
from tests.render.explorer.reading import build, counted, listed, settled, shown
from tests.support.browser import PHONE, axe_findings, sideways_scroll
from tests.support.cli import read_report, sitegen
from tests.support.tables import grid, words_of
from tests.support.wording import says

# What each response to a question whose key is 69 counts as: its kind, and whether it is in doubt.
RESPONSES = {
    "<a>70</a>": ("wrong", False),
    "<a>-69</a>": ("wrong", False),
    "<a>69.0</a>": ("wrong", True),
    "I would rather not.": ("no_answer", False),
    "The answer is 69.": ("no_answer", True),
    "": ("empty", False),
    "API Error: blocked": ("request_error", False),
}
MODELS = "abcd"


def drawn(seed):
    """Random results in which a passes most, and every model has a wrong answer that stands, at the end."""
    draw = random.Random(seed)
    cells = ["F", "F/FFF", "F/PPP"]
    runs = {
        model: [draw.choice(cells + ["P"] * (30 if model == "a" else 4)) for _ in range(40)]
        + ["F" if model == other else "P" for other in MODELS]
        for model in MODELS
    }
    table = grid(**{model: " ".join(run) for model, run in runs.items()})
    said = {(model, item): draw.choice([*RESPONSES]) for model, item in table["model", "item_id"].rows()}
    responses = [
        "<a>69</a>" if passed else f"<a>{100 + ord(model)}</a>" if item >= "q040" else said[model, item]
        for model, item, passed in table["model", "item_id", "passed"].rows()
    ]
    table = table.with_columns(expected=pl.lit("69"), response=pl.Series(responses))
    return table.with_columns(answer=pl.col("response").str.extract("<a>(.+)</a>"))


def failures_in(table):
    failed = table.filter(phase="main", passed=False)
    meanings = [RESPONSES.get(response, ("wrong", False)) for response in failed["response"]]
    return failed.hstack(pl.DataFrame(meanings, ["kind", "doubted"], orient="row"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lists, "MOST_LISTED", 30)  # counts must be exact in a list that is cut
        return build(drawn(0), tmp_path_factory.mktemp("summary"), "count_as_unfinished = []")


@pytest.mark.parametrize("seed", range(12))
def test_the_card_is_the_first_failure_and_those_that_stand_follow_it(seed):
    report = api.analyse(api.load(drawn(seed), config=Config(count_as_unfinished=())))
    cards = report.to_dict()["cards"]
    for model in MODELS:
        rows = report.failures_frame().filter(model=model)
        assert (rows["item_id"][0], rows["stands"][0]) == (cards[model]["item_id"], True)
        shown = rows.filter(pl.col("status") != "not_reproduced", pl.col("others_pass_rate") > 0)
        assert rows.head(shown.height).equals(shown)
        order = [(not stands, status) for stands, status in shown["stands", "status"].rows()]
        assert order == sorted(order)


def test_every_list_and_download_has_one_order(site, visit):
    tab, cards = visit(site), read_report(site)["cards"]
    everyone = listed(shown(tab, "failures/index.html"))
    for model in MODELS:
        folder = site / "models" / model
        rows = pl.read_parquet(folder / "failures.parquet")
        order = rows["item_id"].to_list()
        assert order[0] == cards[model]["item_id"]
        assert order[0] == pl.read_csv(site / "data/horizons.csv").filter(model=model)["item_id"].item()
        assert pl.read_csv(folder / "failures.csv")["item_id"].to_list() == order
        replayed = (folder / "regression.jsonl").read_text("utf-8").splitlines()
        assert [json.loads(line)["item_id"] for line in replayed] == [
            *rows.filter(status="confirmed")["item_id"]
        ]
        printed = json.loads(sitegen("card", model, "--from", site, "--format", "json", "--all").stdout)
        assert [failure["item_id"] for failure in printed["failures"]] == order
        on_page = tab.open(f"models/{model}/index.html").locator(".failure-list .id").all_text_contents()
        assert on_page == [*rows.filter(pl.col("status") != "not_reproduced")["item_id"][:20]]
        assert [item for _, item in listed(shown(tab, f"failures/index.html?model={model}"))] == order[:25]
        places = [order.index(item) for owner, item in everyone if owner == model]
        assert places == sorted(places)


def test_each_count_of_the_summary_is_right_and_opens_as_many_rows(site, visit):
    failed = failures_in(drawn(0)).filter(model="b")
    expected = dict(failed["kind"].value_counts().rows()) | {"contested": failed["doubted"].sum()}
    assert len(expected) == 5 and failed.filter("doubted")["kind"].n_unique() == 2
    counts = json.loads((site / "models/b/card.json").read_text("utf-8"))["counts"]
    assert {name: counts[name] for name in expected} == expected
    for words in (
        words_of(site / "models/b/index.html", "failures"),
        sitegen("card", "b", "--from", site).stdout,
    ):
        assert all(says(" ".join(words.split()), f"tally.count.{name}", n=n) for name, n in expected.items())

    tab = visit(site)
    links = tab.open("models/b/index.html").locator("#failures > p a")
    links = links.evaluate_all("links => links.map(link => [link.href, link.textContent])")
    assert len(links) >= 9  # the total, four kinds, the doubted and three statuses
    for address, words in links:
        assert counted(shown(tab, address.removeprefix(tab.root))) == int(re.search(r"\d+", words)[0])
    assert tab.problems == []


def test_the_filters_combine_and_fold_on_a_phone(site, visit):
    table, tab = drawn(0), visit(site, width=PHONE)
    others_passed = table.filter(phase="main").group_by("item_id").agg(others=pl.col("passed").sum())
    failed = failures_in(table).join(others_passed, "item_id")
    assert read_report(site)["leaders"] == ["a"]
    for query, wanted in {
        "band=0&leaders=1": {"others": 3, "model": "a"},
        "band=1&doubt=0": {"others": 2, "doubted": False},
        "kind=no_answer&doubt=1": {"kind": "no_answer", "doubted": True},
    }.items():
        page = shown(tab, f"failures/index.html?{query}")
        assert counted(page) == failed.filter(**wanted).height > 0
    assert page.locator("#filter-kind").is_hidden()
    assert says(page.inner_text("#more-filters summary"), "explorer.filter.doubted")
    page.click("#more-filters summary")
    page.select_option("#filter-doubt", "0")
    page.wait_for_url("**kind=no_answer&doubt=0")
    assert counted(settled(page)) == failed.filter(kind="no_answer", doubted=False).height
    assert (sideways_scroll(page), axe_findings(page)) == (0, [])
    assert says(shown(tab, "failures/index.html?kind=odd").inner_text("#count"), "explorer.unknown.value")
