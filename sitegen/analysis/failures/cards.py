"""The order of every list of failures, and the card, which is a model's first."""

from collections import defaultdict
from dataclasses import dataclass, replace

import polars as pl

from sitegen.analysis.failures.candidates import Failure, Failures
from sitegen.analysis.failures.tally import Tally
from sitegen.analysis.outcomes import Outcomes

_IN_ERROR = pl.col("lacks").eq_missing("unknown_error")
_MOST_IN_LINE = 50  # per model, at a time
_EASIER = pl.col("depth_rank") < pl.col("card_depth_rank")
_AS_SURE = pl.col("status") == pl.col("card_status")
_SURER = (pl.col("status") == "confirmed") & ~_AS_SURE
_CAUSE = (
    pl.when("contested")
    .then(pl.lit("doubted"))
    .when("stands")
    .then(pl.lit("close_call"))
    .otherwise(pl.coalesce(pl.col("lacks", "kind").cast(pl.String)))
)


@dataclass(frozen=True)
class ModelCard:
    failure: Failure  # one that does not stand only if none does
    set_aside: dict[str, int]  # the easier failures, by cause: "doubted", "close_call", a lack or a kind


def card_first(failures: Failures) -> Failures:
    """Orders each model's failures by `tier`, and then easiest first, as `depth_rank` counts them."""
    drawbacks = (  # each outweighs all that follow it
        ~failures.may_be_shown,
        _IN_ERROR,
        ~pl.col("stands"),
        pl.col("status") != "confirmed",
        pl.col("stands") & pl.col("close_call"),
    )
    tier = pl.sum_horizontal(held.cast(pl.UInt8) * 2**at for at, held in enumerate(reversed(drawbacks)))
    table = failures.table.with_row_index("depth_rank").with_columns(tier=tier)
    return replace(failures, table=table.sort("model", "tier", maintain_order=True))


def choose_cards(failures: Failures) -> dict[str, ModelCard]:
    """A model's first failure is its card, unless that may not be shown or ended in an error."""
    easier = _beside_card(failures).filter(_EASIER, _SURER | _AS_SURE)
    counts = easier.group_by("model", cause=_CAUSE).len().sort("len", "cause", descending=[True, False])
    set_aside: dict[str, dict[str, int]] = defaultdict(dict)
    for model, cause, count in counts.collect().iter_rows():
        set_aside[failures.models[model]][cause] = count
    chosen = failures.describe(_firsts(failures).filter(failures.may_be_shown, ~_IN_ERROR))
    return {failure.model: ModelCard(failure, set_aside[failure.model]) for failure in chosen}


def card_remarks(
    failures: Failures, cards: dict[str, ModelCard], tallies: dict[str, Tally], outcomes: Outcomes
) -> dict[str, str | None]:
    """Why a model has no card, or what its card falls short of: standing, or being confirmed."""
    showable = failures.table.lazy().filter(failures.may_be_shown).select("model", "status").unique()
    in_line = set(showable.collect().rows())
    confirming = failures.basis == "confirmed"

    def remark(number: int, card: ModelCard | None, tally: Tally) -> str | None:
        if not tally.candidates:
            return "no_failures" if outcomes.finished[number].any() else "nothing_finished"
        if not card:
            if (number, "confirmed") in in_line or (number, "pending") in in_line:
                return "only_errors"
            return "none_passed_by_others" if tally.confirmed + tally.pending else "none_reproduced"
        if not card.failure.stands:
            return "none_stands"
        if card.failure.status == "pending" and confirming:
            return "none_confirmed"
        return None

    return {model: remark(at, cards.get(model), tallies[model]) for at, model in enumerate(failures.models)}


def doubted_in_line(failures: Failures) -> dict[str, list[Failure]]:
    """For each model, the contested failures that would be its card if they stood, first in line first."""
    ahead = _SURER | (_AS_SURE & _EASIER) | ~pl.col("card_stands")
    return _by_model(failures, _beside_card(failures).filter("contested", ahead), _MOST_IN_LINE)


def worth_rerunning(failures: Failures, most: int) -> dict[str, list[Failure]]:
    """For each model, the unconfirmed failures that would be first in line for its card once confirmed."""
    unsettled = (pl.col("status") == "pending") & ~pl.col("contested") & pl.col("lacks").is_null()
    return _by_model(failures, failures.table.lazy().filter(failures.may_be_shown, unsettled), most)


def _firsts(failures: Failures) -> pl.DataFrame:
    return failures.table[sorted({*failures.starts})[:-1]]


def _beside_card(failures: Failures) -> pl.LazyFrame:
    """Those that may be shown, each with some figures of its model's first."""
    firsts = _firsts(failures).select("model", pl.col("status", "depth_rank", "stands").name.prefix("card_"))
    shown = failures.table.lazy().filter(failures.may_be_shown)
    return shown.join(firsts.lazy(), "model", maintain_order="left")


def _by_model(failures: Failures, rows: pl.LazyFrame, most: int) -> dict[str, list[Failure]]:
    found: dict[str, list[Failure]] = {model: [] for model in failures.models}
    for failure in failures.describe(rows.filter(pl.int_range(pl.len()).over("model") < most).collect()):
        found[failure.model].append(failure)
    return found
