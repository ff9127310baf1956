"""One model's record on the items that have a length, and the curve through it."""

import math
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from sitegen.analysis.arrays import Counts, Flags, Floats
from sitegen.analysis.logistic import PENALTY, fit_curves

# A slope nearer to zero than this is rounding error in a flat curve.
FLAT = 1e-6


@dataclass(frozen=True, eq=False)
class Tasks:
    """Arrays of one length, in order of item."""

    item: Counts
    family: Counts
    minutes: Floats
    attempts: Counts
    passes: Counts

    @cached_property
    def rate(self) -> Floats:
        return self.passes / self.attempts

    @cached_property
    def weight(self) -> Floats:
        """A family of near copies counts for less than as many unrelated items."""
        weight = 1 / np.sqrt(np.bincount(self.family)[self.family])
        return np.asarray(weight / weight.sum())

    @cached_property
    def centre(self) -> float:
        return float((self.weight * np.log2(self.minutes)).sum())

    @cached_property
    def x(self) -> Floats:
        """log₂ minutes from the centre, which keeps the fit well conditioned and leaves its slope alone."""
        return np.log2(self.minutes) - self.centre

    @cached_property
    def curve(self) -> Floats:
        return self.fit(PENALTY)

    @cached_property
    def shape(self) -> str:
        if (self.passes == self.attempts).all():
            return "all_passed"
        if not self.passes.any():
            return "all_failed"
        if self.minutes.min() == self.minutes.max():
            return "one_length"
        if self.curve[0, 1] >= -FLAT:
            return "does_not_fall"
        return "cliff" if self.cliff() else "falls"

    @property
    def falls(self) -> bool:
        return self.shape in ("falls", "cliff")

    def fit(self, penalty: float, start: Floats | None = None) -> Floats:
        return fit_curves(self.x, self.weight[None], (self.weight * self.rate)[None], penalty, start)

    def log_crossings(self, curves: Floats, rate: float) -> Floats:
        """Where each curve falls through `rate`; for one that does not fall, ±inf by its side."""
        height, slope = curves[:, 0] - math.log(rate / (1 - rate)), curves[:, 1]
        falls = slope < -FLAT
        return self.centre + np.where(falls, height / np.where(falls, -slope, 1), np.copysign(np.inf, height))

    def only(self, kept: Flags) -> Self:
        return type(self)(*(getattr(self, column.name)[kept] for column in fields(self)))

    def cliff(self) -> tuple[float, float] | None:
        """The lengths around the drop, when no failure is shorter than a pass: any steep curve then fits."""
        passed, failed = self.minutes[self.passes > 0], self.minutes[self.passes < self.attempts]
        if not (passed.size and failed.size) or passed.max() > failed.min():
            return None
        before, after = self.minutes[self.minutes < failed.min()], self.minutes[self.minutes > passed.max()]
        return float(before.max()) if before.size else 0.0, float(after.min()) if after.size else np.inf
