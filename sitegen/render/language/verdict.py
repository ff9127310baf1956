"""Who leads, how surely, and who would lead otherwise, as plain text."""

from collections.abc import Callable, Iterator, Sequence

from sitegen.analysis.ranking.boards import Alternative
from sitegen.analysis.ranking.leaderboard import Contender, Leaderboard, Standing
from sitegen.analysis.report import Report
from sitegen.render.language.catalogue import MOST_LISTED, Messages
from sitegen.render.language.measure import MeasureWords

_FEW_GAPS = 0.01  # of the scored items; fewer are mentioned only if they could change a place
_EXPLAINED = 3  # contenders
_ROOM_FOR_NAMES = 70  # characters; a wider tie is counted, and the board under it has the names


class BoardVerdict:
    """What can be said from a board alone: a report's, or the overall one of several benchmarks."""

    def __init__(
        self,
        board: Leaderboard,
        measure: MeasureWords,
        resamples: int,
        messages: Messages,
        model_name: Callable[[str], str],
    ) -> None:
        self._board, self._measure, self._resamples = board, measure, resamples
        self._say, self._name = messages.text, model_name
        self.models = list(board.leaders or (standing.model for standing in board.ranked))
        self.key = f"verdict.{board.obstacle or self._kind(board.leaders)}"

    def headline(self, scope: str = "") -> str:
        return self._say(scope + self.key, models=list(map(self._name, self.models)), n=len(self.models))

    def reason(self) -> str:
        """The one sentence under the headline."""
        board = self._board
        if board.obstacle:
            return self._say(f"verdict.why.{board.obstacle}")
        reasons = (self._reason_for(rival) for rival in board.contenders if not rival.equal)
        kind = next(reasons, "equal" if board.contenders else "winner")
        ahead = board.ranked[: 1 + sum(rival.equal for rival in board.contenders)]
        names, gaps = [self._name(best.model) for best in ahead], sum(best.gaps for best in ahead)
        figure, other = (self._measure.figure(standing.result.value) for standing in board.ranked[:2])
        key = f"verdict.reason.{'gaps' if kind == 'unfinished' and gaps else kind}"
        return self._say(key, measure=self._measure.noun, figure=figure, other=other, best=names, n=gaps)

    def evidence(self) -> Iterator[str]:
        """The test that the winner passed, or why the first few contenders cannot be ruled out."""
        board = self._board
        yield self._say("verdict.evidence.draws", n=self._resamples)
        if not board.contenders:
            yield self._say("verdict.evidence.winner", best=self._name(board.leaders[0]))
        yield from map(self.why_tied, board.contenders[:_EXPLAINED])
        if len(board.contenders) > _EXPLAINED:
            yield self._say("verdict.why.more", n=len(board.contenders) - _EXPLAINED)

    def why_tied(self, rival: Contender) -> str:
        best, reason = self._board.standings[0], "equal" if rival.equal else self._reason_for(rival)
        other = self._board.results[rival.model]
        return self._say(
            f"verdict.evidence.{reason}",
            best=self._name(best.model),
            figure=self._measure.figure(best.result.value),
            model=self._name(rival.model),
            other=self._measure.figure(other.value),
            share=self._measure.lead(rival.behind_share),
            n=rival.behind_items,
        )

    def outcome(self, leaders: Sequence[str]) -> str:
        names = list(map(self._name, leaders))
        return self._say(f"verdict.outcome.{self._kind(leaders)}", models=names, n=len(leaders))

    def place(self, standing: Standing) -> str:
        """Which kind of standing a model has; each kind has its messages."""
        if not standing.ranked:
            return "unranked"
        if standing.rank == 1 and not self._board.obstacle:
            return "tie" if self._board.contenders else "winner"
        return self._board.obstacle or "ranked"

    def standing(self, standing: Standing, key: str) -> str:
        """The message `key` about a model's place."""
        board = self._board
        tied = board.leaders if standing.rank == 1 else ()
        others = [self._name(other) for other in tied if other != standing.model]
        return self._say(key, rank=standing.rank, n=len(board.ranked), others=others)

    def _kind(self, leaders: Sequence[str]) -> str:
        if len(leaders) < 2:
            return "winner" if leaders else "none"
        room = len(leaders) == 2 or sum(len(self._name(model)) + 2 for model in leaders) <= _ROOM_FOR_NAMES
        return "tie" if room and len(leaders) <= MOST_LISTED else "wide_tie"

    def _reason_for(self, rival: Contender) -> str:
        return rival.reason


def gaps_remark(standing: Standing, measure: MeasureWords, messages: Messages) -> str:
    """For a ranked model's row: what it lacks, and what that could cost it."""
    scored = standing.items + standing.gaps
    gaps = messages.text(
        "board.gaps" if standing.gaps else "board.gaps_in_attempts", n=standing.items, of=scored
    )
    if not standing.place_if_gaps_fail:
        return gaps if standing.gaps >= _FEW_GAPS * scored else ""
    return messages.text(
        "board.gaps_fail" if measure.key.weighted else "board.gaps_fail_plainly",
        gaps=gaps,
        place=standing.place_if_gaps_fail,
        measure=measure.noun,
        figure=measure.figure(standing.result_if_gaps_fail),
        rate=standing.pass_rate_if_gaps_fail,
    )


class Verdict(BoardVerdict):
    def __init__(self, report: Report, messages: Messages, model_name: Callable[[str], str]) -> None:
        measure = MeasureWords.of(report.board, messages)
        super().__init__(report.board, measure, report.config.resamples, messages, model_name)
        self._report = report

    def otherwise(self) -> Iterator[tuple[str, str]]:
        """Each other way of counting that names other leaders: the id of its section, and its sentence."""
        report = self._report
        upsets = [
            ("grading" if choice.choice == "lenient" else "choices", self.under(choice))
            for choice in report.upsets
        ]
        grave = sum(choice.overturns for choice in report.upsets)
        yield from upsets[:grave]
        if report.dissenting_board:
            yield "leaderboard", self.by_measure(report.dissenting_board)
        yield from upsets[grave:]

    def by_measure(self, board: Leaderboard) -> str:
        return self._say(f"verdict.by.{board.measure}", outcome=self.outcome(board.leaders))

    def under(self, choice: Alternative) -> str:
        return self._say(f"choices.outcome.{self.way(choice)}", outcome=self.outcome(choice.leaders))

    def way(self, choice: Alternative) -> str:
        """The key of its messages, which say whose rule a lenient one is."""
        leniency = self._report.leniency
        return (
            "automatic" if choice.choice == "lenient" and leniency and leniency.automatic else choice.choice
        )

    def _reason_for(self, rival: Contender) -> str:
        unfinished = {run.model for run in self._report.cautions.unfinished}
        unfinished |= {standing.model for standing in self._report.board.ranked if standing.gaps}
        if rival.reason == "unfinished" and not unfinished & {self._board.leaders[0], rival.model}:
            return "weights"  # which the other models' unfinished attempts move
        return rival.reason
