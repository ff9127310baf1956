"""The sentences that say what changed, as plain text."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from sitegen.analysis.changes.compare import CAUSES, BoardChange, Changes, Move
from sitegen.analysis.editions.stored import Board, EditionRow, Words
from sitegen.config import localise
from sitegen.config.measure import Measure
from sitegen.render.language.catalogue import MOST_LISTED, Messages
from sitegen.render.language.measure import MeasureWords

_MOST_NAMED = 2  # of the models that moved for one reason; the table has them all


class ChangeWords:
    def __init__(self, messages: Messages, name: Callable[[EditionRow], str] = attrgetter("name")) -> None:
        self._messages, self._say, self._name = messages, messages.text, name
        self._measures: dict[tuple[int, Measure], MeasureWords] = {}

    def localise(self, words: Words) -> str:
        return localise(words, self._messages.language)

    def measure(self, board: Board, key: Measure | None = None) -> MeasureWords:
        """Kept, since every model's page asks for that of every edition."""
        key = key or board.measure
        if (id(board), key) not in self._measures:
            largest = max((abs(row.result(key).value or 0) for row in board.rows), default=1)
            scope = "suite.measure" if board.overall else "measure"
            words = MeasureWords(key, self._messages, largest, board.flat_weights, scope)
            self._measures[id(board), key] = words
        return self._measures[id(board), key]

    def figures(self, change: BoardChange, move: Move) -> str:
        figure = self.measure(change.new, change.measure).figure
        return _from_to(*(figure(row.result(change.measure).value) for row in (move.old, move.new)))

    def ranks(self, change: BoardChange, move: Move) -> str:
        """Ranks by two measures are not compared."""
        before = move.old if change.old.measure == change.new.measure else move.new
        return _from_to(self._messages.number(before.rank), self._messages.number(move.new.rank))

    def moved(self, change: BoardChange) -> list[Move]:
        """But for those that the others shifted too little to show."""

        def shows(move: Move) -> bool:
            printed = self.ranks(change, move) + self.figures(change, move)
            return "→" in printed or change.cause(move) != "others"

        return [move for move in change.moves.values() if move.moved and shows(move)]

    def signed(self, change: float | None, measure: MeasureWords) -> str:
        """With a digit more than the figures, since many changes are small."""
        if not change:
            return self._messages.number(change)
        if not measure.key.of_verdicts:
            size = measure.figure(abs(change))
        elif not measure.key.in_percent:
            size = self._messages.number(abs(change), 4)
        else:
            size = self._say("editions.points", n=self._messages.number(100 * abs(change), 2))
        return ("+" if change > 0 else "−") + size if set(size) & set("123456789") else "≈0"

    def of_benchmarks(self, changes: Changes) -> Iterator[str]:
        old, new = changes.old[0], changes.new[0]
        if old.overall != new.overall:
            parts = self._titles(changes.new[1:])
            yield self._say("editions.split" if new.overall else "editions.joined", names=parts)
            for key, these, those in (("new_models", new, old), ("removed_models", old, new)):
                known = {row.model for row in those.rows}
                yield from self._listed(
                    key, (self._name(row) for row in these.rows if row.model not in known)
                )
        if changes.boards or new.overall == old.overall:
            yield from self._listed("new_benchmarks", self._titles(changes.added))
            yield from self._listed("removed_benchmarks", self._titles(changes.removed))
        if old.overall and new.overall and (changes.added or changes.removed):
            yield self._say("editions.other_benchmarks")

    def of_board(self, change: BoardChange) -> Iterator[str]:
        old, new, say = change.old, change.new, self._say
        if old.measure != new.measure:
            yield say("editions.measure", now=self.measure(new).noun, before=self.measure(old).noun)
        if change.leaders_change:
            yield self.lead(change)
        for key, count in {
            "new_items": change.added_items,
            "removed_items": change.removed_items,
            "new_errata": len(change.new_errata),
            "withdrawn_errata": len(change.withdrawn_errata),
        }.items():
            if count:
                yield say(f"editions.{key}", n=count)
        moved = self.moved(change)
        for cause in CAUSES:
            if names := [self._name(move.new) for move in moved if change.cause(move) == cause]:
                named = len(names) <= _MOST_NAMED or cause in ("better", "worse")
                who = names if named else say("front.models", n=len(names))
                yield say(f"editions.moved.{cause}", who=who, n=len(names))
        if old.confirmed != new.confirmed:
            yield say("editions.confirmed", before=old.confirmed, now=new.confirmed)
        # These can run long, so they come last.
        yield from self._listed("new_models", map(self._name, change.added))
        yield from self._listed("removed_models", map(self._name, change.removed))

    def lead(self, change: BoardChange) -> str:
        return self._say("editions.lead", before=self._leaders(change.old), now=self._leaders(change.new))

    def _titles(self, boards: Iterable[Board]) -> list[str]:
        return [self.localise(board.title) for board in boards]

    def _leaders(self, board: Board) -> str:
        names = [self._name(row) for row in board.rows if row.model in board.leaders]
        return self._say(f"editions.leaders.{('none', 'one', 'tie')[min(len(names), 2)]}", models=names)

    def _listed(self, key: str, names: Iterable[str]) -> Iterator[str]:
        """All of them, where a message would cut a long list short."""
        if listed := list(names):
            whole = listed if len(listed) <= MOST_LISTED else self._say("format.comma").join(listed)
            yield self._say(f"editions.{key}", names=whole, n=len(listed))


def _from_to(old: str, new: str) -> str:
    return old if old == new else f"{old} → {new}"
