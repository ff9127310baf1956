"""A report's front page, and the pages that it refers to for the whole board, the method and the health."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sitegen import routes
from sitegen.analysis.failures.suspects import SuspectKey
from sitegen.analysis.report import Report
from sitegen.render.board import MOST_MODELS, report_boards
from sitegen.render.cards import Cards
from sitegen.render.citation import cite
from sitegen.render.levels import level_charts, level_rows, measured_histograms
from sitegen.render.matrix import Matrix
from sitegen.render.report_part import ReportPart
from sitegen.render.sections import Section
from sitegen.render.slope_chart import slope_chart
from sitegen.render.spelled_out import spelled_out
from sitegen.support.site_file import SiteFile

_CAPS: dict[str, Any] = {
    "most_models": MOST_MODELS,
    "most_ordered": 12,  # models named in a row of the table of choices
    "most_errata": 20,  # on the front page; the method page lists them all
    "most_rows": 200,
}
_MOST_CARDS = 40
_ENDING = 40  # characters of a response that stand for its answer


def front_page(site: ReportPart, cards: Cards, sections: list[Section], matrix: Matrix) -> Iterator[SiteFile]:
    report = site.report
    rows = level_rows(report.levels) if report.levels else []
    charts, histograms = level_charts(site, rows), measured_histograms(site)
    missing = _missing_sections(report, has_levels=bool(charts or histograms))
    yield site.page(
        routes.FRONT,
        "index.html",
        description=site.phrases.verdict.headline(),
        image=routes.PREVIEW,
        scripts=("board.js",),
        cards=cards,
        sections=sections,
        card_models=report.board.order[:_MOST_CARDS],
        boards=report_boards(site, MOST_MODELS),
        missing=missing,
        matrix=None if "matrix" in missing else matrix,
        level_rows=rows,
        level_charts=charts,
        histograms=histograms,
        slopes=slope_chart(site, report.leniency) if report.leniency else None,
        **_CAPS,
    )


def _missing_sections(report: Report, has_levels: bool) -> dict[str, str]:
    """The ids of the sections that the results cannot fill, each with its message under Limits."""
    missing = {}
    if not report.tally.candidates:
        missing = dict.fromkeys(("horizons", "matrix", "levels"), "no_failures")
    elif len(report.families.names) < 2:
        missing["matrix"] = "one_family"
    if not has_levels:
        missing.setdefault("levels", "uncounted" if report.levels or report.measured_levels else "no_levels")
    if not report.leniency:
        missing["grading"] = "one_grading"
    return missing


def models_page(site: ReportPart) -> Iterator[SiteFile]:
    title, boards = site.messages.text("nav.models"), report_boards(site)
    yield site.page(routes.MODELS, "models.html", title=title, scripts=("board.js",), boards=boards)


def method_page(site: ReportPart) -> Iterator[SiteFile]:
    title = site.messages.text("method.title")
    yield site.page(routes.METHOD, "method.html", title=title, citation=cite(site), **_CAPS)


def health_page(site: ReportPart) -> Iterator[SiteFile]:
    title, keys, passes = site.messages.text("health.title"), list(_keys(site)), Counter(_passes(site))
    yield site.page(routes.HEALTH, "health.html", title=title, keys=keys, passes=passes, **_CAPS)


def _keys(site: ReportPart) -> Iterator[tuple[SuspectKey, str | None, str | None]]:
    """Each suspect key with the expected answer and the one that the best models give."""
    keys = site.report.suspect_keys[: _CAPS["most_rows"]]
    text = site.text.read([key.row for key in keys], ["prompt", "expected", "answer", "response"])
    for key, (_, prompt, expected, answer, response) in zip(keys, text.iter_rows(), strict=True):
        spelled = spelled_out(prompt, expected, answer, response)
        yield key, spelled.get("expected", expected), spelled.get("answer", answer or response)


def _passes(site: ReportPart) -> Iterator[tuple[str, str, str | None, str | None]]:
    """Each suspect pass's item and model, the expected answer, and its own or the end of its response."""
    passes = site.report.suspect_passes[: _CAPS["most_rows"]]
    text = site.text.read([suspect.row for suspect in passes], ["expected", "answer", "response"]).drop("row")
    for suspect, (expected, answer, response) in zip(passes, text.iter_rows(), strict=True):
        given = (response if suspect.after_reasoning else answer or response) or ""
        line = given.strip().rpartition("\n")[2]
        ending = "…" + line[-_ENDING:].split(" ", 1)[-1] if len(line) > _ENDING else line
        yield suspect.item_id, suspect.model, expected, ending or None
