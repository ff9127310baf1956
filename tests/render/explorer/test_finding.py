"""Finding things, and finding the way back to them."""

import polars as pl
import pytest

from tests.render.explorer.reading import build, focused, follow, listed, search, settled, shown
from tests.support.browser import PHONE
from tests.support.tables import grid
from tests.support.wording import wording

PROMPTS = {
    "q000": "Explain Kant’s view of the Café on Königstraße.",
    "q001": "A view of Kant's 𝐀𝐁 Cafe\u0301, where x ≠ −1.",
    "q002": "Is x = 1 from Kant's view?",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """40 families. Zoë fails the first 60 items, Max the next 40, and nobody the last 60."""
    number = pl.col("item_id").str.tail(3).cast(int)
    others = {f"other{n}": "P " * 160 for n in range(26)}
    table = grid(Zoë="F " * 60 + "P " * 100, Max="P " * 60 + "F " * 40 + "P " * 60, **others).with_columns(
        family=pl.format("family{}", number % 40),
        prompt=pl.col("item_id").replace_strict(
            PROMPTS,
            default=pl.format(
                "{} Haystack {}.", pl.lit("Padding. ").repeat_by(number % 7 * 5).list.join(""), number
            ),
        ),
        response=pl.format("Reply by {}", "model"),
    )
    return build(table, tmp_path_factory.mktemp("finding"))


def test_a_search_forgives_accents_typography_and_the_order_of_words(site, visit):
    tab = visit(site)
    page = shown(tab, "failures/index.html")
    for query, items, marked in (
        ("Kant's", "012", ["Kant’s"]),
        ("KANT’S", "012", ["Kant’s"]),
        ("cafe", "01", ["Café"]),
        ("konigstrasse", "0", ["Königstraße"]),
        ("ab café", "1", ["𝐀𝐁 Cafe\u0301"]),
        ("≠ -1", "1", ["≠ −1"]),
        ('"x = 1"', "2", ["x = 1"]),
        ("kant's view", "012", ["Kant’s view"]),
        ("“kant's view”", "02", ["Kant’s view"]),
        ("cafe explain", "0", ["Explain", "Café"]),
        ("explain reply zoe family0", "0", ["Explain", "Reply", "Zoë"]),
        ("cafe haystack", "", []),
    ):
        assert sorted(listed(search(page, query))) == [("Zoë", f"q00{n}") for n in items], query
        marks = page.locator(f".rows > li:has(.id:text('q00{items[:1]}')) mark")
        assert marks.all_text_contents() == marked, query
    # Those with the words together come first.
    assert [listed(search(page, f"view of {end}"))[0][1] for end in ("the", "kant")] == [
        "q000",
        "q001",
    ]
    assert tab.open("index.html?name=zoe").locator(".board tbody tr:not([hidden])").count() == 1


def test_every_item_that_nobody_failed_is_listed_with_an_excerpt(site, visit):
    page, seen = shown(visit(site), "failures/index.html?q=haystack"), []
    for last in (False, False, True):
        seen += settled(page).locator(".unfailed li:has(mark) a.open").all_text_contents()
        if not last:
            page.click(".unfailed [rel=next]")
            page.wait_for_selector("main:not([aria-busy]) #unfailed:focus")
    assert seen == [f"q{n}" for n in range(100, 160)]


@pytest.mark.parametrize(
    ("path", "link"),
    [
        ("failures/index.html?page=2", ".rows .where a >> nth=17"),
        ("failures/index.html?item=q000", ".answers h3 a >> nth=-1"),
        ("compare/index.html?a=Max&b=Zoë", "#sides h4 a >> nth=14"),
        ("compare/index.html?a=Max&b=Zoë", "#sides .where a >> nth=14"),
    ],
)
def test_back_returns_to_the_link_that_was_followed(site, visit, path, link):
    page = shown(visit(site, width=PHONE), path)
    if "item=" in path:
        page.click("#item button")
    text = page.text_content(link)
    height = follow(page.locator(link))
    page.wait_for_url(lambda address: path.partition("?")[0] not in address)
    page.go_back()
    page.wait_for_selector("main a:focus")
    assert focused(page) == [text, pytest.approx(height, abs=1)]


def test_on_a_phone_the_comparison_leads_to_the_chosen_side_and_back_to_the_item(site, visit):
    page = shown(visit(site, width=PHONE), "compare/index.html?a=Max&b=Zoë")
    for column, model in ((2, "Max"), (3, "Zoë")):
        page.locator(f".family-wins td:nth-child({column}) a").first.click()
        title, height = focused(page)
        assert title.startswith(model) and 0 <= height < 400
    item = page.text_content("#sides h4 a >> nth=-1")
    page.click("#sides h4 a >> nth=-1")
    page.click("#back")
    page.wait_for_selector("#sides a:focus")
    title, height = focused(page)
    assert title == item and 0 <= height < 400


def test_a_phone_shows_a_list_of_families_to_its_end(site, visit):
    page = visit(site, width=PHONE).open("families/index.html")
    assert page.eval_on_selector(".scroll", "list => list.scrollHeight - list.clientHeight") == 0


def test_a_slow_item_says_that_it_is_loading(site, visit, serve):
    tab, held = visit(serve(site)), []
    tab.page.route("**/data/long-*", lambda route: held.append(route))
    page = shown(tab, "failures/index.html")
    page.click("a.open >> nth=20")
    assert page.inner_text("#waiting:visible") == wording("explorer.loading")
    assert 0 < page.locator("#waiting p").bounding_box()["y"] < 400
    held[0].continue_()
    page.wait_for_selector("#item-title:focus")
    assert page.is_hidden("#waiting")


def test_show_all_changes_its_label_and_keeps_the_focus_in_view(site, visit):
    page = visit(site, width=PHONE).open()
    controls = page.locator("summary.show-all:visible").element_handles()
    assert controls
    for control in controls:
        label = control.inner_text()
        for wanted in (wording("explorer.show_less"), label):
            control.press("Enter")
            assert control.inner_text() == wanted
            assert page.evaluate("document.activeElement !== document.body") and -1 <= focused(page)[1] < 800
