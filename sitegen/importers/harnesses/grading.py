"""Handing the runs on to be graded. A task's scale is known only when all its runs are."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from sitegen.errors import SitegenError, listed
from sitegen.importers.harnesses.competitors import settle_competitors
from sitegen.importers.harnesses.families import settle_families
from sitegen.importers.harnesses.items import pair_items, pair_with_stored
from sitegen.importers.harnesses.metrics import LENIENT_SCORE
from sitegen.importers.harnesses.run import Run, by_task
from sitegen.importers.job import Job
from sitegen.importers.to_results import Rows, keep
from sitegen.results.metadata import Choice, Subject
from sitegen.support.progress import Advance

_VERDICT_OF = {"score": "passed", LENIENT_SCORE: "passed_lenient"}
_SETTING_OF: dict[str, Subject] = {"score": "metric", LENIENT_SCORE: "lenient"}


def keep_runs(runs: Sequence[Run], job: Job, advance: Advance) -> None:
    pair_items(runs, job)
    pair_with_stored(runs, job)
    kept = _gradable(settle_competitors(runs, job), job)
    settle_families(kept, job)
    advance(sum(run.rows for run in runs) - sum(run.rows for run in kept))
    harnesses = Counter(group[0].task for group in by_task(kept))
    for group in by_task(kept):
        if task := group[0].task:
            if harnesses[task] > 1:
                job.warn(task, "comes from several harnesses, whose ids differ, so its items are kept apart.")
            if len(metrics := {run.metrics["score"].name for run in group if "score" in run.metrics}) > 1:
                said = f"its runs are graded by different metrics, {listed(sorted(metrics))}."
                job.warn(task, f"{said} --metric chooses one, where they all have it.")
        for run in group:
            keep(_rows(run), run.job)
            advance(run.rows)


def _gradable(runs: Sequence[Run], job: Job) -> list[Run]:
    """Without the tasks whose scores are no verdicts. If that is all of them, it is an error."""
    kept, refusals = [], []
    for group in by_task(runs):
        _add_scales(group)
        if refusal := next(filter(None, map(_refusal, group)), None):
            refusals.append(refusal)
            job.warn(group[0].subject, f"skipped: {refusal.cause} {refusal.fix}")
        else:
            kept += group
    if refusals and not kept:
        raise refusals[0]
    return kept


def _refusal(run: Run) -> SitegenError | None:
    decisive = run.metrics.get("score")
    return run.refusal or (decisive.refusal(run.job.threshold, run.file) if decisive else None)


def _add_scales(group: Sequence[Run]) -> None:
    """The distinct scores that each metric gave in the runs of a task."""
    uses = defaultdict(list)
    for run in group:
        for column, metric in run.metrics.items():
            uses[metric.name].append((run, column))
    for columns in uses.values():
        scores = pl.concat(run.table.select(score=column) for run, column in columns)
        scale = scores.drop_nulls().unique().collect()["score"]
        for run, column in columns:
            run.metrics[column] = replace(run.metrics[column], scale=scale)


def _rows(run: Run) -> Rows:
    facts, metrics = run.facts(), {}
    for column, metric in run.metrics.items():
        rule = f"{metric.name} ≤ {run.job.threshold:g}" if metric.falling else metric.name
        facts = facts.choosing(Choice(_SETTING_OF[column], rule, run.metric_guessed and column == "score"))
        metrics[_VERDICT_OF[column]] = column, metric
    origins = [file.path for file in run.origins]
    return Rows(run.table_for_many_queries(), str(run.file), origins, facts, metrics)
