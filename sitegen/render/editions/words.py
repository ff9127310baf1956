"""What the pages and the feed say of editions, as plain text."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from sitegen import routes
from sitegen.analysis.editions.history import History, Step
from sitegen.analysis.editions.stored import Board, Edition, EditionErratum
from sitegen.analysis.report import Report
from sitegen.render.changes.words import ChangeWords
from sitegen.render.language.catalogue import Messages


class Mark(NamedTuple):
    """What stands beside a name on the board."""

    sign: str
    meaning: str
    new: bool = False


class EditionWords(ChangeWords):
    def __init__(self, history: History, reports: Mapping[str, Report], messages: Messages) -> None:
        """`reports` are the present ones, by benchmark."""
        super().__init__(messages)
        self.history = history
        self._item_ids = cache(lambda name: set(reports[name].items["item_id"] if name in reports else ()))

    def title(self, edition: Edition) -> str:
        return self._say("editions.named", name=edition.name) if edition.name else self._say("editions.now")

    def mark(self, benchmark: str, model: str) -> Mark | None:
        step = self.history.steps[0]
        if not step.since:
            return None
        change, since = step.boards.get(benchmark), step.since.name
        if all(row.model != model for row in (change.old if change else step.since.root).rows):
            return Mark(
                self._say("editions.mark.new"), self._say("editions.mark.new_since", name=since), True
            )
        if change and (rise := change.moves[model].rise):
            said = self._say(f"editions.mark.{'up' if rise > 0 else 'down'}", n=abs(rise), name=since)
            return Mark(f"{'▲' if rise > 0 else '▼'}{abs(rise)}", said)
        return None

    def erratum(self, erratum: EditionErratum, board: Board) -> str:
        name = next((row.name for row in board.rows if row.model == erratum.model), erratum.model)
        action = "uphold_key" if erratum.action == "uphold" and erratum.model is None else erratum.action
        return self._say(f"errata.{action}", model=name, n=erratum.rows)

    def item_path(self, step: Step, board: Board, item_id: str) -> str:
        """From the site's root, or "" for an item that the present report lacks."""
        name = self.history.name_now(step, board.benchmark)
        if item_id not in self._item_ids(name):
            return ""
        return (name and routes.benchmark_folder(name)) + routes.item(item_id)

    def of_site(self, step: Step) -> Iterator[str]:
        """What concerns no one board."""
        if not step.since:
            yield self._say("editions.first")
            return
        if step.unchanged:
            yield self._say("editions.unchanged")
            return
        said = list(self.of_benchmarks(step))
        quiet = not said and not any(any(self.of_board(change)) for change in step.boards.values())
        yield from [self._say("editions.details")] if quiet else said
