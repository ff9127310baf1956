"""The front page's first screen and its leaderboard, in a browser."""

from itertools import pairwise

import polars as pl
import pytest

import sitegen as api
from tests.support.browser import DESK, PHONE, axe_findings, sideways_scroll
from tests.support.tables import grid
from tests.support.wording import says, wording

ROWS = "#leaderboard tbody tr:visible"
NAMES = [f"some-laboratory/a-long-model-name-{n:02}-instruct" for n in range(18)]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Long names, title and introduction, and a verdict that changes with the measure and the grading."""
    results = ["F " * 12 + "P " * 88, "P " * 60 + "L " * 40]
    results += ["P " * (45 - n) + "F " * (55 + n) for n in range(16)]
    settings = {
        "resamples": 200,
        "simulated": True,
        "title": "A rather long title for a benchmark of language models, as some authors will write it",
        "author": "A Laboratory With A Long Name",
        "date": "2026-01-31",
        "introduction": "The opening words. " + "Many more follow them. " * 30 + "\n\nThe closing words.",
        "models": {
            name: {
                "vendor": "Even" if n % 2 == 0 else "Odd",
                "open_weights": n % 3 == 0,
                "tags": ["tiny"] * (n > 11),
                "released": f"{2000 + n}-01-01",
                "output_price": n,
            }
            for n, name in enumerate(NAMES)
        },
    }
    table = grid(**dict(zip(NAMES, results, strict=True))).with_columns(prompt=pl.col("item_id") + "?")
    return api.build(table, out=tmp_path_factory.mktemp("crowded"), config=settings).out


@pytest.mark.parametrize(("width", "limit"), [(DESK, 520), (PHONE, 700)])
def test_the_first_row_is_on_the_first_screen_under_a_labelled_axis(
    sample_site, crowded, visit, width, limit
):
    for site in (sample_site, crowded):
        page = visit(site, width=width).open()
        assert page.locator(ROWS).first.bounding_box()["y"] <= limit
        assert page.locator("#introduction").bounding_box()["y"] < 280
        assert says(page.inner_text("#leaderboard thead"), "board.score_axis")
        ticks = [tick.bounding_box() for tick in page.locator("#leaderboard .ticks span:visible").all()]
        assert len(ticks) >= 3 and all(a["x"] + a["width"] < b["x"] for a, b in pairwise(ticks))
        assert sideways_scroll(page) == 0


@pytest.mark.parametrize("width", [DESK, PHONE])
def test_a_long_board_opens_without_javascript_and_its_dots_stand_at_their_figures(crowded, visit, width):
    def misplacement():
        def middle(element):
            box = element.bounding_box()
            return box["x"] + box["width"] / 2

        first, *_, last = page.locator("#leaderboard .ticks span:visible").all()
        row = page.locator(ROWS).nth(5)
        share = float(row.locator(".result span").inner_text()) / float(last.inner_text())
        return abs(
            middle(first) + share * (middle(last) - middle(first)) - middle(row.locator(".interval i"))
        )

    page = visit(crowded, width=width, javascript=False).open()
    assert (page.locator(ROWS).count(), misplacement() < 1.5) == (10, True)
    page.get_by_text(wording("board.show_all", n=18)).click()
    assert (page.locator(ROWS).count(), misplacement() < 1.5) == (18, True)
    short = page.locator("#introduction").bounding_box()["height"]
    page.get_by_text(wording("front.read_on")).click()
    assert page.locator("#introduction").bounding_box()["height"] > 2 * short
    page.locator(".switch").get_by_text(wording("measure.pass_rate.name")).click()
    assert "88.0%" in page.locator("noscript tbody tr").first.inner_text()


def test_the_switch_and_the_filters_keep_their_state_in_the_address(crowded, visit):
    page = visit(crowded).open()
    assert page.locator("#leaderboard .leader").count() == 2
    page.locator(".switch").get_by_text(wording("measure.pass_rate.name")).click()
    assert page.locator("#leaderboard .leader .name").all_inner_texts() == NAMES[:1]
    page.get_by_text(wording("board.show_all", n=18)).click()
    whole = page.locator(ROWS).all_inner_texts()
    assert "88.0%" in whole[0] and "60.0%" in whole[1]

    page.get_by_text(wording("board.filter.title")).click()
    page.get_by_label("Vendor").select_option("Even")
    page.get_by_label(wording("board.open")).check()
    assert page.locator(ROWS).all_inner_texts() == whole[::6]
    page.get_by_label("Tag").select_option("tiny")
    page.get_by_label(wording("board.filter.name")).fill("NAME-1")
    assert page.evaluate("location.search") == "?by=pass_rate&vendor=Even&open=1&tag=tiny&name=NAME-1"
    page.reload()
    assert page.locator(ROWS).all_inner_texts() == [whole[12]]
    assert says(page.inner_text("#leaderboard [role=status]"), "board.filter.shown", n=1, of=18)
    assert axe_findings(page) == []


def test_right_to_left_names_keep_their_place_in_a_sentence(built, visit):
    first, second = "אלף", "בית"
    page = visit(built(grid(**{first: "F P " * 10, second: "P F " * 9 + "F F"}), rank_by="pass_rate")).open()
    page.get_by_text(wording("verdict.how_sure")).click()
    lefts = page.locator("#verdict details p").first.evaluate(
        """(paragraph, words) => {
            paragraph.style.whiteSpace = "nowrap";
            const [text, range] = [paragraph.firstChild, new Range()];
            return words.map((word) => {
                range.setStart(text, text.data.indexOf(word));
                range.setEnd(text, text.data.indexOf(word) + word.length);
                return range.getBoundingClientRect().left;
            });
        }""",
        [first, "50.0%", second, "45.0%"],
    )
    assert lefts == sorted(lefts)
