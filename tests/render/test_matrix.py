"""The matrix: its three views, their exports, and the blind spots that it marks."""

import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import polars as pl
import pytest

import sitegen as api
from tests.support.browser import PHONE, axe_findings, sideways_scroll
from tests.support.tables import save

MODELS, FAMILIES, ITEMS = "abcdef", 14, 40
FIGURES = """rows => Object.fromEntries(rows.map(row =>
  [row.querySelector("a").title, [...row.querySelectorAll("td:not(.total)")].map(cell =>
    [...cell.querySelectorAll("b")].filter(b => b.offsetParent)
      .map(b => b.firstChild.data.trim()).join())]))"""


def results():
    """A fifth fail by chance. `b` fails 30 items of f3, and `c` leaves all of f5 empty."""
    model, item = (axis.ravel() for axis in np.indices((len(MODELS), FAMILIES * ITEMS)))
    family, passed = item // ITEMS, np.random.default_rng(1).random(len(item)) > 0.2
    weak, silent = (model == 1) & (family == 3), (model == 2) & (family == 5)
    passed = np.where(weak, item % ITEMS >= 30, passed & ~silent)
    return pl.DataFrame(
        {
            "model": np.array(list(MODELS))[model],
            "item_id": [f"q{at}" for at in item],
            "family": [f"f{at}" for at in family],
            "passed": passed,
            "expected": "yes",
            "response": np.where(silent, "", np.where(passed, "yes", np.char.add("no ", model.astype(str)))),
        }
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matrix")
    return api.build(save(results(), folder / "in", "resamples = 200"), out=folder / "site").out


def shown(page):
    """The visible figures, by model and family."""
    models = page.locator("#matrix .matrix thead a").all_inner_texts()
    rows = page.eval_on_selector_all("#matrix .matrix tbody tr", FIGURES)
    return {
        (model, family): at for family, row in rows.items() for model, at in zip(models, row, strict=True)
    }


def exported(site, page):
    path = page.locator("#matrix .save-as a:visible").first.get_attribute("href")
    lines = [line for line in (site / path).read_text("utf-8").splitlines() if line.startswith("|")]
    headings, _, *rows = ([cell.strip(" *") for cell in line.split("|")[2:-1]] for line in lines)
    cells = {(row[0], family): at for row in rows for family, at in zip(headings, row, strict=True)}
    return {key: at for key, at in cells.items() if key[0] in MODELS and re.fullmatch(r"f\d+", key[1])}


def test_each_view_prints_its_figures_and_offers_them_without_javascript(site, visit):
    counts = results().group_by("model", "family").agg((~pl.col("passed")).sum())
    failed = {(model, family): n for model, family, n in counts.rows()}
    page = visit(site, javascript=False).open()
    assert shown(page) == exported(site, page) == {key: str(n) for key, n in failed.items()}
    page.check("[value=pass-rates]")
    rates = {key: f"{int(100 * (ITEMS - n) / ITEMS + 0.5)}%" for key, n in failed.items()}
    assert shown(page) == exported(site, page) == rates
    page.check("[value=excess-failures]")
    excess = shown(page)
    assert excess == exported(site, page)
    expected = sum(n for (model, _), n in failed.items() if model == "b") / FAMILIES
    assert int(excess["b", "f3"]) == pytest.approx(30 - expected, abs=1.5)


def test_the_keyboard_chooses_a_view_and_the_address_keeps_it(site, visit):
    page = visit(site).open()
    page.focus("[value=matrix]")
    page.keyboard.press("ArrowRight")
    assert dict(parse_qsl(urlsplit(page.url).query)) == {"view": "pass-rates"}
    assert shown(visit(site).open("index.html?view=pass-rates"))["b", "f3"] == "25%"
    for key in ("Tab", "ArrowDown", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
    assert page.evaluate(
        "(cell => [cell.parentNode.rowIndex, cell.cellIndex])(document.activeElement.parentNode)"
    ) == [2, 1]


def test_the_finding_is_the_models_own_blind_spot_and_the_other_is_marked_apart(site, visit):
    page = visit(site).open()
    assert page.locator("#matrix .finding a").all_inner_texts() == ["b", "f3"]
    assert page.locator("#matrix .matrix tbody tr").first.locator(".blind").count() == 1
    for mark, query in (("blind", "model=b&family=f3&"), ("excused", "model=c&family=f5&")):
        assert query in page.locator(f"#matrix td.{mark} a").get_attribute("href")
    assert not page.locator(".blind-spots").is_visible()


def test_a_phone_lists_each_models_blind_spots_as_links(site, visit):
    page = visit(site, width=PHONE, dark=True).open()
    rows = page.locator(".blind-spots tr:has(td a.name):visible").all()
    listed = {
        urlsplit(row.locator("a").get_attribute("href")).query: row.locator("small").count() for row in rows
    }
    assert listed == {"model=b&family=f3": 0, "model=c&family=f5": 1}
    page.evaluate("document.querySelector('main').replaceChildren(document.querySelector('#matrix'))")
    assert sideways_scroll(page) == 0 and axe_findings(page) == []
