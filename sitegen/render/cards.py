"""A failure together with its text, as cards show it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from sitegen.analysis.failures import Failure
from sitegen.render import links
from sitegen.render.excerpt import Excerpt, excerpt
from sitegen.render.site import Site
from sitegen.render.sweep import Request
from sitegen.results.schema import TEXT_COLUMNS
from sitegen.sitefile import SiteFile

# How much of each text stays in view, at its start and at its end.
_IN_VIEW = {
    "prompt": (360, 240),
    "response": (180, 320),
    "expected": (180, 90),
    "answer": (180, 90),
    "reason": (270, 90),
}
_PUZZLE_PROMPT = (700, 400)


@dataclass(frozen=True, eq=False)
class Card:
    """Text is null where the results have none or the author keeps it private."""

    failure: Failure
    stem: str  # the start of the paths of its whole texts
    private: bool
    prompt: str | None
    expected: str | None
    response: str | None
    answer: str | None
    reason: str | None
    highlight: list[str | None] | None
    trap_answer: str | None
    unanswered: bool = False  # the grader extracts answers, and found none

    @property
    def parts(self) -> list[str]:
        return [part for part in _IN_VIEW if getattr(self, part) is not None]

    @property
    def has_text(self) -> bool:
        return bool(self.parts)

    @property
    def answer_adds(self) -> bool:
        """The extracted answer is worth showing beside the response."""
        return self.answer is not None and self.answer.strip() != (self.response or "").strip()

    def excerpt(self, part: str, puzzle: bool = False) -> Excerpt:
        head, tail = _PUZZLE_PROMPT if puzzle else _IN_VIEW[part]
        return excerpt(getattr(self, part) or "", head, tail, (part == "response" and self.highlight) or ())

    def whole_path(self, part: str) -> str:
        return f"{self.stem}-{part}.txt"

    def files(self) -> Iterator[SiteFile]:
        """The texts that no page shows whole."""
        for part in _IN_VIEW:
            if self.excerpt(part).omitted:
                yield SiteFile(self.whole_path(part), getattr(self, part).encode())


@dataclass(frozen=True)
class Cards:
    horizon: dict[str, Card]  # by model, for those that have one
    sound: dict[str, Card]  # where the horizon is in doubt
    puzzle: Card | None
    forgiven: Card | None

    @property
    def every(self) -> list[Card]:
        return [*self.horizon.values(), *self.sound.values(), *filter(None, (self.puzzle, self.forgiven))]

    def files(self) -> Iterator[SiteFile]:
        for card in self.every:
            yield from card.files()


class CardReader:
    def __init__(self, site: Site) -> None:
        report = site.report
        wanted = {
            "data/puzzle": report.puzzle,
            "data/forgiven": report.leniency.example if report.leniency else None,
        }
        for model, horizon in report.horizons.items():
            wanted[links.model_file(model, "horizon")] = horizon.failure
            wanted[links.model_file(model, "sound")] = horizon.sound_failure
        self._site, self._failures = site, {stem: own for stem, own in wanted.items() if own}
        self._texts: dict[int, dict[str, Any]] = {}
        self._overturned = {row: own.erratum.reason for own in report.errata for row in own.overturned}
        self.items = [own.item for own in self._failures.values()]
        rows = np.array([own.row for own in self._failures.values()], dtype=np.uint32)
        self.request = Request(rows, site.text.columns, self._take)

    def finished(self) -> Cards:
        cards = {stem: self._card(stem, failure) for stem, failure in self._failures.items()}

        def by_model(name: str) -> dict[str, Card]:
            stems = ((model, links.model_file(model, name)) for model in self._site.report.models)
            return {model: cards[stem] for model, stem in stems if stem in cards}

        return Cards(
            by_model("horizon"), by_model("sound"), cards.get("data/puzzle"), cards.get("data/forgiven")
        )

    def _take(self, batch: pl.DataFrame) -> None:
        self._texts |= {text["row"]: text for text in batch.iter_rows(named=True)}

    def _card(self, stem: str, failure: Failure) -> Card:
        site, text = self._site, self._texts.get(failure.row, {})
        # A blank response is a fact about the model; any other blank is a gap in the table.
        given = {part: text.get(part) or None for part in TEXT_COLUMNS} | {"response": text.get("response")}
        if failure.row in self._overturned and site.text.items[failure.item]:
            reason = site.localise(self._overturned[failure.row])
            given["reason"] = site.messages.text("card.overturned", reason=reason)
        unexplained = given["expected"] and given["response"] and not (given["answer"] or given["reason"])
        unanswered = bool(unexplained) and "answer" in site.text.columns
        return Card(failure, stem, not site.text.items[failure.item], **given, unanswered=unanswered)
