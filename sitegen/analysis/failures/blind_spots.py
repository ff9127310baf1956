"""The families that a model fails more than a model of its strength would."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Flags, Floats, ratio
from sitegen.analysis.failures.candidates import Failures
from sitegen.analysis.failures.clusters import Families
from sitegen.analysis.logistic import fit_curves, sigmoid
from sitegen.analysis.outcomes import Outcomes

_FEWEST_MODELS, _FEWEST_FAMILIES = 4, 3
_FALSE_FINDINGS = 0.05  # for each model, over all its families


@dataclass(frozen=True)
class BlindSpot:
    family: str
    items: int
    failures: float  # an item that it failed in one attempt of three counts a third
    expected: float
    cause: str | None  # as `_cause` gives it; None where the failures are the model's own


@dataclass(frozen=True, eq=False)
class BlindSpots:
    """The arrays are by model and family, over the items that another model finished too."""

    items: Floats
    failed: Floats
    expected: Floats
    of: dict[str, tuple[BlindSpot, ...]]  # strongest first
    strongest: tuple[str, BlindSpot] | None  # of those without a cause


def find_blind_spots(failures: Failures, outcomes: Outcomes, families: Families) -> BlindSpots | None:
    models, names = failures.models, families.names
    if np.count_nonzero(outcomes.finished.any(axis=1)) < _FEWEST_MODELS or len(names) < _FEWEST_FAMILIES:
        return None
    sums = np.stack([_family_sums(outcomes, model, families) for model in range(len(models))], axis=2)
    items, failed, expected, variance, third_moment = sums.swapaxes(0, 1)  # each by curve, model and family
    error = np.sqrt(variance)
    strength = ratio(failed - expected - 0.5, error).round(9)
    bar = NormalDist().inv_cdf(1 - _FALSE_FINDINGS / len(names))
    # Rare failures have a longer tail than the normal curve: this is the Cornish-Fisher correction.
    bars = bar + ratio(third_moment, error**3).clip(min=0) * (bar**2 - 1) / 6
    found = np.argwhere((strength > bars).all(axis=0)).tolist()
    items, failed, expected, strength = items[0], failed[0], expected[0], strength[0]

    by_model: dict[str, tuple[BlindSpot, ...]] = dict.fromkeys(models, ())
    strongest = None
    for model, family in sorted(found, key=lambda at: -strength[at[0], at[1]]):
        at = model, family
        cause = _cause(failures, outcomes, model, families.of_item == family, expected[at])
        counts = int(items[at]), round(float(failed[at]), 6), round(float(expected[at]), 6)
        spot = BlindSpot(names[family], *counts, cause)
        by_model[models[model]] += (spot,)
        strongest = strongest or (None if cause else (models[model], spot))
    return BlindSpots(items, failed, expected, by_model, strongest)


def _family_sums(outcomes: Outcomes, model: int, families: Families) -> Floats:
    """By family: items, failures, and the mean, variance and third moment that a curve gives those.

    There are three curves. The first, which is published, knows only how the others did on each item. A few
    rivals measure that roughly, so by it alone every model has a blind spot in a hard family. The second
    knows how they did on the family too. The third is the second without the model's worst family, which
    flattens a curve until the hard families look like blind spots as well.
    """
    compared, size = outcomes.finished[model] & (outcomes.finishers > 1), len(families.names)
    if not compared.any():
        return np.zeros((3, 5, size))
    family, passed = families.of_item[compared], outcomes.shares(model)[compared]
    passes, others = outcomes.total_share[compared] - passed, outcomes.finishers[compared] - 1.0
    rate = ((np.bincount(family, passes) + 0.5) / (np.bincount(family, others) + 1))[family]
    # The more alike the items of a family are, the more its rate says of each: a beta-binomial prior.
    chance = others * rate * (1 - rate)
    unlike = ratio(((passes - others * rate) ** 2 - chance).sum(), (chance * (others - 1)).sum(), 1.0)
    trust = 1 / np.clip(unlike, 0.02, 0.9) - 1

    def sums(ease: Floats, fitted: Flags) -> list[np.ndarray]:
        risk = _risk(ease, passed, fitted)
        spread = risk * (1 - risk)
        terms = (np.ones_like(risk), 1 - passed, risk, spread, spread * (1 - 2 * risk))
        return [np.bincount(family, term, size) for term in terms]

    by_item = np.log((passes + 0.5) / (others - passes + 0.5))
    by_both = np.log((passes + trust * rate) / (others - passes + trust * (1 - rate)))
    _, failed, expected, variance, _ = published = sums(by_item, family >= 0)
    rest = family != np.argmax(ratio(failed - expected, np.sqrt(variance), -np.inf).round(9))
    return np.array([published, sums(by_both, family >= 0), sums(by_both, rest if rest.any() else ~rest)])


def _risk(ease: Floats, passed: Floats, fitted: Flags) -> Floats:
    """The chance of failing each item, by a logistic curve. Items of equal ease are fitted as one."""
    distinct, at = np.unique(ease, return_inverse=True)
    weights, passes = (np.bincount(at, values)[None] / fitted.sum() for values in (fitted, fitted * passed))
    ((height, slope),) = fit_curves(distinct, weights, passes)
    # A falling curve would expect the very blind spot that bent it: failures where the others pass.
    return 1 - np.where(slope > 0, sigmoid(height + slope * distinct), passed[fitted].mean())[at]


def _cause(failures: Failures, outcomes: Outcomes, model: int, items: Flags, expected: float) -> str | None:
    """Most failures are in doubt ("grading") or hold no answer ("format"), or most of the excess may be."""
    rows = failures.of(model).select("item", "contested", unanswered=pl.col("kind") != "wrong")
    item, doubted, unanswered = (column.to_numpy() for column in rows)
    failed = (1 - outcomes.shares(model)[item]) * items[item]
    excused = failed[doubted | unanswered].sum()
    if 2 * excused <= failed.sum():
        return "unclear" if 2 * excused > failed.sum() - expected else None
    return "grading" if 2 * failed[doubted].sum() >= excused else "format"
