"""sitegen build"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sitegen.commands.arguments import ConfigFile, Language, RankBy, ResultPaths, settings_for
from sitegen.commands.import_options import ImportOptions, with_import_options
from sitegen.commands.terminal import progress_bar, say, say_notices
from sitegen.errors import counted, listed

if TYPE_CHECKING:
    from sitegen.analysis.ranking.leaderboard import Leaderboard
    from sitegen.analysis.report import Report, Totals
    from sitegen.api import Built

_NO_LEADER = {
    "no_model": "no model is ranked",
    "one_model": "only one model is ranked",
    "no_shared_items": "the models do not share their items",
}


@with_import_options
def run(
    results: ResultPaths = None,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the site goes.")] = Path("site"),
    config: ConfigFile = None,
    language: Language = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on a warning, and keep the old site.")
    ] = False,
    rank_by: RankBy = None,
    *,
    importing: ImportOptions,
) -> None:
    """Build the report.

    RESULTS are Parquet files, tables or logs, or folders of them: by default, the folder results.
    """
    from sitegen import api

    settings = settings_for(results, config, importing, rank_by, say, language)
    built = api.build(results or [], out=out, config=settings, strict=strict, progress=progress_bar)
    say_summary(built)
    megabytes = sum(built.sizes.values()) / 1e6
    say(f"Wrote {len(built.sizes):,} files, {megabytes:,.1f} MB. Open {out / 'index.html'}")


def say_summary(built: "Built") -> None:
    suite = built.suite
    for name, report in suite.reports.items():
        if name:
            say(f"{name}: {_what_was_read(report)} {_who_leads(report)}")
        else:
            say(f"{_what_was_read(report)}\n{_who_leads(report)}")
            say_failures(report.counts)
    if suite.config.split_by:
        ranked = f"{len(suite.board.ranked):,} of {counted(len(suite.models), 'model')}"
        say(f"Overall, with {ranked} ranked on every benchmark. {_leaders(suite.board)}")
    say_notices(built.notices)


def _what_was_read(report: "Report") -> str:
    counts = report.counts
    rows = counted(counts.rows, "simulated row" if report.config.simulated else "row")
    return f"Read {rows}: {counted(counts.models, 'model')} on {counted(counts.items, 'item')}."


def say_failures(counts: "Totals") -> None:
    say(
        f"Failures: {counts.confirmed:,} confirmed, {counts.not_reproduced:,} not reproduced, "
        f"{counts.pending:,} unconfirmed."
    )


def _who_leads(report: "Report") -> str:
    said = _leaders(report.board)
    if not report.board.obstacle and (other := report.dissenting_board):
        said += f" With --rank-by {other.measure}: {listed(other.leaders)}."
    return said


def _leaders(board: "Leaderboard") -> str:
    if board.obstacle:
        return f"No leader: {_NO_LEADER[board.obstacle]}."
    return f"{'A statistical tie' if board.contenders else 'Leader'}: {listed(board.leaders)}."
