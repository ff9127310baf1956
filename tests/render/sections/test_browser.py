"""The optional sections' pages as a visitor meets them."""

from decimal import Decimal

import polars as pl
import pytest

import sitegen
from sitegen.config import Config
from tests.support.browser import DESK, PHONE, axe_findings, sideways_scroll
from tests.support.tables import grid
from tests.support.wording import says, wording

TIME, COST, LONG = (f"ceiling/{section}/index.html" for section in ("time-horizon", "cost", "long-tasks"))


def calculate(page, **fields):
    for name, value in fields.items():
        page.fill(f".calculator [name={name}]", str(value))
    return page.locator(".calculator output").all_inner_texts()


def without_plotly(visitor):
    """As for a reader who saves data. It keeps these tests quick."""
    visitor.context.add_init_script(
        "Object.defineProperty(navigator, 'connection', {value: {saveData: true}})"
    )
    return visitor


def test_the_calculator(example, visit):
    page = without_plotly(visit(example / "site")).open(TIME)
    assert calculate(page, steps=500, rate=99, tries=3, target=50)[:3] == ["0.657%", "99.95%", "99.861%"]
    # 0.5², 0.75², √0.81, and 1 − √0.1
    assert calculate(page, steps=2, rate=50, tries=2, target=81) == ["25%", "56.3%", "90%", "68.4%"]
    once, retried, needed, _ = (Decimal(text[:-1]) / 100 for text in calculate(page, steps=37, rate=93.5))
    assert once == pytest.approx(Decimal("0.935") ** 37, abs=Decimal("0.00005"))
    assert retried == pytest.approx((1 - Decimal("0.065") ** 2) ** 37, abs=Decimal("0.0005"))
    assert needed**37 == pytest.approx(Decimal("0.81"), abs=Decimal("0.0005"))

    assert calculate(page, rate=100, target=0) == ["100%", "100%", "0%", "0%"]
    assert calculate(page, rate=0, target=100) == ["0%", "0%", "100%", "100%"]
    assert calculate(page, steps=10**9, rate=50, tries=99)[:2] == ["<0.0001%", ">99.9999%"]
    for wrong in ({"steps": 0}, {"steps": 2.5}, {"steps": ""}, {"steps": 2, "rate": 101}):
        assert calculate(page, **wrong) == ["–"] * 4
        assert page.is_visible(".calculator [role=alert]")
    assert calculate(page, rate=10)[0] == "1%"
    assert not page.is_visible(".calculator [role=alert]")


def test_the_calculators_headline_follows_what_is_typed(example, visit):
    page = without_plotly(visit(example / "site")).open(TIME)
    for typed, rate, steps, chance in [
        ({}, "99%", "500", "0.657%"),
        ({"steps": 2, "rate": 50}, "50%", "2", "25%"),
        ({"steps": 1000, "rate": 99.99}, "99.99%", "1,000", "90.48%"),
        ({"steps": 0}, "–", "–", "–"),
    ]:
        calculate(page, **typed)
        said = wording("calculator.finding", rate=rate, steps=steps, chance=chance)
        assert page.inner_text("#calculator .finding") == said


def test_without_javascript_the_charts_are_drawn_and_the_calculator_is_a_worked_example(example, visit):
    page = visit(example / "site", javascript=False, width=PHONE).open(TIME)
    assert page.locator("#curves polyline.ink").count() == 7
    assert page.locator("#floor .mark.dot:visible").count() == 7
    assert page.locator(".calculator output").all_inner_texts() == ["0.657%", "99.95%", "99.861%", "88.9%"]
    assert page.is_disabled(".calculator [name=steps]")


def test_plotly_puts_each_dot_of_a_log_chart_where_the_plain_chart_had_it(example, visit):
    page = visit(example / "site").open(COST)
    page.wait_for_selector("#cost .live .point")
    centres = """(selector) => [...document.querySelectorAll(selector)].flatMap((dot) => {
        const box = dot.getBoundingClientRect(), frame = dot.closest(".canvas").getBoundingClientRect();
        return [box.x + box.width / 2 - frame.x, box.y + box.height / 2 - frame.y];
    })"""
    live = page.evaluate(centres, "#cost .live .point")
    assert page.locator("#cost .live .annotation").count() == 6
    page.click("#cost .legend button:has-text('Other models')")
    assert sorted(page.locator("#cost .live .annotation").all_text_contents()) == [
        "sim-alder-3",
        "sim-birch-2",
        "sim-birch-2-mini",
    ]
    page.evaluate("document.querySelector('#cost .live').remove()")
    assert len(live) == 12
    assert live == pytest.approx(page.evaluate(centres, "#cost .plot .dot"), abs=2.5)


@pytest.mark.parametrize(
    ("path", "chinese", "width", "dark"),
    [(TIME, True, PHONE, False), (COST, False, DESK, False), (LONG, False, PHONE, True)],
)
def test_the_pages_fit_a_phone_and_pass_axe(example, chinese_example, visit, path, chinese, width, dark):
    site = chinese_example if chinese else example / "site"
    page = without_plotly(visit(site, width=PHONE, dark=dark)).open(path)
    page.evaluate("document.querySelectorAll('details').forEach((fold) => { fold.open = true; })")
    assert sideways_scroll(page) == 0
    page.set_viewport_size({"width": width, "height": 800})
    # Axe takes long over each cell, and the rows of a table are alike.
    alike = "tbody tr:not(:first-child, :last-child), .curves > :not(:first-child)"
    page.eval_on_selector_all(alike, "(all) => all.forEach((one) => one.remove())")
    assert axe_findings(page) == []


def test_labels_and_names_stay_text_and_long_ones_do_not_widen_the_page(tmp_path, visit):
    name, label = "<b>a</b></script>", "<img src=x>{n}&amp;"
    rows = grid(**{name: "P F F F F", "b" * 200: "P P P F F"}).with_columns(
        failure_mode=pl.when(pl.col("item_id") == "q004").then(pl.lit("w" * 5000)).otherwise(pl.lit(label)),
        cost=pl.col("model").str.len_chars(),
    )
    site = sitegen.build(rows, out=tmp_path / "site", config=Config(resamples=200)).out
    visitor = without_plotly(visit(site, width=PHONE))
    page = visitor.open(LONG)
    assert says(page.inner_text(".finding"), "modes.finding", mode=label, n=4, of=6)
    assert "w" * 61 not in page.content() and page.locator("main img").count() == 0
    assert sideways_scroll(page) == 0
    page = visitor.open(COST)
    assert name in page.locator(".plot .label").all_text_contents()
    assert sideways_scroll(page) == 0
