"""A table without ids names each item by its question. Where text is private, such an id becomes a hash."""

import hashlib
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from sitegen.config import Config, Erratum
from sitegen.results.source import Source
from sitegen.results.table import Results, is_private
from sitegen.results.text import TextStore

HASHED = re.compile(r"q-[0-9a-f]{16}")
NAME = r"^[A-Za-z0-9_./:#-]*$"

_SENTENCE = r"[?？。]|(\S+\s+){4}\S|\p{Han}{10}"
_SHORTEST_QUOTED = 10  # a shorter id may be in an erratum's reason by chance


def hashed(item_id: str) -> str:
    return f"q-{hashlib.sha256(item_id.encode()).hexdigest()[:16]}"


def as_hash(item_id: str) -> str:
    """The same whether or not the id is private."""
    return item_id if HASHED.fullmatch(item_id) else hashed(item_id)


def stated_questions(sources: Sequence[Source]) -> frozenset[str]:
    known = (source for source in sources if source.facts().ids_are_questions)
    return frozenset().union(*(source.scan().select("item_id").unique().collect()[:, 0] for source in known))


def question_ids(
    items: pl.DataFrame, rows: pl.DataFrame, text: TextStore, config: Config, stated: Collection[str]
) -> set[str]:
    """The private items' ids that are questions. Of the `stated` ones, their source says so.

    Any other id has to tell by itself: it is its prompt, is words from it, or reads as a sentence.
    """
    bare = pl.col("item_id")
    for mark in "/:":  # without what an importer put before it, and after
        bare = bare.str.strip_prefix(pl.col("family") + mark)
    bare = bare.str.replace(r" #[0-9a-f]{8}(-\w+)?$", "")
    named = items.filter(is_private(items, config)).select("item", "item_id", words=_spaced(bare))
    found = set(named.filter(pl.col("words").str.contains(_SENTENCE))["item_id"])
    found.update(set(named["item_id"]).intersection(stated) if stated else ())
    if len(found) < named.height and "prompt" in text.columns:
        words, prompt = pl.col("words"), _spaced(pl.col("prompt"))
        quoted = prompt.str.contains(words, literal=True) & ~words.str.contains(NAME)
        theirs = rows.select("row", "item").join(named, on="item").sort("row")
        for batch in text.batches(theirs["row"], ["prompt"]):
            asked = theirs[theirs["row"].search_sorted(batch["row"])].with_columns(batch["prompt"])
            found.update(asked.filter((words == prompt) | quoted)["item_id"])
    return found


def published_questions(results: Results) -> set[str]:
    """The ids that would be hashed if all text were private."""
    private = Config(publish_text=False)
    found = question_ids(results.items, results.verdicts, results.text, private, results.stated_questions)
    # A dropped item's prompt is no longer at hand to tell by.
    dropped = (applied.erratum.item_id for applied in results.errata if applied.erratum.action == "drop")
    questions = {*found, *(item_id for item_id in dropped if found or not re.match(NAME, item_id))}
    return {item_id for item_id in questions if not HASHED.fullmatch(item_id)}


def with_hashed_ids(results: Results, ids: Collection[str]) -> Results:
    """Items are numbered afresh, as if the results had come with the hashes."""
    if not ids:
        return results
    hashes = {item_id: hashed(item_id) for item_id in ids}
    items = results.items.with_columns(pl.col("item_id").replace(hashes)).sort("item_id")
    verdicts = results.verdicts.with_columns(item=items["item"].arg_sort().gather(results.verdicts["item"]))
    return replace(
        results.rewording_errata(partial(without_ids, hashes=hashes), hashes),
        items=items.drop("item").with_row_index("item"),
        questions=results.questions[items["item"]],
        verdicts=verdicts.sort("model", "item", maintain_order=True),
    )


def with_stored_ids(errata: Sequence[Erratum], ids: pl.Series) -> list[Erratum]:
    """An erratum may name an item by its hash, as the site and `check` do, even once the text is public."""
    by_hash = any(HASHED.fullmatch(erratum.item_id) for erratum in errata)
    stored = {hashed(item_id): item_id for item_id in ids} if by_hash else {}
    return [replace(erratum, item_id=stored.get(erratum.item_id, erratum.item_id)) for erratum in errata]


def without_ids(reason: str, hashes: dict[str, str]) -> str:
    for item_id in sorted(filter(reason.__contains__, hashes), key=lambda quoted: (-len(quoted), quoted)):
        reason = reason.replace(item_id, hashes[item_id]) if len(item_id) >= _SHORTEST_QUOTED else reason
    return reason


def _spaced(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"\s+", " ").str.strip_chars()
