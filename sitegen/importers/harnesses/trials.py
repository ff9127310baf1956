"""Numbering an agent's trials of each task, on from those that are stored. Leaderboards pool them too."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from sitegen.importers.harnesses.run import Run
from sitegen.importers.job import Job
from sitegen.importers.values import fingerprint


def number_trials(runs: Sequence[Run], job: Job) -> list[Run]:
    """Of one harness. Returns the runs that have rows left."""
    if not any(run.stated.get("pooled") for run in runs):
        return list(runs)
    pairs = (pair for facts, _ in job.stored(runs[0].harness) for pair in (facts.trials or {}).items())
    stored = dict(sorted(pairs, key=lambda pair: len(pair[1])))  # the longest is the latest
    trials = defaultdict(list, {key: list(marks) for key, marks in stored.items()})
    owners: dict[str, dict[str, Run]] = defaultdict(dict)
    stored_marks = {mark for marks in stored.values() for mark in marks}
    row_key = pl.concat_str("model", "item_id", "trial", separator="\n")
    for run in runs:
        attempts = {}
        rows = run.table.select(row_key.alias("row"), "model", "item_id", "trial").collect()
        again = stored_marks.issuperset(rows["trial"]) and not (job.settings.model or job.reruns)
        for row, handle, item, mark in rows.rows():
            name = run.competitors[handle][0]
            key = fingerprint([handle, run.task, item.removeprefix(run.prefix), job.settings.model])
            # As when a regrade, which lacks most settings, comes after its trials.
            if again and mark not in trials[key] and name in job.stored_models():
                job.warn(name, "has these trials stored already. To replace the run, add --replace.")
                continue
            if owners[key].setdefault(mark, run) is not run:
                job.note(run.file, "has trials that another run has too. They count once.")
                run.rows -= 1
                continue
            run.trials[key] = trials[key]
            if mark not in trials[key]:
                trials[key].append(mark)
                if key in stored and not job.reruns:
                    job.warn(name, "is stored from another run. These trials are added as further attempts.")
            if len(set(owners[key].values())) > 1:
                job.note(name, "has several runs with the same settings. Each whole run adds its attempts.")
            attempts[row] = trials[key].index(mark)
        run.time = ""
        run.revise(attempt=row_key.replace_strict(attempts, default=None, return_dtype=pl.Int64))
        run.table = run.table.drop_nulls("attempt")
    return [run for run in runs if run.rows]
