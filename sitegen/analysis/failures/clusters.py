"""Where failures cluster: by family and model, and by level."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from sitegen.analysis.arrays import FEW_CASES, PRIVATE, Counts, Floats, ratio, share
from sitegen.analysis.failures.candidates import BANDS, Failures, band_of
from sitegen.analysis.outcomes import Outcomes
from sitegen.support import limits

# Empty levels are filled in unless the labels are further apart than this.
_MAX_LEVEL_SPAN = 60
_FEWEST_MEASURING = 4  # models; with fewer, p says little of how hard an item is


@dataclass(frozen=True)
class Cell:
    """The failures of some models on some items. A case is one model at one item."""

    cases: int
    published: int
    solo: int
    pending: int  # those beside the published ones; 0 when the pending ones are what is published
    not_rerun: bool  # it has failures and none was replayed
    published_rate: float | None
    failure_rate: float | None  # the mean of 1 − x
    red: int = field(metadata=PRIVATE)  # the solo ones that stand
    items: int = field(metadata=PRIVATE)  # what the rates rest on: more models add no items

    @property
    def unsettled(self) -> bool:
        """Its failures were replayed too seldom for any to be confirmed, so a count of 0 would mislead."""
        return self.pending > 0 and not self.published

    @property
    def thin(self) -> bool:
        return 0 < self.items < FEW_CASES


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Counts with a row per model and a column per group of items."""

    items: Counts
    cases: Counts
    published: Counts
    solo: Counts
    red: Counts
    pending: Counts
    replayed: Counts
    failed: Floats

    def cell(self, model: int | list[int] | None = None, group: int | None = None) -> Cell:
        """None stands for all models, or all groups."""
        at: Any = (slice(None) if model is None else model, slice(None) if group is None else group)
        single = isinstance(model, int) and group is not None

        def total(counts: np.ndarray) -> Any:
            return counts.item(at) if single else counts[at].sum().item()

        cases, published, pending = total(self.cases), total(self.published), total(self.pending)
        return Cell(
            cases=cases,
            published=published,
            solo=total(self.solo),
            pending=pending,
            not_rerun=pending > 0 and not total(self.replayed),
            published_rate=share(published, cases),
            failure_rate=share(total(self.failed), cases),
            red=total(self.red),
            items=min(cases, int(self.items[at[1]].sum())),
        )


def break_down(failures: Failures, outcomes: Outcomes, group: Counts, n_groups: int) -> Breakdown:
    """`group` numbers each item's group, or has such a row per model. Number `n_groups` is left out."""
    n_models = len(failures.models)
    limits.refuse_past(
        limits.MAX_MODEL_FAMILIES,
        n_models * n_groups,
        "pairs of a model and a family or level",
        "Check the family and level columns: they should group the items.",
    )

    table, groups = failures.table, np.broadcast_to(group, outcomes.finished.shape)
    model = table["model"].to_numpy()
    cell = model * np.int32(n_groups + 1) + groups[model, table["item"].to_numpy()]

    def by_group(rows: Iterable[np.ndarray]) -> np.ndarray:
        return np.stack([np.bincount(groups[at], row, n_groups + 1)[:-1] for at, row in enumerate(rows)])

    def count(chosen: pl.Series) -> Counts:
        counts = np.bincount(cell[chosen.to_numpy()], minlength=n_models * (n_groups + 1))
        return counts.reshape(n_models, -1)[:, :n_groups]

    cases = by_group(outcomes.finished).astype(np.int64)
    return Breakdown(
        items=np.bincount(group, minlength=n_groups + 1)[:-1] if group.ndim == 1 else cases.max(axis=0),
        cases=cases,
        published=count(table["published"]),
        solo=count(table["published"] & table["solo"]),
        red=count(table["red"]),
        pending=count((table["status"] == "pending") & ~table["published"]),
        replayed=count(table["replays"] > 0),
        failed=cases - by_group(map(outcomes.shares, range(n_models))),
    )


@dataclass(frozen=True, eq=False)
class Families:
    names: tuple[str, ...]  # by code point; a family's number is its position here
    of_item: Counts
    counts: Breakdown
    most_failed_first: tuple[int, ...]
    hardest_first: tuple[int, ...]  # by failure rate
    hardest: tuple[int, ...]  # those that tie for the highest
    unpassed: tuple[str, ...]  # no model passed any of their items
    unpassed_items: int

    def named(self, groups: Iterable[int]) -> list[str]:
        return [self.names[group] for group in groups]

    def worst_for(self, model: int) -> list[int]:
        """The families in which a model has failures, most published ones first."""
        order = np.lexsort((-self.counts.pending[model], -self.counts.published[model]))
        return [family for family in order.tolist() if self.counts.failed[model, family] > 0]


def number_families(items: pl.DataFrame) -> tuple[tuple[str, ...], Counts]:
    names = items["family"].unique().sort()
    return tuple(names), names.search_sorted(items["family"]).to_numpy().astype(np.int32)


def count_families(
    failures: Failures, outcomes: Outcomes, names: tuple[str, ...], of_item: Counts
) -> Families:
    counts = break_down(failures, outcomes, of_item, len(names))
    published, cases = counts.published.sum(axis=0), counts.cases.sum(axis=0)
    failed = counts.failed.sum(axis=0)
    rate, unpassed = ratio(failed, cases, 0.0).round(12), (cases > 0) & (failed == cases)
    # A family with few items is the hardest only if no larger one has a failure.
    large = rate * (counts.items >= FEW_CASES)
    eligible = large if large.any() else rate
    return Families(
        names=names,
        of_item=of_item,
        counts=counts,
        most_failed_first=tuple(np.lexsort((-counts.pending.sum(axis=0), -published)).tolist()),
        hardest_first=tuple(np.lexsort((-cases, -rate)).tolist()),
        hardest=tuple(np.flatnonzero((eligible == eligible.max()) & (eligible > 0)).tolist()),
        unpassed=tuple(names[family] for family in np.flatnonzero(unpassed).tolist()),
        unpassed_items=int(counts.items[unpassed].sum()),
    )


@dataclass(frozen=True, eq=False)
class Levels:
    levels: tuple[int, ...]  # rising, with the empty ones between
    counts: Breakdown
    not_rising: tuple[int, ...]  # levels that are failed no more often than the one before
    unlevelled_items: int
    uneven: bool  # some models skipped a level
    compared: tuple[int, ...]  # then, those that skipped none, which alone give the rates


def count_levels(failures: Failures, outcomes: Outcomes) -> Levels | None:
    level = failures.items["level"]
    levels = level.drop_nulls().unique().sort().to_list()
    if not levels:
        return None
    if levels[-1] - levels[0] <= _MAX_LEVEL_SPAN:
        levels = list(range(levels[0], levels[-1] + 1))
    group = np.searchsorted(levels, level.fill_null(levels[-1] + 1).to_numpy()).astype(np.int32)
    counts = break_down(failures, outcomes, group, len(levels))
    ran = counts.cases > 0
    measured = np.flatnonzero(ran.any(axis=0))
    took_part, thorough = np.logical_or.reduce(ran, axis=1), np.logical_and.reduce(ran[:, measured], axis=1)
    uneven = bool((took_part & ~thorough).any())
    # A weak model that ran only the low levels would make them look hard.
    compared = thorough if thorough.any() else took_part
    rate = np.round(ratio(counts.failed[compared].sum(axis=0), counts.cases[compared].sum(axis=0)), 12)
    return Levels(
        levels=tuple(levels),
        counts=counts,
        not_rising=tuple(levels[at] for at in measured[1:][np.diff(rate[measured]) <= 0].tolist()),
        unlevelled_items=level.null_count(),
        uneven=uneven,
        compared=tuple(np.flatnonzero(thorough).tolist()) if uneven else (),
    )


@dataclass(frozen=True, eq=False)
class MeasuredLevels:
    counts: Breakdown  # by band of p
    leaders: list[int]
    unclear: int  # published failures in the easiest band that are in doubt or hold no answer


def measure_levels(failures: Failures, outcomes: Outcomes, leaders: Iterable[str]) -> MeasuredLevels | None:
    if len(failures.models) < _FEWEST_MEASURING:
        return None
    bands = np.stack([band_of(outcomes.others_pass_rate(model)) for model in range(len(failures.models))])
    easy = pl.col("published") & (pl.col("band") == 0)
    unclear = easy & (pl.col("contested") | (pl.col("kind") != "wrong"))
    return MeasuredLevels(
        counts=break_down(failures, outcomes, bands, len(BANDS)),
        leaders=[failures.models.index(leader) for leader in leaders],
        unclear=failures.table.select(unclear.sum()).item(),
    )
