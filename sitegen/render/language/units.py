"""Times, prices and chances as text, with no more figures than they deserve."""

import datetime
import math

from sitegen.render.language.catalogue import Messages

_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}
_SMALLEST_CHANCE = 1e-6


class Units:
    def __init__(self, messages: Messages, currency: str) -> None:
        self._messages, self._say, self._currency = messages, messages.text, currency

    def significant(self, value: float, figures: int, *, trim: bool = False) -> str:
        """`trim` drops the zeros that end a fraction."""
        rounded = float(f"{value:.{figures}g}")
        if rounded and not 1e-9 <= rounded < 1e15:
            return f"{value:.{figures}g}"
        decimals = max(figures - 1 - math.floor(math.log10(rounded)), 0) if rounded else 0
        return self._trimmed(rounded, decimals) if trim else self._messages.number(rounded, decimals)

    def duration(self, minutes: float, style: str = "short") -> str:
        """A "long" one is for sentences, and a "tick" for axes. A day could mean 8 hours, so is no unit."""
        seconds, rounded = (float(f"{value:.2g}") for value in (minutes * 60, minutes))
        unit, size = "minutes", minutes
        if seconds < 60:
            unit, size = "seconds", minutes * 60
        elif rounded >= 60:
            unit, size = "hours", minutes / 60
        number = self.significant(size, 3 if style == "tick" else 2, trim=style == "tick")
        return self._say(f"unit.{'long' if style == 'long' else 'short'}.{unit}", n=number)

    def amount(self, measure: str, value: float | None, style: str = "short") -> str:
        """Of cost, tokens or seconds."""
        if value is None:
            return self._messages.nothing
        if measure == "seconds":
            return self.duration(value / 60, style)
        if measure == "tokens":
            compact = style == "tick" or value >= 1e6
            number = self._compact(value) if compact else self.significant(value, 3 if value >= 10 else 2)
            return self._say("unit.long.tokens", n=number) if style == "long" else number
        if style == "tick" and value >= 1 and value % 1 == 0:
            number = self._compact(value)
        elif 0.1 <= value < 1e15:
            number = self._messages.number(value, 2 if value < 100 else 0)
        else:
            number = self.significant(value, 2, trim=style == "tick")
        if symbol := _SYMBOLS.get(self._currency):
            return symbol + number
        return self._say("unit.money", n=number, currency=self._currency)

    def month(self, day: datetime.date) -> str:
        return self._say("unit.month", month=self._say(f"month.{day.month}"), year=day.year)

    def period(self, days: float) -> str:
        unit, size = ("days", days) if days < 60 else ("months", days / 30.4375)
        if days > 730:
            unit, size = "years", days / 365.25
        return self._say(f"unit.long.{unit}", n=self.significant(size, 2))

    def chance(self, chance: float) -> str:
        """Three figures of the distance to the nearer of 0 and 1, as calculator.js prints it."""
        distance = min(chance, 1 - chance)
        shown = min(max(chance, _SMALLEST_CHANCE), 1 - _SMALLEST_CHANCE)
        sign = "" if distance >= _SMALLEST_CHANCE else "<" if chance < 0.5 else ">"
        decimals = 2 - math.floor(math.log10(100 * max(distance, _SMALLEST_CHANCE)))
        return self._say("format.percent", n=sign + self._trimmed(100 * shown, decimals))

    def _trimmed(self, value: float, decimals: int) -> str:
        return self._messages.number(value, len(f"{value:.{decimals}f}".partition(".")[2].rstrip("0")))

    def _compact(self, value: float) -> str:
        for size, name in ((1e9, "billion"), (1e6, "million"), (1e3, "thousand")):
            if value >= size:
                return self._say(f"unit.{name}", n=self.significant(value / size, 3, trim=True))
        return self.significant(value, 3, trim=True)
