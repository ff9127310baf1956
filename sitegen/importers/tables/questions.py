"""What a row asks, where its other columns have a say: a turn, a picture, or the options."""

import re
from collections.abc import Sequence
from functools import partial
from string import ascii_uppercase

import polars as pl

from sitegen.errors import listed
from sitegen.importers.tables.layout import Layout
from sitegen.importers.tables.names import CONTENT, PICTURE, find, fold, lettered, meaning
from sitegen.importers.values import fingerprint
from sitegen.results import cells
from sitegen.results.columns import RawTable
from sitegen.results.options import LETTERS, options_of
from sitegen.results.private_ids import NAME

_TURN = re.compile(r"turn(id|idx|index|no|number)?")
_A_NUMBER = r"^[Qq]?\d{0,4}$"
_AN_ID = re.compile(r"(id|idx|index|no|number|name|key|item|号)$")


def ids_are_questions(table: RawTable, column: str) -> bool:
    """By the column's name; where that does not say, by any id that is more than a plain name."""
    if _AN_ID.search(fold(column)):
        return False
    plain = _A_NUMBER if meaning(column, ["prompt"]) else NAME
    return table.holds(~table.text(column).str.strip_chars().str.contains(plain))


def tell_items_apart(layout: Layout, *, by_question: bool) -> None:
    table, pictures = layout.table, layout.shared.get("image")
    others = [name for name in table.text_columns if name in (*layout.unused, pictures)]
    turns = [name for name in others if _TURN.fullmatch(fold(name)) and _numbers_turns(layout, name)][:1]
    content = [*lettered("{}", others)[:10], *(name for name in others if CONTENT.fullmatch(fold(name)))]
    if pictures and not any(PICTURE.fullmatch(fold(name)) for name in content):  # they came as bytes
        content.append(pictures)
    content = content if by_question else []
    if not (turns or content):
        return
    keys = [ours for ours in ("model", "item_id", "attempt", "phase") if ours in layout.shared]
    turn = pl.format("-turn-{}", table.text(turns[0])) if turns else pl.lit("")
    mark = pl.concat_list(map(table.text, content)).map_batches(_marks, pl.String) if content else pl.lit("")
    ids = pl.DataFrame([table.typed(layout.shared[ours], ours) for ours in keys])
    ids = ids.with_columns(table.cells.select(turn=turn, mark=mark).collect())
    # A question that stands alone keeps its id, as it does in a file that has fewer items.
    shared = pl.when(pl.col("mark").n_unique().over("item_id") > 1).then("mark")
    ids = ids.select(*keys, whole=pl.concat_str("item_id", "turn", shared, ignore_nulls=True))
    changed = ids.filter(pl.col("whole") != pl.col("item_id")).lazy()
    is_stored = changed.join(layout.job.stored_rows(""), on="item_id", how="semi").head(1).collect().height
    if is_stored or ids.n_unique() == ids.n_unique(keys):
        return
    telling = [*turns, *content]
    said = f"rows with one id differ in {listed(telling)}, so they are taken for different items."
    layout.guess("item_columns", ", ".join(telling), f"{said} A column of their ids settles that.")
    layout.replace("item_id", ids["whole"])


def _numbers_turns(layout: Layout, name: str) -> bool:
    """Every conversation has the first turn, which is not so of the turn at which an attempt ended."""
    turn = layout.table.text(name).cast(pl.Int64, strict=False)
    conversations = layout.table.cells.group_by(layout.text("model"), layout.text("item_id"))
    firsts = conversations.agg(first=turn.min()).select("first").unique().collect()
    return firsts["first"].to_list() in ([0], [1])


def _marks(contents: pl.Series) -> pl.Series:
    """The same in whatever order the options stand."""
    pieces = (sorted(p for cell in row if cell for p in cells.pieces(cell)) for row in contents.to_list())
    return pl.Series([f" #{fingerprint(options)}" for options in pieces], dtype=pl.String)


def add_options(layout: Layout) -> None:
    if "prompt" not in layout.shared:
        return
    table, unused = layout.table, layout.unused
    styles = ["option{}", "choice{}", "选项{}", "options.{}", "choices.{}"]
    # With no letter among the keys, columns A and B may be anything.
    if find("A", unused) and table.holds(layout.text("expected").str.contains(LETTERS)):
        styles.append("{}")
    by_letter = max((lettered(style, unused) for style in styles), key=len)
    lists = (find(usual, unused) for usual in ("options", "choices", "choices.text", "选项"))
    columns = by_letter if len(by_letter) > 1 else [*filter(None, lists)][:1]
    if not columns:
        return
    prompt = layout.text("prompt")
    # A key that counts the options may start at 0 or at 1, so no letter can be matched to it.
    counts = layout.column(layout.text("expected").str.contains(r"^\d+$").all()).item()
    texts = pl.concat_list(prompt, *map(table.text, columns))
    whole = texts.map_elements(partial(_with_options, letters=not counts), pl.String)
    changed = table.cells.select(prompt, whole=whole).filter(pl.col("prompt") != pl.col("whole"))
    changed = changed.select("prompt").unique().collect().lazy()
    # New rows must ask what the stored ones do.
    stored = layout.job.stored_rows("", "prompt").join(changed, on="prompt", how="semi")
    if changed.head(1).collect().height and stored.head(1).collect().is_empty():
        layout.replace("prompt", whole)


def _with_options(texts: pl.Series, *, letters: bool) -> str | None:
    prompt, *given = texts.to_list()
    options = _listed(given[0] or "") if len(given) == 1 else given
    words = [option for option in options if option]
    if not prompt or not words or words == [*ascii_uppercase[: len(words)]]:  # those are in a picture
        return cells.text(prompt)
    if len(options_of(prompt)) == len(words) or all(f" {option}\n" in prompt + "\n" for option in words):
        return cells.text(prompt)
    if not options_of("\n".join(words)):
        labels = (f"{letter}." if letters else "-" for letter in ascii_uppercase)
        words = [f"{label} {option}" for label, option in zip(labels, options, strict=False) if option]
    return "\n".join([prompt.rstrip(), *words])


def _listed(cell: str) -> Sequence[str | None]:
    """A list, or texts by label, as JSON or as Python prints it. Anything else must be lettered already."""
    value = cells.structure(cell)
    if isinstance(value, dict):
        cell = "\n".join(f"{label}. {words}" for label, words in value.items() if words is not None)
    if not isinstance(value, list):
        return [cell[option.start : option.end] for option in options_of(cell)]
    is_plain = len(value) <= len(ascii_uppercase) and not any(isinstance(part, dict | list) for part in value)
    return [*map(cells.text, value)] if is_plain else []
