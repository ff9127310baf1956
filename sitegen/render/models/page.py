"""A model's page."""

from collections import defaultdict
from functools import cache

import polars as pl

from sitegen import routes
from sitegen.analysis.failures.candidates import Failure
from sitegen.analysis.failures.clusters import Cell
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


class ModelPages:
    def __init__(self, site: ReportPart, cards: Cards, sections: list[Section]) -> None:
        report = site.report
        self._site, self._cards, self._board = site, cards, report_boards(site)[0]
        self._place = {model: at for at, model in enumerate(report.board.order)}
        self._sections = sections
        self._few_models = len(report.models) <= MOST_MODELS
        self._shifts = {shift.model: shift for shift in report.leniency.shifts} if report.leniency else {}
        self._unfinished = {run.model: run for run in report.cautions.unfinished}
        self._best = [row.model for row in report.board.standings[:2] if row.items]
        self._family_total = cache(lambda family: report.families.counts.cell(group=family))
        self._errata: dict[str | None, list[AppliedErratum]] = defaultdict(list)
        for change in report.errata:
            self._errata[None if change.erratum.action == "drop" else change.erratum.model].append(change)

    def page(self, model: str, listed: list[Listed], downloads: list[Download]) -> SiteFile:
        site, report, number = self._site, self._site.report, self._site.number[model]
        by_level = level_rows(report.levels, number) if report.levels else []
        charted = self._few_models and sum(row.cell.cases > 0 for row in by_level) > 1
        worst, most = report.families.worst_for(number), report.families.peak_for(number)
        standing, figures = phrases.standing(site, model), list(phrases.figures(site, model))
        return site.page(
            routes.model_file(model),
            "model.html",
            title=site.model_name(model),
            description=joined([standing, *figures]),
            image=routes.model_file(model, "card.png"),
            model=model,
            cards=self._cards,
            sections=self._sections,
            board=self._board.only(self._place[model]),
            standing=standing,
            figures=figures,
            cautions=list(phrases.cautions(site, model)),
            rival=next((other for other in self._best if other != model), None),
            tally=report.tallies[model],
            listed=listed,
            open_failures=_OPEN_FAILURES,
            family_rows=[self._family_row(number, family) for family in worst[:_MOST_FAMILIES]],
            more_families=max(len(worst) - _MOST_FAMILIES, 0),
            peak=most,
            level_rows=by_level,
            level_charts=level_charts(site, by_level, model) if charted else [],
            shift=self._shifts.get(model),
            unfinished=self._unfinished.get(model),
            errata=[*self._errata[model], *self._errata[None]],
            most_errata=_MOST_ERRATA,
            downloads=downloads,
            snippet=self._snippet(model),
            command=site.card_command(model),
        )

    def _family_row(self, model: int, family: int) -> tuple[str, Cell, Cell]:
        families = self._site.report.families
        return families.names[family], families.counts.cell(model, family), self._family_total(family)

    def _snippet(self, model: str) -> str:
        address = self._site.address(routes.model_file(model, ""))
        image = Markdown().link(self._site.title, address + "badge.svg")
        return f"[!{image}]{Markdown().link('', address).removeprefix('[]')}"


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
