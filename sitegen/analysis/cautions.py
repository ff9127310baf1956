"""What in the data weakens a figure."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from sitegen.analysis.arrays import PRIVATE, Flags, share
from sitegen.analysis.failures.candidates import Failures
from sitegen.analysis.outcomes import Outcomes
from sitegen.analysis.runs import main_runs
from sitegen.answers.summary import TextSummary
from sitegen.results.table import Results

MANY_UNFINISHED = 0.05
UNGRADED = "ungraded"  # stands for a finish reason where the row stopped normally but has no verdict


@dataclass(frozen=True)
class Unfinished:
    """A model's main attempts that did not finish."""

    model: str
    count: int
    attempts: int
    share: float
    reasons: dict[str, int]  # most first
    many: bool


@dataclass(frozen=True)
class RepeatedPrompts:
    """A family, or one level of it, whose ids outnumber its prompts. `groups` share a prompt each."""

    family: str
    level: int | None  # None where the ids of a group differ in level, or have none
    ids: int
    prompts: int
    groups: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Cautions:
    unfinished: tuple[Unfinished, ...]  # the largest share first
    differing_prompts: dict[str, tuple[str, ...]]  # by family, the ids that stand for more than one prompt
    differing_keys: dict[str, tuple[str, ...]]  # the same, for one prompt and several expected answers
    repeated_prompts: tuple[RepeatedPrompts, ...]  # the most redundant first
    attempts_per_failure: dict[str, float]  # by model; empty when they are near enough to equal
    blank_failures: dict[str, int]  # by model, failed attempts with an empty response
    request_errors: dict[str, int]  # the same, where the response is a provider's error
    cut_off_reasoning: dict[str, int]  # the same, where it ends inside its reasoning
    differing_key_ids: int
    differing_ids: int
    differing_templates: bool  # most prompts differ, and no expected answer does
    repeated_ids: int
    repeated_distinct: int
    unjudged_attempts: int  # failed ones that were not examined for another form, because of the limit
    # By item. A chat template around one question varies its prompt, and casts no doubt on the question.
    varied_prompts: Flags = field(metadata=PRIVATE, compare=False)
    doubted_questions: Flags = field(metadata=PRIVATE, compare=False)


def find_cautions(results: Results, outcomes: Outcomes, summary: TextSummary, failures: Failures) -> Cautions:
    items = results.items.hstack(results.questions)
    repeated = items.filter(pl.col("prompt").is_not_null() & pl.col("prompt").is_duplicated())
    return Cautions(
        unfinished=_unfinished(results, outcomes),
        differing_prompts=_ids_by_family(items.filter("prompt_differs")),
        differing_keys=_ids_by_family(items.filter("key_differs")),
        differing_key_ids=int(items["key_differs"].sum()),
        blank_failures=_by_model(results, summary.failed.filter(kind="empty")),
        request_errors=_by_model(results, summary.failed.filter(kind="request_error")),
        cut_off_reasoning=_by_model(results, summary.failed.filter("cut_off")),
        repeated_prompts=_repeated_prompts(repeated, items),
        attempts_per_failure=_unequal_attempts(failures),
        differing_ids=int(items["prompt_differs"].sum()),
        differing_templates=items["prompt_differs"].any()
        and not (items["prompt_differs"] & items["question_differs"]).any(),
        repeated_ids=repeated.height,
        repeated_distinct=repeated["prompt"].n_unique(),
        unjudged_attempts=summary.unjudged,
        varied_prompts=items["prompt_varies"].to_numpy(),
        doubted_questions=items["question_differs"].to_numpy(),
    )


def _by_model(results: Results, attempts: pl.DataFrame) -> dict[str, int]:
    counts = attempts["model"].value_counts()
    most_first = counts.sort("count", "model", descending=[True, False])
    return {results.models[model]: count for model, count in most_first.iter_rows()}


def _ids_by_family(items: pl.DataFrame) -> dict[str, tuple[str, ...]]:
    grouped = items.group_by("family").agg(pl.col("item_id").sort()).sort("family")
    return {family: tuple(ids) for family, ids in grouped.iter_rows()}


def _unfinished(results: Results, outcomes: Outcomes) -> tuple[Unfinished, ...]:
    reason = pl.col("finish_reason").cast(pl.String)
    named = pl.when(~reason.is_in(results.normal_stops)).then(reason).fill_null(UNGRADED)
    counted = main_runs(results).filter(~pl.col("finished")).group_by("model", reason=named).len().collect()
    counted = counted.sort("model", "len", "reason", descending=[False, True, False])
    found = []
    for model, rows in counted.rows_by_key("model").items():
        count = sum(number for _, number in rows)
        attempts = count + int(outcomes.attempts[model].sum(dtype=np.int64))
        part = share(count, attempts) or 0.0
        many = part >= MANY_UNFINISHED
        found.append(Unfinished(results.models[model], count, attempts, part, dict(rows), many))
    return tuple(sorted(found, key=lambda entry: -entry.share))


def _repeated_prompts(repeated: pl.DataFrame, items: pl.DataFrame) -> tuple[RepeatedPrompts, ...]:
    """A group that spans families is listed under that of its first id."""
    level = pl.col("level")
    groups = repeated.group_by("prompt", maintain_order=True).agg(
        pl.col("family").first(), pl.when(level.n_unique() == 1).then(level.first()), "item_id"
    )
    alone = items.filter(pl.col("prompt").is_not_null() & pl.col("prompt").is_unique())
    unrepeated: Counter[tuple[str, int | None]] = Counter()
    for family, its_level, count in alone.group_by("family", "level").len().iter_rows():
        unrepeated.update(dict.fromkeys({(family, its_level), (family, None)}, count))
    found = []
    for (family, its_level), rows in groups.group_by("family", "level", maintain_order=True):
        ids, others = tuple(map(tuple, rows["item_id"].to_list())), unrepeated[family, its_level]
        found.append(RepeatedPrompts(family, its_level, sum(map(len, ids)) + others, len(ids) + others, ids))
    return tuple(sorted(found, key=lambda entry: (entry.prompts / entry.ids, -entry.ids)))


def _unequal_attempts(failures: Failures) -> dict[str, float]:
    """More attempts give a failure more chances to be found and confirmed."""
    counted = failures.table.group_by("model").agg(pl.mean("replays")).sort("model")
    means = {failures.models[model]: round(1 + replays, 6) for model, replays in counted.iter_rows()}
    return means if means and max(means.values()) - min(means.values()) >= 0.5 else {}
