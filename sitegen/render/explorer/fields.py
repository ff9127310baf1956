"""The fields of the explorer's records that take Python: inlays, options, blanks and conversations.

Places count UTF-16 units, as scripts do.
"""

from collections.abc import Callable
from typing import Any

import msgspec
import polars as pl

from sitegen.render.conversation import Room, thread_of
from sitegen.render.inlays import DEPENDS_ON, find_inlays, may_have_inlays, out_of_folds
from sitegen.render.spelled_out import offered, spelled_out
from sitegen.results.options import LETTERS, meant

_LONGEST_BARE_ANSWER = 200  # bytes, of a response that stands for its answer
_BLANK = r"""[\s'"]"""
_OPTIONS_HINT = r"[Bb][).:）．、：]"
_INLAYS = pl.List(pl.Struct({"start": pl.Int64, "end": pl.Int64, "kind": pl.String, "value": pl.String}))


class _RowWork:
    """Makes texts with these `names` from a row. Python sees each distinct row once."""

    def __init__(self, work: Callable[[dict[str, Any]], dict[str, str]], *names: str) -> None:
        self._work = work
        self._known = pl.DataFrame(schema={"case": pl.UInt64, **dict.fromkeys(names, pl.String)})

    def of(self, rows: pl.DataFrame, hopeful: pl.Series) -> pl.DataFrame:
        """They are null for a row that is not `hopeful`."""
        if not len(at := hopeful.arg_true()):
            return self._known.clear(rows.height)
        cases = rows[at].with_columns(case=rows[at].hash_rows())
        # The rows of a prompt stand together, so that its options are found once.
        new = cases.unique("case").join(self._known, "case", "anti").sort(pl.first().hash())
        made = [{"case": row.pop("case"), **self._work(row)} for row in new.iter_rows(named=True)]
        self._known = pl.concat([self._known, pl.DataFrame(made, self._known.schema)])
        every = cases["case"].clear(rows.height).scatter(at, cases["case"])
        return every.to_frame().join(self._known, "case", "left", maintain_order="left")


class Spelling:
    def __init__(self) -> None:
        self._spelled = _RowWork(lambda row: spelled_out(**row), "expected", "answer")

    def applied(self, batch: pl.DataFrame) -> pl.DataFrame:
        """With its keys, and the answers of its failures, spelled out. `key` has the former as stored."""
        if "expected" not in batch.columns:
            return batch
        absent = {"prompt": "", "answer": None, "response": None, "failed": False}
        rows = batch.with_columns(**{name: pl.lit(absent[name]) for name in absent.keys() - batch.columns})
        response, key, given = pl.col("response").cast(pl.String), pl.col("expected"), pl.col("answer")
        bare = pl.when(response.str.len_bytes() <= _LONGEST_BARE_ANSWER).then(response)
        rows = rows.select("prompt", key, answer=pl.when("failed").then(pl.coalesce(given, bare)))
        numbered = rows.with_row_index()
        lettered = numbered.filter(key.str.contains(LETTERS) | given.str.contains(LETTERS))
        lettered = lettered.filter(pl.col("prompt").str.contains(_OPTIONS_HINT))
        # Taking the blanks out of every long answer is slow, and most differ from the key at one end.
        alike = numbered.filter(key != given).filter(_ends(key) == _ends(given))
        alike = alike.filter(key.str.replace_all(_BLANK, "") == given.str.replace_all(_BLANK, ""))
        hopeful = numbered["index"].is_in(pl.concat([lettered, alike])["index"].implode())
        spelled = self._spelled.of(rows, hopeful)[["expected", "answer"]]
        changed = (pl.coalesce(texts, f"^{texts.name}$") for texts in spelled if texts.count())
        return batch.with_columns(*changed, key="expected")


def _ends(text: pl.Expr) -> pl.Expr:
    inner = text.str.strip_chars().str.strip_chars("'\" \t\r\n").str.strip_chars()
    return inner.str.head(1) + inner.str.tail(1)


def option_field(batch: pl.DataFrame, longest: int) -> dict[str, pl.Expr]:
    """For a prompt that is not cut, the start and end of each option, and 1 if it is the key."""

    def places(row: dict[str, Any]) -> dict[str, str]:
        prompt, options = row["prompt"], offered(row["prompt"], row["key"])
        key = meant(row["key"], options)
        spans = [[_units(prompt[: at.start]), _units(prompt[: at.end]), int(at in key)] for at in options]
        return {"options": str(spans)} if spans else {}

    if "key" not in batch.columns:
        return {}
    hopeful = batch["prompt"].str.contains(_OPTIONS_HINT) & (batch["prompt"].str.len_chars() <= longest)
    return {"po": pl.lit(_RowWork(places, "options").of(batch[["prompt", "key"]], hopeful)["options"])}


def inlay_field(key: str, batch: pl.DataFrame, part: str, head: int, tail: int) -> dict[str, pl.Expr]:
    """For assets/inlays.js. Their places are in what is kept of the text: its `head` and its `tail`."""

    def placed(row: dict[str, Any]) -> dict[str, str]:
        text, inlays = row[part] or "", []
        omitted = max(len(text) - head - tail, 0)
        kept = text[:head] + text[head + omitted :]
        for inlay in out_of_folds(find_inlays(part, row), [(head, head + omitted)], len(text)):
            if not omitted or inlay.end <= head or inlay.start >= head + omitted:
                start, end = (_units(kept[: at - omitted * (inlay.end > head)]) for at in inlay[:2])
                inlays.append(inlay._asdict() | {"start": start, "end": end})
        return {"inlays": msgspec.json.encode(inlays).decode()} if inlays else {}

    if part not in DEPENDS_ON:
        return {}
    rows = batch[[name for name in DEPENDS_ON[part] if name in batch.columns]]
    inlays = _RowWork(placed, "inlays").of(rows, may_have_inlays(part, batch))["inlays"]
    return {key + "i": pl.lit(inlays).str.json_decode(_INLAYS)} if inlays.count() else {}


def conversation_fields(conversations: pl.Series, limit: int) -> dict[str, pl.Expr]:
    """Its layout is JSON text (`c`), which is parsed only when it is read. `cn` is set if it is cut."""
    laid_out, cut = [], []
    for messages in conversations:
        thread = thread_of(messages, Room(limit)) if messages else None
        laid_out.append(thread and msgspec.json.encode(thread).decode())
        cut.append((thread and thread.is_cut) or None)
    return {"c": pl.lit(pl.Series(laid_out, dtype=pl.String)), "cn": pl.lit(pl.Series(cut, dtype=pl.Boolean))}


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
