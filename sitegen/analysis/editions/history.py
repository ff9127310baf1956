"""What changed from each edition to the next, and from the last to the present report."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from sitegen.analysis.arrays import SAME_SCORE
from sitegen.analysis.changes.compare import Changes, Move, compare_boards
from sitegen.analysis.editions.outcomes import compare_outcomes
from sitegen.analysis.editions.stored import Board, Edition, EditionRow


@dataclass(frozen=True)
class Appearance:
    """A model in an edition."""

    edition: Edition
    board: Board
    ranked_models: int
    row: EditionRow
    move: Move | None


@dataclass(frozen=True)
class Step(Changes):
    """An edition, or the present report, against the edition before it."""

    edition: Edition
    since: Edition | None
    unchanged: bool  # in every figure

    @cached_property
    def appearances(self) -> dict[tuple[str, str], Appearance]:
        """By benchmark and model."""
        found = {}
        for board in self.new:
            change, ranked = self.boards.get(board.benchmark), sum(row.ranked for row in board.rows)
            moves = change.moves if change and change.measure == board.measure else {}
            for row in board.rows:
                move = moves.get(row.model)
                found[board.benchmark, row.model] = Appearance(self.edition, board, ranked, row, move)
        return found

    @property
    def unrelated(self) -> bool:
        """The two are single reports, without an item in common."""
        change = self.boards.get("")
        return bool(change and change.added_items == change.new.items)


@dataclass(frozen=True)
class History:
    past: tuple[Step, ...]  # a step for each edition, newest first
    pending: Step | None  # the present report, if it differs from the last edition

    @property
    def last(self) -> Edition:
        return self.past[0].edition

    @property
    def steps(self) -> tuple[Step, ...]:
        """Newest first. The first ends in the present report."""
        return (self.pending, *self.past) if self.pending else self.past

    def of_model(self, benchmark: str, model: str) -> Iterator[Appearance]:
        """Newest first, and back to when the benchmark was the whole report."""
        for step in self.steps:
            if appearance := step.appearances.get((benchmark, model)):
                yield appearance
            if change := step.boards.get(benchmark):
                benchmark = change.old.benchmark

    def name_now(self, step: Step, benchmark: str) -> str:
        """Of a step's benchmark, which may have become one of several since, or the whole report."""
        for later in reversed(list(takewhile(lambda other: other is not step, self.steps))):
            renamed = {change.old.benchmark: name for name, change in later.boards.items()}
            benchmark = renamed.get(benchmark, benchmark)
        return benchmark


def make_history(editions: Sequence[Edition], present: Edition) -> History:
    """`editions` are oldest first."""
    steps = [_step(old, new) for old, new in zip([None, *editions], [*editions, present], strict=True)]
    return History(tuple(reversed(steps[:-1])), None if steps[-1].unchanged else steps[-1])


def _step(old: Edition | None, new: Edition) -> Step:
    if not old:
        return Step((), new.figures.boards, {}, new, None, False)
    # The stored ones start from the edition that was last at the time, which may have been deleted since.
    compared = new.figures.comparisons if new.figures.since == old.digest else compare_outcomes(old, new)
    boards = compare_boards(old.figures.boards, new.figures.boards, compared, {})
    changed = any(
        change.added_items or change.removed_items or any(move.moved for move in change.moves.values())
        for change in boards.values()
    )
    same = not changed and _same_figures(old, new)
    return Step(old.figures.boards, new.figures.boards, boards, new, old, same)


def _same_figures(old: Edition, new: Edition) -> bool:
    return old.documents.keys() == new.documents.keys() and all(
        text == new.documents[file]
        or _still_holds(json.loads(text) | {"title": ""}, json.loads(new.documents[file]) | {"title": ""})
        for file, text in old.documents.items()
    )


def _still_holds(then: Any, now: Any) -> bool:
    """A later release may add keys, and another machine may round otherwise."""
    if isinstance(then, dict) and isinstance(now, dict):
        return all(key in now and _still_holds(value, now[key]) for key, value in then.items())
    if isinstance(then, list) and isinstance(now, list):
        return len(then) == len(now) and all(map(_still_holds, then, now))
    if isinstance(then, float) and isinstance(now, float):
        return math.isclose(then, now, rel_tol=1e-7, abs_tol=SAME_SCORE)
    return bool(then == now)
