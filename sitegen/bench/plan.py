"""Which requests are still to be made."""

from collections.abc import Collection, Mapping
from itertools import accumulate

import polars as pl

from sitegen.analysis.failures.candidates import Failures
from sitegen.bench.bank import Bank, in_spread_order
from sitegen.bench.rows import Replies, Slot
from sitegen.bench.settings import Settings, token_limit


def plan_run(
    bank: Bank, model: str, stored: Replies, settings: Settings, *, samples: int | None, limit: int | None
) -> list[Slot]:
    """A main attempt at each item, or so many stability samples of each."""
    phase = "stability" if samples else "main"
    slots = [
        Slot(model, item.item_id, phase, attempt)
        for item in in_spread_order(bank)[:limit]
        for attempt in range(1, (samples or 1) + 1)
    ]
    # What failed before goes last, so that requests which always fail cannot keep the rest from being made.
    return sorted((slot for slot in slots if _is_open(slot, stored, settings)), key=stored.__contains__)


def plan_replays(
    failures: Failures, reruns: int, stored: Mapping[str, Replies], settings: Mapping[str, Settings]
) -> list[list[Slot]]:
    """The missing replays of each candidate, shallowest first. Models take turns among equals."""
    depth = ["well_covered", "others_pass_rate"]
    candidates = failures.table.with_columns(turn=pl.int_range(pl.len()).over("model", *depth)).sort(
        *depth, "turn", "model", descending=[True, True, False, False], nulls_last=True
    )
    planned = []
    for number, item, replays in candidates.select("model", "item", "replays").iter_rows():
        model, item_id = failures.models[number], failures.items["item_id"][item]
        if model in stored and replays < reruns:
            slots = [Slot(model, item_id, "rerun", attempt) for attempt in range(1, reruns + 1)]
            planned.append([slot for slot in slots if _is_open(slot, stored[model], settings[model])])
    return [slots for slots in planned if slots]


def within_budget(candidates: Collection[list[Slot]], budget: int | None) -> list[list[Slot]]:
    """Whole candidates only: one replay of three decides nothing."""
    costs = accumulate(map(len, candidates))
    return [slots for slots, cost in zip(candidates, costs, strict=True) if budget is None or cost <= budget]


def _is_open(slot: Slot, stored: Replies, settings: Settings) -> bool:
    reply = stored.get(slot)
    if reply is None or not reply.answered:
        return True
    reached = reply.token_budget or reply.tokens or 0  # which would cut it off again, at the same price
    return reply.finish_reason == "length" and token_limit(settings) > reached
