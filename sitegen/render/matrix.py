"""The matrix of models and families, with a figure in each square for each way of reading it."""

import math
from typing import NamedTuple

from sitegen.analysis.failures.blind_spots import BlindSpot
from sitegen.analysis.failures.clusters import Cell
from sitegen.render.board import MOST_MODELS
from sitegen.render.charts.chart import short_names
from sitegen.render.report_part import ReportPart

MOST_FAMILIES = 100

_MOST_DOTS, _MOST_DOTTED_MODELS = 48, 8
_MOST_ACROSS = 12  # columns whose names can be written level
_LONGEST_NAME = 34
_SHADES = 5
_RATE_STEPS = (0.01, 0.02, 0.03, 0.05, 0.08, 0.1, 0.15, 0.2)


class Square(NamedTuple):
    """None stands for all models, or all families."""

    model: str | None
    family: str | None
    cell: Cell
    failures: str  # empty where all are unconfirmed: too few reruns must never read as no failures
    unconfirmed: str
    pass_rate: str
    excess: int | None  # failures beyond those expected
    spot: BlindSpot | None

    @property
    def signed_excess(self) -> str:
        return "" if self.excess is None else f"{self.excess:+,}".replace("-", "−") if self.excess else "0"


class Matrix(NamedTuple):
    labels: dict[str, str]  # by model, in the leaderboard's order
    families: list[str]
    by_model: list[list[Square]]  # the last row and the last column are totals
    views: list[str]  # each is the name of its export

    @property
    def squares(self) -> list[Square]:
        return [square for row in self.by_model[:-1] for square in row[:-1]]

    @property
    def turned(self) -> bool:
        """The families are the rows, since a long list reads better downwards."""
        return len(self.families) > max(len(self.labels), _MOST_ACROSS)

    @property
    def rows(self) -> list[list[Square]]:
        return list(map(list, zip(*self.by_model, strict=True))) if self.turned else self.by_model

    @property
    def upright(self) -> bool:
        return min(len(self.labels), len(self.families)) > _MOST_ACROSS

    @property
    def dotted(self) -> bool:
        small = len(self.labels) <= _MOST_DOTTED_MODELS and len(self.families) <= _MOST_ACROSS
        return small and all(at.cell.published + at.cell.pending <= _MOST_DOTS for at in self.squares)

    @property
    def rate_step(self) -> float:
        highest = max(square.cell.failure_rate or 0 for square in self.squares)
        return next(step for step in _RATE_STEPS if step * _SHADES >= highest - 1e-9)

    @property
    def excess_step(self) -> int:
        """Blind spots have their mark, and would leave the rest no shade."""
        most = max((square.excess or 0 for square in self.squares if not square.spot), default=0)
        return max(math.ceil(most / _SHADES), 1)

    @staticmethod
    def shade(value: float | None, step: float) -> int:
        return min(max(math.ceil(round((value or 0) / step, 9)), 0), _SHADES)


def arrange_matrix(site: ReportPart) -> Matrix:
    families, blind, messages = site.report.families, site.report.blind_spots, site.messages
    models = site.report.board.order[:MOST_MODELS]
    spots = {(model, spot.family): spot for model in models for spot in blind.of[model]} if blind else {}
    # The families that the finding names are never cut, and in a long table its blind spot comes first.
    named = [families.names.index(blind.strongest[1].family)] if blind and blind.strongest else []
    kept = list(dict.fromkeys([*(named or families.hardest), *families.hardest_first]))[:MOST_FAMILIES]
    shown = kept if named and len(kept) > _MOST_ACROSS else sorted(kept, key=families.hardest_first.index)

    def square(model: str | None, group: int | None) -> Square:
        number = None if model is None else site.number[model]
        family = None if group is None else families.names[group]
        cell, excess = families.counts.cell(number, group), None
        if blind and number is not None and group is not None and blind.items[number, group]:
            # Rounded apart, it is the difference of the two figures that a blind spot's sentence gives.
            excess = round(blind.failed.item(number, group)) - round(blind.expected.item(number, group))
        # A family gives its size once, so the mark is for a model that finished little of a large one.
        thin = cell.thin and not families.counts.cell(None, group).thin
        return Square(
            model,
            family,
            cell,
            "" if cell.unsettled else site.phrases.counted(cell),
            f"({messages.number(cell.pending)})" if cell.pending else "",
            messages.percent(None if cell.failure_rate is None else 1 - cell.failure_rate) + "†" * thin,
            excess,
            spots.get((model or "", family or "")),
        )

    short = short_names([site.model_name(model) for model in models], _LONGEST_NAME)
    return Matrix(
        {model: short[site.model_name(model)] for model in models},
        families.named(shown),
        [[square(model, group) for group in (*shown, None)] for model in (*models, None)],
        ["matrix", "pass-rates", *(["excess-failures"] if blind else [])],
    )
