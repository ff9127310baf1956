"""The ranked models' results against their release dates and their list prices."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sitegen.analysis.outcomes import Outcomes
from sitegen.analysis.ranking.leaderboard import Leaderboard
from sitegen.analysis.runs import pareto_frontier
from sitegen.config import Config
from sitegen.results.table import Results

# Most use is input.
_BLEND = {"input_price": 0.75, "output_price": 0.25}
_MIXES = {"blended": _BLEND, "output": {"output_price": 1.0}, "input": {"input_price": 1.0}}


@dataclass(frozen=True)
class ByRelease:
    released: dict[str, datetime.date]
    best: tuple[str, ...]  # each was better than all that were released before or with it; oldest first


@dataclass(frozen=True)
class ByPrice:
    kind: str  # "blended", or where too few models have both prices, "output" or "input"
    prices: dict[str, float]  # of a million tokens
    best: tuple[str, ...]  # no other is better for the same price or less; cheapest first


@dataclass(frozen=True)
class Trends:
    by_release: ByRelease | None
    by_price: ByPrice | None


def analyse(results: Results, outcomes: Outcomes, board: Leaderboard) -> Trends:
    config, merits = results.config, {} if board.obstacle else board.merits
    merit = {model: merit for model, merit in merits.items() if model in config.models}
    released = release_dates(config, merit)
    by_release = ByRelease(released, record_setters(merit, released)) if released else None
    return Trends(by_release, _by_price(merit, config))


def release_dates(config: Config, models: Iterable[str]) -> dict[str, datetime.date]:
    """Of those that have one. Empty unless there are two different dates, which a trend needs."""
    facts = config.models
    released = {model: day for model in sorted(models) if model in facts and (day := facts[model].released)}
    return released if len(set(released.values())) > 1 else {}


def record_setters(heights: Mapping[str, float], released: Mapping[str, datetime.date]) -> tuple[str, ...]:
    """The dated models that were higher than every one released before or with them, oldest first."""
    records: list[str] = []
    for model in sorted(heights.keys() & released.keys(), key=lambda m: (released[m], -heights[m], m)):
        if not records or heights[model] > heights[records[-1]]:
            records.append(model)
    return tuple(records)


def _by_price(merit: dict[str, float], config: Config) -> ByPrice | None:
    for kind, mix in _MIXES.items():
        prices = {}
        for model in sorted(merit):
            listed = [(share, getattr(config.models[model], price)) for price, share in mix.items()]
            if all(price is not None for _, price in listed):
                prices[model] = round(sum(share * price for share, price in listed), 12)
        if len(set(prices.values())) > 1:
            points = {model: (price, -merit[model]) for model, price in prices.items()}
            return ByPrice(kind, prices, pareto_frontier(points))
    return None
