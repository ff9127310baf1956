"""The files in a model's folder."""

import csv
import datetime
import io
import itertools
import json
import random
import re
from xml.etree import ElementTree

import polars as pl
import pytest
from markdown_it import MarkdownIt
from PIL import Image

import sitegen as api
from sitegen.render.spreadsheet import csv_bytes
from tests.support.cli import files_of, read_report, sitegen
from tests.support.tables import grid, save, words_of
from tests.support.wording import says, wording

csv.field_size_limit(10**7)


def csv_rows(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def with_text(table):
    item = pl.col("item_id")
    response = pl.format("{} says {} in {}", "model", item, "phase") + pl.when("passed").then(
        pl.lit(".")
    ).otherwise(pl.lit(""))
    return table.with_columns(prompt="ask " + item, expected="want " + item, response=response)


def test_a_row_per_candidate_with_the_card_first(built):
    table = grid(a="F/FFF F/PPF L/LLL F P U", b="F P P P P P", c="F F P P P P")
    table = with_text(table).with_columns(status=pl.lit("theirs"), topic="on " + pl.col("item_id"), tokens=7)
    folder = built(table, 'publish_columns = ["status", "topic"]') / "models/a"
    rows = pl.read_parquet(folder / "failures.parquet")
    assert rows.select("item_id", "status", "suspect", "evidence").rows() == [
        ("q003", "pending", False, f"2 of 2 other models passed; {wording('card.replays.none')}"),
        ("q002", "confirmed", True, "2 of 2 other models passed; failed 3 of 3 reruns"),
        ("q000", "confirmed", False, "0 of 2 other models passed; failed 3 of 3 reruns"),
        ("q001", "not_reproduced", False, "1 of 2 other models passed; failed 1 of 3 reruns"),
    ]
    assert rows["doubt"].is_null().to_list() == [True, False, True, True]
    assert rows.select("prompt", "response", "topic", "source_status", "tokens").row(3) == (
        ("ask q001", "a says q001 in main", "on q001", "theirs", 7)
    )
    sheet = csv_rows((folder / "failures.csv").read_bytes())
    assert [row["response"] for row in sheet] == rows["response"].to_list()
    replayed = json_lines(folder / "regression.jsonl")
    assert [(row["prompt"], row["expected"], row["suspect"]) for row in replayed] == [
        ("ask q002", "want q002", True),
        ("ask q000", "want q000", False),
    ]


def test_unknown_columns_of_any_type_are_carried_or_left_out(built):
    picture = pl.lit(b"\xff\0")
    table = grid(a="F", b="P").with_columns(
        took=datetime.timedelta(seconds=3),
        day=datetime.date(2024, 1, 2),
        tags=pl.lit(["x"]),
        raw=picture,
        nested=pl.struct(bytes=picture),
    )
    site = built(table, 'publish_columns = ["took", "day", "tags", "raw"]')
    row = pl.read_parquet(site / "models/a/failures.parquet").row(0, named=True)
    assert (row["took"], row["day"], row["tags"]) == ("PT3S", "2024-01-02", '["x"]')
    assert not {"raw", "nested"} & row.keys()


def test_a_model_without_failures_has_every_file(built):
    site = built(with_text(grid(a="P P", b="P F")))
    empty, full = (pl.read_parquet(site / f"models/{model}/failures.parquet") for model in "ab")
    assert empty.height == 0 and empty.schema == full.schema
    assert files_of(site / "models/a").keys() == files_of(site / "models/b").keys()
    assert json.loads((site / "models/a/card.json").read_bytes())["card"] is None


def test_a_doubted_failure_says_so_and_leaves_the_card_to_one_that_stands(built):
    answers = {"q000": "x = 69", "q001": "70"}
    table = grid(a="F/FFF F/FFF", b="P P").with_columns(
        prompt="Solve " + pl.col("item_id"), expected=pl.lit("69"), answer=pl.col("item_id").replace(answers)
    )
    folder = built(table) / "models/a"
    card = json.loads((folder / "card.json").read_bytes())
    assert card["card"]["set_aside"] == {"doubted": 1}
    assert card["card"]["item_id"] == "q001" and "q000" not in (folder / "card.md").read_text("utf-8")
    doubt, no_doubt = pl.read_parquet(folder / "failures.parquet").sort("item_id")["doubt"]
    assert doubt and no_doubt is None
    for name in ("failures.csv", "regression.jsonl", "index.html"):
        assert doubt in (folder / name).read_text("utf-8"), name


def test_simulated_results_say_so_in_every_file(sample_site, built):
    for folder, simulated in [
        (sample_site / "models/mossgate--newt-8b", True),
        (built(grid(a="F/FFF", b="P")) / "models/a", False),
    ]:
        assert json.loads((folder / "card.json").read_bytes())["simulated"] is simulated
        assert set(pl.read_parquet(folder / "failures.parquet")["simulated"]) == {simulated}
        assert set(pl.read_csv(folder / "failures.csv")["simulated"]) == {simulated}
        assert {row["simulated"] for row in json_lines(folder / "regression.jsonl")} == {simulated}
        for name in ("card.md", "badge.svg"):
            assert ("Simulated" in (folder / name).read_text("utf-8")) is simulated
        for picture in map(Image.open, (folder / "card.png", folder / "../../preview.png")):
            assert picture.size == (1200, 630)
            assert (picture.convert("L").getpixel((5, 5)) < 50) is simulated  # the dark band


def test_the_budget_cuts_the_deepest_text_and_says_so(tmp_path):
    noise = random.Random(0)
    table = grid(big="F/FF " * 100, small="P " * 97 + "F/FF " * 3)
    table = table.with_columns(prompt=pl.Series(noise.randbytes(10_000).hex() for _ in range(table.height)))
    table = table.with_columns(failure_mode="mode " + pl.col("item_id"))
    settings = "text_budget_mb = 1\nresamples = 100"
    site = api.build(save(table, tmp_path / "whole", settings), out=tmp_path / "site").out

    small, big = (pl.read_parquet(site / f"models/{model}/failures.parquet") for model in ("small", "big"))
    # Two thirds of a megabyte hold 33 prompts of 20,000 bytes, and the small model needs only 3.
    assert small["prompt"].count() == 3
    assert big["text_omitted"].to_list() == [None] * 30 + ["budget"] * 70
    first = table.filter(model="big", phase="main")["prompt"][:30]
    assert big["prompt"].to_list() == [*first, *[None] * 70]
    sheet = csv_rows((site / "models/big/failures.csv").read_bytes())
    assert [row["prompt"] for row in sheet] == first[: len(sheet)].to_list()
    assert re.findall(r"\d+", sheet[0]["note"]) == [str(len(sheet)), "100"]
    replayed = json_lines(site / "models/big/regression.jsonl")
    assert re.findall(r"\d+", replayed[0]["note"]) == [str(len(replayed)), "100"]
    assert says(words_of(site / "models/big/index.html"), "model.cut.text", n=70)
    written = [path for kind in ("parquet", "csv", "jsonl") for path in site.glob(f"models/*/*.{kind}")]
    assert sum(path.stat().st_size for path in written) < 700_000

    for at, part in enumerate(table.sample(fraction=1, shuffle=True, seed=1).iter_slices(50)):
        save(part, tmp_path / "split", settings, name=f"{at}.parquet")
    again = api.build(tmp_path / "split", out=tmp_path / "again").out
    assert files_of(again / "models") == files_of(site / "models")


@pytest.mark.parametrize("seed", range(4))
def test_the_budget_is_shared_as_if_every_text_had_been_read(tmp_path, seed):
    noise = random.Random(seed)
    failures = {model: noise.randint(1, 60) for model in "abcde"}
    table = grid(**{model: "F " * n + "P " * (60 - n) for model, n in failures.items()})
    prompts = {f"q{item:03}": "p" * noise.randint(1, 20_000) for item in range(60)}
    table = table.with_columns(
        prompt=pl.col("item_id").replace(prompts),
        response=pl.Series("r" * noise.randint(1, 9_000) for _ in range(table.height)),
    )
    for at, part in enumerate(table.sample(fraction=1, shuffle=True, seed=seed).iter_slices(70)):
        save(part, tmp_path / "results", "text_budget_mb = 1\nresamples = 100", name=f"{at}.parquet")
    site = api.build(tmp_path / "results", out=tmp_path / "site").out

    texts = {
        (model, item): parts for model, item, *parts in table["model", "item_id", "prompt", "response"].rows()
    }
    written = {model: pl.read_parquet(site / f"models/{model}/failures.parquet") for model in failures}
    wanted = {model: [texts[model, item] for item in rows["item_id"]] for model, rows in written.items()}
    sizes = {model: [len(p) + len(r) + 2 * 16 for p, r in parts] for model, parts in wanted.items()}
    left = 2e6 / 3
    for turn, model in enumerate(sorted(sizes, key=lambda model: sum(sizes[model]))):
        share = min(sum(sizes[model]), left / (len(sizes) - turn))
        left -= share
        kept = sum(total <= share for total in itertools.accumulate(sizes[model]))
        found = [list(row) for row in written[model]["prompt", "response"].rows()]
        assert found == wanted[model][:kept] + [[None, None]] * (failures[model] - kept)
    assert any(rows["text_omitted"].count() for rows in written.values())


def test_a_response_that_redaction_shortens_leaves_no_gap_in_the_text(tmp_path):
    """It counts at its stored size, by which the deeper responses were already left unread."""
    crash = 'Traceback (most recent call last):\n  File "/run.py", line 1\n' + "x" * 19_925
    table = grid(a="F " * 100).with_columns(response=pl.lit(crash))
    site = api.build(save(table, tmp_path / "results", "text_budget_mb = 1"), out=tmp_path / "site").out
    written = pl.read_parquet(site / "models/a/failures.parquet")["response", "text_omitted"].rows()
    # Two thirds of a megabyte hold 33 responses of 20,000 bytes.
    assert written == [("[removed]", None)] * 33 + [(None, "budget")] * 67


@pytest.mark.parametrize(
    ("settings", "public"),
    [("publish_text = false", False), ("[families.closed]\npublish_text = false", True)],
)
def test_private_text_reaches_no_file_and_no_terminal(built, settings, public):
    family = pl.when(pl.col("item_id") == "q000").then(pl.lit("closed")).otherwise(pl.lit("open"))
    names = ("prompt", "expected", "response", "answer", "reason", "trap_answer", "rubric")
    settings = f'publish_columns = ["rubric"]\n{settings}'
    table = grid(a="F/FFF F/FFF", b="P P").with_columns(family=family)

    def build(secret):
        text = pl.when(family="closed").then(pl.lit(secret)).otherwise(pl.lit("OVERT"))
        texts = {name: text + f" {name}" for name in names}
        return built(table.with_columns(**texts, highlight=pl.concat_list(text)), settings, name=secret)

    site, other = build("SECRET"), build("HIDDEN")
    # Whatever the format, pictures included: other private text gives the same bytes.
    assert files_of(site / "models") == files_of(other / "models")
    assert (site / "preview.png").read_bytes() == (other / "preview.png").read_bytes()
    rows = pl.read_parquet(site / "models/a/failures.parquet")
    assert rows.sort("item_id")["text_omitted"].to_list() == ["private", None if public else "private"]
    printed = sitegen("card", "a", "--all", "--format", "json", "--from", site.parent / "results").stdout
    assert "SECRET" not in printed
    assert ("OVERT rubric" in printed) is public


HOSTILE = "=1+1 <script>alert(1)</script> [x](javascript:1) `|` @all ]]> \x1b[31m\u202e"
RESPONSE = "=cmd|' /C calc'!A0\n````\n# Heading\n<img src=x onerror=alert(1)>\x1b]0;t\x07\u2028\0 end"


def test_hostile_text_stays_text_in_every_file_and_in_the_terminal(built, visit):
    model = f"../{HOSTILE}"
    table = grid(**{model: "F/FFF F/FFF", "b": "P P"}).with_columns(
        item_id=HOSTILE + pl.col("item_id"),
        family="@" + pl.col("item_id") + HOSTILE,
        **{name: pl.lit(f"{RESPONSE} {name}") for name in ("prompt", "expected", "response", "reason")},
        **{"=unknown": pl.lit("+1+1")},
    )
    site = built(table, f"title = {json.dumps(HOSTILE)}")
    path = read_report(site)["pages"][model]
    folder = site / path

    tab = visit(site).open(path + "index.html")
    assert "<script>alert(1)</script>" in tab.locator("h1").text_content()
    assert tab.locator("main script, main img:not([src='badge.svg'])").count() == 0

    badge = ElementTree.parse(folder / "badge.svg").getroot()
    tags = {node.tag.rpartition("}")[2] for node in badge.iter()}
    assert tags == {"svg", "title", "clipPath", "rect", "g", "text"}
    assert "<script>alert(1)</script>" in "".join(badge.itertext())

    for row in csv_rows((folder / "failures.csv").read_bytes()):
        assert not [cell for cell in (*row, *row.values()) if cell.startswith(("=", "+", "@"))]
    assert pl.read_parquet(folder / "failures.parquet")["response"][0] == f"{RESPONSE} response"
    assert json_lines(folder / "regression.jsonl")[0]["prompt"] == f"{RESPONSE} prompt"

    before = built(table.with_columns(passed=True), name="before")
    printed = {
        (command[0], form): sitegen(*command, "--format", form).stdout
        for command in (("card", "script", "--all", "--from", site), ("diff", before, site))
        for form in ("text", "md")
    }
    for text in printed.values():
        assert not set(text) & set("\x1b\x07\0\u202e")
    for markdown in ((folder / "card.md").read_text("utf-8"), printed["card", "md"], printed["diff", "md"]):
        shown = MarkdownIt("commonmark").enable("table").render(markdown)
        assert "&lt;script&gt;alert(1)&lt;/script&gt; [x](javascript:1) `|`" in shown
        assert not [tag for tag in ("<script", "<img", "<a ", "<h1") if tag in shown]


def test_a_cell_fits_excel_and_numbers_stay_numbers():
    cells = [
        "a" * 32_767,
        "start" + "😀" * 20_000 + "end",
        "=" + "a" * 32_766,
        "-20",
        "-x",
        " =1",
        '通义\r\n"',
    ]
    read = [row["c"] for row in csv_rows(csv_bytes(pl.DataFrame({"c": cells, "n": range(7)})))]
    assert max(len(cell.encode("utf-16-le")) // 2 for cell in read) == 32_767
    assert read[0] == cells[0]
    assert read[1].startswith("start😀") and read[1].endswith("😀end") and "characters cut" in read[1]
    assert read[2].startswith("'=a")
    assert read[3:] == ["-20", "'-x", "' =1", cells[6]]
