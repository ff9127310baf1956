"""Phrases that depend on the data and appear in several places: on pages, in downloads, in pictures.

They are plain text, so each format escapes them in its own way.
"""

from collections.abc import Callable, Iterator, Mapping

from sitegen.analysis.arrays import FEW_CASES
from sitegen.analysis.cautions import UNGRADED, Unfinished
from sitegen.analysis.failures.blind_spots import BlindSpot
from sitegen.analysis.failures.candidates import STATUSES, Failure
from sitegen.analysis.failures.clusters import Cell
from sitegen.analysis.failures.tally import Tally
from sitegen.analysis.ranking.leaderboard import Standing
from sitegen.analysis.report import Report
from sitegen.answers.kinds import KINDS
from sitegen.config import localise
from sitegen.config.measure import Measure
from sitegen.render.language.catalogue import Messages
from sitegen.render.language.measure import MeasureWords
from sitegen.render.language.verdict import Verdict, gaps_remark
from sitegen.render.markup import joined

Namer = Callable[[str], str]
Linker = Callable[[str, dict[str, object]], str]  # words as a link to the explorer with these filters

_NAMED_UNFINISHED = 3


class Phrases:
    def __init__(self, report: Report, messages: Messages, model_name: Namer, family_name: Namer) -> None:
        self._report, self._say = report, messages.text
        self._model_name, self._family_name = model_name, family_name
        self._messages, self.verdict = messages, Verdict(report, messages, model_name)
        self.measures = {key: MeasureWords.of(board, messages) for key, board in report.boards.items()}
        self._finish_reasons = messages.patterns(("finish.",))

    def unranked(self, standing: Standing) -> str:
        needed, percent = self._report.config.min_coverage, self._messages.percent
        return self._say(
            f"board.why_unranked.{standing.unranked_reason}",
            coverage=self._messages.percent_against(standing.coverage or 0, needed),
            n=standing.gaps,
            needed=percent(needed, 0 if round(needed, 2) == needed else 2),
        )

    def qualifier(self, standing: Standing, measure: Measure) -> str:
        """What goes wherever a model's figure does: why it is not ranked, or its gaps and what they hide."""
        if not standing.ranked:
            return self.unranked(standing)
        return gaps_remark(standing, self.measures[measure], self._messages)

    def board_cautions(self) -> Iterator[str]:
        """What qualifies the leaderboard as a whole, the weightiest first."""
        found = self._report.cautions
        many = [unfinished for unfinished in found.unfinished if unfinished.many]
        yield from map(self.unfinished, many[:_NAMED_UNFINISHED])
        if len(many) > _NAMED_UNFINISHED:
            yield self._say("board.more_unfinished", n=len(many) - _NAMED_UNFINISHED)
        if many:
            yield self._say("board.unfinished_rule")
        if found.request_errors:
            yield self._say("card.request_errors", models=self.counted_models(found.request_errors))
        if found.blank_failures:
            yield self._say("board.blank", models=self.counted_models(found.blank_failures))
        yield from filter(None, [self.flat(), self.unscored()])

    def question_cautions(self) -> Iterator[str]:
        """The same, where ids and questions do not match one to one."""
        found = self._report.cautions
        if found.differing_ids:
            yield self._say("board.differing", n=found.differing_ids)
        if found.differing_templates:
            yield self._say("board.templates")
        if found.differing_key_ids:
            yield self._say("board.differing_keys", n=found.differing_key_ids)
        if found.repeated_ids:
            yield self._say("board.repeated", n=found.repeated_ids, prompts=found.repeated_distinct)

    def flat(self) -> str:
        board, key = self._report.board, "board.flat_alone" if len(self._report.models) == 1 else "board.flat"
        return self._say(key) if board.flat_weights and board.measure.weighted else ""

    def unscored(self) -> str:
        scored, items = self._report.board.scored_items, self._report.counts.items
        return self._say("board.unscored", n=scored, others=items - scored) if scored < items else ""

    def unfinished(self, run: Unfinished) -> str:
        return self._say(
            "board.unfinished",
            model=self._model_name(run.model),
            n=run.count,
            attempts=run.attempts,
            share=run.share,
            reasons=self.reasons(run),
        )

    def reasons(self, run: Unfinished) -> list[str]:
        if len(run.reasons) == 1:  # its count has just been given
            return list(map(self.finish_reason, run.reasons))
        return self._counted(run.reasons, self.finish_reason)

    def finish_reason(self, reason: str) -> str:
        if reason == UNGRADED:
            return self._say("term.ungraded")
        return self._finish_reasons.get("finish." + reason.lower().replace(" ", "_"), reason)

    def counted_families(self, counts: Mapping[str, int]) -> list[str]:
        return self._counted(counts, self._family_name)

    def counted_models(self, counts: Mapping[str, int]) -> list[str]:
        return self._counted(counts, self._model_name)

    def status(self, failure: Failure) -> str:
        intermittent = failure.status == "not_reproduced" and failure.replay_failures
        return self._say(f"status.{'intermittent' if intermittent else failure.status}")

    def others(self, failure: Failure) -> str:
        """As in "5 of 5 other models passed"."""
        kind = "none" if not failure.others else "mixed" if failure.others_mixed else "count"
        kind = "all" if kind == "count" and failure.others_passed == failure.others else kind
        return self._say(
            f"card.others.{kind}",
            n=failure.others,
            passed=failure.others_passed,
            rate=failure.others_pass_rate,
        )

    def replays(self, failure: Failure) -> str:
        """As in "failed 3 of 3 reruns"."""
        if not failure.replays:
            return self._say("card.replays.none")
        if failure.replays == failure.reruns:
            return self._say("card.replays.reruns", failed=failure.replay_failures, n=failure.replays)
        # The rule counts the attempts after the first failure, so one that falls short gives those too.
        short = failure.status != "confirmed" and 0 < failure.replay_failures < failure.replays
        return self._say(
            f"card.replays.{'too_few' if short else 'attempts'}",
            failed=failure.replay_failures + 1,
            n=failure.replays + 1,
            again=failure.replay_failures,
            further=failure.replays,
        )

    def evidence(self, failure: Failure, every_kind: bool, solo: bool) -> list[tuple[str, str]]:
        """Its tags and its counts, with their classes. Only `every_kind` tags a plain wrong answer."""
        tags = []
        if solo and failure.solo:
            tags.append(("tag solo" if failure.red else "tag", self._say("card.solo")))
        if (every_kind and not (solo and failure.red)) or failure.kind != "wrong" or failure.lacks:
            tags.append(("tag", self.kind(failure)))
        if failure.status != "confirmed":
            tags.append(("tag", self.status(failure)))
        if failure.upheld:
            tags.append(("tag", self._say("errata.checked_tag")))
        replays = [("", self.replays(failure))] if failure.replays or self._report.tally.replayed else []
        return [*tags, ("", self.others(failure)), *replays]

    def doubts(self, failure: Failure) -> Iterator[str]:
        """A sentence for each reason not to take the failure at face value."""
        reason = self._say(f"doubt.reason.{failure.form}") if failure.form else ""
        for doubt in failure.doubts:
            yield self._say(f"doubt.{doubt}", reason=reason, n=failure.suspect_attempts)
        if failure.lacks:
            yield self._say(f"card.lacks.{failure.lacks}")

    def checked(self, failure: Failure) -> str:
        """For a failure that the author upheld, the sentence that says so. It may hold Markdown links."""
        if not failure.upheld:
            return ""
        erratum = next(
            change.erratum for change in reversed(self._report.errata) if failure.row in change.upheld
        )
        key = "errata.checked_on" if erratum.date else "errata.checked"
        return self._say(
            key, date=str(erratum.date), reason=localise(erratum.reason, self._messages.language)
        )

    def kind(self, failure: Failure) -> str:
        unsound = failure.lacks == "unknown_error" or (failure.kind == "wrong" and not failure.stands)
        return self._say(f"card.kind.{(failure.lacks or 'in_doubt') if unsound else failure.kind}")

    def caveats(self, failure: Failure) -> Iterator[str]:
        """Its doubts, after a word on any attempt that gave no answer."""
        if failure.kind != "wrong":
            yield self._say(f"card.meaning.{failure.kind}")
        elif failure.replay_outages:
            yield self._say("card.meaning.replays", n=failure.replay_outages)
        yield from self.doubts(failure)

    def card(self, model: str) -> Iterator[str]:
        """What a model's card lacks: any failure, one that stands, or a confirmed one."""
        if remark := self._report.card_remarks[model]:
            yield self._say(f"card.horizon.{remark}")

    def set_aside(self, model: str) -> str:
        card = self._report.cards.get(model)
        if not (card and card.set_aside):
            return ""
        causes = [self._say(f"card.cause.{cause}", n=n) for cause, n in card.set_aside.items()]
        return self._say("card.set_aside", n=sum(card.set_aside.values()), causes=causes)

    def tally(self, tally: Tally) -> list[str]:
        return [*self.kinds(tally), *self.statuses(tally)] if tally.candidates else [self._say("tally.none")]

    def kinds(self, tally: Tally, link: Linker | None = None) -> Iterator[str]:
        """The failures by kind, and those in doubt. With `link` it is HTML, and each count opens its list."""
        say, counts = self._messages.html if link else self._say, vars(tally)
        parts = [
            self._linked(f"tally.count.{name}", counts[name], link, kind=name)
            for name in KINDS
            if counts[name]
        ]
        # Where the results hold no answers, every failure is of the kind `wrong`, which then says nothing.
        key = "tally.total" if tally.wrong == tally.candidates else "tally.kinds"
        yield say(key, total=self._linked("tally.count.candidates", tally.candidates, link), parts=parts)
        if tally.contested:
            doubted = self._linked("tally.count.contested", tally.contested, link, doubt=1)
            yield say("tally.doubt", kinds=parts, count=doubted)

    def _linked(self, key: str, n: int, link: Linker | None, **filters: object) -> str:
        return link(self._say(key, n=n), filters) if link else self._say(key, n=n)

    def statuses(self, tally: Tally, link: Linker | None = None) -> Iterator[str]:
        say, counts = self._messages.html if link else self._say, vars(tally)
        if not tally.replayed or tally.confirmed == tally.candidates:
            yield say("tally.all_confirmed" if tally.replayed else "tally.not_rerun", n=tally.candidates)
            return
        parts = [
            self._linked(f"explorer.by_status.{name}", counts[name], link, status=name)
            for name in STATUSES
            if counts[name]
        ]
        yield say("tally.statuses", parts=parts)
        if tally.decided >= FEW_CASES and tally.not_reproduced:
            yield say("tally.share", n=tally.decided, share=tally.not_reproduced_share)
        if tally.intermittent:
            yield say("tally.intermittent", n=tally.intermittent)

    def blind_spot(self, spot: BlindSpot) -> str:
        """As in "failed 94 of 100 items, where a model of its strength would fail 9"."""
        key = "blind.count" if round(spot.expected) else "blind.count_rare"
        return self._say(key, failed=round(spot.failures), n=spot.items, expected=round(spot.expected))

    def blind_spot_in_family(self, spot: BlindSpot) -> str:
        """The same as a sentence that names the family, and then any likely cause."""
        found = self._say(
            "blind.in_family", family=self._family_name(spot.family), count=self.blind_spot(spot)
        )
        return joined([found, self._say(f"blind.cause.{spot.cause}")]) if spot.cause else found

    def counted(self, cell: Cell) -> str:
        """The failures that a cell counts, or why it has no count: too few reruns must never read as zero."""
        if cell.unsettled:
            return self._say("term.not_rerun")
        return self._messages.number(cell.published if cell.cases else None)

    def listed_status(self, cell: Cell) -> str:
        """The status under which the explorer lists the failures that a cell counts."""
        return "confirmed" if cell.published and self._report.failures.basis == "confirmed" else "pending"

    def _counted(self, counts: Mapping[str, int], name: Namer) -> list[str]:
        return [self._say("format.counted", name=name(key), n=n) for key, n in counts.items()]
