"""What is said of one model, as plain text, on its page and on each of its cards."""

from collections.abc import Iterator

from sitegen.analysis.failures.candidates import Failure
from sitegen.render.markup import joined
from sitegen.render.report_part import ReportPart

_MANY_UNANSWERED = 0.25  # of its failures


def evidence(site: ReportPart, failure: Failure) -> str:
    return site.messages.text(
        "model.evidence", others=site.phrases.others(failure), replays=site.phrases.replays(failure)
    )


def doubt(site: ReportPart, failure: Failure) -> str | None:
    return joined(site.phrases.doubts(failure)) or None


def standing(site: ReportPart, model: str, short: bool = False) -> str:
    row, verdict = site.standing[model], site.phrases.verdict
    if not row.ranked and not short:
        return site.phrases.unranked(row)
    return verdict.standing(row, f"model.{'place' if short else 'standing'}.{verdict.place(row)}")


def figures(site: ReportPart, model: str) -> Iterator[str]:
    say, row, measure = site.messages.text, site.standing[model], site.measure
    if site.phrases.verdict.place(row) == "tie":
        yield site.phrases.verdict.reason()
    if row.result.value is not None:
        value, low, high = map(measure.figure, (row.result.value, row.result.low, row.result.high))
        yield say(
            "model.result" if row.ranked else "model.result_unranked",
            measure=measure.noun,
            direction=measure.direction,
            figure=value,
            low=low,
            high=high,
            n=row.items,
        )
    if row.rank_low != row.rank_high:
        yield say("model.rank_range", low=row.rank_low, high=row.rank_high)
    if row.items and not measure.key.in_percent:
        yield say(
            "model.pass_rate", rate=row.pass_rate, low=row.pass_rate_low, high=row.pass_rate_high, n=row.items
        )
    if (other := site.report.dissenting_board) and model in {*other.leaders} ^ {*site.report.board.leaders}:
        yield site.phrases.verdict.by_measure(other)


def cautions(site: ReportPart, model: str) -> Iterator[str]:
    """What weakens this model's standing. Those that hold for every model come last, as they may fold."""
    say, report, row = site.messages.text, site.report, site.standing[model]
    if row.ranked and (gaps := site.phrases.qualifier(row, site.measure.key)):
        yield gaps
    for run in report.cautions.unfinished:
        if run.model == model and run.many and not row.place_if_gaps_fail:
            yield say("model.many_unfinished", share=run.share)
    if count := report.cautions.request_errors.get(model):
        yield say("model.request_errors", n=count)
    if count := report.cautions.blank_failures.get(model):
        yield say("model.blank_failures", n=count)
    if (tally := report.tallies[model]).no_answer > _MANY_UNANSWERED * tally.candidates:
        yield say("model.unanswered", share=tally.no_answer / tally.candidates)
    yield from filter(None, [site.phrases.flat() if row.score is not None else "", site.phrases.unscored()])
