"""What `check --against` prints. The keys of its JSON are a promise: add to them, never change them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from sitegen.analysis.changes.objections import Remark
from sitegen.analysis.changes.submission import Submission
from sitegen.analysis.editions.stored import Board
from sitegen.analysis.ranking.leaderboard import Estimate
from sitegen.analysis.report_json import SCHEMA_VERSION, plain
from sitegen.render.changes.diff_text import MOST_CHARACTERS, short_name
from sitegen.render.changes.words import ChangeWords
from sitegen.render.language.catalogue import Messages
from sitegen.render.language.units import Units
from sitegen.render.models.card_text import CardText
from sitegen.render.text_formats import Line, Markdown, Name, Terminal, shortened
from sitegen.support.workflow_commands import disarmed

_MOST_NAMED, _MOST_LINES, _LONGEST_SENTENCE = 5, 30, 1000


def submission_json(found: Submission) -> str:
    runs = [
        {"benchmark": run.board.benchmark, "model": run.row.model, "state": run.state}
        | {"rank_by": run.board.measure, "standing": run.card["standing"], "card": run.card["card"]}
        | {"cost": run.cost, "cost_per_attempt": run.cost_per_attempt}
        for run in found.runs
    ]
    old, new = (
        sorted(boards[0].leaders) if boards else [] for boards in (found.changes.old, found.changes.new)
    )
    document = {
        "schema_version": SCHEMA_VERSION,
        "accepted": not found.objections,
        **{key: plain(getattr(found, key)) for key in ("objections", "waived", "unchecked")},
        "runs": runs,
        "removed": [{"benchmark": benchmark, "model": model} for benchmark, model in found.removed],
        "leaders": {"old": old, "new": new},
    }
    return json.dumps(document, indent=2, default=str).replace("##[", r"#\u0023[")


class SubmissionText:
    def __init__(self, style: Terminal, messages: Messages) -> None:
        self._style, self._messages, self._say = style, messages, messages.text
        self._words = ChangeWords(messages, lambda row: short_name(row.model).text)

    def of(self, found: Submission) -> str:
        """The gravest comes first, so Markdown can leave out whatever finds no room."""
        blocks, room = [], MOST_CHARACTERS
        for block in map(disarmed, self._blocks(found)):
            if len(block) < room or not isinstance(self._style, Markdown):
                blocks.append(block)
                room -= len(block) + 2
            else:
                return "\n\n".join([*blocks, self._style.paragraph(self._say("submission.no_room"))])
        return "\n\n".join(blocks)

    def _blocks(self, found: Submission) -> Iterator[str]:
        style, say = self._style, self._say
        news = found.runs or found.removed or found.waived
        outcome = "refused" if found.objections else "accepted" if news else "unchanged"
        yield style.heading(say(f"submission.{outcome}", n=len(found.objections)), 1)
        yield from self._list("", map(self._objection, found.objections))
        if any(objection.waivable for objection in found.objections):
            yield style.paragraph(say("submission.how_to_accept"))
        yield from self._list("waived", map(self._objection, found.waived))
        told = {(remark.benchmark, remark.model) for remark in (*found.objections, *found.waived)}
        yield from self._list("removed", (self._about(*run)[:-1] for run in found.removed if run not in told))
        yield from self._list("not_checked", self._unchecked(found.unchecked))
        for board in found.changes.new if news else ():
            yield from self._board(found, board)
        for run in found.runs:
            if run.state != "renamed":
                yield CardText(style, self._messages).card(run.card)

    def _board(self, found: Submission, board: Board) -> Iterator[str]:
        style, say, words = self._style, self._say, self._words
        runs = {run.row.model: run for run in found.runs if board.overall or run.board is board}
        if not runs and board is not found.changes.new[0]:
            return
        title = "submission.overall" if board.overall else "submission.board"
        yield style.heading(short_name(board.benchmark) if board.benchmark else say(title), 2)
        said = [words.localise(board.verdict[0])]
        if change := found.changes.boards.get(board.benchmark):
            said += [words.lead(change) if change.leaders_change else say("submission.same_lead")]
        yield style.paragraph(shortened(" ".join(said), _LONGEST_SENTENCE))
        measure, units = words.measure(board), Units(self._messages, found.currency)
        costs = not board.overall and any(run.cost is not None for run in runs.values())
        ranked = sum(row.ranked for row in board.rows)
        rows: list[list[Line]] = [
            [say("term.model"), say("submission.run"), say("term.rank"), measure.heading]
        ]
        rows[0] += [say("submission.interval"), *[say("submission.cost")] * costs]
        for row in (row for row in board.rows if row.model in runs):
            run, result = runs[row.model], row.result(board.measure)
            place = (
                say("submission.place", rank=row.rank, of=ranked) if row.rank else say("submission.no_place")
            )
            interval = measure.interval(Estimate(result.value, result.low, result.high))
            cells = [say(f"submission.state.{run.state}"), place, measure.figure(result.value), interval]
            rows.append([short_name(row.model), *cells, *[units.amount("cost", run.cost)] * costs])
        if runs:
            yield style.table(rows[: 3 * _MOST_LINES + 1])
        if (more := len(runs) - 3 * _MOST_LINES) > 0:
            yield style.paragraph(say("term.more_rows", n=more))

    def _objection(self, remark: Remark) -> Line:
        said = self._say(f"submission.objection.{remark.kind}", n=remark.count, of=remark.of)
        line = [*self._about(remark.benchmark, remark.model), said]
        for key, names in (("", remark.names), ("submission.items", remark.items)):
            line += [" ", *([self._say(key), " "] if key else []), *self._names(names)] if names else []
        return line

    def _unchecked(self, remarks: list[Remark]) -> Iterator[Line]:
        def place(remark: Remark) -> tuple[str, str]:
            return remark.benchmark, remark.kind

        for (benchmark, kind), group in groupby(sorted(remarks, key=place), place):
            models = self._names([remark.model for remark in group if remark.model])
            yield [
                *self._about(benchmark, None),
                *models,
                *[" · "] * bool(models),
                self._say(f"submission.unchecked.{kind}"),
            ]

    def _about(self, benchmark: str, model: str | None) -> list[str | Name]:
        return [part for name in (benchmark, model) if name for part in (short_name(name), " · ")]

    def _names(self, names: Sequence[str]) -> list[str | Name]:
        parts = [
            part for name in names[:_MOST_NAMED] for part in (self._say("format.comma"), short_name(name))
        ]
        more = len(names) - _MOST_NAMED
        return [*parts[1:], *([self._say("format.more", n=more)] if more > 0 else [])]

    def _list(self, title: str, lines: Iterable[Line]) -> Iterator[str]:
        if every := list(lines):
            if title:
                yield self._style.heading(self._say(f"submission.{title}"), 2)
            yield self._style.bullets(every[:_MOST_LINES])
            if len(every) > _MOST_LINES:
                yield self._style.paragraph(self._say("term.more_rows", n=len(every) - _MOST_LINES))
