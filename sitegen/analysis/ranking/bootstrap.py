"""Resampling: each weighing's scores in every draw. All its models get the same draws."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from sitegen.analysis.arrays import Counts, Floats, on_grid, ratio
from sitegen.analysis.ranking.mean_scores import MeanScores
from sitegen.analysis.ranking.weighing import Weighing
from sitegen.support.progress import Advance, Progress, silent

# With more items, a sum over a draw is as good as normal, and is drawn as that.
MOST_DRAWN_ITEMS = 20_000

_BLOCK_ITEMS = 2048
_BATCH_CELLS = 16_384  # counted at once, which fits the processor's cache and 16 bits
_BATCH_DRAWS = 500  # multiplied at once, which bounds the memory that they take as floats

Draws = dict[Weighing, Floats]  # a row per draw, a column per model; NaN where a model has no score


def resample_items(
    wanted: Mapping[Weighing, Counts], resamples: int, seed: int, progress: Progress = silent
) -> Draws:
    """`wanted` names the models to resample under each weighing. The others score infinity in every draw."""
    n_models, n_items = next(iter(wanted)).outcomes.attempts.shape
    draws = {weighing: np.full((resamples, n_models), np.inf) for weighing in wanted}
    with progress("Resampling", n_items, "item") as advance:
        draw = _drawn if n_items <= MOST_DRAWN_ITEMS else _normal
        for weighing, scores in zip(wanted, draw(wanted, resamples, seed, advance), strict=True):
            models = wanted[weighing]
            if isinstance(weighing.outcomes, MeanScores):
                # Verdicts often tie in a draw, which makes up for narrow draws. Scores do not, so without
                # this a model would beat its equal on 20 items in 7% of runs.
                scores = widened(scores, np.count_nonzero(weighing.outcomes.finished[models], axis=1))
            draws[weighing][:, models] = scores
    return draws


def resample_groups(weighings: Collection[Weighing], group: Counts, resamples: int, seed: int) -> Draws:
    """The same with whole groups of items drawn; `group` numbers each item's group from 0."""
    n_groups = int(group.max()) + 1
    largest = n_groups * int(np.bincount(group).max())
    draws = {}
    for weighing in weighings:
        models = range(len(weighing.outcomes.attempts))
        by_model = [
            [np.bincount(group, part, n_groups) for part in weighing.terms(model)] for model in models
        ]
        terms = on_grid(np.concatenate(np.swapaxes(by_model, 0, 1)), 52 - largest.bit_length())
        sums = np.zeros((len(terms), resamples))
        for block, counts in _draw_counts(n_groups, resamples, seed):
            _add_products(sums, terms[:, block], counts)
        draws[weighing] = _scores(sums)
    return draws


def widened(draws: Floats, items: Counts) -> Floats:
    """Draws of a mean of n items are narrower than Student's t says, by about 1.7 / (n - 2)."""
    centre = ratio(np.nansum(draws, axis=0), np.isfinite(draws).sum(axis=0))
    wider: Floats = np.clip(draws + (draws - centre) * 1.7 / np.maximum(items - 2, 1), 0, 1)
    return wider


def _drawn(
    wanted: Mapping[Weighing, Counts], resamples: int, seed: int, advance: Advance
) -> Iterator[Floats]:
    """How often each item is drawn, times each item's terms: a matrix product, a block of items at a time."""
    n_items = next(iter(wanted)).outcomes.attempts.shape[1]
    bits = 52 - n_items.bit_length()  # so that the sums are exact, whatever the linear algebra library does
    ends = np.cumsum([2 * len(models) for models in wanted.values()])
    sums = np.zeros((ends[-1], resamples))
    for block, counts in _draw_counts(n_items, resamples, seed):
        terms = [part for weighing, models in wanted.items() for part in weighing.terms(models, block)]
        _add_products(sums, on_grid(np.concatenate(terms), bits), counts)
        advance(counts.shape[1])
    return map(_scores, np.split(sums, ends[:-1]))


def _normal(
    wanted: Mapping[Weighing, Counts], resamples: int, seed: int, advance: Advance
) -> Iterator[Floats]:
    """Scores with the means and covariances that draws of the items would give them."""
    n_items = next(iter(wanted)).outcomes.attempts.shape[1]
    bits = (52 - n_items.bit_length()) // 2  # of each factor, so that the sums of their products are exact
    for weighing, models in wanted.items():
        totals = np.array([[part.sum() for part in weighing.terms(model)] for model in models]).reshape(-1, 2)
        score, products = ratio(totals[:, 0], totals[:, 1]), np.zeros((len(models), len(models)))
        for start in range(0, n_items, _BLOCK_ITEMS):
            failures, weights = weighing.terms(models, slice(start, start + _BLOCK_ITEMS))
            residuals = on_grid(failures - np.nan_to_num(score)[:, None] * weights, bits)
            products += residuals @ residuals.T
        variances, axes = np.linalg.eigh(products)
        # The symmetric root is unique, so that equal models get equal draws.
        root = (axes * np.sqrt(variances.clip(0))) @ axes.T
        noise = np.random.default_rng(seed).standard_normal((resamples, len(models)))
        yield (score + ratio(noise @ root, totals[:, 1])).clip(0, 1).round(12)
        advance(n_items // len(wanted))


def _draw_counts(n: int, resamples: int, seed: int) -> Iterator[tuple[slice, Counts]]:
    """n draws with replacement, dealt first among the blocks and then within each, which is the same law."""
    # Each width is a power of two, so that random bits are a uniform pick as they come.
    rest = [1 << bit for bit in reversed(range(_BLOCK_ITEMS.bit_length())) if n % _BLOCK_ITEMS >> bit & 1]
    widths = [_BLOCK_ITEMS] * (n // _BLOCK_ITEMS) + rest
    random = np.random.default_rng(seed)
    dealt = random.multinomial(n, np.divide(widths, n), size=resamples)
    start = 0
    for width, sizes in zip(widths, dealt.T, strict=True):
        counts, step = np.empty((resamples, width), np.uint8), _BATCH_CELLS // width
        for first in range(0, resamples, step):
            batch = sizes[first : first + step]
            picks = np.arange(0, len(batch) * width, width, dtype=np.uint16).repeat(batch)
            bits = random.bit_generator.random_raw(len(picks) // 4 + 1).astype("<u8", copy=False).view("<u2")
            picks |= bits[: len(picks)] & (width - 1)
            counts[first : first + step] = np.bincount(picks, minlength=len(batch) * width).reshape(-1, width)
        yield slice(start, start + width), counts
        start += width


def _add_products(sums: Floats, terms: Floats, counts: Counts) -> None:
    """`sums` has a row for each row of `terms`, and a column per draw."""
    # A block's sums of zeros and ones are exact in single precision too, which takes half the time.
    binary = ((terms == 0) | (terms == 1)).all(axis=1)
    for rows, kind in ((binary, np.float32), (~binary, np.float64)):
        chosen = terms[rows].astype(kind, copy=False)
        for draws in (slice(at, at + _BATCH_DRAWS) for at in range(0, len(counts), _BATCH_DRAWS)):
            sums[rows, draws] += chosen @ counts[draws].astype(kind).T


def _scores(sums: Floats) -> Floats:
    failures, weights = np.split(sums, 2)
    return ratio(failures.T, weights.T)
