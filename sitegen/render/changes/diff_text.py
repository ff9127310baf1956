"""What `sitegen diff` prints for a terminal or a pull request."""

from collections import Counter
from collections.abc import Iterable, Iterator

from sitegen.analysis.changes.compare import BoardChange, Move
from sitegen.analysis.changes.failures import KINDS
from sitegen.analysis.changes.runs import BenchmarkChange, RunChanges
from sitegen.analysis.editions.stored import OwnChange
from sitegen.render.changes.words import ChangeWords
from sitegen.render.language.catalogue import Messages
from sitegen.render.markup import joined
from sitegen.render.text_formats import Line, Markdown, Name, Terminal, shortened

# With these, the Markdown stays under the 65,536 characters of a comment on GitHub.
MOST_CHARACTERS = 64_000
_MOST_ROWS = 100
_MOST_LISTED = 40
_MOST_PER_MODEL = 10
_LONGEST_NAME = 100
_LONGEST_SENTENCE = 1000


class DiffText:
    def __init__(self, style: Terminal, messages: Messages) -> None:
        self._style, self._messages, self._say = style, messages, messages.text
        self._words = ChangeWords(messages, lambda row: short_name(row.model).text)

    def of(self, changes: RunChanges) -> str:
        blocks, cut = list(self._overall(changes)) if changes.new[0].overall else [], []
        for name, change in changes.benchmarks.items():
            text = "\n\n".join(self._benchmark(change))
            too_long = sum(map(len, blocks)) + len(text) > MOST_CHARACTERS
            if too_long and blocks and isinstance(self._style, Markdown):
                cut.append(name)
            else:
                blocks.append(text)
        if cut:
            blocks.append(self._style.paragraph(self._say("diff.no_room", names=cut)))
        return "\n\n".join(blocks)

    def _overall(self, changes: RunChanges) -> Iterator[str]:
        board = changes.boards[""]
        said = [*self._words.of_benchmarks(changes), *self._words.of_board(board)]
        if changes.unrelated:
            said.append(self._say("diff.unrelated", names=changes.unrelated))
        yield self._style.heading(self._say("diff.title_overall"), 1)
        yield self._points(said or [self._say("editions.unchanged")])
        ranked = [move for move in board.moves.values() if move.old.ranked or move.new.ranked]
        if rows := [self._standing(board, move) for move in ranked[:_MOST_ROWS]]:
            yield self._style.table([self._headings(board), *rows])

    def _benchmark(self, change: BenchmarkChange) -> Iterator[str]:
        board, say, name = change.board, self._say, change.board.new.benchmark
        yield self._style.heading(say("diff.title_on", name=name) if name else say("diff.title"), 1)
        yield from map(self._style.caution, self._cautions(change))
        yield self._points(self._summary(change))
        counts = Counter(change.failures.select("model", "kind").iter_rows())
        tests = board.tests
        surest = sorted(
            tests, key=lambda model: (tests[model].adjusted_p_value, not board.moves[model].moved)
        )
        rows = [[*self._headings(board), say("editions.own")]]
        rows[0] += [say(f"diff.column.{key}") for key in ("beyond_chance", "fixed", "new", "confirmed")]
        for model in filter(set(surest[:_MOST_ROWS]).__contains__, tests):
            move, confirmed = board.moves[model], counts[model, "new"]
            failures = (counts[model, "fixed"], confirmed + counts[model, "new_unconfirmed"], confirmed)
            signed = self._words.signed(move.own_change, self._words.measure(board.new))
            verdict = self._verdict(board, move, tests[model])
            rows.append(
                [*self._standing(board, move), signed, verdict, *map(self._messages.number, failures)]
            )
        yield self._style.table(rows)
        notes = [say("term.more_rows", n=len(tests) - _MOST_ROWS)] if len(tests) > _MOST_ROWS else []
        yield self._style.paragraph(joined([*notes, say("editions.read_own")]))
        for kind in filter(change.count, KINDS):
            yield from self._listing(change, kind)

    def _cautions(self, change: BenchmarkChange) -> Iterator[str]:
        old, new = change.old.config, change.new.config
        if old.simulated or new.simulated:
            which = "both" if old.simulated == new.simulated else "old" if old.simulated else "new"
            yield self._say(f"diff.simulated.{which}")
        if (old.needed, old.reruns) != (new.needed, new.reruns):
            yield self._say(
                "diff.confirming", was=old.needed, was_of=old.reruns, now=new.needed, now_of=new.reruns
            )

    def _summary(self, change: BenchmarkChange) -> Iterator[str]:
        say, tests = self._say, change.board.tests
        if not any(test.exceeds_chance for test in tests.values()):
            yield say("diff.within_chance")
        confirmed, pending, fixed = map(change.count, ("new", "new_unconfirmed", "fixed"))
        yield say("diff.failures", n=confirmed + pending, confirmed=confirmed, fixed=fixed)
        if gaps := {short_name(model).text: test.gaps for model, test in tests.items() if test.gaps}:
            yield say("diff.gaps", n=sum(gaps.values()), models=list(gaps))
        if change.changed_prompts:
            yield say("diff.prompts", n=change.changed_prompts)
        yield from self._words.of_board(change.board)

    def _points(self, sentences: Iterable[str]) -> str:
        return self._style.bullets([shortened(sentence, _LONGEST_SENTENCE) for sentence in sentences])

    def _headings(self, board: BoardChange) -> list[Line]:
        return [self._say("term.model"), self._say("term.rank"), self._words.measure(board.new).heading]

    def _standing(self, board: BoardChange, move: Move) -> list[Line]:
        rank = self._words.ranks(board, move)
        if move.rise and move.test and not (move.rank_exceeds_chance or move.test.exceeds_chance):
            rank = self._say("diff.may_be_chance", ranks=rank)
        old, new = short_name(move.old.model), short_name(move.new.model)
        return [new if old == new else [old, " → ", new], rank, self._words.figures(board, move)]

    def _verdict(self, board: BoardChange, move: Move, test: OwnChange) -> str:
        if test.change is None or not test.answered_otherwise:
            return self._say("diff.test.unknown" if test.change is None else "diff.test.same")
        p_value, number = test.adjusted_p_value, self._messages.number
        p = f"< {number(0.001, 3)}" if p_value < 0.001 else f"= {number(p_value, 3)}"
        return self._say(f"diff.test.{board.cause(move) if test.exceeds_chance else 'chance'}", p=p)

    def _listing(self, change: BenchmarkChange, kind: str) -> Iterator[str]:
        failures = change.failures.filter(kind=kind)
        most = _MOST_LISTED if kind in ("new", "fixed") else _MOST_PER_MODEL
        per_model = min(max(most // failures["model"].n_unique(), 1), _MOST_PER_MODEL)
        shown = failures.group_by("model", maintain_order=True).head(per_model).head(most)
        lines: list[Line] = []
        for row in shown.iter_rows(named=True):
            when = "now" if kind == "no_longer_confirmed" else "was"
            state = self._say(f"diff.{when}", state=self._say(f"diff.state.{row[when]}"))
            said = joined(filter(None, [state, row["doubt"]]))
            lines.append([short_name(row["model"]), " · ", short_name(row["item_id"]), " · ", said])
        yield self._style.heading(self._say(f"diff.kind.{kind}", n=failures.height), 2)
        yield self._style.bullets(lines)
        if failures.height > shown.height:
            yield self._style.paragraph(self._say("diff.more_failures", n=failures.height - shown.height))


def short_name(text: str) -> Name:
    return Name(shortened(text, _LONGEST_NAME))
