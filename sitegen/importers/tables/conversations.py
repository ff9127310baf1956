"""A table's `messages`: stored in one shape, and giving the prompts and responses that the table lacks."""

from typing import Any

import polars as pl

from sitegen.errors import quoted
from sitegen.importers import conversation
from sitegen.importers.tables.attempts import written_list
from sitegen.importers.tables.layout import Layout
from sitegen.results.error_text import holds_errors, is_of_grader, tells_of_error
from sitegen.results.messages import Turn, last_words, turns_of
from sitegen.results.upgrade import OTHER_MESSAGES
from sitegen.results.write import writing

_TEXTS = pl.Struct(dict.fromkeys(("prompt", "response", "messages"), pl.String))
_GIVEN = "sitegen.conversation"
_SAMPLE, _GROUP_ROWS = 20, 256


def read_conversations(layout: Layout) -> tuple[str, ...]:
    """Returns the columns that they gave."""
    if "messages" not in layout.shared or not _holds_conversations(layout):
        return ()
    table, shared = layout.table, layout.shared
    absent = [ours for ours in ("prompt", "response") if ours not in shared and not layout.is_asked(ours)]
    errors = [name for name in layout.unused if holds_errors(name) and not is_of_grader(name)]
    stated = pl.struct(
        *map(layout.text, ("prompt", "messages")),
        response=layout.text("response") if "response" in shared else None,
        broken=pl.any_horizontal(False, *(tells_of_error(name, table.text(name)) for name in errors)),
    )
    given = stated.map_batches(_texts, _TEXTS, is_elementwise=True).alias(_GIVEN)
    # Written once, or every later query would read the JSON again.
    with writing(path := layout.job.scratch_path(".parquet")):
        table.cells.with_columns(given).sink_parquet(path, row_group_size=_GROUP_ROWS)
    layout.rewrite(pl.scan_parquet(path, glob=False))
    shared |= dict.fromkeys(absent, _GIVEN) | {_GIVEN: _GIVEN}  # which keeps it until all are replaced
    for ours in sorted(shared.keys() & _TEXTS.to_schema().keys()):
        layout.replace(ours, pl.col(_GIVEN).struct.field(ours))
    layout.rewrite(layout.table.cells.drop(shared.pop(_GIVEN)))
    return ("messages", *absent)


def _holds_conversations(layout: Layout) -> bool:
    """Any other column of that name, such as a count, becomes one that the format does not know."""
    name, rows = layout.shared["messages"], layout.table.cells.select(layout.text("messages"))
    likely = rows.filter(pl.col("messages").str.contains("""["']role["']""")).head(_SAMPLE).collect()
    if any(turns_of(written_list(cell)) for cell in likely["messages"]):
        return True
    if layout.is_asked("messages"):
        fix = "Give a column whose cells are lists of messages, each with a role and its content."
        raise layout.refusal(f"column {quoted(name)} holds no conversation.", fix)
    del layout.shared["messages"]
    if name == "messages":
        layout.rewrite(layout.table.cells.with_columns(pl.col(name).alias(OTHER_MESSAGES)).drop(name))
    return False


def _texts(rows: pl.Series) -> pl.Series:
    def of_row(row: dict[str, Any]) -> dict[str, str | None]:
        turns, response = turns_of(written_list(row["messages"] or "")), row["response"]
        if response is None and not row["broken"]:  # words from before an error are no answer
            response = last_words(turns)
        elif response and _is_request(turns, response):
            turns = [turn._replace(given=turn.by_model or turn.given) for turn in turns]
        prompt = row["prompt"] or conversation.task(turns)
        messages = conversation.kept(turns, prompt, response)
        return {"prompt": prompt, "response": response, "messages": messages}

    return pl.Series(list(map(of_row, rows)), dtype=_TEXTS)


def _is_request(turns: list[Turn], response: str) -> bool:
    """They end on a question and lack the response, so any answers in them were shown to the model."""
    acted = any(turn.calls or (turn.by_model and turn.content.strip() == response.strip()) for turn in turns)
    return bool(turns) and turns[-1].role == "user" and not acted
