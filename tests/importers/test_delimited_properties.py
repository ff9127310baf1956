"""CSV and TSV: what a writer wrote comes back cell for cell, and anything else is a clear error."""

import csv
import io

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sitegen as api
from sitegen.config import Config
from sitegen.errors import SitegenError
from sitegen.importers.files.file import File
from sitegen.importers.job import Job
from sitegen.importers.tables import delimited
from tests.importers.reading import write

seeded = settings(derandomize=True, deadline=None, max_examples=50)

HEADER = ["model", "item_id", "passed", "response", "prompt"]
PIECES = (*"a1,;|'\\ #é中\u2028\x0c", '"', '""', "NA", "```", "model,item_id,passed,a,b,c")
separators = st.sampled_from(",;\t|")
endings = st.sampled_from(["\n", "\r\n", "\r"])


def tables(*more):
    cell = st.lists(st.sampled_from((*PIECES, *more)), max_size=5).map("".join)
    pairs = st.lists(st.tuples(cell, cell), min_size=1, max_size=4)
    return pairs.map(lambda texts: [["a", str(n), "1", *pair] for n, pair in enumerate(texts)])


@pytest.fixture(scope="module", params=["by rows", "in blocks"])
def cells_of(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("delimited")
    job = Job(Config(), folder)

    def cells_of(content):
        path = write(folder / "t.csv", content)
        with pytest.MonkeyPatch.context() as patch:
            if request.param == "in blocks":
                patch.setattr(delimited, "TITLE_ROWS", 2)
                patch.setattr(delimited, "_BLOCK", 20)
            table = delimited.read_delimited(File(path, path), job)
        cells = table.cells.select(pl.col(name).fill_null("") for name in table.columns).collect()
        return [table.columns, *map(list, cells.rows())]

    return cells_of


def written(rows, **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows([HEADER, *rows])
    return text.getvalue()


@seeded
@given(
    tables("\n", "\t"),
    separators,
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_the_standard_library_writes_comes_back(cells_of, rows, separator, ending, quoting, encoding):
    text = written(rows, delimiter=separator, lineterminator=ending, quoting=quoting)
    assert cells_of(text.encode(encoding)) == [HEADER, *rows]


@seeded
@given(tables("\n", "\t"), separators, endings, st.sampled_from(["", "Results, March; final\n\n"]))
def test_a_title_and_other_line_ends_change_nothing(cells_of, rows, separator, ending, title):
    text = title + written(rows, delimiter=separator, lineterminator="\n")
    assert cells_of(text.replace("\n", ending)) == [HEADER, *rows]


@seeded
@given(tables(), endings)
def test_cells_joined_by_tabs_come_back(cells_of, rows, ending):
    rows = [*rows, ["a", "last", "1", '"Yes," it said', ""]]  # no writer that quotes gives this
    assert cells_of("".join("\t".join(row) + ending for row in [HEADER, *rows])) == [HEADER, *rows]


@seeded
@given(tables("\n"), separators, st.sampled_from([*'",;\t\n\r\0', ""]), st.randoms(use_true_random=True))
def test_damage_is_an_error_or_is_read_as_the_standard_library_reads_it(
    cells_of, rows, separator, scrap, chance
):
    sound = written(rows, delimiter=separator, lineterminator="\n")
    at = chance.randrange(sound.index("\n") + 1, len(sound))
    text = sound[:at] + scrap + sound[at + chance.choice((0, 1, len(sound))) :]
    try:
        found = cells_of(text)
    except SitegenError as error:
        found = str(error)
    if isinstance(found, str):
        assert "t.csv: " in found
        assert "line " in found
        return
    quotings = (csv.QUOTE_MINIMAL, csv.QUOTE_NONE) if separator == "\t" else (csv.QUOTE_MINIMAL,)
    readings = [csv.reader(io.StringIO(text, newline=""), delimiter=separator, quoting=q) for q in quotings]
    filled = [[row for row in reading if "".join(row).strip() and row != ["```"]] for reading in readings]
    assert found in [[row[: len(HEADER)] for row in reading] for reading in filled]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("odd", ["", "\n", ",,,\n", "model,item_id,passed,response\n", 'a,x,1,5" nail\n'])
def test_an_error_far_down_names_its_line(tmp_path, ending, odd):
    rows = "".join(f'a,{n},1,"two\nlines"\n' for n in range(100))
    text = f"model,item_id,passed,response\n{rows}{odd}a,last,maybe,\n"
    with pytest.raises(api.SitegenError, match=f"'maybe'.*line {202 + bool(odd)}"):
        api.load(write(tmp_path / "t.csv", text.replace("\n", ending)))


@pytest.mark.parametrize("name", ["*", "^x$"])
@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_column_named_like_a_pattern_is_a_column(tmp_path, name, suffix):
    rows = [{"id": n, "a": True, "b": n < 2, name: n < 1} for n in range(4)]
    table = pd.DataFrame(rows)
    text = table.to_csv(index=False) if suffix == "csv" else table.to_json(orient="records", lines=True)
    board = api.analyse(api.load(write(tmp_path / f"t.{suffix}", text))).board
    assert {row.model: row.pass_rate for row in board.standings} == {"a": 1, "b": 0.5, name: 0.25}
