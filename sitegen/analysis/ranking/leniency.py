"""Strict against lenient grading."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from sitegen.analysis.arrays import PRIVATE, share
from sitegen.analysis.failures.candidates import Failure, Failures
from sitegen.analysis.failures.clusters import Families
from sitegen.analysis.ranking.leaderboard import Estimate, Leaderboard
from sitegen.answers.summary import TextSummary
from sitegen.config.measure import Measure
from sitegen.results.schema import MAIN
from sitegen.results.table import Results


@dataclass(frozen=True)
class Shift:
    """Counts are of finished main attempts."""

    model: str
    ranked: bool
    strict_score: float | None
    lenient_score: float | None
    strict_rank: int | None
    lenient_rank: int | None
    failures: int
    forgiven: int
    reversed: int
    strict_pass_rate: float | None
    lenient_pass_rate: float | None
    strict: Estimate = field(metadata=PRIVATE)  # in the measure that the ranks follow
    lenient: Estimate = field(metadata=PRIVATE)


@dataclass(frozen=True)
class Leniency:
    automatic: bool  # the rule is sitegen's check for right answers in another form, and not the benchmark's
    measure: Measure  # what the ranks follow
    shifts: tuple[Shift, ...]  # in the order of the strict board
    failures: int
    forgiven: int
    forgiven_share: float | None
    reversed: int
    forgiven_by_family: dict[str, int]  # most first
    forgiven_by_form: dict[str, int]  # most first; only if automatic
    unexamined: int  # failures that the automatic check could not read
    strict_only: tuple[str, ...]  # models that have no lenient verdict, and so keep their strict ones
    leaders_change: bool
    moved: tuple[str, ...]  # models whose rank differs
    example: Failure | None

    @property
    def forgives_most(self) -> bool:
        return 2 * self.forgiven > self.failures


def lenient_verdict(results: Results, summary: TextSummary) -> pl.Expr | None:
    """The benchmark's own. Without one, if there are answers to read, a right one passes in any form."""
    if results.has_lenient:
        return pl.col("passed_lenient")
    failed = summary.failed.select("row", "phase", "form", "compared").filter(phase=MAIN)
    if not failed["compared"].any():
        return None
    return pl.col("passed") | pl.col("row").is_in(failed.drop_nulls("form")["row"].implode())


def compare_gradings(
    results: Results,
    summary: TextSummary,
    passed_leniently: pl.Expr,
    strict: Leaderboard,
    lenient: Leaderboard,
    failures: Failures,
    families: Families,
) -> Leniency:
    automatic = not results.has_lenient
    graded = (pl.col("phase") == MAIN) & pl.col("finished")
    passed = pl.col("passed")
    flags = results.verdicts.select(
        "model",
        failures=graded & ~passed,
        forgiven=graded & ~passed & passed_leniently,
        reversed=graded & passed & ~passed_leniently,
    )
    counts = flags.group_by("model").sum().rows_by_key("model", named=True, unique=True)
    totals = flags.drop("model").sum().row(0, named=True)
    other = {standing.model: standing for standing in lenient.standings}
    shifts = tuple(
        Shift(
            model=standing.model,
            ranked=standing.ranked,
            strict_score=standing.score,
            lenient_score=other[standing.model].score,
            strict_rank=standing.rank,
            lenient_rank=other[standing.model].rank,
            **counts[results.models.index(standing.model)],
            strict_pass_rate=standing.pass_rate,
            lenient_pass_rate=other[standing.model].pass_rate,
            strict=standing.result,
            lenient=other[standing.model].result,
        )
        for standing in strict.standings
    )
    by_family = np.bincount(families.of_item[results.verdicts["item"].filter(flags["forgiven"])], minlength=1)
    most_first = np.argsort(-by_family, kind="stable").tolist()
    checked = summary.failed.select("phase", "form", "compared").filter(automatic, phase=MAIN)
    by_form = checked.drop_nulls("form").group_by("form").len().sort("len", "form", descending=[True, False])
    return Leniency(
        automatic=automatic,
        measure=strict.measure,
        shifts=shifts,
        **totals,
        forgiven_share=share(totals["forgiven"], totals["failures"]),
        forgiven_by_family={families.names[at]: int(by_family[at]) for at in most_first if by_family[at]},
        forgiven_by_form=dict(by_form.rows()),
        unexamined=checked.filter(~pl.col("compared"), pl.col("form").is_null()).height,
        strict_only=() if automatic else results.strict_only,
        leaders_change=set(strict.leaders) != set(lenient.leaders),
        moved=tuple(shift.model for shift in shifts if shift.strict_rank != shift.lenient_rank),
        example=_example(results, failures, shifts, by_form["form"].to_list()),
    )


def _example(
    results: Results, failures: Failures, shifts: tuple[Shift, ...], forms: list[str]
) -> Failure | None:
    """Of the model that gains most: if possible in the commonest form, marked, confirmed and not its card."""
    public = results.public_items.to_numpy()
    for shift in sorted(shifts, key=lambda shift: -shift.forgiven):
        forgiven = failures.of(results.models.index(shift.model))
        forgiven = forgiven.with_row_index("depth").filter(pl.col("forgiven") | pl.col("form").is_in(forms))
        forgiven = forgiven.filter(public[forgiven["item"].to_numpy()])
        if forgiven.height:
            rarer_form = ~pl.col("form").is_in(forms[:1]).fill_null(False)
            drawbacks = (rarer_form, ~pl.col("highlighted"), "status", pl.col("depth") == 0)
            return failures.describe(forgiven.sort(drawbacks, maintain_order=True).head(1))[0]
        if not shift.forgiven:
            break
    return None
