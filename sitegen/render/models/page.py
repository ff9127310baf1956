"""A model's page."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from sitegen import routes
from sitegen.analysis.failures.candidates import Failure
from sitegen.render.board import MOST_MODELS, report_boards
from sitegen.render.cards import Cards
from sitegen.render.levels import level_charts, level_rows
from sitegen.render.markup import joined
from sitegen.render.models import phrases
from sitegen.render.models.downloads import Download
from sitegen.render.report_part import ReportPart
from sitegen.render.sections import Section
from sitegen.render.spelled_out import spelled_out
from sitegen.render.text_formats import Markdown, shortened
from sitegen.results.table import AppliedErratum
from sitegen.support.site_file import SiteFile

_MOST_FAILURES = 20
_OPEN_FAILURES = 6
_MOST_FAMILIES = 12
_MOST_ERRATA = 20
_GLIMPSE = {"expected": 80, "answer": 80, "response": 80, "reason": 160}

Listed = tuple[Failure, dict[str, str]]  # with the starts of a few of its texts
ModelText = tuple[list[Listed], list[Download]]


def model_pages(
    site: ReportPart, cards: Cards, sections: list[Section], texts: list[ModelText], scratch: Path
) -> Iterator[SiteFile]:
    """Each with its downloads."""
    report, families, board = site.report, site.report.families, report_boards(site)[0]
    places = {model: at for at, model in enumerate(report.board.order)}
    shifts = {shift.model: shift for shift in report.leniency.shifts} if report.leniency else {}
    unfinished = {run.model: run for run in report.cautions.unfinished}
    best = [row.model for row in report.board.standings[:2] if row.items]
    total = cache(lambda family: families.counts.cell(group=family))
    errata: dict[str | None, list[AppliedErratum]] = defaultdict(list)
    for change in report.errata:
        errata[None if change.erratum.action == "drop" else change.erratum.model].append(change)
    for number, (model, (listed, downloads)) in enumerate(zip(report.models, texts, strict=True)):
        by_level = level_rows(report.levels, number) if report.levels else []
        charted = len(report.models) <= MOST_MODELS and sum(row.cell.cases > 0 for row in by_level) > 1
        worst, address = families.worst_for(number), site.address(routes.model_file(model, ""))
        standing, figures = phrases.standing(site, model), list(phrases.figures(site, model))
        published = families.counts.published[number]
        badge = Markdown().link(site.title, address + "badge.svg")
        yield site.page(
            routes.model_file(model),
            "model.html",
            title=site.model_name(model),
            description=joined([standing, *figures]),
            image=routes.model_file(model, "card.png"),
            model=model,
            cards=cards,
            sections=sections,
            board=board.only(places[model]),
            standing=standing,
            figures=figures,
            cautions=list(phrases.cautions(site, model)),
            rival=next((other for other in best if other != model), None),
            tally=report.tallies[model],
            listed=listed,
            open_failures=_OPEN_FAILURES,
            family_rows=[
                (families.names[at], families.counts.cell(number, at), total(at))
                for at in worst[:_MOST_FAMILIES]
            ],
            more_families=max(len(worst) - _MOST_FAMILIES, 0),
            peak=int(published.max()),
            peak_families=families.named(np.flatnonzero(published == published.max())),
            level_rows=by_level,
            level_charts=level_charts(site, by_level, model) if charted else [],
            shift=shifts.get(model),
            unfinished=unfinished.get(model),
            errata=[*errata[model], *errata[None]],
            most_errata=_MOST_ERRATA,
            downloads=downloads,
            snippet=f"[!{badge}]{Markdown().link('', address).removeprefix('[]')}",
            command=site.card_command(model),
        )
        for file in downloads:
            yield site.text.kept.lend(routes.model_file(model, file.name), file.path, scratch)


def listed_failures(site: ReportPart, model: int, rows: pl.DataFrame) -> list[Listed]:
    """Its first failures, but for those that did not reproduce. `rows` are those of its downloads."""
    failures = site.report.failures
    of_model = failures.of(model)
    most = _MOST_FAILURES if len(failures.models) <= MOST_MODELS else _OPEN_FAILURES
    at = (of_model["status"] != "not_reproduced").arg_true().head(most)
    texts = rows[["prompt", *_GLIMPSE]][at].iter_rows(named=True)
    return list(zip(failures.describe(of_model[at]), map(_glimpse, texts), strict=True))


def _glimpse(text: dict[str, str | None]) -> dict[str, str]:
    """The reason if there is one, and else the key with the answer, or with a response that is short."""
    text = text | spelled_out(text["prompt"], text["expected"], text["answer"], text["response"])
    short = len((text["response"] or "").strip()) <= _GLIMPSE["response"]
    given = "response" if short and not (text["answer"] or "").strip() else "answer"
    parts = ("reason",) if text["reason"] else ("expected", given)
    return {part: shortened(value, _GLIMPSE[part]) for part in parts if (value := (text[part] or "").strip())}
