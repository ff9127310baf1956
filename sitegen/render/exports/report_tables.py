"""What a report's exported tables say."""

from collections.abc import Callable

from sitegen.analysis.arrays import FEW_CASES
from sitegen.render.board import MOST_MODELS, BoardView
from sitegen.render.caption import Caption, rank_labels, rank_notes, remark
from sitegen.render.exports.table import Table, TableRow
from sitegen.render.matrix import Matrix, Square
from sitegen.render.report_part import ReportPart

_FIGURES: dict[str, Callable[[Square], str]] = {
    "matrix": lambda square: f"{square.failures} {square.unconfirmed}".strip(),
    "pass-rates": lambda square: square.pass_rate,
    "excess-failures": lambda square: square.signed_excess,
}


def board_caption(site: ReportPart, board: BoardView) -> Caption:
    say, phrases, measure = site.messages.text, site.phrases, board.measure
    published = measure is site.measure
    return site.caption(
        say("board.title"),
        phrases.verdict.headline() if published else board.finding,
        [
            say("export.ranked_by", measure=measure.noun, direction=measure.direction),
            measure.meaning,
            *(sentence for _, sentence in phrases.verdict.otherwise() if published),
            *phrases.board_cautions(),
            *phrases.question_cautions(),
        ],
    )


def matrix(site: ReportPart, arranged: Matrix, view: str) -> Table:
    say, report, figure = site.messages.text, site.report, _FIGURES[view]
    standings = report.board.standings[:MOST_MODELS]
    totalled = view != "excess-failures"  # a model's add up to nothing
    columns = slice(None if totalled and len(report.families.names) > 1 else -1)
    *figures, totals = (
        [figure(at) or site.messages.nothing for at in row[columns]] for row in arranged.by_model
    )
    ranks = rank_labels((row.rank for row in report.board.standings), site.messages)[:MOST_MODELS]
    rows = [
        TableRow([rank, site.model_name(row.model), *cells], row.rank == 1, not row.ranked)
        for rank, row, cells in zip(ranks, standings, figures, strict=True)
    ]
    rows += [TableRow(["", say("matrix.all_models"), *totals], group=2)] if totalled else []
    sizes = [site.messages.number(at.cell.items) for at in arranged.by_model[-1][columns]]
    rows.append(TableRow(["", say("term.items"), *sizes], group=2))
    names = [*map(site.family_name, arranged.families), say("matrix.all_families")][columns]
    printed = {cell for row in figures for cell in row}
    cut = len(standings) < len(report.models) or len(arranged.families) < len(report.families.names)
    notes = [
        say(f"matrix.read.{report.failures.basis if view == 'matrix' else view}"),
        say("matrix.read.brackets") if any(cell.endswith(")") for cell in printed) else "",
        say("matrix.read_gaps") if site.messages.nothing in printed else "",
        say("export.ranked_by", measure=site.measure.noun, direction=site.measure.direction),
        *rank_notes(ranks, site.messages),
        say("export.matrix_cut", models=len(standings), families=len(arranged.families)) if cut else "",
        say("term.thin_note", n=FEW_CASES) if any(cell.endswith("†") for cell in printed) else "",
    ]
    caption = site.caption(say(f"matrix.view.{view}"), "", notes)
    return Table(caption, [say("term.rank"), say("term.model"), *names], rows, divisible=True)


def gradings(site: ReportPart) -> Table:
    say, leniency = site.messages.text, site.report.leniency
    assert leniency
    measure, shifts = site.measures[leniency.measure], leniency.shifts
    standing = {row.model: row for row in site.report.boards[measure.key].standings}
    ranks = rank_labels((shift.strict_rank for shift in shifts), site.messages)
    lenient_ranks = rank_labels((shift.lenient_rank for shift in shifts), site.messages)
    rows = [
        TableRow(
            [
                rank,
                site.model_name(shift.model),
                measure.figure(shift.strict.value),
                measure.figure(shift.lenient.value),
                lenient_rank,
                say("term.n_of", n=shift.forgiven, of=shift.failures),
                *([site.messages.number(shift.reversed)] if leniency.reversed else []),
            ],
            strong=shift.strict_rank == 1,
            group=not shift.ranked,
            remark=remark(
                site.model_name(shift.model),
                [site.phrases.qualifier(standing[shift.model], measure.key)],
                site.messages,
            ),
        )
        for shift, rank, lenient_rank in zip(shifts, ranks, lenient_ranks, strict=True)
    ]
    headings = [say("export.grading.strict_rank"), say("term.model"), say("term.strict"), say("term.lenient")]
    headings += [say("export.grading.lenient_rank"), say("grading.forgiven_column")]
    headings += [say("grading.reversed_column")] if leniency.reversed else []
    strict_only = list(map(site.model_name, leniency.strict_only))
    notes = [
        say("grading.automatic") if leniency.automatic else "",
        say("grading.unexamined", n=leniency.unexamined, of=leniency.failures) if leniency.unexamined else "",
        say("export.grading.figures", measure=measure.noun, direction=measure.direction),
        site.phrases.unscored(),
        say("export.grading.reversed") if leniency.reversed else "",
        say("grading.strict_only", models=strict_only) if strict_only else "",
        *rank_notes(ranks, site.messages),
        say("export.grading.shared") if any(label.startswith("=") for label in lenient_ranks) else "",
    ]
    finding = say("grading.decides") if leniency.leaders_change else ""
    return Table(site.caption(say("grading.title"), finding, notes), headings, rows)
