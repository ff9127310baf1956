"""Results under review: new errata are applied in memory, so that no text is read twice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sitegen.advice.questions import Question, open_questions
from sitegen.analysis.report import Report, make_report
from sitegen.answers.summary import TextSummary, carried_over
from sitegen.config import Erratum
from sitegen.results.errata import apply_errata
from sitegen.results.table import Results

_FEWEST_RESAMPLES = 100  # no question depends on an interval


@dataclass(frozen=True, eq=False)
class UnderReview:
    results: Results
    summary: TextSummary

    @cached_property
    def report(self) -> Report:
        config = replace(self.results.config, resamples=_FEWEST_RESAMPLES)
        return make_report(replace(self.results, config=config), self.summary)

    @cached_property
    def questions(self) -> list[Question]:
        return open_questions(self.report, self.summary)

    def after(self, errata: Sequence[Erratum]) -> "UnderReview":
        old = self.results
        verdicts, items, applied = apply_errata(
            old.verdicts, old.items, old.models, errata, old.config.benchmark, old.text
        )
        questions = old.questions.filter(old.items["item_id"].is_in(items["item_id"].implode()))
        new = replace(
            old, verdicts=verdicts, items=items, questions=questions, errata=(*old.errata, *applied)
        )
        return UnderReview(new, carried_over(self.summary, new))
