"""compare/: any two models. Its scripts use the explorer's data, and load a file for each of the two."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from sitegen import routes
from sitegen.analysis.ranking.head_to_head import VERDICTS
from sitegen.render.explorer.cells import Cells
from sitegen.render.explorer.scripts import packed, script, to_json
from sitegen.render.language.measure import MeasureWords
from sitegen.render.report_part import ReportPart
from sitegen.support.site_file import SiteFile

MOST_TABLED = 20  # models in the table of pairs that needs no script


def compare_files(site: ReportPart, cells: Cells, version: str) -> Iterator[SiteFile]:
    report, pairs = site.report, site.report.board.pairs
    verdicts = report.head_to_head
    draws = np.rint(pairs.lower * site.config.resamples).astype(np.int32)

    def file(name: str, **content: Any) -> SiteFile:
        return script(routes.COMPARE_DATA + name, version, to_json(content))

    counts = np.flatnonzero(np.bincount(draws.ravel())).tolist()
    measures = sorted(site.measures.values(), key=lambda measure: measure is not site.measure)
    yield file(
        "index",
        verdicts=VERDICTS,
        measures=[{"measure": measure.noun, "meaning": measure.meaning} for measure in measures],
        headings=[measure.heading for measure in measures],
        standings=list(_standings(site, measures)),
        shares={count: site.measure.lead(count / site.config.resamples) for count in counts},
        easiestFirst=packed(report.easiest_first),
    )
    tables = {"codes": cells.codes, "draws": draws, "shared": pairs.shared}
    tables |= {f"verdict{at}": table for at, table in enumerate(verdicts)}
    for model in range(len(report.models)):
        yield file(f"model-{model}", **{name: packed(table[model]) for name, table in tables.items()})

    tabled = [site.number[model] for model in report.board.order[:MOST_TABLED]]
    yield site.page(
        routes.COMPARE,
        "compare.html",
        title=site.messages.text("compare.title"),
        description=site.messages.text("compare.lead"),
        scripts=("shards.js", "inlays.js", "explorer-parts.js", "compare.js") if len(tabled) > 1 else (),
        data_version=version,
        tabled=len(tabled),
        rows=[
            {
                "a": report.models[a],
                "b": report.models[b],
                "verdict": VERDICTS[verdicts[0][a, b]],
                "share": float(pairs.lower[a, b]),
                "ahead": int(pairs.ahead[a, b]),
                "behind": int(pairs.ahead[b, a]),
            }
            for a, b in itertools.combinations(tabled, 2)
        ],
    )


def _standings(site: ReportPart, measures: list[MeasureWords]) -> Iterator[dict[str, Any]]:
    """Each model's figures and cautions, worded as on the front page."""
    messages, board = site.messages, site.report.board
    unfinished = {lost.model: lost for lost in site.report.cautions.unfinished if lost.many}
    why_leader = {tied.model: site.phrases.verdict.why_tied(tied) for tied in board.contenders}
    results = {measure: site.report.boards[measure.key].results for measure in measures}
    places = [{model: at for at, model in enumerate(in_order)} for in_order in results.values()]
    for model in site.report.models:
        standing = site.standing[model]
        yield {
            "rank": messages.number(standing.rank) if standing.ranked else messages.text("board.unranked"),
            "name": messages.text("format.list", list=site.model_name(model)),  # as a sentence may hold it
            "figures": [
                (measure.figure(by_model[model].value), measure.interval(by_model[model]))
                for measure, by_model in results.items()
            ],
            "places": [place[model] for place in places],
            "items": messages.number(standing.items),
            "leader": model in board.leaders,
            "whyLeader": why_leader.get(model, ""),
            "whyUnranked": "" if standing.ranked else site.phrases.unranked(standing),
            "unfinished": site.phrases.unfinished(unfinished[model]) if model in unfinished else "",
        }
