"""The paths that a reader takes, on the sample and on real results."""

import re
from urllib.parse import parse_qs, urlsplit

import polars as pl
import pytest

from tests.render.explorer.reading import answers, counted, focused, follow, listed, search, settled, shown
from tests.support.browser import PHONE, axe_findings, sideways_scroll
from tests.support.cli import ROOT, read_report, real_data
from tests.support.wording import says


@pytest.fixture(params=["sample", "reasoning-gym-small"])
def report(request, sample_site, real_site):
    """A site, and the finished main attempts from which it was built."""
    name = request.param
    site, folder = (sample_site, ROOT) if name == "sample" else (real_site(name), real_data(name))
    files = sorted((folder / "results").glob("*.parquet"))
    rows = pl.concat(map(pl.read_parquet, files), how="diagonal_relaxed").filter(finish_reason="stop")
    return site, rows.filter(phase="main") if "phase" in rows.columns else rows


def query_of(page):
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def test_a_matrix_cell_leads_to_its_failures_and_on_to_an_item(report, visit):
    site, rows = report
    tab = visit(site)
    page = tab.open()
    page.locator("#matrix tbody td a[href*='status=confirmed']").first.click()
    page.wait_for_url("**/failures/**")
    cell = query_of(page)
    assert counted(page) == read_report(site)["matrix"][cell["model"]][cell["family"]]
    before = listed(page)
    model, item = before[-1]
    assert model == cell["model"]

    height = follow(page.locator("a.open").last)
    page.wait_for_selector("#item-title:focus")
    cards, of_item = answers(page), rows.filter(item_id=item).sort("attempt")
    assert next(iter(cards)) == model
    for name, passed in of_item.group_by("model").agg(pl.col("passed").all()).iter_rows():
        assert cards[name].removeprefix(name).lstrip().startswith("Passed\n") == passed
    response = of_item.filter(model=model, passed=False)["response"][0]
    assert page.locator(".answers .response:visible").first.text_content().startswith(response[:20])

    shared = page.url
    page.go_back()
    page.wait_for_selector("a.open:focus")
    assert (listed(page), focused(page)[1]) == (before, pytest.approx(height, abs=1))

    fresh = visit(site)
    assert answers(shown(fresh, shared.removeprefix(tab.root))) == cards
    assert sum("/data/" in address for address in fresh.requests) == 3  # the index, and a file of each tier
    fresh.page.click("#back")
    assert (listed(fresh.page), query_of(fresh.page)) == (before, cell)


def test_what_is_typed_before_the_index_arrives_is_kept(sample_site, visit, serve):
    tab, held = visit(serve(sample_site)), []
    tab.page.route("**/data/index.js*", lambda route: held.append(route))
    tab.page.goto(tab.root + "failures/index.html?level=1", wait_until="domcontentloaded")
    tab.page.fill("#filter-q", "th")
    tab.page.wait_for_url("**q=th", wait_until="commit")
    tab.page.keyboard.type("e")
    held[0].continue_()
    tab.page.wait_for_url("**q=the")
    assert counted(tab.page) > 0
    assert [tab.page.input_value(f"#filter-{name}") for name in ("q", "level")] == ["the", "1"]


def test_a_search_finds_what_the_results_hold(report, visit):
    site, rows = report
    failed = rows.filter(passed=False).unique(["model", "item_id"])
    phrase = (
        "describe a harbour"
        if "highlight" in rows.columns
        else " ".join(failed.sort("item_id")["prompt"][0].split()[:6])
    )
    folded = pl.col("prompt").str.replace_all(r"\s+", " ").str.to_lowercase()
    holding = set(failed.filter(folded.str.contains(phrase.lower(), literal=True))["model", "item_id"].rows())
    tab = visit(site)
    page = search(shown(tab, "failures/index.html"), f'"{phrase.upper()}"')
    assert counted(page) == len(holding) > 0
    assert set(listed(page)) <= holding
    assert page.locator("#results mark").first.text_content().lower() == phrase.lower()
    assert listed(shown(visit(site), page.url.removeprefix(tab.root))) == listed(page)


def test_counts_agree_with_every_family_and_level_of_the_front_page(sample_site, visit, serve):
    figures = read_report(sample_site)
    page = shown(visit(serve(sample_site)), "failures/index.html?status=confirmed")
    assert counted(page) == figures["counts"]["confirmed"]
    for name, groups in (("family", figures["families"]), ("level", figures["level_details"])):
        for group, cell in list(groups.items())[::5]:
            page.select_option(f"#filter-{name}", group)
            assert counted(page) == cell["published"]
            page.check("[name=solo]")
            assert counted(page) == cell["solo"]
            page.go_back()
            page.wait_for_selector("[name=solo]:not(:checked)")
        page.select_option(f"#filter-{name}", "")
    page.select_option("#filter-status", "not_reproduced")
    assert counted(page) == figures["counts"]["not_reproduced"]
    first = listed(page)
    page.click("a[rel=next]")
    assert len(set(first + listed(page))) == 50
    page.click("#clear")
    counts = [figures["counts"][key] for key in ("confirmed", "not_reproduced", "pending")]
    assert counted(page) == sum(counts)
    said = page.locator("#statuses a").all_inner_texts()
    assert [text.split()[0] for text in said] == [f"{n:,}" for n in counts if n]


@pytest.mark.parametrize("path", ["families/index.html", "families/counting/index.html"])
def test_a_count_on_a_family_page_is_the_length_of_its_list(sample_site, visit, path):
    tab = visit(sample_site)
    links = tab.open(path).eval_on_selector_all(
        "a[href*='status=']", "links => links.map(link => [link.href, link.textContent])"
    )
    solo = [link for link in links if "solo=1" in link[0]]
    for address, text in [links[0], solo[0], links[-1]]:
        assert f"{counted(tab.open(address.removeprefix(tab.root))):,}" in re.findall(r"\d+(?:,\d{3})*", text)


def test_two_models_lead_to_the_items_on_which_they_differ(report, visit):
    site, rows = report
    board = [row["model"] for row in read_report(site)["leaderboard"] if row["ranked"]]
    best, worst = board[0], board[-1]
    shares = rows.pivot("model", index="item_id", values="passed", aggregate_function="mean")
    ahead, behind = ((shares[a] > shares[b]).sum() for a, b in ((best, worst), (worst, best)))
    page = shown(visit(site), "compare/index.html")
    page.select_option("#choose-b", worst)
    assert settled(page).inner_text("#outcome") == f"{best} clearly beats {worst}."
    assert [text.split()[-2] for text in page.locator("#sides h3").all_inner_texts()] == [
        f"{ahead:,}",
        f"{behind:,}",
    ]
    by_family = shares.join(rows.select("item_id", "family").unique(), on="item_id").group_by("family")
    wins = by_family.agg(a=(pl.col(best) > pl.col(worst)).sum(), b=(pl.col(best) < pl.col(worst)).sum())
    table = page.eval_on_selector_all(
        ".family-wins tbody tr", "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    assert sorted(row[1:] for row in table) == sorted([str(a), str(b)] for _, a, b in wins.rows() if a or b)
    page.locator(".family-wins td a").first.click()
    for title, n in zip(settled(page).locator("#sides h3").all_inner_texts(), table[0][1:], strict=True):
        assert says(title, "compare.differ.side_in", n=n, family=table[0][0])
    assert page.locator("#sides .both").first.locator(".name").all_text_contents() == [best, worst]

    comparison = query_of(page)
    page.locator("#sides h4 a").first.click()
    page.wait_for_selector(".answers")
    assert list(answers(page))[:2] == [worst, best]
    page.click("#back")
    page.wait_for_selector("#sides h4 a:focus")
    assert query_of(page) == comparison


def test_the_pages_can_be_read_without_a_script(sample_site, visit):
    tab = visit(sample_site, javascript=False)
    page = tab.open("failures/index.html")
    assert page.locator(".rows > li:has(.gist .prompt)").count() == 25
    assert page.locator("#filters").is_hidden()
    ids = page.locator(".rows .id").all_text_contents()
    assert ids == [item for _, item in listed(shown(visit(sample_site), "failures/index.html"))]
    page.click("#elsewhere a >> nth=1")
    with page.expect_download() as download:
        page.click("text=leaderboard.csv")
    assert download.value.path().read_bytes() == (sample_site / "data" / "leaderboard.csv").read_bytes()
    assert tab.open("compare/index.html").locator(".model-pairs tbody tr").count() == 15


@pytest.mark.parametrize(
    ("path", "dark"),
    [
        ("failures/index.html?q=the&solo=1&level=1", False),
        ("failures/index.html?item=acrostic-L1-423", True),
        ("compare/index.html", True),
        ("families/counting/index.html", True),
        ("families/index.html", False),
        ("data/index.html", False),
    ],
)
def test_the_pages_are_accessible_on_a_phone(sample_site, visit, path, dark):
    page = shown(visit(sample_site, width=PHONE, dark=dark), path)
    assert page.locator("h1:visible").count() == 1
    assert sideways_scroll(page) == 0
    assert axe_findings(page, impacts=("moderate", "serious", "critical")) == []
