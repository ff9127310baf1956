"""Candidate failures: their status after replays, their depth, and whether they can be trusted."""

import itertools
from dataclasses import dataclass, field, fields

import numpy as np
import polars as pl

from sitegen.analysis.arrays import PRIVATE, Counts, Flags, Floats, model_bounds, ratio
from sitegen.analysis.failures.doubts import named_doubts, with_doubts
from sitegen.analysis.outcomes import Outcomes, count_cells
from sitegen.answers.summary import TextSummary
from sitegen.config import Config
from sitegen.results.schema import MAIN, RERUN
from sitegen.results.table import Results

STATUSES = ("confirmed", "not_reproduced", "pending")
Status = pl.Enum(STATUSES)
Starts = list[int]  # the first row of each model, and the end of the last
BANDS = ((0.8, 1.0), (0.6, 0.8), (0.4, 0.6), (0.2, 0.4), (0.0, 0.2))  # of p; an edge is in the easier one


@dataclass(frozen=True)
class Failure:
    model: str
    item_id: str
    family: str
    level: int | None
    status: str
    others_pass_rate: float | None  # p
    others: int  # other models that finished the item
    others_passed: int  # of those, the ones that passed every attempt
    others_mixed: bool  # some of them both passed and failed
    solo: bool
    replays: int
    replay_failures: int
    reruns: int  # of the replays, those of phase rerun
    suspect: bool  # the attempt that is shown is forgiven or has a form, and is not upheld
    form: str | None
    forgiven: bool
    highlighted: bool
    suspect_attempts: int
    suspect_key: bool
    prompt_differs: bool
    kind: str = field(metadata=PRIVATE)  # of the attempt that is shown
    lacks: str | None = field(metadata=PRIVATE)  # the evidence that this attempt lacks
    replay_outages: int = field(metadata=PRIVATE)  # failed replays that were request errors or empty
    upheld: bool = field(metadata=PRIVATE)  # the author checked the attempt that is shown
    doubts: tuple[str, ...] = field(metadata=PRIVATE)
    contested: bool = field(metadata=PRIVATE)  # its doubts keep it from counting against the model in public
    stands: bool = field(metadata=PRIVATE)  # a wrong answer, with evidence and not contested
    red: bool = field(metadata=PRIVATE)  # a clear case of only this model failing
    item: int = field(metadata=PRIVATE)
    row: int = field(metadata=PRIVATE)  # the first failed attempt


@dataclass(frozen=True, eq=False)
class Failures:
    """`table` has a row per candidate, by model and then easiest first, until `card_first` orders it.

    Its columns are the fields of `Failure`, with `model` as a position and without item_id, family and level;
    `published`, for those that the sections count; `well_covered`, where at least half of the other models
    finished the item; `close_call`, where the answer is all but the key; and `band`, an index of `BANDS`.
    """

    table: pl.DataFrame
    basis: str  # "confirmed" or "unconfirmed"
    models: tuple[str, ...]
    items: pl.DataFrame
    starts: Starts

    def of(self, model: int) -> pl.DataFrame:
        return self.table[self.starts[model] : self.starts[model + 1]]

    @property
    def may_be_shown(self) -> pl.Expr:
        """Not ruled out by its replays, and on an item that some other model passed, if there is another."""
        passed_by_others = (pl.col("others_pass_rate") > 0).fill_null(False) | (len(self.models) == 1)
        return (pl.col("status") != "not_reproduced") & passed_by_others

    def describe(self, rows: pl.DataFrame) -> list[Failure]:
        """Rows of `table` as objects."""
        known = self.items[rows["item"]].to_dict(as_series=False) | rows.to_dict(as_series=False)
        known["model"] = [self.models[model] for model in known["model"]]
        known["doubts"] = [named_doubts(doubts) for doubts in known["doubts"]]
        return list(map(Failure, *(known[column.name] for column in fields(Failure))))


def find_failures(
    results: Results, outcomes: Outcomes, summary: TextSummary, suspect_keys: Flags
) -> Failures:
    table = _first_failures(summary.failed)
    starts = model_bounds(table["model"].to_numpy(), len(results.models))
    table = _with_evidence(table, results, outcomes, starts)
    item, p = table["item"].to_numpy(), table["others_pass_rate"]
    table = table.with_columns(
        status=_status(results.config),
        solo=(p == 1).fill_null(False),
        band=pl.when(p.is_not_null()).then(pl.Series(band_of(p.to_numpy()))),
        well_covered=pl.col("others") >= len(results.models) // 2,
        suspect_key=suspect_keys[item],
        prompt_differs=results.questions["question_differs"].to_numpy()[item],
    )
    confirmed, pending = ((table["status"] == status).sum() for status in ("confirmed", "pending"))
    basis = "unconfirmed" if confirmed == 0 and 2 * pending > table.height else "confirmed"
    table = table.with_columns(published=pl.col("status") == (basis if basis == "confirmed" else "pending"))
    table = _in_order(with_doubts(table), results, outcomes, starts)
    return Failures(table, basis, results.models, results.items, starts)


def band_of(p: Floats) -> Counts:
    """Indices of `BANDS`, and one past them where p is NaN."""
    rounded, band = np.round(p, 9), np.full(len(p), len(BANDS), np.uint8)
    for low, _ in BANDS:
        band -= rounded >= low
    return band


def _first_failures(failed: pl.DataFrame) -> pl.DataFrame:
    """A model's failed attempts at an item stand together, main ones first."""
    model, item = failed["model"].to_numpy(), failed["item"].to_numpy()
    opens = np.ones(failed.height, dtype=np.bool_)
    opens[1:] = (model[1:] != model[:-1]) | (item[1:] != item[:-1])
    firsts = np.flatnonzero(opens)
    outage = failed["kind"].is_in(["request_error", "empty"]).to_numpy() & ~opens
    return (
        failed.drop("attempt", "other_answer", "trapped", "cut_off")
        .filter(opens)
        .with_columns(
            replay_failures=(np.diff(firsts, append=failed.height) - 1).astype(np.int32),
            replay_outages=np.add.reduceat(outage, firsts, dtype=np.int32),
            suspect_attempts=np.add.reduceat(failed["suspect"].to_numpy(), firsts, dtype=np.int32),
        )
        .filter(phase=MAIN)
        .drop("phase")
    )


def _with_evidence(table: pl.DataFrame, results: Results, outcomes: Outcomes, starts: Starts) -> pl.DataFrame:
    model, item = table["model"].to_numpy(), table["item"].to_numpy()
    rerun = (pl.col("phase") == RERUN) & pl.col("finished")
    reruns = count_cells(results, rerun)[model, item].astype(np.int32)
    others = (outcomes.finishers - 1).astype(np.int16)[item]
    flawless = (outcomes.finished & (outcomes.passes == outcomes.attempts)).sum(axis=0, dtype=np.int16)[item]
    p: Floats = np.empty(table.height)
    for number, (start, end) in enumerate(itertools.pairwise(starts)):
        p[start:end] = outcomes.weights(outcomes.shares(number), number)[item[start:end]]
    return table.with_columns(
        others_pass_rate=pl.Series(np.where(others > 0, np.round(p, 9), np.nan), nan_to_null=True),
        others=others,
        others_passed=flawless,
        others_mixed=p * others > flawless + 1e-7,
        replays=reruns + outcomes.attempts[model, item].astype(np.int32) - 1,
        reruns=reruns,
    )


def _status(config: Config) -> pl.Expr:
    n, f = pl.col("replays"), pl.col("replay_failures")
    confirmed = (f >= config.needed) & (f * config.reruns >= n * config.needed)
    ruled_out = (n >= config.reruns) | (f + config.reruns - n < config.needed)
    names = [pl.lit(status, Status) for status in STATUSES]
    return pl.when(confirmed).then(names[0]).when(ruled_out).then(names[1]).otherwise(names[2])


def _in_order(table: pl.DataFrame, results: Results, outcomes: Outcomes, starts: Starts) -> pl.DataFrame:
    """Easiest first. The sorts are stable, and rows arrive in the order of ids."""
    level = results.items["level"].cast(pl.Float64).fill_null(np.inf).to_numpy()
    family = results.items["family"].rank("dense").to_numpy()
    prompt_bytes = results.questions["prompt_bytes"].to_numpy()
    passes, cases = np.bincount(family, outcomes.total_share), np.bincount(family, outcomes.finishers)
    order = np.empty(table.height, dtype=np.uint32)
    for model, (start, end) in enumerate(itertools.pairwise(starts)):
        rows = table[start:end]
        item, fewer_failed = rows["item"].to_numpy(), -rows["replay_failures"].to_numpy()
        depth_last_first = (
            level[item],
            -rows["others"].to_numpy(),
            -rows["others_pass_rate"].to_numpy(),  # NaN sorts last
            ~rows["well_covered"].to_numpy(),
        )
        family_rate = ratio(
            passes - np.bincount(family, outcomes.shares(model)),
            cases - np.bincount(family, outcomes.finished[model]),
        )
        ties_last_first = (prompt_bytes[item], fewer_failed, -np.round(family_rate, 9)[family[item]])
        order[start:end] = np.lexsort((*ties_last_first, *depth_last_first)) + start
    return table[order]
