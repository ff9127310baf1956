"""The text that the explorer shows, as JSON records in two tiers.

The short tier is what a row of the list needs: an item's prompt and expected answer, and the gist of each
failure. The long tier has every attempt, and the whole of a long prompt. A record names its item (`i`), its
model (`m`) and its attempt's place (`k`); assets/explorer-parts.js reads the keys back.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from sitegen.render.explorer.attempts import Attempts
from sitegen.render.explorer.fields import Spelling, conversation_fields, inlay_field, option_field
from sitegen.render.questions import PARTS, read_questions
from sitegen.render.report_part import ReportPart
from sitegen.render.text_budget import WHOLE, ExplorerRoom, clipped_length
from sitegen.results.public_text import bytes_of

_KEYS = {"prompt": "p", "expected": "e", "response": "r", "answer": "a", "reason": "w"}
_ANSWER_PARTS = ("response", "answer", "reason", "highlight", "messages")
_GIST = 120
_MOST_MARKS = 200
_SHARED = -1  # the model of an item's own record


class Records:
    """`add` takes the text of `rows`. Each tier is a list of frames with an `item` and a `line` of JSON."""

    def __init__(self, site: ReportPart, room: ExplorerRoom) -> None:
        no_lines = pl.DataFrame(schema={"item": pl.UInt32, "line": pl.String})
        self.short, self.long = [no_lines], [no_lines]
        self.attempts, self.room, self._column_keys = Attempts(site.report), room, column_keys(site)
        self._gallery = site.gallery
        self._reworded = site.report.cautions.varied_prompts
        self._described = self.attempts.at_items(room.fits & bool(site.text.columns or self._column_keys))
        self.rows = self._described["row"].to_numpy()
        self._hashes = {part: np.zeros(len(room.fits), dtype=np.uint64) for part in PARTS}
        self._spelling = Spelling()
        for batch in map(self._spelling.applied, read_questions(site, room.fits)):
            for part in PARTS:
                self._hashes[part][batch["item"].to_numpy()] = _hashes(batch, part)
            self._add_shown_questions(batch.with_columns(model=_SHARED, place=None), PARTS)

    def add(self, batch: pl.DataFrame) -> None:
        described = self._described[np.searchsorted(self.rows, batch["row"].to_numpy())]
        listed = (batch[name].cast(pl.String).alias(key) for name, key in self._column_keys.items())
        texts = (batch[part] for part in (*PARTS, "image", *_ANSWER_PARTS) if part in batch.columns)
        batch = self._spelling.applied(described.hstack([*texts, *listed]))
        if "prompt" in batch.columns:
            reworded = batch.filter(self._reworded[batch["item"].to_numpy()])
            self._add_variants(self._gallery.added_to(reworded), "prompt")
        if "expected" in batch.columns:
            self._add_variants(batch, "expected")
        if parts := [part for part in (*_ANSWER_PARTS, *self._column_keys.values()) if part in batch.columns]:
            self._add_long(batch, parts)
        if gist := _gist(batch.columns):
            failed = batch.filter("shown", "failed")
            if "g" in gist:
                gist |= inlay_field("g", failed.with_columns(answer=gist["g"]), "answer", _GIST + 1, 0)
            self.short.append(_lines(failed, gist))

    def _add_variants(self, batch: pl.DataFrame, part: str) -> None:
        """An attempt's prompt or expected answer is kept where it differs from the item's."""
        batch = batch.filter(_hashes(batch, part) != self._hashes[part][batch["item"].to_numpy()])
        if batch.height:
            batch = batch.filter(pl.col(part).str.contains(r"\S"))
            self._add_shown_questions(batch.filter("shown"), [part])
            self._add_long(batch.filter(~pl.col("shown")), [part])

    def _add_shown_questions(self, batch: pl.DataFrame, parts: Sequence[str]) -> None:
        self._add_clipped(self.short, batch, parts)
        self._add_whole(batch, parts)

    def _add_long(self, batch: pl.DataFrame, parts: Sequence[str]) -> None:
        self._add_clipped(self.long, self._add_whole(batch, parts), parts)

    def _add_clipped(self, tier: list[pl.DataFrame], batch: pl.DataFrame, parts: Sequence[str]) -> None:
        tier.append(_lines(batch, _fields(batch, parts, self.room.longest)))

    def _add_whole(self, batch: pl.DataFrame, parts: Sequence[str]) -> pl.DataFrame:
        """Takes the rows with a text that would be clipped and has room not to be, and returns the others."""
        is_long = [bytes_of(batch[part]) > clipped_length(part, self.room.longest) for part in parts]
        stays = np.any(is_long, axis=0) & self.room.whole[batch["item"].to_numpy()]
        if (whole := batch.filter(stays)).height:
            self.long.append(_lines(whole, _fields(whole, parts, WHOLE)))
        return batch.filter(~stays)


def column_keys(site: ReportPart) -> dict[str, str]:
    """The key in a record of each column that publish_columns lists."""
    return {name: f"x{number}" for number, name in enumerate(site.text.listed_columns)}


def _hashes(batch: pl.DataFrame, part: str) -> np.ndarray:
    texts = batch[part]
    if part == "prompt" and "image" in batch.columns:
        texts = texts.str.strip_chars() + batch["image"].list.join("").fill_null("")
    return texts.str.strip_chars().hash().to_numpy()


def _fields(batch: pl.DataFrame, parts: Sequence[str], longest: int) -> dict[str, pl.Expr]:
    """A long text keeps its start, then the number of characters left out (`n`), then its end (`t`).

    Its inlays are under `i`, and a prompt's options under `o`.
    """
    fields: dict[str, pl.Expr] = {}
    for part in (part for part in parts if batch[part].count()):
        text, key, limit = pl.col(part), _KEYS.get(part, part), clipped_length(part, longest)
        head = limit * 2 // 5
        fields |= inlay_field(key, batch, part, head, limit - head)
        if part == "prompt":
            fields |= option_field(batch, limit)
        if part == "highlight":
            fields["h"] = pl.when(text.list.len() > 0).then(text.list.head(_MOST_MARKS))
        elif part == "messages":
            fields |= conversation_fields(batch[part], limit)
        elif (batch[part].str.len_bytes() > limit).any():
            over = pl.lit(batch[part].str.len_chars().cast(pl.Int64) - limit)
            fields[key] = text.str.head(pl.when(over > 0).then(head).otherwise(limit))
            fields[key + "n"] = pl.when(over > 0).then(over)
            fields[key + "t"] = pl.when(over > 0).then(text).str.tail(limit - head)
        else:
            fields[key] = text
    return fields


def _gist(columns: list[str]) -> dict[str, pl.Expr]:
    """The start of the answer (`g`), or with none the end of the response (`t`), and the reason (`y`)."""

    def start(part: str) -> pl.Expr:
        text = pl.col(part).str.strip_chars()
        head = text.str.head(_GIST)
        return pl.when(head != text).then(head + "…").when(head != "").then(head)

    fields = {key: start(part) for key, part in (("g", "answer"), ("y", "reason")) if part in columns}
    if "response" in columns:
        response = pl.when(fields["g"].is_null()).then("response") if "g" in fields else pl.col("response")
        text = response.str.strip_chars()
        tail = text.str.tail(_GIST)
        fields["t"] = pl.when(tail != text).then("…" + tail).otherwise(tail)
    return fields


def _lines(batch: pl.DataFrame, fields: Mapping[str, pl.Expr]) -> pl.DataFrame:
    records = batch.select(i="item", m="model", k="place", **fields)
    filled = [column.name for column in records if column.count() or column.name == "i"]
    return pl.DataFrame({"item": batch["item"], "line": records[filled].to_struct().struct.json_encode()})
