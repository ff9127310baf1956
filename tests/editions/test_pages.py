"""What a site says about its editions."""

import re
import shutil
from xml.etree import ElementTree

import polars as pl

from tests.editions.project import ERRATUM, SETTINGS, A, B, C, says
from tests.support.browser import PHONE, axe_findings, broken_links
from tests.support.cli import files_of
from tests.support.tables import grid
from tests.support.wording import wording

ATOM = "{http://www.w3.org/2005/Atom}"


def marks(page):
    return re.findall(r'>(\w)</a> <span class="since[^>]* title="([^"]*)"', page.read_text("utf-8"))


def test_a_past_edition_is_published_as_it_was(year):
    for name in ("spring", "autumn"):
        then = (year.root / f"{name}-site/data/report.json").read_bytes()
        assert (year.site / f"editions/{name}/report.json").read_bytes() == then
        assert then != (year.site / "data/report.json").read_bytes()
    said = year.words("editions/spring")
    assert "a and b tie for first." in said and re.search(r"1 1–2 a 0\.500 .* 1 1–2 b 0\.500 ", said)
    assert says("past") in said and says("to_present") in said
    assert "The <first> & best." in said
    assert "Edition spring. https://example.org/sums/editions/spring/" in said
    assert broken_links(year.site) == []


def test_a_shift_of_the_weights_is_not_a_models_own_change(year):
    said = year.words("editions", "edition-autumn")
    before, now = says("leaders.tie", models=["a", "b"]), says("leaders.one", models="c")
    assert says("lead", before=before, now=now) in said and says("new_models", names="c", n=1) in said
    assert says("moved.others", who=["a", "b"]) in said
    assert "a 1 → 2 0.500 → 0.400 0 −0.1000 b 1 → 3 0.500 → 0.600 0 +0.1000" in said


def test_what_changed_since_the_last_edition_is_listed_first(year):
    # The erratum spares b a weight of 1 in 75, and raises that item's weight for a from ½ to 1.
    said = year.words("editions", "now")
    assert "b 3 0.600 → 0.587 −0.0133 0" in said and "a 2 0.400 → 0.397 0 −0.0026" in said
    assert says("moved.chance", who="b") in said
    assert "q001 1 failed attempt by b now passes It was right." in said
    assert re.findall(r"since edition \w+|Edition \w+", year.words("editions")) == [
        "since edition autumn",
        "Edition autumn",
        "Edition spring",
    ]


def test_the_front_page_and_the_citation_name_the_edition(year):
    assert says("changed_since", name="autumn") in year.words("")
    assert "Edition autumn" in year.words("", site="autumn-site")
    for site, changed in (("site", True), ("autumn-site", False)):
        cited = year.words("method", "cite", site)
        assert "url = {https://example.org/sums/editions/autumn/}" in cited
        assert (says("cite_last", name="autumn") in cited) == changed


def test_the_board_marks_what_changed_since_the_edition_before(year):
    assert marks(year.root / "autumn-site/index.html") == [
        ("c", says("mark.new_since", name="spring")),
        ("a", says("mark.down", n=1, name="spring")),
        ("b", says("mark.down", n=2, name="spring")),
    ]
    assert marks(year.root / "spring-site/index.html") == marks(year.site / "index.html") == []


def test_a_models_page_has_its_results_over_the_editions(year):
    said = year.words("models/b", "editions")
    assert re.search(
        r"Now 3 of 3 0\.587 \S+ −0\.0133 .*autumn .* 3 of 3 0\.600 \S+ 0 .*spring .* 1 of 2 0\.500", said
    )
    assert "spring" not in year.words("models/c", "editions")


def test_the_feed_has_an_entry_for_each_edition(year):
    entries = ElementTree.parse(year.site / "editions/feed.xml").findall(f"{ATOM}entry")
    addresses = [f"https://example.org/sums/editions/{name}/" for name in ("autumn", "spring")]
    assert [entry.findtext(f"{ATOM}id") for entry in entries] == addresses
    assert says("new_models", names="c", n=1) in entries[0].findtext(f"{ATOM}summary")
    assert "The <first> & best." in entries[1].findtext(f"{ATOM}summary")
    assert addresses[0] in (year.site / "sitemap.xml").read_text("utf-8")


def test_a_clean_checkout_gives_the_same_bytes_whatever_git_does_to_the_ends_of_lines(year, checkout):
    for path in checkout.editions.rglob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    checkout.build()
    assert files_of(checkout.site) == files_of(year.site)


def test_without_editions_no_page_speaks_of_them(checkout):
    shutil.rmtree(checkout.editions)
    (checkout.editions / "of-a-book").mkdir(parents=True)
    assert "dition" not in checkout.build().stdout
    files = files_of(checkout.site)
    assert [name for name in files if "edition" in name] == []
    pages = (
        content.replace(b"data-edition=", b"") for name, content in files.items() if name.endswith("html")
    )
    assert not any(re.search(rb"(?i)\bedition", page) for page in pages)


def test_after_one_is_deleted_the_next_is_compared_with_the_one_before(checkout):
    checkout.put(grid(a="P " * 120, c=C)).freeze("winter")
    shutil.rmtree(checkout.editions / "autumn")
    checkout.build()
    said = checkout.words("editions", "edition-winter")
    assert says("removed_models", names="b", n=1) in said and says("moved.better", who="a") in said
    # Its weights were 1, 0, 1, 0 and are 1, 1, 0, 1. At their means it was failing 1 of 2½.
    assert "0.500 → 0.000 −0.4000 beyond chance −0.1000" in said
    assert not (checkout.site / "editions/feed.xml").exists()


def test_an_edition_is_read_in_the_language_of_the_site_and_is_still_the_same_report(checkout):
    checkout.put(grid(a=A, b=B, c=C), SETTINGS).freeze("第一版")
    assert "as it was in '第一版'" in checkout.build("site", "--lang", "zh").stdout
    assert "a 和 b 并列第一。" in checkout.words("editions/spring")
    assert "这是当前版本。" in checkout.words("editions/第一版")
    assert "/editions/%E7%AC%AC%E4%B8%80%E7%89%88/" in (checkout.site / "editions/feed.xml").read_text(
        "utf-8"
    )


def test_mean_scores_are_compared_as_such_and_another_measure_moves_no_rank(project):
    def scores(a):
        return pl.DataFrame({"model": [*"aabb"], "item_id": [*"xyxy"], "score": [a, 4, 10, 6]})

    settings = "pass_threshold = 5\nrank_by = '{}'"
    project.put(scores(2), settings.format("score")).freeze("1")
    project.put(scores(2), settings.format("mean_score")).freeze("2")
    project.put(scores(3), settings.format("mean_score")).build()
    assert says("measure", now="mean score", before=wording("measure.score.noun")) in project.words(
        "editions", "edition-2"
    )
    assert "3.00 → 3.50 +0.50" in project.words("editions", "now")


def test_a_report_that_becomes_a_suite_goes_on_as_one_of_its_benchmarks(checkout):
    # The ids repeat, so only the outcomes can tell which benchmark the report was.
    parts = {"sums": grid(a=A, b=B, c=C, d=C), "dates": grid(a=C, b=A, c=B, d=A)}
    table = pl.concat(part.with_columns(test=pl.lit(name)) for name, part in parts.items())
    settings = f'{SETTINGS}split_by = "test"\n'
    checkout.put(table, settings).freeze("both")
    checkout.build("both-site")
    checkout.put(table.filter(pl.col("model") != "b"), settings).build()

    for then, now in (
        ("data/suite.json", "suite.json"),
        ("benchmarks/sums/data/report.json", "benchmarks/sums/report.json"),
    ):
        assert (checkout.site / "editions/both" / now).read_bytes() == (
            checkout.root / "both-site" / then
        ).read_bytes()
    said = checkout.words("editions", "edition-both")
    assert says("split", names=["dates", "sums"]) in said
    assert says("new_benchmarks", names="dates", n=1) in said
    assert says("shift") in said
    assert (
        "Overall" in (now := checkout.words("editions", "now"))
        and says("removed_models", names="b", n=1) in now
    )
    assert "spring" in checkout.words("benchmarks/sums/models/a", "editions")
    assert "spring" not in checkout.words("benchmarks/dates/models/a", "editions")
    assert "Edition both" in checkout.words("models/a", "editions")
    assert ("d", says("mark.new_since", name="autumn")) in marks(checkout.root / "both-site/index.html")
    assert says("changed_since", name="both") in checkout.words("")
    assert broken_links(checkout.site) == []


def test_the_pages_fit_a_phone_and_are_accessible(year, visit):
    tab = visit(year.site, width=PHONE)
    for path in ("editions/index.html", "editions/autumn/index.html"):
        page = tab.open(path)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE
        assert axe_findings(page) == []


def test_reports_without_a_contest_and_names_with_markup_make_editions_too(project):
    crowd = {f"<i>&{n}": "P F" for n in range(8)}
    project.put(grid(a="U U")).freeze("nothing")
    project.put(grid(a="P F")).freeze("alone")
    project.put(grid(a="P F", **crowd), 'base_url = "https://example.org"').freeze("crowd")
    project.put(grid(a="U U", b="- - P"), 'base_url = "https://example.org"').build()
    added = says("new_models", names=", ".join(crowd), n=8)
    assert added in project.words("editions", "edition-crowd")
    assert added in "".join(ElementTree.parse(project.site / "editions/feed.xml").getroot().itertext())
    assert "No model can be ranked." in project.words("editions/nothing")
    assert says("moved.apart", who="a", n=1) in project.words("editions", "now")


def test_an_editions_page_says_whether_it_is_current(year):
    def standing(name, site):
        said = year.words(f"editions/{name}", site=site)
        return [key for key in ("current", "latest", "past") if says(key) in said]

    assert standing("autumn", "autumn-site") == ["current"]
    assert standing("autumn", "site") == ["latest"]
    assert standing("spring", "autumn-site") == ["past"]


def test_a_past_board_keeps_the_remarks_of_its_rows(project, visit):
    settings = '[models.a]\nopen_weights = true\nvendor = "Acme"\nnote = "Thinks."'
    table = grid(a="P " * 110 + "U " * 10, b=B, c="U " * 12 + "F " * 108, d="P P")
    project.put(table, settings).freeze("1")
    project.build()
    tab = visit(project.site)
    now, then = (
        tab.open(path).locator(".board th.model > small").all_inner_texts()
        for path in ("index.html", "editions/1/index.html")
    )
    assert then == now and len(then) == 3
    assert wording("board.open") in then[0] and "110" in then[0] and "Thinks." in then[0]


def test_a_shift_too_small_to_show_is_no_move(project):
    # One more pass by b shifts a by 1 in 5,000, and b itself by 1 in 10,000.
    a = "P F " * 10_000
    project.put(grid(a=a, b="F " + "P " * 4_999 + "F " * 15_000)).freeze("1")
    project.put(grid(a=a, b="P " * 5_000 + "F " * 15_000)).build()
    said = project.words("editions", "now")
    assert "b 2 0.750 −0.0001" in said and "→" not in said
    assert says("moved.others", who="a") not in said


def test_an_erratums_id_leads_to_its_item_unless_that_was_dropped(checkout, visit):
    dropped = '[[errata]]\nitem_id = "q002"\naction = "drop"\nreason = "Unclear."\n'
    checkout.put(grid(a=A, b=B, c=C), SETTINGS + ERRATUM + dropped).freeze("winter")
    checkout.build("alone")
    parts = {"sums": grid(a=A, b=B, c=C), "dates": grid(a=C, b=A, c=B)}
    table = pl.concat(part.with_columns(test=pl.lit(name)) for name, part in parts.items())
    errata = (ERRATUM + dropped).replace("]]\n", ']]\nbenchmark = "sums"\n')
    checkout.put(table, f'{SETTINGS}split_by = "test"\n{errata}').build()
    for site, path, folder in (
        ("alone", "method", ""),
        ("alone", "editions/winter", ""),
        ("site", "editions/winter", "benchmarks/sums/"),
    ):
        tab = visit(checkout.root / site)
        page = tab.open(f"{path}/index.html")
        assert page.locator("th > span.id").all_inner_texts() == ["q002"]
        page.locator("th > a.id").click()
        page.wait_for_url(f"{tab.root}{folder}failures/index.html?item=q001")


def test_xml_holds_no_character_that_it_forbids(project):
    settings = 'title = "Sums \\uFFFF\\u0001"\nbase_url = "https://example.org/"'
    project.put(grid(**{"a\ufffe": "P F", "b": "F P"}), settings).freeze("1", "--note", "\uffff")
    project.build()
    files = [path for path in project.site.rglob("*") if path.suffix in (".xml", ".svg")]
    assert {"feed.xml", "sitemap.xml", "badge.svg", "leaderboard.svg"} <= {path.name for path in files}
    for path in files:
        ElementTree.parse(path)
