"""What the pages say, on results of every shape."""

import re
import signal
import subprocess
import sys

import polars as pl
import pytest

import sitegen as api
from sitegen.config import Config
from sitegen.support.slugs import slug
from tests.support.browser import broken_links
from tests.support.cli import ROOT, files_of, inflated, read_report, sitegen
from tests.support.tables import grid, save, words_of
from tests.support.wording import says, wording

# Each with the messages of its front page, and the figures that they print.
SHAPES = {
    "one model": (
        grid(a="P F/FFF P F/PPP"),
        {
            "verdict.one_model": {"models": "a"},
            "card.replays.reruns": {"failed": 3, "n": 3},
            "board.flat_alone": {},
        },
    ),
    "two models": (
        grid(a="P " * 30, b="P " * 20 + "F/FFP " * 10),
        {
            "verdict.winner": {"models": "a"},
            "card.others.count": {"passed": 1, "n": 1},
            "card.horizon.no_failures": {},
        },
    ),
    "all passing": (
        grid(a="P P P", b="P P P"),
        {
            "verdict.tie": {"models": "a and b"},
            "verdict.reason.equal": {"figure": "0.000"},
            "limits.missing.no_failures": {},
        },
    ),
    "all failing": (
        grid(a="F F F", b="F F F"),
        {
            "verdict.tie": {},
            "verdict.reason.equal": {"figure": "1.000"},
            "board.flat": {},
            "term.unconfirmed_basis": {},
        },
    ),
    "no shared items": (grid(a="P F - -", b="- - P P"), {"verdict.no_model": {}}),
    "one finished nothing": (
        grid(a="P F P", b="P P F", c="U U U"),
        {
            "board.why_unranked.nothing_finished": {},
            "board.unfinished": {"model": "c", "n": 3, "attempts": 3},
        },
    ),
    "none finished anything": (grid(a="U U", b="U U"), {"verdict.no_model": {}}),
    "all forgiven": (grid(a="L L", b="L P"), {"verdict.forgiving": {"n": 3, "of": 3}}),
    "nothing reproduced": (
        grid(a="P F/PPF", b="P P"),
        {"card.horizon.none_reproduced": {}, "tally.intermittent": {"n": 1}},
    ),
    "one was never rerun": (
        grid(a="F/FFF P P", b="P F P"),
        {"card.replays.none": {}, "card.horizon.none_confirmed": {}},
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_shape_of_results_has_sound_pages(shape, language, tmp_path):
    table, messages = SHAPES[shape]
    if language == "zh":  # with the columns that switch the other sections on
        number = pl.col("item_id").str.tail(3).cast(int)
        table = table.with_columns(
            level=number % 3 * 2, family=(number % 2).cast(str), passed_lenient=number < 2
        )
    api.build(table, out=tmp_path, language=language)
    read_report(tmp_path)
    assert broken_links(tmp_path) == []
    for page in tmp_path.rglob("*.html"):
        assert not re.findall(r"\bNaN\b|\bnan\b|\bNone$|\bnull\b|\binf\b|\{[a-z_]+[:}]", words_of(page)), page
    source = (tmp_path / "index.html").read_text("utf-8")
    sections = ["grading", "horizons", "leaderboard", "levels", "matrix"]
    assert sorted(re.findall(f' id="({"|".join(sections)})"', source)) == sections
    assert all('class="mark ' in figure for figure in re.findall("<figure.*?</figure>", source, re.S))
    said = words_of(tmp_path / "index.html")
    if language == "en":
        assert [key for key, figures in messages.items() if not says(said, key, **figures)] == []
    else:
        assert not re.findall(r"[a-z]{3,} [a-z]{3,} [a-z]{3,}", said)


def test_the_sample_is_a_tie_that_lenient_grading_breaks_and_says_it_is_simulated(sample_site):
    report = read_report(sample_site)
    assert (report["counts"]["models"], report["counts"]["items"]) == (6, 1120)
    assert len(report["leaders"]) == 2 and len(report["lenient_leaders"]) == 1
    assert says(words_of(sample_site / "index.html", "grading"), "grading.decides")
    assert all(says(words_of(page), "site.simulated") for page in sample_site.rglob("*.html"))
    assert broken_links(sample_site) == []


def test_the_same_input_gives_the_same_bytes(sample_site, tmp_path):
    env = {"PYTHONHASHSEED": "7", "POLARS_MAX_THREADS": "3", "TZ": "Asia/Tokyo", "LC_ALL": "C"}
    sitegen("build", ROOT / "results", "--strict", cwd=tmp_path, env=env)
    assert files_of(tmp_path / "site") == files_of(sample_site)
    assert [path.name for path in tmp_path.iterdir()] == ["site"]


KILLED_WHILE_WRITING = """
import os, signal, sys
from sitegen.commands import main

def watch(event, arguments):
    if event == "open" and str(arguments[0]).endswith("new/data/report.json"):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(watch)
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_in_mid_build_leaves_the_old_site_and_the_next_build_tidies_up(tmp_path):
    api.build(grid(a="P F"), out=tmp_path / "site")
    before = files_of(tmp_path / "site")
    save(grid(c="P F"), tmp_path / "results")
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, "build"], cwd=tmp_path)
    assert killed.returncode == -signal.SIGKILL
    assert files_of(tmp_path / "site") == before
    api.build(grid(b="P F"), out=tmp_path / "site")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["results", "site"]
    assert not (tmp_path / "site/models/a").exists()


def test_a_long_response_shows_its_ends_and_is_a_download_away(tmp_path):
    response = "START " + "filler " * 40_000 + "the other END"
    table = grid(a="F/FFF", b="P").with_columns(
        prompt=pl.lit("Avoid “the”."), response=pl.lit(response), highlight=["the"]
    )
    api.build(table, out=tmp_path)
    source = (tmp_path / "index.html").read_text("utf-8")
    assert "START" in source and "<mark>the</mark> other END" in source and len(source) < 60_000
    whole = re.search(r'href="(models/a/[^"]+)" download', source)[1]
    assert (tmp_path / whole).read_text("utf-8") == response


def test_private_text_reaches_no_file(tmp_path):
    columns = ("prompt", "expected", "response", "answer", "reason", "trap_answer", "anything_else")
    table = grid(a="F/FFF L/LLL F P", b="P P F F/FFF", c="P P F P").with_columns(
        family=pl.when(pl.col("item_id") == "q003").then(pl.lit("open")).otherwise(pl.lit("closed"))
    )
    table = table.with_columns(
        **{name: pl.format(f"zq{{}}{name}", "family") for name in columns},
        highlight=pl.concat_list(pl.format("zq{}", "family")),
    )

    def leaked(settings):
        api.build(save(table, tmp_path / "results", settings), out=tmp_path / "site")
        contents = files_of(tmp_path / "site")
        tables = [
            pl.read_parquet(body).write_json().encode() for name, body in contents.items() if ".parq" in name
        ]
        return set(re.findall(rb"zq(open|closed)", b"".join([*map(inflated, contents.values()), *tables])))

    assert leaked("") == {b"open", b"closed"}
    assert leaked("[families.closed]\npublish_text = false") == {b"open"}
    assert leaked("publish_text = false") == set()
    assert says(words_of(tmp_path / "site/index.html"), "card.private")


def test_slugs_never_collide():
    names = [
        "a/b",
        "a-b",
        "A-B",
        "a--b",
        "a b",
        "通义千问",
        "文心",
        "..",
        ".",
        "index.html",
        "con",
        "x" * 300,
        "x" * 301,
    ]
    slugs = [slug(name) for name in [*names, slug("A-B")]]
    assert len(set(slugs)) == len(slugs)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,79}", name) for name in slugs)
    assert (slug("openai/o3-mini"), slug("A-B")) == ("openai--o3-mini", "a-b-x77101aaa54")


def test_the_authors_prose_and_facts(tmp_path):
    settings = """
        title = { en = "Our test", zh = "我们的测试" }
        author = "Example Lab"
        date = 2026-03-01
        base_url = "https://example.org/report"
        introduction = "# Why\\n\\nWe **mean** it. <script>x</script> ![plot](https://example.org/p.png)"
        limitations = "- Only *three* items."
        [models.a]
        name = "Alder 2"
        note = "weak reference"
    """
    api.build(save(grid(a="P F P", b="P P P"), tmp_path / "results", settings), out=tmp_path / "site")
    source = (tmp_path / "site/index.html").read_text("utf-8")
    for piece in (
        "<h3>Why</h3>",
        "<strong>mean</strong>",
        "&lt;script&gt;",
        "<em>three</em>",
        "weak reference",
    ):
        assert piece in source
    assert "<img" not in source and 'content="https://example.org/report/preview.png"' in source
    assert "<loc>https://example.org/report/models/a/</loc>" in (tmp_path / "site/sitemap.xml").read_text()
    assert "Example Lab. Our test. 2026. https://example.org/report/" in words_of(
        tmp_path / "site/method/index.html"
    )
    assert "Alder 2" in words_of(tmp_path / "site/index.html", "leaderboard")


def test_an_authors_files_override_ours_and_add_a_language(tmp_path):
    custom = {
        "templates/sections/limits.html": '<section id="limits">Our own limits</section>',
        "templates/messages/de/site.toml": 'format.decimal = ","\nboard.title = "Rangliste"',
        "assets/custom.css": "h1 { color: teal }",
        "sitegen.toml": "",
        "assets/secret.txt": "not named by any page",
    }
    for name, text in custom.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    built = api.build(
        save(grid(a="P F", b="P P"), tmp_path / "results"), out=tmp_path / "site", language="de"
    )
    said = words_of(tmp_path / "site/index.html")
    assert "Our own limits" in said and "Rangliste" in said and "0,500" in said
    assert (tmp_path / "site/assets/site.css").read_text("utf-8").endswith("h1 { color: teal }")
    assert not (tmp_path / "site/assets/secret.txt").exists()
    assert any("'de'" in warning for warning in built.warnings)


def test_an_unknown_language_is_refused(tmp_path):
    with pytest.raises(api.SitegenError, match="'en', 'zh'"):
        api.build(grid(a="P"), out=tmp_path, config=Config(language="fr"))


def test_the_table_of_repeated_prompts_says_what_its_last_row_counts(built):
    site = built(grid(a="P F P", b="P P P").with_columns(prompt=pl.Series(["Same", "Same", "Other"] * 2)))
    words = words_of(site / "health/index.html", "prompts")
    assert says(words, "board.repeated", n=2, prompts=1)
    assert words.endswith(f" 3 2 {wording('health.prompts.repeats')} 2 1")


def test_a_total_row_is_as_wide_as_the_rows_above_it(sample_site):
    def width(row):
        return sum(int(span or 1) for span in re.findall(r'<t[hd]\b(?:[^>]*colspan="(\d+)")?', row))

    totals = [
        (page, width(body.split("<tr")[-1]), width(total))
        for page in sample_site.rglob("*.html")
        for body, total in re.findall(r"<tbody(.*?)<tfoot>(.*?)</tr>", page.read_text("utf-8"), re.S)
    ]
    assert totals
    assert [page for page, above, total in totals if above != total] == []
