"""What other releases stored, as this one reads it. No other module has a branch for a release."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import polars as pl

from sitegen.results.prompt_form import MEDIA, without_media_hashes
from sitegen.results.schema import UNKNOWN_ERROR

# For a column called `messages` that is not the format's. Earlier releases carried any such column unread.
OTHER_MESSAGES = "source_messages"

# A row of a log is the same row though a later release words it better, or keeps less of its error.
_WORDED_BY_US = ("prompt", "reason", "expected", "answer", "format_ok")
_PLACE = ("model", "item_id", "attempt", "phase", "finish_reason")
# Files that do not state their task have it at the start of each id, before the harness's mark.
_MARKS = {"lm-evaluation-harness": "/", "HELM": "/", "EvalPlus": "/", "Inspect": ":", "EvalScope": "#"}


def known_facts(
    stated: Mapping[str, Any], facts: Collection[str], subjects: Collection[str]
) -> dict[str, Any]:
    """A later release may add facts and kinds of choice without a new format version."""
    choices = [choice for choice in stated.get("choices", ()) if choice["setting"] in subjects]
    return {name: value for name, value in stated.items() if name in facts} | {"choices": choices}


def comparable_cells(written: Mapping[str, pl.Expr], *, from_log: bool) -> dict[str, pl.Expr]:
    """Of a row's cells as text, what every release stores alike, so that no import adds it twice."""
    cells = {name: cell for name, cell in written.items() if not (from_log and name in _WORDED_BY_US)}
    cells.pop("image", None)  # they stored no pictures
    if "finish_reason" in cells:
        stop = cells["finish_reason"] = cells["finish_reason"].str.to_lowercase().replace(UNKNOWN_ERROR, "")
        if from_log:
            cells |= {
                name: pl.when(stop.ne_missing("error")).then(cells[name]) for name in cells.keys() - _PLACE
            }
    if "prompt" in cells:  # earlier releases marked fewer pictures, and left out a prompt that is the id
        prompt = cells["prompt"].str.replace_all(rf"{MEDIA}\r?\n?", "")
        cells["prompt"] = pl.when(~cells["item_id"].str.ends_with(prompt.str.strip_chars())).then(prompt)
    if "answer" in cells and "expected" not in cells:  # they never took a Parquet file's `answer` for the key
        cells["expected"] = cells.pop("answer")
    return cells


def stored_forms(question: str) -> tuple[str, str]:
    """A question as it is stored now, and as it was before its pictures had hashes."""
    return question, without_media_hashes(question)


def upgraded_card(stored: dict[str, Any]) -> dict[str, Any]:
    """A card.json from before `card`, which had the easiest failure and the easiest in no doubt."""
    if "card" in stored:
        return stored
    failure, remark = stored["horizon"], stored["summary"]["horizon"]
    if stored["sound_horizon"] and failure["contested"]:
        failure, remark = stored["sound_horizon"], None
    return stored | {"card": failure, "summary": stored["summary"] | {"card": remark}}


def task_in_id(harness: str, *, has_family: bool) -> pl.Expr:
    """Earlier releases stated no file's task. A harness that has no tasks is one benchmark."""
    if harness not in _MARKS:
        return pl.lit(harness)
    mark, item = re.escape(_MARKS[harness]), pl.col("item_id")
    task = rf"^([^{mark}]*? \(.*?\)|[^{mark}]+){mark}"  # its arguments may hold the mark
    if has_family:  # prefix_ids puts that first
        item = pl.coalesce(item.str.strip_prefix(pl.col("family") + "/").str.extract(f"({task})"), item)
    return item.str.extract(task).fill_null(harness)
