"""Array types and the few numerical helpers that several questions share."""

import math
from typing import Any

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float64]
Flags = npt.NDArray[np.bool_]
Counts = npt.NDArray[np.integer[Any]]

PRIVATE = {"private": True}  # marks a field of a dataclass that no download has

Z95 = 1.959963984540054

# Scores closer than this are equal; rounding cannot tell them apart.
SAME_SCORE = 1e-9

# A share that rests on fewer cases than this is marked as thin.
FEW_CASES = 10


def ratio(top: npt.ArrayLike, bottom: npt.ArrayLike, otherwise: float = math.nan) -> Floats:
    top, bottom = np.asarray(top), np.asarray(bottom)
    out = np.full(np.broadcast_shapes(top.shape, bottom.shape), otherwise)
    np.divide(top, bottom, out=out, where=bottom > 0, dtype=np.float64)
    return out


def flags_of(items: np.ndarray | list[int], n_items: int) -> Flags:
    flags = np.zeros(n_items, dtype=np.bool_)
    flags[items] = True
    return flags


def model_bounds(models: np.ndarray, n_models: int) -> list[int]:
    """Where each model's rows start in a column sorted by model, and where the last one's end."""
    bounds: list[int] = np.searchsorted(models, np.arange(n_models + 1, dtype=np.uint32)).tolist()
    return bounds


def on_grid(values: Floats, bits: int) -> Floats:
    """Rounded to multiples of 2**-bits. Sums of such values are exact, so no order of adding changes them."""
    scaled: Floats = values * 2.0**bits
    np.rint(scaled, out=scaled)
    scaled *= 2.0**-bits
    return scaled


def number(value: float) -> float | None:
    """A plain float for the Report, or None where there is no figure."""
    return None if math.isnan(value) else round(float(value), 12)


def share(part: float, whole: float) -> float | None:
    return number(part / whole) if whole else None


def wilson(rate: float, n: float) -> tuple[float, float]:
    spread = Z95**2 / n
    centre = (rate + spread / 2) / (1 + spread)
    half = Z95 * math.sqrt(max(rate * (1 - rate), 0) / n + spread / (4 * n)) / (1 + spread)
    return max(centre - half, 0.0), min(centre + half, 1.0)
