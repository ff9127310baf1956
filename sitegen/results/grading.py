"""From a score to a verdict. The pass threshold is applied here and nowhere else."""

import re
from dataclasses import dataclass, replace
from typing import cast

import polars as pl

from sitegen.config import CONFIG_NAME
from sitegen.errors import SitegenError, quoted
from sitegen.results.metadata import THRESHOLD, Choice, FileFacts
from sitegen.support.notices import Notice

_CHANGE = "--pass-threshold changes that."
_SENTINELS = (-1, -99, -100, -999, -9999, 999, 9999)
_LOWER_IS_BETTER = re.compile(
    r"(?<![a-z])(wer|cer|mer|ter|mae|r?mse|loss|error.?rate|edit.?distance|toxic_frac|brier|perplexity)(?![a-z])"
)


@dataclass(frozen=True, eq=False)
class Metric:
    """What a column of scores measures."""

    name: str
    falling: bool = False  # lower is better
    scale: pl.Series | None = None  # in a harness's logs, its scores in all the runs of the task
    penalties: bool = True  # beside only 0 and 1, a -1 may be a failure

    def refusal(self, threshold: float, file: object) -> SitegenError | None:
        """An error rate has no natural pass mark, and one above all its scores is meant for another task."""
        for_another = self.scale is not None and threshold > 1 and (self.scale < threshold).all()
        if not self.falling or not (threshold == 1 or for_another):
            return None
        cause = f"lower is better for {quoted(self.name)}, so its scores are no verdicts."
        fix = "Give the highest score that passes, as in --pass-threshold 0.1."
        return SitegenError(cause, fix=fix, file=file)


@dataclass(frozen=True)
class Graded:
    verdicts: pl.Series  # null where there is no score, or a sentinel
    choices: tuple[Choice, ...] = ()
    notices: tuple[Notice, ...] = ()


def grade(
    scores: pl.Series, metric: Metric, threshold: float, file: object, *, stored: bool = False
) -> Graded:
    """Scores that sitegen has `stored` are doubted, but never refused."""
    if refusal := metric.refusal(threshold, file):
        raise refusal
    what, scale = quoted(metric.name), scores if metric.scale is None else metric.scale
    choices, notices = list[Choice](), list[Notice]()
    # A -1 or 999 outside a scale of marks means no mark.
    outside = scale.filter((scale < 0) | (scale > 100)).unique().sort()
    if len(outside) and outside.is_in(list(map(float, _SENTINELS))).all():
        named = ", ".join(f"{value:g}" for value in outside)
        if metric.penalties and scale.is_in([-1.0, 0.0, 1.0]).all():
            choices.append(Choice("failing", named, guessed=True))
            reading = "failures. If they mark errors, score those again."
        else:
            choices.append(Choice("ungraded", named, guessed=True))
            reading, scores = "a grader's mark for no grade.", scores.replace(outside.to_list(), None)
        notices.append(Notice(f"{what} has scores of {named}, which are read as {reading}", warning=True))
    if metric.falling:
        said = f"lower is better for {what}, so a score of {threshold:g} or less passes. {_CHANGE}"
        return Graded(scores <= threshold, tuple(choices), (*notices, Notice(said)))
    if metric.scale is not None and (unfit := _unfit(metric.scale, threshold)):
        notices.append(
            Notice(f"{what} {unfit}, so 1 passes here, and not the threshold of {threshold:g}.", True)
        )
        threshold = 1
    graded = _rising(scores, threshold, what, file, stored=stored)
    return replace(graded, choices=(*choices, *graded.choices), notices=(*notices, *graded.notices))


def _unfit(scale: pl.Series, threshold: float) -> str:
    """Why the threshold must be for another task in the folder."""
    if threshold > 1 and not (scale > 1).any():
        return "has no score above 1"
    return "is only ever 0 or 1" if threshold <= 0 and scale.is_in([0.0, 1.0]).all() else ""


def _rising(scores: pl.Series, threshold: float, what: str, file: object, *, stored: bool) -> Graded:
    verdicts, given = scores >= threshold, scores.drop_nulls()
    if given.is_empty():
        return Graded(verdicts)
    highest, mean = cast(float, given.max()), cast(float, given.mean())
    partial = cast(float, (~given.is_in([0.0, 1.0])).mean())
    if threshold == 1 and highest <= 1 and not partial:  # verdicts, written as numbers
        return Graded(verdicts)
    rule = f"a score of {threshold:g} or more passes. {_CHANGE}"
    if threshold == 1 and highest > 1:
        cause = f"{what} has scores up to {highest:g} that average {mean:.4g}, so it needs a pass threshold."
        fix = f"Give the lowest score that passes, as in --pass-threshold {highest:g}, "
        fix += f"or set pass_threshold in {CONFIG_NAME}."
        if not stored:
            raise SitegenError(cause, fix=fix, file=file)
        notice = Notice(f"{cause} {fix}", warning=True)
    elif threshold > max(highest, 1):
        scale = " A percentage is read as a share, so 80% is 0.8." if highest <= 1 and partial else ""
        notice = Notice(f"no score is above {highest:g}, and only {rule}{scale}", warning=True)
    elif 0 < threshold < 1 < cast(float, given.median()):
        notice = Notice(f"most scores are above 1, up to {highest:g}, yet {rule}", warning=True)
    else:
        notice = Notice(rule)
    choice = Choice(THRESHOLD, f"{threshold:.15g}", guessed=notice.warning and threshold == 1)
    return Graded(verdicts, (choice,), (notice,))


def lower_is_better(name: str) -> bool:
    """By a metric's name, where the source does not record its direction."""
    return bool(_LOWER_IS_BETTER.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def unused_threshold(threshold: float, facts: FileFacts, *, stored: bool) -> list[Notice]:
    """For rows that come with their verdicts."""
    if threshold == 1:
        return []
    if not stored:
        return [Notice("has verdicts, so the pass threshold does not apply. --metric chooses a score.")]
    return [
        Notice(
            f"was graded at {choice.value} when it was stored, so the pass threshold of {threshold:g} does "
            "not apply. To grade it afresh, import it again with --replace.",
            warning=True,
        )
        for choice in facts.choices
        if choice.setting == THRESHOLD and threshold != float(choice.value)
    ]
