"""Text stays text, private text stays private, and whatever is cut is said to be."""

import base64
import random
import shutil
from urllib.parse import parse_qs, quote, urlsplit

import polars as pl
import pytest

from sitegen.render.drawn_text import drawn_spans
from sitegen.render.explorer import lists
from tests.render.explorer.reading import answers, build, counted, listed, search, settled, shown
from tests.support.browser import PHONE, broken_links, sideways_scroll
from tests.support.cli import ROOT, files_of, inflated
from tests.support.tables import grid, words_of
from tests.support.wording import says, wording

MARKUP = '</script><img src=x onerror="alert(1)">'
NAMES = [MARKUP, "=1+1", "../通义 千问&a=b#c", "__proto__", "{n} $& " + "x" * 90]


def test_hostile_names_and_responses_stay_text(tmp_path, visit):
    response = f'{MARKUP} **bold** ,"r":null \\ \u2028 \U0001f600 \u202eflip\x1b'
    rows = [
        {"model": model, "item_id": item, "family": item, "level": 0, "passed": model != item}
        | {"prompt": f"Say {item}", "response": response, "reason": MARKUP, "highlight": ["<img", "(", None]}
        for model in NAMES
        for item in NAMES
    ]
    site = build(pl.DataFrame(rows), tmp_path, 'repository = "https://github.com/o/r"')
    tab = visit(site, width=PHONE)
    page = shown(tab, "failures/index.html?level=0")
    assert counted(page) == len(NAMES)
    for name in NAMES:
        page.select_option("#filter-model", name)
        page.select_option("#filter-family", name)
        assert counted(page) == 1
        assert sideways_scroll(page) == 0
        page.click("a.open")
        page.wait_for_selector("#item-title:focus")
        assert page.text_content("#item-title") == next(iter(answers(page))) == name
        assert page.text_content(".answers .response") == response[:-6] + "⟨U+202E⟩flip␛"
        assert page.locator(".answers .card >> nth=0 >> mark").all_text_contents() == ["<img", "("]
        dispute = urlsplit(page.get_attribute("text=Dispute this", "href"))
        assert dispute[:3] == ("https", "github.com", "/o/r/issues/new")
        assert parse_qs(dispute.query)["title"] == [f"Dispute: {name} on {name}"]
        assert (page.locator("main img").count(), sideways_scroll(page)) == (0, 0)
        page.click("#back")
        page.wait_for_selector("a.open:focus")

    assert counted(search(shown(tab, "failures/index.html"), "{n} $& x")) == 1
    assert MARKUP in shown(tab, f"failures/index.html?family={quote(MARKUP)}!").inner_text("#count")
    shown(tab, f"compare/index.html?a={quote(MARKUP)}&b={quote(NAMES[-1])}")
    assert says(page.inner_text("#outcome"), "compare.verdict.equal", a=MARKUP, b=NAMES[-1])
    assert (page.locator("main img").count(), sideways_scroll(page)) == (0, 0)
    for path, content in files_of(site).items():
        if path.startswith(("failures/", "compare/", "families/", "data/index")):
            assert b"<img" not in content, path
        if path.startswith("data/") and path.endswith(".csv"):
            assert b"=1+1" not in content.replace(b"'=1+1", b""), path
    assert broken_links(site) == []


@pytest.mark.parametrize(
    ("settings", "private"),
    [("publish_text = false", ["open", "shut"]), ("[families.shut]\npublish_text = false", ["shut"])],
)
def test_private_text_reaches_no_file(tmp_path, visit, settings, private):
    table = grid(a="F/FFF P F/FFF P", b="P F/FFF P U").with_columns(
        family=pl.when(pl.col("item_id") < "q002").then(pl.lit("open")).otherwise(pl.lit("shut")),
        level=pl.col("item_id").str.tail(1).cast(int),
    )
    secret = pl.format("zq{}zq {} {}", "family", "item_id", "model")
    parts = ("prompt", "expected", "response", "answer", "reason", "trap_answer", "notes")
    site = build(
        table.with_columns(**dict.fromkeys(parts, secret), highlight=pl.concat_list(secret)),
        tmp_path,
        settings,
    )
    everything = b"".join(map(inflated, files_of(site).values()))
    everything += b"".join(pl.read_parquet(path).write_json().encode() for path in site.rglob("*.parquet"))
    assert [family for family in ("open", "shut") if f"zq{family}zq".encode() not in everything] == private

    page = shown(visit(site), "failures/index.html?item=q002")
    assert wording("card.private") in page.inner_text("#item")
    assert list(answers(page)) == ["a", "b"]
    assert page.locator(".attempts .failed").count() == 4
    assert wording("card.private") in words_of(site / "families" / "shut" / "index.html")


def test_a_chinese_report_is_searched_in_chinese(tmp_path, visit):
    prompts = {
        "q000": "请把“春眠不觉晓”倒过来写。",
        "q001": "数一数：ＡＢＣ有几个字母？",
        "q002": "春眠之后是什么？",
    }
    table = grid(甲="F P P", 乙="P F P").with_columns(
        prompt=pl.col("item_id").replace(prompts),
        response=pl.format("{}觉得答案是四{}", "model", pl.lit("。" * 200)),
    )
    page = shown(visit(build(table, tmp_path, language="zh")), "failures/index.html")
    assert listed(search(page, "春眠")) == [("甲", "q000")]
    assert page.locator(".unfailed a").all_text_contents() == ["q002"]
    assert listed(search(page, "abc有几个")) == listed(search(page, "乙觉得")) == [("乙", "q001")]
    assert search(page, "秋风").inner_text("#count") == "没有符合条件的错题。"


def test_each_response_is_shown_with_its_own_attempt_prompt_and_key(tmp_path, visit):
    table = grid(a="P P", b="UPF/FF P", c="U P", d="- P", e="F/FFF P").with_columns(
        prompt=pl.when(model="e").then(pl.lit("Reworded")).when(pl.col("model") != "a").then(pl.lit("Asked")),
        expected=pl.when(model="e").then(pl.lit("69")).otherwise(pl.lit("70")),
        answer=pl.when(model="e").then(pl.lit("p = 69")),
        response=pl.format("{} {} {}", "model", "phase", "attempt"),
    )
    tab = visit(build(table.reverse(), tmp_path))
    page = shown(tab, "failures/index.html?item=q000")
    cards = answers(page)
    assert list(cards) == ["e", "b", "c", "a"]
    assert all(
        words in cards["b"] for words in ("Passed 1 of 2", "b main 2", "1 more attempt did not finish")
    )
    assert page.locator(".mixed .attempts > li > * > summary").all_text_contents() == [
        "Attempt 1 Did not finish stopped: cut off at the length limit",
        "Attempt 2 Passed",
        "Attempt 3 Failed",
        "Rerun 1 Failed",
        "Rerun 2 Failed",
    ]
    assert page.locator(".mixed .attempts .response").all_text_contents() == list(
        table.filter(model="b", item_id="q000")["response"]
    )
    assert all(words in cards["c"] for words in ("Did not finish", "at the length limit", "c main 0"))
    assert says(cards["e"], "doubt.reason.assignment")
    page.locator("summary:visible", has_text="This model’s prompt differs").first.click()
    whole = page.inner_text("#item")
    assert all(
        words in whole for words in ("Asked", "Reworded", "Not run on this item: d.", wording("doubt.prompt"))
    )
    shown(tab, "failures/index.html?model=e")
    assert page.locator(".gist dd").all_text_contents() == ["Reworded", "69", "p = 69"]
    assert "All 5 models" in shown(tab, "failures/index.html?item=q001").inner_text("#item")
    assert wording("explorer.item.unknown") in shown(tab, "failures/index.html?item=q9").inner_text("#item")


def test_a_chat_template_around_every_prompt_puts_nothing_in_doubt(tmp_path, visit):
    table = grid(a="F/FFF P " * 10, b="P P " * 10).with_columns(
        prompt=pl.format("<|{}|> Question {}", "model", "item_id"), expected=pl.lit("1")
    )
    page = shown(visit(build(table, tmp_path)), "failures/index.html?item=q000")
    assert (page.locator("#item .caution").count(), page.locator(".card.solo").count()) == (0, 1)
    assert page.locator("#item .prompt").all_text_contents() == ["<|a|> Question q000", "<|b|> Question q000"]


def test_a_contested_failure_is_never_red(tmp_path, visit):
    table = grid(a="F/FFF F/FFF", b="P P").with_columns(
        expected=pl.lit("20"), answer=pl.col("item_id").replace({"q000": "20.0", "q001": "21"})
    )
    site = build(table, tmp_path)
    assert wording("matrix.suspect", n=1) in words_of(site / "families" / "all" / "index.html")
    page = shown(visit(site), "failures/index.html")
    assert page.locator(".rows > li:has(.tag.solo) .id").all_text_contents() == ["q001"]
    assert "written another way" in page.inner_text(".rows > li:has-text('q000')")


def test_text_past_the_budget_is_cut_hardest_first_and_said_to_be(tmp_path, visit):
    """Item 59 is a solo failure, items 0 to 29 are failed by two, and the rest by none."""
    noise = base64.b64encode(random.Random(0).randbytes(7500)).decode()
    table = grid(a="F " * 30 + "P " * 29 + "F", b="F " * 30 + "P " * 30, c="P " * 60).with_columns(
        prompt=pl.lit("Go on."),
        response=pl.format("START {} {} END", "item_id", pl.lit("\U0001f600".join(noise) + " ")),
    )
    site = build(table, tmp_path, "text_budget_mb = 1")
    assert 50_000 < sum(path.stat().st_size for path in site.glob("failures/data/[ls]*")) < 340_000
    tab = visit(site)
    page = shown(tab, "failures/index.html?item=q059")
    response = page.text_content(".answers .response")
    kept = 2 * 333_333 // 180
    assert response.startswith("START q059") and response.endswith("END")
    assert (
        f"{wording('card.omitted', n=20_015 - kept)} {wording('explorer.item.whole_in_downloads')}"
        in response
    )
    assert "\ufffd" not in response
    assert wording("explorer.item.cut") in shown(tab, "failures/index.html?item=q029").inner_text("#item")
    assert list(answers(page)) == ["b", "a", "c"]
    with_text = b"".join(map(inflated, files_of(site / "failures" / "data").values())).count(b"Go on.")
    assert says(words_of(site / "failures" / "index.html"), "explorer.budget", n=60 - with_text, of=60)
    remarks = search(shown(tab, "failures/index.html"), "nowhere").inner_text("#remarks")
    assert says(remarks, "explorer.search.uncovered", n=60 - with_text) and says(
        remarks, "explorer.search.clipped"
    )


@pytest.mark.parametrize("letters", [range(33, 127), range(0x4E00, 0x9FFF), range(97, 101)])
@pytest.mark.parametrize("column", ["prompt", "response", "reason", "notes"])
def test_the_explorer_fills_its_share_of_the_budget_with_any_text(tmp_path, letters, column):
    noise, table = random.Random(0), grid(a="F P " * 100, b="P " * 200)
    texts = ["".join(map(chr, noise.choices(letters, k=noise.randint(1, 8000)))) for _ in range(table.height)]
    table = table.with_columns(pl.Series(column, texts))
    site = build(table, tmp_path, 'text_budget_mb = 1\npublish_columns = ["notes"]')
    assert 200_000 < sum(path.stat().st_size for path in site.glob("failures/data/[ls]*")) < 370_000


def test_a_search_asks_before_a_large_download(tmp_path, visit):
    table = grid(a="F " * 800).with_columns(
        response=pl.format("needle {} {}", "item_id", pl.lit("hay " * 7000))
    )
    tab = visit(build(table, tmp_path))
    page = shown(tab, "failures/index.html?q=needle+q799")
    assert counted(page) == 0 and says(page.inner_text("#remarks"), "explorer.search.without_long")
    assert not any("/long-" in address for address in tab.requests)
    page.get_by_text(wording("explorer.search.deeper", n=1)).click()
    assert listed(page) == [("a", "q799")]
    page.check("[name=solo]")
    page.uncheck("[name=solo]")
    assert listed(page) == [("a", "q799")]


def test_long_texts_are_whole_while_there_is_room(tmp_path, visit):
    prompt, response = (f"{'hay ' * 30_000}needle-{part} {'hay ' * 30_000}end" for part in ("asked", "said"))
    table = grid(a="F/P", b="P").with_columns(
        prompt=pl.when(phase="rerun").then(pl.lit("Shuffled")).otherwise(pl.lit(prompt)),
        response=pl.when(phase="rerun").then(pl.lit(response)).otherwise(pl.lit("No")),
    )
    tab = visit(build(table, tmp_path))
    page = shown(tab, "failures/index.html?item=q000")
    pieces = "box => [...box.querySelectorAll('div')].map(piece => piece.textContent).join('')"
    assert page.locator("#item .prompt").first.evaluate(pieces) == prompt
    rerun = page.locator(".attempts > li").last
    assert rerun.locator(".response").evaluate(pieces) == response
    assert page.locator(".attempts .prompt").all_text_contents() == ["Shuffled"]
    for phrase in ("needle-asked", "needle-said"):
        assert listed(shown(tab, f"failures/index.html?q={phrase}")) == [("a", "q000")]


def test_an_item_sets_code_and_diagrams_apart_as_a_card_does(built, visit):
    diagram = "A: ──┐\n     ├─ " + "─" * 200 + " OUT\nB: ──┘\n"
    prompt = f"Here is a circuit for you to read.\n\n{diagram}\nWhat is the value of the output?"
    site = built(grid(a="F").with_columns(prompt=pl.lit(prompt)))
    page = shown(visit(site, width=PHONE), "failures/index.html?item=q000")
    assert page.locator("#item .drawn").all_text_contents() == [diagram]
    assert page.eval_on_selector("#item .drawn", "box => box.scrollWidth > box.clientWidth")
    assert sideways_scroll(page) == 0

    texts = [path.read_text("utf-8") for path in sorted((ROOT / "docs").glob("*.md"))] + [
        "```\nopen",
        '{\n  "reasoning": "' + "a long sentence of words " * 9 + '"\n}',
        "1\r\n2",
    ]
    cut = "texts => texts.map(text => sitegen.drawnSpans(text).map(span => text.slice(...span)))"
    assert page.evaluate(cut, texts) == [[text[a:b] for a, b in drawn_spans(text)] for text in texts]


def test_a_capped_list_still_counts_exactly(tmp_path, visit, monkeypatch):
    monkeypatch.setattr(lists, "MOST_LISTED", 12)
    table = grid(a="F/FFF " * 20 + "F " * 3, b="F/FFF " * 10 + "P " * 13, c="P " * 23).with_columns(
        family=pl.format("f{}", pl.col("item_id").str.tail(3).cast(int) % 2)
    )
    tab = visit(build(table, tmp_path))
    page = shown(tab, "failures/index.html")
    rows = listed(page)
    assert (counted(page), rows[0]) == (33, ("a", "q010"))
    assert len(rows) <= 12 and says(page.inner_text("#remarks"), "explorer.capped", n=33 - len(rows))
    for query, n in (("family=f1&status=confirmed", 15), ("solo=1", 13), ("status=pending&family=f0", 2)):
        assert counted(shown(tab, f"failures/index.html?{query}")) == n
    assert len(listed(shown(tab, "failures/index.html?model=a"))) == 23


def test_files_do_not_grow_with_the_items_and_never_mix_between_builds(tmp_path, visit):
    def table(n):
        return grid(a="F P " * n, b="P P " * n).with_columns(prompt="item_id", response="model")

    few, many = build(table(100), tmp_path / "few"), build(table(1000), tmp_path / "many")
    assert files_of(few).keys() == files_of(many).keys()
    assert files_of(build(table(100), tmp_path / "again")) == files_of(few)

    shutil.copy(many / "failures/data/all.js", few / "failures/data/all.js")
    assert wording("explorer.unloaded") in settled(visit(few).open("failures/index.html")).inner_text(
        "#count"
    )


def test_scripts_follow_the_plural_rules_of_the_language(tmp_path, visit):
    catalogue = tmp_path / "results" / "templates" / "messages" / "ru" / "own.toml"
    catalogue.parent.mkdir(parents=True)
    forms = '"{n} {n:one=ошибка|few=ошибки|many=ошибок|other=ошибки}"'
    catalogue.write_text(f'site.lang = "ru"\nexplorer.count.all = {forms}', "utf-8")
    site = build(grid(a="F " * 21, b="P " * 21), tmp_path, 'language = "ru"')
    assert "21 ошибка" in shown(visit(site), "failures/index.html").text_content("main")
