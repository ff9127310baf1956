"""How each model did on each item, as a number that stands for a description of it."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Counts
from sitegen.analysis.failures.candidates import BANDS, Failure
from sitegen.answers.kinds import KINDS
from sitegen.render.distinct_rows import OF_OTHERS, number_rows, worded
from sitegen.render.explorer.attempts import LONGEST_REASON
from sitegen.render.report_part import ReportPart
from sitegen.results.schema import MAIN

Kind = dict[str, Any]

# The columns of the failures that a failure's description does not depend on.
_UNDESCRIBED = ("^(model|item|row|others.*)$", "depth_rank", "tier", "band", "well_covered", "close_call")


class Cells(NamedTuple):
    kinds: list[Kind]
    codes: Counts  # positions in `kinds`, a row per model and a column per item
    others: list[str]  # as in "5 of 5 other models passed"
    failures: pl.DataFrame  # in the report's order: model, item, band, and positions `kind` and `others`


def word_cells(site: ReportPart) -> Cells:
    outcomes, failures = site.report.outcomes, site.report.failures
    table, unfinished = failures.table, _unfinished(site)
    at = table["model"].to_numpy(), table["item"].to_numpy()
    cut = unfinished["model"].to_numpy(), unfinished["item"].to_numpy()

    # A cell with nothing but passes has the number of its attempts for a code.
    kinds = [_unfailed(site, attempts) for attempts in range(int(outcomes.attempts.max()) + 1)]

    unfinished = unfinished.select("lost", "reason", attempts=outcomes.attempts[cut])
    cut_codes, firsts = number_rows(unfinished, len(kinds))
    kinds += [_unfailed(site, **row) for row in unfinished[firsts].iter_rows(named=True)]

    lost = np.zeros(outcomes.attempts.shape, np.min_scalar_type(unfinished["lost"].to_numpy().max(initial=0)))
    lost[cut] = unfinished["lost"].to_numpy()
    counts = pl.DataFrame(
        {"attempts": outcomes.attempts[at], "passes": outcomes.passes[at], "lost": lost[at]}
    )
    failed_codes, firsts = number_rows(table.drop(_UNDESCRIBED).hstack(counts), len(kinds))
    examples = zip(failures.describe(table[firsts]), counts[firsts].iter_rows(), strict=True)
    kinds += [_failed(site, failure, *counted) for failure, counted in examples]

    codes = outcomes.attempts.astype(np.min_scalar_type(len(kinds)))
    codes[cut] = cut_codes
    codes[at] = failed_codes
    phrases, others = worded(failures, site.phrases.others, *OF_OTHERS)
    band = pl.col("band").fill_null(len(BANDS))
    listed = table.select("model", "item", band, kind=failed_codes.astype(codes.dtype), others=others)
    return Cells(kinds, codes, phrases.to_list(), listed)


def _unfinished(site: ReportPart) -> pl.DataFrame:
    """Per cell, how many main attempts did not finish, and why the first did not."""
    reason = pl.col("finish_reason").cast(pl.String)
    return (
        site.report.verdicts.select("model", "item", "finish_reason", "finished", "phase")
        .filter(~pl.col("finished"), phase=MAIN)
        .group_by("model", "item", maintain_order=True)
        .agg(pl.col("finish_reason").first(), lost=pl.len())
        .with_columns(reason=pl.when(~reason.is_in(site.report.inputs.normal_stops)).then(reason))
    )


def _unfailed(site: ReportPart, attempts: int, lost: int = 0, reason: str | None = None) -> Kind:
    say = site.messages.text
    outcome = "passed" if attempts else "unfinished" if lost else "absent"
    evidence = [say("explorer.passed_attempts", n=attempts)] if attempts > 1 else []
    if lost and attempts:
        evidence.append(say("explorer.more_unfinished", n=lost))
    elif reason:
        evidence.append(say("explorer.stopped", reason=site.phrases.finish_reason(reason[:LONGEST_REASON])))
    elif lost:
        evidence.append(say("term.ungraded"))
    return {"outcome": outcome, "attempts": attempts, "passes": attempts, "evidence": evidence, "doubts": []}


def _failed(site: ReportPart, failure: Failure, attempts: int, passes: int, lost: int) -> Kind:
    phrases, unfinished = (
        site.phrases,
        [site.messages.text("explorer.more_unfinished", n=lost)] if lost else [],
    )
    return {
        "outcome": "mixed" if passes else "failed",
        "attempts": attempts,
        "passes": passes,
        "evidence": [phrases.replays(failure), *unfinished],
        "doubts": list(phrases.doubts(failure)),
        "status": failure.status,
        "statusName": phrases.status(failure),
        "kind": KINDS.index(failure.kind),
        "solo": failure.solo,
        "contested": failure.contested,
        "red": failure.red,
        "unanswered": failure.kind == "no_answer",
        "kindName": (failure.kind != "wrong" or bool(failure.lacks)) and phrases.kind(failure),
        "replays": failure.replays,
        "replayFailures": failure.replay_failures,
    }
