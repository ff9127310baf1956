"""A model's replies, and the graded rows of the results format that they become."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from sitegen.bench.bank import Bank
from sitegen.bench.families import FAMILIES
from sitegen.bench.grading import LENIENT_RULE, grade
from sitegen.config import FamilyFacts
from sitegen.results.finish_reasons import STOP, usual_name
from sitegen.results.metadata import FileFacts
from sitegen.results.schema import COLUMNS, PHASES

SOURCE = "sitegen bench"

# Finish reasons of the bench's own, for a request that brought no answer.
ERROR, TIMEOUT, EMPTY = "error", "timeout", "empty"
FILTERED = "content_filter"
# The server gave up partway, as vLLM and DeepSeek say it.
BROKEN_OFF = (ERROR, "abort", "aborted", "insufficient_system_resource")


class Slot(NamedTuple):
    """One attempt. The results hold at most one row for each."""

    model: str
    item_id: str
    phase: str
    attempt: int


@dataclass(frozen=True)
class Reply:
    """What came back for one attempt. The field names are columns."""

    response: str | None
    finish_reason: str | None
    reasoning: str | None = None
    tokens: float | None = None
    prompt_tokens: float | None = None
    token_budget: float | None = None
    cost: float | None = None
    seconds: float | None = None
    request: str | None = None  # the request's settings, as JSON

    @property
    def answered(self) -> bool:
        """False where the server or the network failed, so that the attempt is still to be made."""
        return self.finish_reason not in (*BROKEN_OFF, TIMEOUT, EMPTY)

    @property
    def finished(self) -> bool:
        return not self.finish_reason or usual_name(self.finish_reason) in (STOP, None)


Replies = dict[Slot, Reply]

REPLY_COLUMNS = tuple(field.name for field in dataclasses.fields(Reply))

_FROM_ITEM = ("family", "level", "prompt", "expected", "trap_answer")
_FROM_VERDICT = (
    *("passed", "answer", "reason", "highlight", "failure_mode"),
    *("format_ok", "length_target", "length_actual"),
)
_TYPES = COLUMNS | {"prompt_tokens": pl.Float64()}
_SCHEMA = {
    name: _TYPES.get(name, pl.String())
    for name in (*Slot._fields, *_FROM_ITEM, *REPLY_COLUMNS, *_FROM_VERDICT, "passed_lenient")
}

BENCH_COLUMNS = tuple(_SCHEMA)


def graded_rows(bank: Bank, replies: Iterable[tuple[Slot, Reply]]) -> pl.DataFrame:
    """A row per reply, in an order that does not depend on when each arrived."""
    position = {item_id: number for number, item_id in enumerate(bank.items)}
    rows = []
    for slot, reply in sorted(
        replies, key=lambda pair: (position[pair[0].item_id], PHASES.index(pair[0].phase), pair[0].attempt)
    ):
        item = bank.items[slot.item_id]
        row = slot._asdict() | vars(reply) | {name: getattr(item, name) for name in _FROM_ITEM}
        if reply.response is not None:
            graded = grade(item, reply.response)
            row |= vars(graded.strict) | {"highlight": list(graded.strict.highlight) or None}
            row |= {"passed": graded.strict.passed, "passed_lenient": graded.passed_lenient}
        rows.append(row)
    table = pl.DataFrame(rows, schema=_SCHEMA)
    return table.drop(name for name in REPLY_COLUMNS if name != "response" and not table[name].count())


def file_facts(bank: Bank, model: str, settings: dict[str, str], *, simulated: bool = False) -> FileFacts:
    return FileFacts(
        simulated=simulated,
        bank=bank.identity,
        source=SOURCE,
        lenient_rule=LENIENT_RULE,
        families={key: FamilyFacts(family.name, family.description) for key, family in FAMILIES.items()},
        run_settings={model: settings},
    )
