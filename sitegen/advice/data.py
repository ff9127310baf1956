"""Gaps and repeats in the results that weaken the ranking."""

from collections.abc import Iterator, Mapping, Sequence

from sitegen.advice.finding import Case, Finding, drop, setting
from sitegen.analysis.cautions import UNGRADED, Unfinished
from sitegen.analysis.ranking.leaderboard import Standing
from sitegen.analysis.report import Report
from sitegen.analysis.suite import Suite
from sitegen.errors import counted, listed
from sitegen.results.finish_reasons import usual_name
from sitegen.results.schema import NO_FAMILY

NO_CONTACT, MEAN_SCORE = "no_contact", "mean_score"
# Remarks that a build prints too, once for all its benchmarks.
GENERAL = (NO_CONTACT, MEAN_SCORE, "empty_sections")

_OBSTACLES = {
    "no_model": "No model finished enough of the same items to be ranked.",
    "no_shared_items": "The best model shares no item with one of the others, so no leader is named.",
}


def data_findings(report: Report) -> Iterator[Finding]:
    yield from _ranking(report)
    yield from _unfinished(report)
    yield from _outages(report)
    yield from _prompts(report)
    yield from _remarks(report)


def suite_findings(suite: Suite) -> Iterator[Finding]:
    others = [standing.model for standing in suite.standings if not standing.ranked]
    if others and len(suite.reports) > 1:
        yield Finding(
            "overall_gaps",
            f"{counted(len(others), 'model is', 'models are')} not ranked on every benchmark, "
            "and so not overall.",
            "Run the missing benchmarks, and check that a model has one name in all of them.",
            [Case(f"not ranked on {listed(suite.gaps(model))}", model) for model in others],
            warning=len(suite.board.ranked) < 2,
        )


def _ranking(report: Report) -> Iterator[Finding]:
    board = report.board
    if board.obstacle in _OBSTACLES:
        yield Finding("no_contest", _OBSTACLES[board.obstacle], "Check the item ids and the finish reasons.")
    if report.partial_scores and report.partial_scores.other_leader:
        best = listed(list(report.partial_scores.other_order)[:1])
        yield Finding(
            "partial_scores",
            f"{best} has the best mean score, and does not lead once the threshold makes scores into passes.",
            "Choose another --pass-threshold, or rank by the scores.",
            [Case("rank by mean score", paste=setting("rank_by", "mean_score"))],
        )
    if unranked := [standing for standing in board.standings if not standing.ranked]:
        names = listed((standing.model for standing in unranked), 3)
        yield Finding(
            "coverage",
            f"{counted(len(unranked), 'model is', 'models are')} not ranked, for missing items: {names}.",
            "Run the missing items.",
            map(_coverage_case, unranked),
        )


def _coverage_case(standing: Standing) -> Case:
    said = {
        "nothing_finished": "finished no scored item",
        "no_weights": "finished no item that another model passed",
        "skipped_hard": f"lacks {counted(standing.gaps, 'item')}, and skipped the hard ones",
        "coverage": f"finished {standing.coverage or 0:.1%} of the common items",
    }
    return Case(said[standing.unranked_reason or "coverage"], standing.model)


def _unfinished(report: Report) -> Iterator[Finding]:
    def case(unfinished: Unfinished) -> Case:
        reasons = ", ".join(f"{reason} {number:,}" for reason, number in list(unfinished.reasons.items())[:4])
        commonest = next(iter(unfinished.reasons))
        may_be_whole = commonest != UNGRADED and usual_name(commonest) in (None, "length")
        stops = [*report.config.finished_reasons, commonest]
        return Case(
            f"{unfinished.count:,} of {unfinished.attempts:,} unfinished ({unfinished.share:.0%}): {reasons}",
            unfinished.model,
            paste=setting("finished_reasons", stops) if may_be_whole else "",
        )

    if many := [unfinished for unfinished in report.cautions.unfinished if unfinished.many]:
        cases = list(map(case, many))
        worst = f"{many[0].share:.0%} for {listed([many[0].model])}"
        yield Finding(
            "unfinished",
            f"{counted(len(many), 'model')} left many attempts unfinished, as many as {worst}.",
            "Run those again" + (", or let their verdicts count." if cases[0].paste else "."),
            cases,
        )


def _outages(report: Report) -> Iterator[Finding]:
    """Those that stay failures: by the author's setting, or for their normal stop."""
    for name, what, counts in (
        ("request_errors", "a provider's error for a response", report.cautions.request_errors),
        ("blank_responses", "an empty response", report.cautions.blank_failures),
    ):
        if counts:
            attempts = counted(sum(counts.values()), "failed attempt has", "failed attempts have")
            cases = [Case(counted(number, "attempt"), model) for model, number in counts.items()]
            yield Finding(name, f"{attempts} {what}.", "", cases, warning=False)


def _prompts(report: Report) -> Iterator[Finding]:
    found = report.cautions
    if found.differing_ids:
        summary = (
            f"{counted(found.differing_ids, 'item id stands', 'item ids stand')} for more than one prompt."
        )
        advice = "Give each prompt an id of its own, or drop the item with an erratum."
        if found.differing_templates:
            advice = "That is most of them. If only the models' templates differ, say so in limitations."
        ids = {} if found.differing_templates else found.differing_prompts
        cases = _drops(ids, "has more than one prompt", "The models were given different prompts.")
        yield Finding("differing_prompts", summary, advice, cases)
    if found.differing_key_ids:
        reason = "The models were held to different expected answers."
        yield Finding(
            "differing_keys",
            f"{counted(found.differing_key_ids, 'item has', 'items have')} more than one expected answer.",
            "Grade every model by the same key, or drop the item with an erratum.",
            _drops(found.differing_keys, "has more than one key", reason),
        )
    if found.repeated_ids:
        prompts = counted(found.repeated_distinct, "prompt")
        yield Finding(
            "repeated_prompts",
            f"{found.repeated_ids:,} item ids share {prompts} between them.",
            "Keep one id for each prompt and drop the rest with errata.",
            (
                Case(
                    f"{repeats.ids:,} ids with {counted(repeats.prompts, 'prompt')}"
                    + ("" if repeats.level is None else f" at level {repeats.level}"),
                    family=repeats.family,
                    paste="\n\n".join(
                        drop(item, f"It repeats {first}.") for first, *rest in repeats.groups for item in rest
                    ),
                )
                for repeats in found.repeated_prompts
            ),
        )


def _drops(ids_by_family: Mapping[str, Sequence[str]], message: str, reason: str) -> Iterator[Case]:
    return (
        Case(message, None, item, family, drop(item, reason))
        for family, ids in ids_by_family.items()
        for item in ids
    )


def _remarks(report: Report) -> Iterator[Finding]:
    def remark(kind: str, summary: str, *cases: Case) -> Finding:
        return Finding(kind, summary, "", cases, warning=False)

    if report.tally.candidates and not (report.config.repository or report.config.contact):
        yield remark(NO_CONTACT, "Vendors cannot dispute a grade: set contact or repository in sitegen.toml.")
    filled = {
        "family": report.families.names != (NO_FAMILY,),
        "level": report.levels or report.measured_levels,
        "passed_lenient": report.leniency,
    }
    if lacking := [column for column, present in filled.items() if not present]:
        advice = f"Sections of the front page are left out. To fill them, add columns: {', '.join(lacking)}."
        yield remark("empty_sections", advice)
    if not report.other_boards:
        yield remark(
            MEAN_SCORE,
            "The scores are partial, so their mean ranks the models. A pass_threshold changes that.",
        )
    if report.failures.basis == "unconfirmed":
        yield remark("unconfirmed", f"No failure is confirmed: rerun each {report.config.reruns} times.")
    if report.board.flat_weights and len(report.models) > 1:
        yield remark("flat_weights", "Too few items have a weight, so the scores are plain failure rates.")
    if unjudged := report.cautions.unjudged_attempts:
        yield remark("unjudged", f"{counted(unjudged, 'deep failure')} went unchecked for another form.")
    if report.leniency and (strict_only := report.leniency.strict_only):
        yield remark("no_lenient_verdicts", f"There are no lenient verdicts for {listed(strict_only, 3)}.")
    if report.cautions.attempts_per_failure:
        yield remark("unequal_attempts", "The models had unequal numbers of attempts at their failures.")
    if unpassed := report.families.unpassed:
        cases = (Case("no model passes any item", family=family) for family in unpassed)
        yield remark("unpassed_family", f"No model passes any item of {listed(unpassed, 3)}.", *cases)
    if report.levels and (flat := report.levels.not_rising):
        levels = ", ".join(map(str, flat[:8])) + ("…" if len(flat) > 8 else "")
        yield remark("levels_not_rising", f"The failure rate does not rise at level {levels}.")
