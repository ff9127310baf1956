"""What changed between two states of a report. `diff` and the editions both tell it from this."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sitegen.analysis.arrays import SAME_SCORE
from sitegen.analysis.changes.own_change import former_names, shared_measure
from sitegen.analysis.editions.stored import Board, Comparison, EditionErratum, EditionRow, OwnChange
from sitegen.config.measure import Measure
from sitegen.results.private_ids import as_hash


@dataclass(frozen=True)
class Move:
    """A model that is on both boards. `own_change` and `shift` add up to the change in its result."""

    old: EditionRow
    new: EditionRow
    own_change: float | None
    shift: float | None  # what the weights did, and the items where those differ
    test: OwnChange | None  # None on an overall board
    rise: int  # in rank
    moved: bool

    @property
    def rank_exceeds_chance(self) -> bool:
        """The two ranges of ranks have none in common."""
        old, new = self.old, self.new
        if not (self.rise and old.rank_low and old.rank_high and new.rank_low and new.rank_high):
            return False
        return old.rank_high < new.rank_low or new.rank_high < old.rank_low


@dataclass(frozen=True)
class BoardChange:
    old: Board
    new: Board
    measure: Measure  # that both have
    moves: dict[str, Move]  # by the new name, in the order of the new board
    added: tuple[EditionRow, ...]
    removed: tuple[EditionRow, ...]
    new_errata: tuple[EditionErratum, ...]
    withdrawn_errata: tuple[EditionErratum, ...]
    added_items: int
    removed_items: int

    @property
    def tests(self) -> dict[str, OwnChange]:
        return {model: move.test for model, move in self.moves.items() if move.test}

    @property
    def leaders_change(self) -> bool:
        renamed = {move.old.model: model for model, move in self.moves.items()}
        return {renamed.get(model, model) for model in self.old.leaders} != set(self.new.leaders)

    def cause(self, move: Move) -> str:
        """Why it moved: one of CAUSES."""
        if not move.test:
            return "overall"
        if move.test.exceeds_chance:
            return "worse" if move.test.is_loss(self.measure) else "better"
        if not move.test.shared_items:
            return "apart"
        return "chance" if move.test.answered_otherwise else "others"

    def moved_by(self, cause: str) -> list[EditionRow]:
        return [move.new for move in self.moves.values() if move.moved and self.cause(move) == cause]


CAUSES = ("worse", "better", "chance", "others", "apart", "overall")


@dataclass(frozen=True)
class Changes:
    old: tuple[Board, ...]  # the root's first, here and below
    new: tuple[Board, ...]
    boards: dict[str, BoardChange]  # by benchmark

    @property
    def added(self) -> list[Board]:
        """Benchmarks."""
        return [board for board in self.new[1:] if board.benchmark not in self.boards]

    @property
    def removed(self) -> list[Board]:
        kept = {change.old.benchmark for change in self.boards.values()}
        return [board for board in self.old[1:] if board.benchmark not in kept]


def compare_boards(
    old: Sequence[Board], new: Sequence[Board], comparisons: Iterable[Comparison], pairs: Mapping[str, str]
) -> dict[str, BoardChange]:
    """`pairs` gives the new name of an old model, where it differs."""
    before, after = ({board.benchmark: board for board in boards} for boards in (old, new))
    changes = {"": _change(old[0], new[0], None, pairs)} if old[0].overall and new[0].overall else {}
    for compared in comparisons:
        changes[compared.benchmark] = _change(
            before[compared.was], after[compared.benchmark], compared, pairs
        )
    return changes


def _change(old: Board, new: Board, compared: Comparison | None, pairs: Mapping[str, str]) -> BoardChange:
    measure, names = shared_measure(old, new), former_names(old, new, pairs)
    before, kept = {row.model: row for row in old.rows}, set(names.values())

    def move(was: EditionRow, now: EditionRow) -> Move:
        test = compared.models.get(now.model) if compared else None
        first, second = was.result(measure).value, now.result(measure).value
        total = None if first is None or second is None else _tidy(second - first)
        change = test.change if test else None
        shift = None if total is None or change is None else _tidy(total - change)
        rise = was.rank - now.rank if was.rank and now.rank and old.measure == new.measure else 0
        came_or_went = (was.ranked, first is None) != (now.ranked, second is None)
        moved = total or rise or came_or_went or (test and test.answered_otherwise)
        return Move(was, now, change and _tidy(change), shift, test, rise, bool(moved))

    return BoardChange(
        old=old,
        new=new,
        measure=measure,
        moves={row.model: move(before[names[row.model]], row) for row in new.rows if row.model in names},
        added=tuple(row for row in new.rows if row.model not in names),
        removed=tuple(row for row in old.rows if row.model not in kept and row.model not in names),
        new_errata=only_in(new.errata, old.errata),
        withdrawn_errata=only_in(old.errata, new.errata),
        added_items=compared.added_items if compared else 0,
        removed_items=compared.removed_items if compared else 0,
    )


def _tidy(change: float) -> float:
    return change if abs(change) > SAME_SCORE else 0.0


def only_in(these: Sequence[EditionErratum], those: Sequence[EditionErratum]) -> tuple[EditionErratum, ...]:
    """A reworded reason makes no new erratum, and nor does an id that has become private."""

    def identity(erratum: EditionErratum) -> tuple[object, ...]:
        return as_hash(erratum.item_id), erratum.action, erratum.model, erratum.phase, erratum.attempt

    known = set(map(identity, those))
    return tuple(erratum for erratum in these if identity(erratum) not in known)
