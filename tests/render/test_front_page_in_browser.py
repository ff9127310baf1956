"""The front page below the leaderboard: its length, the matrix, the cards and the puzzle."""

import polars as pl
import pytest

import sitegen as api
from sitegen.render import pages
from sitegen.render.front import front_page
from sitegen.render.matrix import arrange_matrix
from sitegen.render.pages import Pages
from sitegen.render.sections import open_sections
from tests.support.browser import DESK, PHONE, axe_findings, sideways_scroll
from tests.support.crowded import INSTRUCTIONS, crowded
from tests.support.tables import grid, save, words_of
from tests.support.wording import says, wording

LONGEST = {DESK: 9000, PHONE: 13000}
SHAPES = {"many models": (105, 6), "many families": (16, 72), "middling": (50, 12)}
PROSE = "Every sentence of the author takes room as well. " * 8
BRIEFS = ["near-misses", "traps", "flips", "trends", "time-horizon", "cost", "long-tasks"]


@pytest.fixture(scope="module")
def crowded_page(tmp_path_factory):
    """Only the front page is written, which spares the pages of hundreds of models and families."""
    sites = {}

    def front_only(site, cards, *_):
        return [
            Pages(front_page(site, cards, open_sections(site), arrange_matrix(site)), "report", "index.html")
        ]

    def build(shape):
        if shape not in sites:
            table, folder = crowded(*SHAPES[shape]), tmp_path_factory.mktemp("crowded")
            settings = f'resamples = 200\nintroduction = "{PROSE}"\nlimitations = "{PROSE}"\n' + "".join(
                f'[models."{model}"]\nreleased = {2030 - at // 12}-{12 - at % 12:02}-01\n'
                for at, model in enumerate(table["model"].unique(maintain_order=True))
            )
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(pages, "report_pages", front_only)
                sites[shape] = api.build(save(table, folder / "in", settings), out=folder / "site").out
        return sites[shape]

    return build


@pytest.mark.parametrize("width", LONGEST)
@pytest.mark.parametrize(("shape", "javascript"), [*((shape, False) for shape in SHAPES), ("middling", True)])
def test_the_page_is_short_with_every_section_switched_on(crowded_page, visit, shape, javascript, width):
    page = visit(crowded_page(shape), width=width, javascript=javascript).open()
    for name in ("leaderboard", "horizons", "matrix", "levels", "grading", *BRIEFS, "limits"):
        assert page.locator(f"#{name}").is_visible(), name
    assert page.evaluate("document.documentElement.scrollHeight") <= LONGEST[width]
    assert sideways_scroll(page) == 0


def test_a_page_with_room_for_every_figure_is_short_too(built, visit):
    page = visit(built(crowded(6, 12), f'limitations = "{PROSE}"'), javascript=False).open()
    assert page.locator(".brief > .figure:visible").count() == 6
    assert page.evaluate("document.documentElement.scrollHeight") <= LONGEST[DESK]


def test_long_lists_open_for_the_rest_without_javascript(crowded_page, visit):
    page = visit(crowded_page("middling"), width=PHONE, javascript=False).open()
    page.click("#flips > details > summary")
    for section, entry, top, whole in (
        ("#horizons", ".card", 3, 40),
        ("#grading", "tbody tr", 4 + 3, 50),  # with three models that the finding names
        ("#flips .top", "tbody tr", 4, 50),
    ):
        shown = page.locator(f"{section} {entry}:visible")
        assert shown.count() == top
        page.click(f"{section} .remainder > summary")
        assert shown.count() == whole


HIDDEN_BY_NAMES = """() => {
  const focused = document.activeElement, cell = focused.closest("td");
  const names = cell?.parentNode.cells[0].getBoundingClientRect();
  return cell && names.right > focused.getBoundingClientRect().left + 1;
}"""


@pytest.mark.parametrize("shape", ["many families", "sample"])
def test_focus_never_hides_behind_the_names(crowded_page, sample_site, visit, shape):
    page = visit(sample_site if shape == "sample" else crowded_page(shape), width=PHONE).open()
    page.locator("#matrix tbody td.total a").first.focus()
    steps = 0
    while steps < 20 and (hidden := page.evaluate(HIDDEN_BY_NAMES)) is not None:
        assert not hidden
        page.keyboard.press("ArrowLeft")
        steps += 1
    assert steps > 8


def test_a_dense_matrix_is_accessible(built, visit):
    page = visit(built(crowded(17, 2)), width=PHONE, dark=True).open()
    assert page.locator("#matrix .matrix:not(.dotted)").count() == 1 and axe_findings(page) == []


SCROLLS_AND_LINES = """(el) =>
  [el.scrollWidth > el.clientWidth,
   Math.round(el.clientHeight / parseFloat(getComputedStyle(el).lineHeight))]"""
DIAGRAM = "A: ──" + "─" * 80 + "┐\nB: ─┐ │\n    └─┴─ OUT\n"


def test_a_card_shows_the_question_and_opens_in_place_to_the_whole(built, visit):
    question = pl.format(
        "Circuit {} has two inputs and one output to find.\n\n" + DIAGRAM + "\nWhat is OUT?", "item_id"
    )
    table = grid(a="F/FFF P P", b="P P P").with_columns(
        prompt=INSTRUCTIONS + question,
        expected=pl.lit("1"),
        answer=pl.col("passed").cast(pl.Int8).cast(pl.String),
        response=pl.format("So it is {}.", pl.col("passed").cast(pl.Int8)),
    )
    site = built(table)
    tab = visit(site, width=PHONE, javascript=False)
    card = tab.open().locator("#horizons .card.solo")
    seen = card.inner_text()
    assert says(seen, "card.shared") and "Circuit q000" in seen and "What is OUT?" in seen
    assert INSTRUCTIONS.strip() not in seen and "So it is 0." not in seen

    card.get_by_text(wording("card.open"), exact=True).click()
    assert "So it is 0." in card.inner_text()
    for whole in (card.locator(".more .prompt"), None):
        whole = whole or tab.open("models/a/index.html").locator("#horizon .prompt")
        assert "".join(whole.locator(".words, .drawn").all_text_contents()) == table["prompt"][0]
        drawn = whole.locator(".drawn")
        assert drawn.text_content() == DIAGRAM
        assert drawn.evaluate(SCROLLS_AND_LINES) == [True, 3]
        assert sideways_scroll(tab.page) == 0


def test_the_puzzle_prefers_a_short_key_and_checks_a_typed_answer(built, visit):
    table = grid(a="F/FFF F/FFF", b="P P").with_columns(
        prompt=pl.format("Question {}?", "item_id"),
        expected=pl.when(item_id="q001").then(pl.lit("1200")).otherwise(pl.lit("any three words that rhyme")),
        response=pl.when("passed").then(pl.lit("1200")).otherwise(pl.lit("7")),
    )
    site = built(table)
    page = visit(site).open()
    assert page.inner_text("#puzzle > .prompt") == "Question q001?"
    for typed, matches in (
        ("120", False),
        ("1.200", False),
        ("-1200", False),
        (" 1,200.0 ", True),
        ("１２００", True),
    ):
        page.fill("#puzzle input", typed)
        page.press("#puzzle input", "Enter")
        assert page.inner_text("#puzzle output") in [
            wording(f"puzzle.result.{key}") for key in (("same", "close") if matches else ("other",))
        ]
        assert page.locator("#puzzle .expected").is_visible() == matches
    assert not visit(site, javascript=False).open().locator("#puzzle input").is_visible()


def test_a_key_that_describes_the_answer_cannot_be_typed(built):
    table = grid(a="F", b="P").with_columns(
        prompt=pl.lit("Write 5 words."), expected=pl.lit("Exactly 5 words")
    )
    source = (built(table) / "index.html").read_text("utf-8")
    assert 'id="puzzle"' in source and "data-key" not in source


def test_bare_results_have_no_puzzle_and_the_advice_is_for_the_terminal(tmp_path):
    built = api.build(grid(a="P F U", b="P P P"), out=tmp_path, language="zh")
    assert 'id="puzzle"' not in (tmp_path / "index.html").read_text("utf-8")
    assert says(words_of(tmp_path / "index.html", "limits"), "limits.missing.no_levels", language="zh")
    assert "passed_lenient" not in words_of(tmp_path / "index.html")
    assert any("add columns: family, level, passed_lenient" in notice.text for notice in built.notices)
    assert "超出长度上限" in words_of(tmp_path / "models/a/index.html")
