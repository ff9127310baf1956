"""Inside a family: its easiest item, a typical item of each level, and the failure rates by level."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Counts, Flags, Floats, number, ratio
from sitegen.analysis.failures.candidates import Failures
from sitegen.analysis.failures.clusters import Families
from sitegen.analysis.outcomes import Outcomes

MOST_EXAMPLES = 20
MOST_FAMILIES = 300  # each gets a page, and the number of files must stay bounded


@dataclass(frozen=True)
class Example:
    item: int
    item_id: str
    level: int | None
    models: int  # that finished it
    passed: int  # of those, the ones that passed every attempt
    mixed: bool  # some of them both passed and failed
    pass_rate: float | None
    doubted: bool


@dataclass(frozen=True, eq=False)
class FamilyExamples:
    """The arrays have a row per model and a column per entry of `levels`."""

    weakest_first: Counts  # the models; those that finished under half of the items come last
    weakest: tuple[int, ...]  # of the others, the ones that fail most often, unless they all fail alike
    others_fail_more: bool  # one of those that come last fails at least as often
    easiest: Example | None
    as_easy: int  # other items that were passed as often
    typical: tuple[Example, ...]  # an item of each level
    levels: tuple[int, ...]  # those of `typical`
    all_levels: int
    unlevelled_items: int
    suspect: int  # of the published failures
    doubted_items: int
    cases: Counts
    rates: Floats
    level_items: Counts  # that some model finished
    level_rates: Floats


def easiest_first(outcomes: Outcomes, items: pl.DataFrame) -> Counts:
    """The items in the order that failures have: those that half of the models finished come first."""
    level = items["level"].cast(pl.Float64).fill_null(np.inf).to_numpy()
    common = 2 * outcomes.finishers >= len(outcomes.attempts)
    return np.lexsort((level, -outcomes.finishers, -outcomes.pass_rates, ~common))


def find_examples(
    failures: Failures, outcomes: Outcomes, families: Families, easiest: Counts, doubted: Flags
) -> dict[int, FamilyExamples]:
    """For the families with the most failures. A doubted item is an example only where all are doubted."""
    order = easiest[np.argsort(families.of_item[easiest], kind="stable")]
    members = np.split(order, np.cumsum(families.counts.items)[:-1])
    suspect = failures.table.select("item", "published", "suspect").filter("published", "suspect")["item"]
    suspects = np.bincount(families.of_item[suspect.to_numpy()], minlength=len(members))
    ids, level = failures.items["item_id"], failures.items["level"].cast(pl.Float64).to_numpy()
    finishers, pass_rates = outcomes.finishers, outcomes.pass_rates
    flaws = 4 * (finishers == 0) + 2 * doubted + (2 * finishers < len(outcomes.attempts))

    def fittest(items: Counts) -> Counts:
        """Those that can stand for the rest: finished, in no doubt and common, as far as any are."""
        return items.compress(flaws[items] == flaws[items].min())

    def example(item: int) -> Example:
        attempts, passes = outcomes.attempts[:, item], outcomes.passes[:, item]
        return Example(
            item=int(item),
            item_id=ids[int(item)],
            level=None if np.isnan(level[item]) else int(level[item]),
            models=int(finishers[item]),
            passed=int(((passes == attempts) & (attempts > 0)).sum()),
            mixed=bool(((passes > 0) & (passes < attempts)).any()),
            pass_rate=number(pass_rates[item]),
            doubted=bool(doubted[item]),
        )

    def examples(family: int) -> FamilyExamples:
        items, ran = members[family], families.counts.cases[:, family]
        rate, thorough = np.round(ratio(families.counts.failed[:, family], ran), 12), 2 * ran >= len(items)
        highest = rate[thorough].max(initial=0)
        worst = thorough & (rate == highest)
        its_levels, fit = level[items], fittest(items)
        every = np.unique(its_levels[~np.isnan(its_levels)])
        levels = every[np.linspace(0, len(every) - 1, min(len(every), MOST_EXAMPLES)).round().astype(int)]
        groups = [items[its_levels == step] for step in levels]
        cases, failed = np.zeros((2, len(ran), len(levels)))
        for at, group in enumerate(groups):
            attempts, passes = outcomes.attempts[:, group], outcomes.passes[:, group]
            cases[:, at] = np.count_nonzero(attempts, axis=1)
            failed[:, at] = ((attempts - passes) / np.maximum(attempts, 1)).sum(axis=1)
        return FamilyExamples(
            weakest_first=np.lexsort((-rate, ~thorough)),
            weakest=tuple(np.flatnonzero(worst).tolist()) if worst.sum() < thorough.sum() else (),
            others_fail_more=bool((rate[~thorough] >= highest).any()),
            easiest=example(fit[0]) if finishers[fit[0]] else None,
            as_easy=int((pass_rates[fit[1:]] == pass_rates[fit[0]]).sum()),
            typical=tuple(example(group[(len(group) - 1) // 2]) for group in map(fittest, groups)),
            levels=tuple(int(step) for step in levels),
            all_levels=len(every),
            unlevelled_items=int(np.isnan(its_levels).sum()),
            suspect=int(suspects[family]),
            doubted_items=int(doubted[items].sum()),
            cases=cases.astype(np.int64),
            rates=np.round(ratio(failed, cases), 12),
            level_items=np.array([np.count_nonzero(finishers[group]) for group in groups], np.int64),
            level_rates=np.round(ratio(failed.sum(axis=0), cases.sum(axis=0)), 12),
        )

    return {family: examples(family) for family in sorted(families.most_failed_first[:MOST_FAMILIES])}
