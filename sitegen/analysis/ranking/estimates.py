"""The overall figure of a model with gaps, from result = σ(slope · strength + offset) on each benchmark.

Tables have a row per model and a column per benchmark, run from 0 to 1, and hold NaN at a gap.
"""

import numpy as np

from sitegen.analysis.arrays import SAME_SCORE, Z95, Flags, Floats
from sitegen.analysis.logistic import sigmoid

FEWEST_COMPLETE = 8  # models without a gap, on which the errors are measured

# A model's quirk on one benchmark, about 3 points, against strengths that spread by about 1; squared.
_PENALTY = 1e-3
_STRENGTHS, _SPACING = np.linspace(-8, 8, 801, retstep=True)
_SIDES = np.array([0, -1, 1])  # a figure, and the ends of its interval
_MOST_STEPS, _LAST_GAIN = 100, 1e-6


def estimate_overall(results: Floats, luck: Floats, weights: Floats) -> dict[int, Floats]:
    """The figure and the ends of its 95% interval, by the row of each model that can have them.

    `luck` has half the interval of each result, without which a gap could make a model's figure look surer.
    """
    known = ~np.isnan(results)
    complete = np.flatnonzero(known.all(axis=1))
    wanted = np.flatnonzero(~known.all(axis=1) & (known.mean(axis=1) >= 0.5))
    if len(complete) < FEWEST_COMPLETE or not len(wanted):
        return {}
    curves = _fit_curves(results)
    strengths = _strengths(results, curves)
    # Each complete model is tried on curves that were fitted without it.
    folds = [complete[start::FEWEST_COMPLETE] for start in range(FEWEST_COMPLETE)]
    trials = [(results[fold], _fit_curves(np.delete(results, fold, axis=0))) for fold in folds]
    margins: dict[bytes, float] = {}  # by which benchmarks are the gaps
    estimates = {}
    for model in wanted.tolist():
        gaps = ~known[model]
        seen = np.where(known[:, gaps], strengths[:, None], np.nan)
        weakest, strongest = np.nanmin(seen, axis=0), np.nanmax(seen, axis=0)
        beyond = np.maximum(weakest - strengths[model], strengths[model] - strongest)
        if (beyond > strongest - weakest + _SPACING + SAME_SCORE).any():
            continue
        if gaps.tobytes() not in margins:
            margins[gaps.tobytes()] = _margin(trials, gaps, weights)
        middle = _angle(_predict(strengths[[model]], curves), gaps, weights)
        filled = np.sin(np.clip(middle + margins[gaps.tobytes()] * _SIDES, 0, np.pi / 2)) ** 2
        figures = np.nansum(results[model] * weights) + weights[gaps].sum() * filled
        reach = np.hypot(figures - figures[0], np.sqrt(np.nansum((luck[model] * weights) ** 2)))
        estimates[model] = (figures[0] + _SIDES * reach).clip(0, 1)
    return estimates


def _margin(trials: list[tuple[Floats, Floats]], gaps: Flags, weights: Floats) -> float:
    """Half an interval, as an angle, from the errors made when complete models are given these gaps."""
    errors: list[float] = []
    for truth, curves in trials:
        guessed = _predict(_strengths(np.where(gaps, np.nan, truth), curves), curves)
        errors.extend(_angle(guessed, gaps, weights) - _angle(truth, gaps, weights))
    student = Z95 + 2.8 / len(errors)  # the t quantile, to within 0.02
    return float(student * np.sqrt(np.mean(np.square(errors))))


def _angle(results: Floats, gaps: Flags, weights: Floats) -> Floats:
    """The mean over the gaps, on the arcsine scale, where errors are alike in the middle and at the ends."""
    means = np.average(results[:, gaps], axis=1, weights=weights[gaps])
    return np.asarray(np.arcsin(np.sqrt(means.clip(0, 1))))


def _predict(strengths: Floats, curves: Floats) -> Floats:
    return sigmoid(strengths[:, None] * curves[:, 0] + curves[:, 1])


def _strengths(results: Floats, curves: Floats) -> Floats:
    """Each model's best fit to the curves. Trying every strength cannot stop at a local best."""
    expected = _predict(_STRENGTHS, curves)
    misfit = ~np.isnan(results) @ expected.T**2 - 2 * np.nan_to_num(results) @ expected.T
    return np.asarray(_STRENGTHS[np.argmin(misfit + _PENALTY * _STRENGTHS**2, axis=1)])


def _fit_curves(results: Floats) -> Floats:
    """A row (slope, offset) for each benchmark, by Levenberg and Marquardt's least squares."""
    known, (n_models, n_benchmarks) = ~np.isnan(results), results.shape
    # The pull of the slopes towards 1 grows with the field, or shrinking every strength would outweigh it.
    usual, pull = np.array([1.0, 0.0]), _PENALTY * np.array([n_models / n_benchmarks, 0.01])
    means = np.nanmean(results, axis=0).clip(0.01, 0.99)
    curves = np.stack([np.ones(n_benchmarks), np.log(means / (1 - means))], axis=1)
    strengths, damping = _strengths(results, curves), _PENALTY

    def loss(strengths: Floats, curves: Floats) -> float:
        misfit = np.nansum((results - _predict(strengths, curves)) ** 2)
        return float(misfit + _PENALTY * np.sum(strengths**2) + np.sum(pull * (curves - usual) ** 2))

    for _ in range(_MOST_STEPS):
        expected = _predict(strengths, curves)
        residuals, rise = np.nan_to_num(results - expected), known * expected * (1 - expected)
        by_strength = rise * curves[:, 0]
        by_curve = np.stack([rise * strengths[:, None], rise], axis=2)
        strength_gradient = (by_strength * residuals).sum(axis=1) - _PENALTY * strengths
        curve_gradient = np.einsum("mbi,mb->bi", by_curve, residuals) - pull * (curves - usual)
        # No strength depends on another, so they are eliminated, which leaves a small system in the curves.
        stiffness = (by_strength**2).sum(axis=1) + _PENALTY + damping
        coupling = (by_strength[:, :, None] * by_curve).reshape(n_models, -1)
        blocks = np.einsum("mbi,mbj->bij", by_curve, by_curve) + np.diag(pull + damping)
        system = np.einsum("bij,bc->bicj", blocks, np.eye(n_benchmarks)).reshape(curves.size, -1)
        system -= np.einsum("mi,mj->ij", coupling / stiffness[:, None], coupling)
        target = curve_gradient.ravel() - np.einsum("mi,m->i", coupling, strength_gradient / stiffness)
        step = np.linalg.solve(system, target)
        strength_step = (strength_gradient - np.einsum("mi,i->m", coupling, step)) / stiffness
        tried = strengths + strength_step, curves + step.reshape(curves.shape)
        gain = 1 - loss(*tried) / (loss(strengths, curves) + SAME_SCORE)
        if gain >= 0:
            strengths, curves = tried
        if abs(gain) < _LAST_GAIN:
            break
        damping *= 0.3 if gain >= 0 else 10
    return curves.round(6)  # the solver's last digits differ between machines
