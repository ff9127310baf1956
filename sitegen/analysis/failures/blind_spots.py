"""The families that a model fails more than a model of its strength would."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import polars as pl

from sitegen.analysis.arrays import Floats, ratio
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
    cause: str | None  # "grading" where most of the failures are in doubt, "format" where they hold no answer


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
    sums = [_family_sums(outcomes, model, families) for model in range(len(models))]
    items, failed, expected, variance, third_moment = np.stack(sums, axis=1)
    excess = failed - expected
    # A few rivals measure an item roughly, so every model seems to do badly in a hard family.
    shared = ratio(excess.sum(axis=0) - excess, variance.sum(axis=0) - variance, 0.0).clip(min=0) * variance
    error = np.sqrt(variance)
    strength = ratio(excess - 0.5, error, 0.0).round(9)
    bar = NormalDist().inv_cdf(1 - _FALSE_FINDINGS / len(names))
    # Rare failures have a longer tail than the normal curve: this is the Cornish-Fisher correction.
    bars = bar + ratio(third_moment, error**3, 0.0).clip(min=0) * (bar**2 - 1) / 6
    found = np.argwhere(strength - ratio(shared, error, 0.0) > bars).tolist()

    spots = [
        (
            models[model],
            BlindSpot(
                family=names[family],
                items=int(items[model, family]),
                failures=round(float(failed[model, family]), 6),
                expected=round(float(expected[model, family]), 6),
                cause=_cause(failures, outcomes, model, families.of_item == family),
            ),
        )
        for model, family in sorted(found, key=lambda at: -strength[at[0], at[1]])
    ]
    by_model = {model: tuple(spot for owner, spot in spots if owner == model) for model in models}
    strongest = next(((model, spot) for model, spot in spots if not spot.cause), None)
    return BlindSpots(items, failed, expected, by_model, strongest)


def _family_sums(outcomes: Outcomes, model: int, families: Families) -> Floats:
    """By family: its items, its failures, and the mean, variance and third moment that its curve gives them."""
    compared = outcomes.finished[model] & (outcomes.finishers > 1)
    if not compared.any():
        return np.zeros((5, len(families.names)))
    passed = outcomes.shares(model)[compared]
    others_passed, others = outcomes.total_share[compared] - passed, outcomes.finishers[compared] - 1
    odds, kind = np.unique((others_passed + 0.5) / (others - others_passed + 0.5), return_inverse=True)
    weights, passes = (np.bincount(kind, values)[None] / len(kind) for values in (None, passed))
    ((height, slope),) = fit_curves(np.log(odds), weights, passes)
    risk = 1 - sigmoid(height + slope * np.log(odds))[kind]
    spread = risk * (1 - risk)
    terms = (None, 1 - passed, risk, spread, spread * (1 - 2 * risk))
    return np.stack([np.bincount(families.of_item[compared], term, len(families.names)) for term in terms])


def _cause(failures: Failures, outcomes: Outcomes, model: int, in_family: np.ndarray) -> str | None:
    rows = failures.of(model).select("item", "contested", unanswered=pl.col("kind") != "wrong")
    item, doubted, unanswered = (column.to_numpy() for column in rows)
    failed = (1 - outcomes.shares(model)[item]) * in_family[item]
    if 2 * failed[doubted | unanswered].sum() <= failed.sum():
        return None
    return "grading" if failed[doubted].sum() >= failed[unanswered & ~doubted].sum() else "format"
