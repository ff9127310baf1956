"""The present report among its editions."""

from collections.abc import Callable, Sequence
from functools import cache

import polars as pl

from sitegen.analysis.editions.history import History, make_history
from sitegen.analysis.editions.outcomes import outcomes_table
from sitegen.analysis.editions.privacy import PublicNow
from sitegen.analysis.editions.stored import Edition, Figures
from sitegen.analysis.suite import Suite
from sitegen.errors import counted, quoted
from sitegen.render.editions.record import recorded
from sitegen.render.editions.words import EditionWords
from sitegen.render.language.catalogue import Messages
from sitegen.render.markup import compact_json
from sitegen.support.notices import Notice


def among_editions(
    suite: Suite, editions: Sequence[Edition], messages: Messages, notify: Callable[[Notice], None]
) -> EditionWords:
    present = as_edition(suite, [messages])
    public = PublicNow(present, suite.reports)
    history = make_history([public.shown(edition) for edition in editions], present)
    notify(_describe(history))
    return EditionWords(history, suite.reports, messages)


def _describe(history: History) -> Notice:
    found, last = f"The site has {counted(len(history.past), 'edition')}", quoted(history.last.name)
    if not history.pending:
        return Notice(f"{found}, and the report is as it was in {last}.")
    if history.pending.unrelated:
        return Notice(
            f"{found}, but these results share no item with the last, {last}. If the editions are another "
            "report's, give each report a project folder of its own. If not, freeze a new edition.",
            warning=True,
        )
    return Notice(f"{found}. The report has changed since {last}; `sitegen edition NAME` freezes it.")


def as_edition(suite: Suite, catalogues: Sequence[Messages]) -> Edition:
    boards, reports = recorded(suite, catalogues), suite.reports
    documents = {board.file: compact_json(reports.get(board.benchmark, suite).to_dict()) for board in boards}

    @cache
    def outcomes() -> pl.DataFrame:
        places = ((place, board.benchmark) for place, board in enumerate(boards) if not board.overall)
        return pl.concat(outcomes_table(place, reports[name]) for place, name in places)

    figures = Figures(suite.config.author, suite.config.simulated, boards)
    return Edition("", None, "", "", figures, documents, outcomes)
