"""The files for a paper, read by what will read them: a Markdown renderer, TeX and a browser."""

import re
import shutil
import subprocess
from functools import partial
from itertools import combinations, pairwise
from xml.etree import ElementTree

import polars as pl
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from sitegen.render.caption import Caption
from sitegen.render.exports.latex import latex
from sitegen.render.exports.table import Table, TableRow
from sitegen.render.pieces import whole
from tests.support.cli import sitegen
from tests.support.tables import grid, save
from tests.support.wording import says

ODD = r"a_b%c&d#e$f{g}h\i^j~k<b>l|m"
BRACKET, STAR, CHINESE = '[base] R&D; "x" --y', "*starred*", "通义千问"
LONG = "some-organisation/" + "W" * 60 + "-instruct-2025"


@pytest.fixture(scope="module")
def odd_site(tmp_path_factory):
    """Of 40 items, the first two pass 36 and 35, the next two 12, and the last ran only 4."""
    table = grid(
        **{
            ODD: "P " * 36 + "F " * 4,
            BRACKET: "P " * 35 + "F " * 5,
            STAR: "P " * 12 + "L " * 8 + "F " * 20,
            CHINESE: "P " * 12 + "F " * 28,
            LONG: "P P P F",
        }
    )
    early = pl.col("item_id") < "q030"
    table = table.with_columns(family=pl.when(early).then(pl.lit("x_1")).otherwise(pl.lit("[y] & z")))
    settings = 'title = "A & B <i>50%</i>"\nsimulated = true\nrank_by = "pass_rate"\nresamples = 200'
    folder = tmp_path_factory.mktemp("odd")
    sitegen("build", save(table, folder / "results", settings), "--out", folder / "site")
    return folder / "site"


def table_in(path):
    """The rows that a Markdown renderer finds, in which nothing but bold may be markup."""
    rows = []
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(path.read_text("utf-8"))
    for before, token in pairwise(tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            assert {child.type for child in token.children} <= {"text", "strong_open", "strong_close"}
            if before.type in ("th_open", "td_open"):
                rows[-1].append("".join(child.content for child in token.children))
    return rows


def texts_in(svg):
    return ["".join(text.itertext()) for text in ElementTree.parse(svg).iterfind(".//{*}text")]


def compiled(folder, *tables):
    """The text of a paper that inputs the tables, none of which may run off its page."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs texlive-latex-recommended and poppler-utils")
    for at, table in enumerate(tables):
        (folder / f"table{at}.tex").write_text(table, "utf-8")
    body = "".join(rf"\input{{table{at}}}" for at in range(len(tables)))
    paper = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (folder / "paper.tex").write_text(paper)
    run = partial(subprocess.run, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    done = run(["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"], stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-1500:]
    assert not re.search(r"Overfull|Float too large|multiply.defined", done.stdout), done.stdout
    return run(["pdftotext", "-layout", "paper.pdf", "-"]).stdout


def test_the_markdown_board_follows_rank_by_and_marks_ties_and_the_unranked(odd_site):
    headings, *rows = table_in(odd_site / "data" / "leaderboard.md")
    assert headings[:4] == ["Rank", "Model", "Pass rate", "95% interval"]
    assert [[*row[:3], row[-1]] for row in rows] == [
        ["=1", ODD, "90.0%", "40"],
        ["=1", BRACKET, "87.5%", "40"],
        ["=3", STAR, "30.0%", "40"],
        ["=3", CHINESE, "30.0%", "40"],
        ["–", LONG, "75.0%", "4"],
    ]
    board = (odd_site / "data" / "leaderboard.md").read_text("utf-8")
    assert says(board, "board.why_unranked.coverage", coverage="10.0%")


def test_the_matrix_and_the_gradings_hold_the_counts(odd_site):
    matrix = table_in(odd_site / "data" / "matrix.md")
    assert matrix[0] == ["Rank", "Model", "[y] & z", "x_1", "All families"]
    assert matrix[1][1:] == [ODD, "4", "0", "4"]
    assert matrix[6][1:] == ["All models", "29", "37", "66"]
    assert [row[1:] for row in table_in(odd_site / "data" / "pass-rates.md")[5:]] == [
        [LONG, "–", "75%†", "75%†"],
        ["All models", "28%", "70%", "60%"],
        ["Items", "10", "30", "40"],
    ]
    assert table_in(odd_site / "data" / "lenient.md")[3] == ["=3", STAR, "30.0%", "50.0%", "3", "8 of 28"]


def test_every_file_is_listed_and_says_that_it_is_simulated(odd_site):
    pages = [(odd_site / page).read_text("utf-8") for page in ("data/index.html", "index.html")]
    names = [f"{name}.{suffix}" for name in ("leaderboard", "matrix", "lenient") for suffix in ("md", "tex")]
    for name in (*names, "leaderboard.svg"):
        assert "Simulated results." in (odd_site / "data" / name).read_text("utf-8")
        assert all(f'data/{name}"' in page for page in pages)


def test_the_latex_compiles_with_booktabs_alone_and_prints_the_names(odd_site, tmp_path):
    tables = (path.read_text("utf-8") for path in sorted((odd_site / "data").glob("*.tex")))
    text = "".join(compiled(tmp_path, *tables).split())
    for printed in ("b%c&d#e$f{g}h\\i", "<b>", '[base]R&D;"x"--y', "*starred*", "[U+901A]", "87.5%", "8of28"):
        assert printed in text


def test_letters_of_any_script_compile(tmp_path):
    table = Table(Caption("é «x»"), ["Rank", "Model", "n"], [TableRow(["1", "ð ą µ Я 😀\t\x01 !`", "−2"])])
    assert "[U+1F600]" in compiled(tmp_path, whole(latex(table, "letters")))


def test_failures_that_were_not_rerun_do_not_read_as_none(built):
    site = built(grid(a="P F/FFF", b="F P"))
    assert {row[1]: row[2] for row in table_in(site / "data" / "matrix.md")[1:3]} == {
        "a": "1",
        "b": "(1)",
    }


def test_a_table_too_long_and_too_wide_for_a_page_is_split_and_loses_nothing(tmp_path):
    headings = ["Rank", "Model", *(f"family_of_tasks_{n}" for n in range(12))]
    rows = [TableRow([str(m), f"model-{m}", *(f"{m}x{n}y" for n in range(12))]) for m in range(150)]
    text = compiled(tmp_path, whole(latex(Table(Caption("Wide"), headings, rows, divisible=True), "wide")))
    assert sorted(re.findall(r"\d+x\d+y", text)) == sorted(cell for row in rows for cell in row.cells[2:])


def test_the_figure_puts_each_dot_at_its_value_on_a_labelled_axis(odd_site):
    svg = odd_site / "data" / "leaderboard.svg"
    figure, texts = ElementTree.parse(svg), texts_in(svg)
    assert {"Pass rate (higher is better)", ODD, BRACKET, STAR, CHINESE, "Not ranked"} <= set(texts)
    assert LONG in "".join(texts)
    ticks = {text.text: float(text.get("x")) for text in figure.iterfind(".//{*}text")}
    per_point = (ticks["100%"] - ticks["40%"]) / 60
    dots = [40 + (float(dot.get("cx")) - ticks["40%"]) / per_point for dot in figure.iterfind(".//{*}circle")]
    assert dots == pytest.approx([90, 87.5, 30, 30, 75, 75], abs=0.2)  # the last makes a dot hollow
    size = Image.open(svg.with_suffix(".png")).size
    assert size == tuple(map(int, figure.getroot().get("viewBox").split()[2:]))


def test_no_text_of_the_figure_is_cut_off_or_covers_another(odd_site, visit):
    page = visit(odd_site).open("data/leaderboard.svg")
    boxes = page.evaluate(
        "[...document.querySelectorAll('text')].map(t => t.getBBox()).map(b => [b.x, b.y, b.width, b.height])"
    )
    width = page.evaluate("document.documentElement.viewBox.baseVal.width")
    assert all(x >= 0 and x + across <= width for x, _, across, _ in boxes)
    for (x, y, across, down), (x2, y2, across2, down2) in combinations(boxes, 2):
        assert min(x + across, x2 + across2) <= max(x, x2) or min(y + down, y2 + down2) - max(y, y2) < 8


@pytest.mark.parametrize("served", [False, True])
def test_a_reader_saves_a_chart_in_light_colours_with_its_titles(odd_site, visit, serve, tmp_path, served):
    tab = visit(serve(odd_site) if served else odd_site, dark=True)
    page = tab.open()
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            page.locator("#grading .chart").get_by_role("button", name=kind).click()
        assert download.value.suggested_filename.endswith(f".{kind.lower()}")
        download.value.save_as(tmp_path / kind)
    text = " ".join(texts_in(tmp_path / "SVG")).replace("\u2060", "")
    for words in ("A & B <i>50%</i>", "Simulated results.", "Strict", BRACKET, STAR, CHINESE):
        assert words in text
    darkest, lightest = Image.open(tmp_path / "PNG").convert("L").getextrema()
    assert (darkest < 60, lightest) == (True, 255)
    assert tab.problems == []
