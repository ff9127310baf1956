"""How the score, the pass rate and the mean score are named, printed and drawn, wherever they appear."""

import math
from collections.abc import Iterable

from sitegen.analysis.ranking.leaderboard import CLEAR_SHARE, Estimate, Leaderboard
from sitegen.analysis.suite import Suite
from sitegen.config.measure import Measure
from sitegen.render.charts.chart import Axis, axis_from_zero
from sitegen.render.language.catalogue import Messages


class MeasureWords:
    """All of it is plain text. A message takes `noun` as {measure}, and figures already printed."""

    def __init__(
        self, key: Measure, messages: Messages, largest: float = 1, flat: bool = False, scope: str = "measure"
    ) -> None:
        """`largest` sets a mean score's decimals. A `flat` score has no weights. `scope` has the names."""
        self.key, self._messages, say = key, messages, messages.text
        self.lower_is_better, self.weighted = key.lower_is_better, key.weighted and not flat
        scope = "measure" if key.weighted else scope  # which is never a mean over benchmarks
        self.name = say(f"{scope}.{key}.name")  # Pass rate
        self.noun = say(f"{scope}.{key}.noun")  # pass rate
        self.direction = say("measure.lower" if self.lower_is_better else "measure.higher")
        self.heading = say("measure.heading", name=self.name, direction=self.direction)
        self.meaning = say(f"{scope}.{key}.{'flat' if flat and key.weighted else 'meaning'}")
        self._decimals = min(max(3 - math.ceil(math.log10(largest or 1)), 0), 12)

    @classmethod
    def of(cls, board: Leaderboard, messages: Messages, scope: str = "measure") -> "MeasureWords":
        largest = max((abs(standing.result.value or 0) for standing in board.standings), default=1)
        return cls(board.measure, messages, largest, board.flat_weights, scope)

    @classmethod
    def overall(cls, suite: Suite, messages: Messages) -> "MeasureWords":
        return cls.of(suite.board, messages, "suite.measure")

    def figure(self, value: float | None, estimated: bool = False) -> str:
        if estimated:
            return f"≈{self.figure(value)}"
        if not self.key.of_verdicts:
            return self._messages.number(value, self._decimals)
        return self._messages.percent(value, 1) if self.key.in_percent else self._messages.score(value)

    def interval(self, estimate: Estimate) -> str:
        """As in 0.028–0.051, or "" without a figure."""
        if estimate.low is None:
            return ""
        key = "measure.signed_interval" if estimate.low < 0 else "measure.interval"
        return self._messages.text(key, low=self.figure(estimate.low), high=self.figure(estimate.high))

    def gap(self, size: float) -> str:
        """The distance between two figures."""
        if self.key.in_percent:
            return self._messages.text(
                "measure.points", n=self._messages.number(100 * size, 1 if size >= 0.001 else 3)
            )
        return self.figure(size)

    def lead(self, share: float) -> str:
        """The share of draws in which one model is ahead of another."""
        return self._messages.percent_against(share, CLEAR_SHARE)

    def axis(self, estimates: Iterable[Estimate]) -> Axis:
        """Round ticks around the figures and their intervals. The score's start at 0, which is perfect."""
        figures = (end for result in estimates for end in (result.low, result.value, result.high))
        ends = [end for end in figures if end is not None] or [0]
        low, high = 0 if self.lower_is_better else min(ends), max(ends)
        step = axis_from_zero(high - low, str).ticks[1][0]
        first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
        if first == last:
            first, last = (first - 1, last) if last > 0 else (first, last + 1)
        share = self.key.in_percent
        decimals = max(0, -math.floor(math.log10(step * (100 if share else 1)) + 1e-9))
        label = self._messages.percent if share else self._messages.number
        values = [round(step * n, 12) for n in range(first, last + 1)]
        return Axis(values[0], values[-1], [(at, label(at, decimals)) for at in values], self.heading)
