"""Fitting P(pass) = σ(a + b·x) by penalised weighted maximum likelihood, many data sets at once."""

import numpy as np

from sitegen.analysis.arrays import Counts, Floats

PENALTY = 1e-5

MAX_STEPS = 100
MAX_HALVINGS = 50

# Newton's error is about the square of its last step, in log odds.
LAST_STEP = 1e-4


def sigmoid(log_odds: Floats) -> Floats:
    """Through tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


def fit_curves(
    x: Floats, weights: Floats, passes: Floats, penalty: float = PENALTY, start: Floats | None = None
) -> Floats:
    """A row (a, b) for each row of `weights`, which sums to 1, and of `passes`, the weight that passed.

    Where everything passed or nothing did, a is infinite and b is zero.
    """
    observed = np.stack([passes.sum(axis=1), np.einsum("ri,i->r", passes, x)], axis=1)
    none, every = ~(passes > 0).any(axis=1), ~(passes < weights).any(axis=1)
    curves = np.zeros((len(weights), 2))
    active = np.flatnonzero(~(none | every))
    if start is not None:
        curves[active] = start
    curves[none, 0], curves[every, 0] = -np.inf, np.inf
    ends = np.array([x.min(), x.max()])

    def loss(rows: Counts, tried: Floats) -> Floats:
        log_odds = _log_odds(tried, x)
        softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
        likelihood = (tried * observed[rows]).sum(axis=1) - np.einsum("ri,ri->r", weights[rows], softplus)
        return np.asarray(penalty * tried[:, 1] ** 2 / 2 - likelihood)

    for _ in range(MAX_STEPS):
        if not active.size:
            break
        seen, now = observed[active], curves[active]
        chance = sigmoid(_log_odds(now, x))
        expected = weights[active] * chance
        along_a = seen[:, 0] - expected.sum(axis=1)
        along_b = seen[:, 1] - np.einsum("ri,i->r", expected, x) - penalty * now[:, 1]
        step = solve_curvature(x, expected * (1 - chance), penalty, along_a, along_b)
        reach = np.abs(_log_odds(step, ends)).max(axis=1)
        # A step that moves no log odds by more than 1 is sure to improve the fit. Longer ones are tried.
        far = np.flatnonzero(reach > 1)
        before = loss(active[far], now[far])
        for _ in range(MAX_HALVINGS):
            if not far.size:
                break
            worse = loss(active[far], now[far] + step[far]) > before
            far, before = far[worse], before[worse]
            step[far] /= 2
        curves[active] = now + step
        active = active[reach > LAST_STEP]
    return curves


def _log_odds(curves: Floats, x: Floats) -> Floats:
    return curves[:, :1] + curves[:, 1:] * x


def solve_curvature(
    x: Floats, spread: Floats, penalty: float, along_a: Floats | float, along_b: Floats | float
) -> Floats:
    """The inverse of the loss's second derivatives, times a vector. `spread` is weight·p·(1 − p)."""
    aa = spread.sum(axis=1) + 1e-12
    ab = np.einsum("ri,i->r", spread, x)
    bb = np.einsum("ri,i->r", spread, x * x) + penalty
    solved = np.stack([bb * along_a - ab * along_b, aa * along_b - ab * along_a], axis=1)
    return np.asarray(solved / (aa * bb - ab * ab)[:, None])
