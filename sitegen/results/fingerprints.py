"""Rows in a form that compares across two sets of results: names for numbers, and hashes for text."""

from collections.abc import Iterable

import polars as pl

from sitegen.results import prompt_form
from sitegen.results.messages import turns_of
from sitegen.results.pictures import MISSING
from sitegen.results.schema import MEASURE_COLUMNS, TEXT_COLUMNS
from sitegen.results.table import Results

CELL = ("model", "item_id", "phase")
ASKED = ("question", "key", "image")

_LONG = 200  # characters; two real models share most of their shorter responses


def fingerprints(results: Results) -> pl.DataFrame:
    """A row per attempt, with CELL, row, attempt, finished, passed, a `verdict` hash and `text_hashes`."""
    verdicts, text = results.verdicts, results.text.as_stored()
    rows = verdicts.hstack(results.items.drop("item")[verdicts["item"]]).with_columns(
        model=pl.Series(results.models).gather(verdicts["model"]),
    )
    rows = pl.concat([rows, pl.DataFrame(schema=MEASURE_COLUMNS)], how="diagonal_relaxed")
    # As text, and to nine figures, so that the file's types play no part. Attempts may be in any order.
    verdict = rows.select("passed", "passed_lenient", "finished", "finish_reason")
    verdict = verdict.hstack(rows.select(*MEASURE_COLUMNS)).with_columns(
        pl.col(pl.Float64).round_sig_figs(9), pl.col("finish_reason").cast(pl.String)
    )
    spelled = verdict.select(pl.concat_str(pl.all().cast(pl.String).fill_null(""), separator="\n"))
    hashes = text_hashes(text.batches(rows["row"], list(TEXT_COLUMNS)))
    rows = rows.select(*CELL, "row", "attempt", "finished", "passed", verdict=spelled.to_series().hash())
    return rows.hstack(hashes[rows["row"].rank("ordinal") - 1])


def text_hashes(batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Of the text columns, the ASKED ones, and the model's words if `long`. A blank has none."""
    parts, pair = [], ["prompt", "expected"]
    forms = pl.DataFrame(schema=dict.fromkeys([*pair, "question", "key"], pl.UInt64))
    for text in map(_tidied, batches):
        parts.append(hashes := _hashed(text))
        # Every model repeats a question, which is slow to read.
        unseen = hashes[pair].with_row_index().join(forms, on=pair, how="anti", nulls_equal=True).unique(pair)
        read = [(*asked, *_forms(*asked)) for asked in text[pair][unseen["index"]].rows()]
        forms = forms.vstack(_hashed(pl.DataFrame(read, dict.fromkeys(forms.columns, str), orient="row")))
    return pl.concat(parts).join(forms, on=pair, nulls_equal=True, maintain_order="left")


def _hashed(text: pl.DataFrame) -> pl.DataFrame:
    return text.select(pl.when(pl.col(name).is_not_null()).then(pl.col(name).hash()) for name in text.columns)


def _tidied(text: pl.DataFrame) -> pl.DataFrame:
    lists = (name for name, kind in TEXT_COLUMNS.items() if kind != pl.String)
    tidied = pl.all().str.replace_all("\r", "", literal=True).str.strip_chars().replace("", None)
    tidy = text.select(*TEXT_COLUMNS).with_columns(pl.col(lists).list.join(" ")).select(tidied)
    words = pl.coalesce(pl.col("messages").map_elements(_words_of_model, pl.String), "response")
    # Whoever is right gives the key, however long it is.
    gives_key = words.str.contains(pl.col("expected"), literal=True)
    least = _LONG + pl.when(gives_key).then(pl.col("expected").str.len_chars()).otherwise(0)
    return tidy.with_columns(
        pl.when(~pl.col("image").str.contains(MISSING)).then("image"),
        long=pl.when(words.str.len_chars() >= least).then(words.str.replace_all(r"\s\s+|[^\S ]", " ")),
    )


def _words_of_model(messages: str) -> str | None:
    return "\n".join(turn.content for turn in turns_of(messages) if turn.by_model).strip() or None


def _forms(prompt: str | None, expected: str | None) -> tuple[str | None, str | None]:
    """The same in whatever order the options stand."""
    wording = prompt_form.wording(prompt or "")
    return prompt and prompt_form.question(wording), expected and prompt_form.key_in_words(expected, wording)
