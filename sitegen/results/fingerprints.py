"""Rows in a form that compares across two sets of results: names for numbers, and hashes for text."""

from functools import lru_cache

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
    batches = text.batches(rows["row"], list(TEXT_COLUMNS))
    hashes = pl.concat(text_hashes(batch).hstack([batch["row"]]) for batch in batches)
    rows = rows.select(*CELL, "row", "attempt", "finished", "passed", verdict=spelled.to_series().hash())
    return rows.join(hashes, on="row", maintain_order="left")


def text_hashes(text: pl.DataFrame) -> pl.DataFrame:
    """Of the text columns, the ASKED ones, and the model's words if `long`. A blank has none."""
    lists = (name for name, kind in TEXT_COLUMNS.items() if kind != pl.String)
    tidied = pl.all().str.replace_all("\r\n", "\n", literal=True).str.strip_chars().replace("", None)
    tidy = text.select(*TEXT_COLUMNS).with_columns(pl.col(lists).list.join(" ")).select(tidied)
    asked = tidy.select("prompt", "expected").unique()
    forms = pl.DataFrame(
        [_forms(*pair) for pair in asked.rows()], {"question": str, "key": str}, orient="row"
    )
    tidy = tidy.join(asked.hstack(forms), on=asked.columns, nulls_equal=True, maintain_order="left")
    words = pl.coalesce(pl.col("messages").map_elements(_words_of_model, pl.String), "response")
    # Whoever is right gives the key, however long it is.
    gives_key = words.str.contains(pl.col("expected"), literal=True)
    least = _LONG + pl.when(gives_key).then(pl.col("expected").str.len_chars()).otherwise(0)
    tidy = tidy.with_columns(
        pl.when(~pl.col("image").str.contains(MISSING)).then("image"),
        long=pl.when(words.str.len_chars() >= least).then(words.str.replace_all(r"\s+", " ")),
    )
    return tidy.select(pl.when(pl.col(name).is_not_null()).then(pl.col(name).hash()) for name in tidy.columns)


def _words_of_model(messages: str) -> str | None:
    return "\n".join(turn.content for turn in turns_of(messages) if turn.by_model).strip() or None


@lru_cache(maxsize=50_000)
def _forms(prompt: str | None, expected: str | None) -> tuple[str | None, str | None]:
    """The same in whatever order the options stand."""
    wording = prompt_form.wording(prompt or "")
    return prompt and prompt_form.question(wording), expected and prompt_form.key_in_words(expected, wording)
