"""What the settings and models.csv say of the models, and the merging of their names."""

import datetime

import polars as pl
import pytest

import sitegen as api
from sitegen import routes
from tests.support.tables import grid, results_of, save, words_of
from tests.support.wording import says

ALIAS = {"resamples": 200, "models": {"z": {"aliases": ["a-api", "a-local"]}}}


def pass_rates(results):
    return {own.model: own.pass_rate for own in api.analyse(results).board.standings}


def test_aliases_merge_take_errata_and_rebuild_from_the_verdicts(built):
    table = grid(**{"a-api": "P F/FF P - -", "a-local": "- - P F F", "m": "P P P P F"})
    site = built(
        table,
        '[models.z]\naliases = ["a-api", "a-local"]\nurl = "https://example.org/z"\ninput_price = 0.25\n'
        '[[errata]]\nitem_id = "q004"\naction = "pass"\nmodel = "a-local"\nreason = "Right."',
    )
    said = words_of(site / routes.model_file("z"))
    assert "0.25 USD per million input tokens" in said and says(
        said, "model.aliases", names="a-api and a-local"
    )
    assert pass_rates(api.load(site / routes.VERDICTS)) == {"m": 0.8, "z": 0.6}


@pytest.mark.parametrize("columns", [[], ["attempt", "phase"]])
def test_two_names_that_disagree_on_an_item_are_refused(columns):
    table = grid(**{"a-api": "P F", "a-local": "P P", "m": "P P"}).drop(columns)
    with pytest.raises(api.SitegenError, match=r"aliases make 'a-api' and 'a-local' one model.*'q001'"):
        api.load(table, config=ALIAS)


@pytest.mark.parametrize(
    ("models", "cause"),
    [
        ({"a": {"aliases": ["x"]}, "b": {"aliases": ["x"]}}, "'x' is an alias of both 'a' and 'b'"),
        ({"a": {"aliases": ["b"]}, "b": {"aliases": ["a"]}}, "is also described as a model"),
        ({"a": {"url": "javascript:alert(1)"}}, "the url of 'a'"),
        ({"a": {"input_price": -1}}, "models.a.input_price is '-1'"),
    ],
)
def test_descriptions_that_cannot_hold_are_refused(models, cause):
    with pytest.raises(api.SitegenError, match=cause):
        api.load(grid(a="P", b="F"), config={"models": models})


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8"), (";", "utf-16"), ("\t", "utf-8-sig")])
def test_models_csv_describes_the_models_and_the_settings_win(tmp_path, separator, encoding):
    save(grid(a="P F", old="F F"), tmp_path, '[models.a]\nvendor = "Stated"')
    rows = [
        ["Model", "Vendor", "released", "Open weights", "tags", "output_price", "aliases", "size"],
        ["a", "Listed", "2025-03-06", "yes", '"small, 推理"', "$2.50", "", "7B"],
        ["b", "", "", "no", "", "", "old", ""],
    ]
    (tmp_path / "models.csv").write_text("\n".join(map(separator.join, rows)), encoding)
    results = results_of(tmp_path)
    a, b = (results.config.models[name] for name in results.models)
    assert (a.vendor, a.released, a.open_weights) == ("Stated", datetime.date(2025, 3, 6), True)
    assert (a.tags, a.output_price, a.input_price, b.open_weights) == (("small", "推理"), 2.5, None, False)
    assert a.more == {}  # no board asks for the size
    assert not any(notice.warning for notice in results.notices)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a,maybe,", "in line 2, open_weights is 'maybe'"),
        ("a,,6/3/25", "in line 2, released is '6/3/25'"),
        ("a,yes,\na,no,", "line 3 describes 'a' again"),
        (",yes,", "line 2 names no model"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, row, cause):
    save(grid(a="P F"), tmp_path)
    (tmp_path / "models.csv").write_text(f"model,open_weights,released\n{row}\n")
    with pytest.raises(api.SitegenError, match=f"models.csv: {cause}"):
        api.load(tmp_path)


@pytest.mark.parametrize(
    ("key", "written", "meant"),
    [
        ("input_price", ["0,25", "1,200"], [0.25, 1.2]),
        ("input_price", ["1,200.60", "1,200"], [1200.6, 1200]),
        ("output_price", ["1.200,60 €", "3"], [1200.6, 3]),
        ("input_price", ["1,200", "3"], None),
        ("input_price", ["0,25", "0.5"], None),
        ("released", ["14/02/2026", "03/02/2026"], ["2026-02-14", "2026-02-03"]),
        ("released", ["2/14/2026", "3/2/2026"], ["2026-02-14", "2026-03-02"]),
        ("released", ["03.02.2026", "2026年2月4日"], ["2026-02-03", "2026-02-04"]),
        ("released", ["Feb 3, 2026", "05/05/2026"], ["2026-02-03", "2026-05-05"]),
        ("released", ["2026-02-14", "03/02/2026"], None),
        ("released", ["14/02/2026", "31/02/2026"], None),
    ],
)
def test_prices_and_dates_are_read_by_their_column_or_refused(tmp_path, key, written, meant):
    save(grid(a="P F", b="F F"), tmp_path)
    pl.DataFrame({"model": ["a", "b"], key: written}).write_csv(tmp_path / "models.csv")
    if meant is None:
        with pytest.raises(api.SitegenError, match=r"models\.csv"):
            api.load(tmp_path)
    else:
        found = [getattr(facts, key) for facts in results_of(tmp_path).config.models.values()]
        assert (list(map(str, found)) if key == "released" else found) == meant


def test_models_csv_is_results_only_with_a_verdict_column(tmp_path):
    table = tmp_path / "models.csv"
    grid(a="P F").with_columns(vendor=pl.lit("V")).write_csv(table)
    assert pass_rates(api.load(tmp_path)) == {"a": 0.5}
    table.write_text("model,open_weights,input_price\na,1,0\nb,0,1\n")  # it could pass for a wide table
    with pytest.raises(api.SitegenError, match="has no verdict column"):
        api.load(table)


@pytest.mark.parametrize("rank_by", ["score", "pass_rate"])
def test_the_best_so_far_by_date_and_by_price(rank_by):
    failures = {"old": 6, "flop": 8, "new": 2, "twin": 2, "plain": 1}
    table = grid(**{model: "F " * n + "P " * (30 - n) for model, n in failures.items()})
    models = {
        "old": {"released": "2024-01-01", "input_price": 0, "output_price": 0},
        "flop": {"released": "2024-06-01", "input_price": 1, "output_price": 5},
        "new": {"released": "2025-01-01", "input_price": 4, "output_price": 8},
        "twin": {"released": "2025-02-01", "input_price": 2, "output_price": 6},
    }
    found = api.analyse(api.load(table, config={"models": models}, rank_by=rank_by)).to_dict()
    assert found["by_release"]["best"] == ["old", "new"]
    assert found["by_price"] == {
        "kind": "blended",
        "prices": {"flop": 2, "new": 5, "old": 0, "twin": 3},
        "best": ["old", "twin"],
    }
