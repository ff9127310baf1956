"""Suspect keys and suspect passes: where the answers speak against the grader."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from sitegen.analysis.arrays import PRIVATE, Flags, number, ratio
from sitegen.analysis.outcomes import Outcomes
from sitegen.answers.attempt_text import items_under
from sitegen.answers.summary import TextSummary
from sitegen.results.schema import MAIN
from sitegen.results.table import Results

JUDGES = 3


@dataclass(frozen=True)
class SuspectKey:
    """An item on which the best models agree with each other and not with the expected answer."""

    item_id: str
    family: str
    pass_rate: float | None
    models: tuple[str, ...]  # the best models, which agree
    agreeing: int  # all the models that gave their answer
    answering: int  # the models that gave any answer
    strength: float  # the share of those that agree, plus the share of the family's items with a suspect key
    item: int = field(metadata=PRIVATE)
    row: int = field(metadata=PRIVATE)  # an attempt that gives their answer


def find_suspect_keys(
    results: Results, outcomes: Outcomes, summary: TextSummary, best_first: Sequence[int]
) -> tuple[SuspectKey, ...]:
    """Strongest first. Every finished main attempt of the judges must give the one other answer."""
    judges = list(best_first[:JUDGES])
    pass_rate = ratio(outcomes.total_share, outcomes.finishers)
    upheld = [applied.erratum.item_id for applied in results.errata if applied.erratum.upholds_key]
    doubted = (
        (pass_rate < 0.5)
        & items_under("suspect_key", results).to_numpy()
        & ~results.items["item_id"].is_in(upheld).to_numpy()
        & (outcomes.finished[judges].sum(axis=0) >= 2)
        & ~outcomes.passes[judges].any(axis=0)
        & np.any([_is_competent(judge, results, outcomes) for judge in judges], axis=0)
    ) & ~(results.questions["question_differs"] | results.questions["reordered"]).to_numpy()
    attempts = summary.failed.filter(pl.col("model").is_in(judges), phase=MAIN)
    answer = pl.col("other_answer")
    agreed = (
        attempts.filter(doubted[attempts["item"].to_numpy()])
        .group_by("item", maintain_order=True)
        .agg(pl.first("row"), answer.first(), agree=(answer.null_count() == 0) & (answer.n_unique() == 1))
        .filter("agree")
    )
    return tuple(
        SuspectKey(
            **key,
            pass_rate=number(pass_rate[key["item"]]),
            models=tuple(results.models[judge] for judge in judges if outcomes.finished[judge, key["item"]]),
        )
        for key in _strongest_first(agreed, results, outcomes, summary).iter_rows(named=True)
    )


def _is_competent(model: int, results: Results, outcomes: Outcomes) -> Flags:
    """By item: the model finished it, and passes half of its family or of all. Weak models err alike."""
    family = results.items["family"].rank("dense").to_numpy()
    surplus = np.bincount(family, 2 * outcomes.shares(model) - outcomes.finished[model]).round(9)
    competent: Flags = outcomes.finished[model] & ((surplus[family] >= 0) | (surplus.sum().round(6) >= 0))
    return competent


def _strongest_first(
    agreed: pl.DataFrame, results: Results, outcomes: Outcomes, summary: TextSummary
) -> pl.DataFrame:
    """A hard item scatters the weaker models' answers, and faulty keys come several to a family."""
    agrees = pl.col("other_answer").eq_missing(pl.col("agreed"))
    by_model = (
        summary.failed.filter(phase=MAIN)
        .join(agreed.select("item", agreed="other_answer"), on="item")
        .group_by("item", "model")
        .agg(agreeing=agrees.any(), silent=(~agrees & (pl.col("kind") != "wrong")).all())
    )
    never_passed = outcomes.passes[by_model["model"].to_numpy(), by_model["item"].to_numpy()] == 0
    by_model = by_model.with_columns(pl.col("silent") & pl.Series(never_passed)).drop("model")
    keys = agreed.join(by_model.group_by("item").sum(), on="item")
    keys = keys.with_columns(answering=pl.Series(outcomes.finishers).gather(keys["item"]) - pl.col("silent"))
    items = results.items.select("item_id", "family", family_items=pl.len().over("family"))
    strength = pl.col("agreeing") / pl.col("answering") + pl.len().over("family") / pl.col("family_items")
    return (
        keys.hstack(items[keys["item"]])
        .select("item", "item_id", "family", "row", "agreeing", "answering", strength=strength.round(9))
        .sort("strength", "item", descending=[True, False])
    )


@dataclass(frozen=True)
class SuspectPass:
    """An attempt that passed with plainly another number or option than the key."""

    model: str
    item_id: str
    family: str
    attempt: int
    after_reasoning: bool  # the other value is what follows the reasoning, and not the extracted answer
    item: int = field(metadata=PRIVATE)
    row: int = field(metadata=PRIVATE)


def find_suspect_passes(results: Results, summary: TextSummary) -> tuple[SuspectPass, ...]:
    """By model, then by item."""
    attempts = results.verdicts.select("row", "model", "item", "attempt")
    found = attempts.join(summary.suspect_passes, on="row", maintain_order="left")
    named = found.hstack(results.items.select("item_id", "family")[found["item"]])
    return tuple(SuspectPass(**row | {"model": results.models[row["model"]]}) for row in named.to_dicts())
