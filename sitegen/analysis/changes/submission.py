"""A submission: what it changes on the boards, and whether it can be accepted."""

from dataclasses import dataclass
from typing import Any

from sitegen.analysis.changes.compare import Changes
from sitegen.analysis.changes.objections import Remark
from sitegen.analysis.editions.stored import Board, EditionRow


@dataclass(frozen=True)
class SubmittedRun:
    board: Board
    row: EditionRow
    state: str  # as in Scrutiny.runs
    cost: float | None  # of its main attempts at the scored items
    cost_per_attempt: float | None
    card: dict[str, Any]  # card.json


@dataclass(frozen=True)
class Submission:
    changes: Changes
    runs: list[SubmittedRun]
    removed: list[tuple[str, str]]  # a benchmark and a model
    objections: list[Remark]
    waived: list[Remark]
    unchecked: list[Remark]
    currency: str
