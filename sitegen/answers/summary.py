"""Facts drawn from the text, a batch at a time, so that analysis never holds any text."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from sitegen.answers import kinds, passes
from sitegen.answers.accepted import against_each_entry, giving_one_entry
from sitegen.answers.attempt_text import FAILED, items_under, rules_off, with_text
from sitegen.answers.equivalence.batch import Form, declared_answers, judge, readings, shortlist
from sitegen.answers.equivalence_limit import LimitedShortlist
from sitegen.answers.evidence import Lack, lacks, sample_of_passes, unstated_rows
from sitegen.answers.failures import answer_facts
from sitegen.answers.graded_answer import is_unstated
from sitegen.answers.reasoning import with_replies
from sitegen.results.schema import REVIEWED, STABILITY
from sitegen.results.table import Results
from sitegen.support.progress import Progress, silent

_COUNTED_FAILURE = FAILED & (pl.col("phase") != STABILITY)
# Each fact about a failure, as it is for one whose text was not read.
_UNREAD = {
    "kind": pl.lit("wrong", kinds.Kind),
    "form": pl.lit(None, Form),
    "compared": pl.lit(False),
    "lacks": pl.lit(None, Lack),
    "other_answer": pl.lit(None, pl.UInt64),
    "trapped": pl.lit(None, pl.Boolean),
    "highlighted": pl.lit(False),
    "cut_off": pl.lit(False),
    "close_call": pl.lit(False),
}
_NO_PASSES = pl.DataFrame(schema={"row": pl.UInt32, "after_reasoning": pl.Boolean})


@dataclass(frozen=True, eq=False)
class TextSummary:
    """`failed` has the failed main and rerun attempts, in the order of the verdicts, with row, model, item,
    phase, attempt, `forgiven` (by the lenient verdict) and:
      kind          one of KINDS
      form          how the answer is the expected value in another form, if it is
      compared      the rules of form read it; false throughout unless every model's failures were examined
      lacks         the evidence that it lacks, if any: see `Lack`
      other_answer  a hash of the answer, where it is a real alternative to the key
      trapped       the answer is the trap answer; null where the item has none
      highlighted   pieces of the response are marked
      cut_off       the response ends inside its reasoning
      upheld        the author checked the verdict, and let it stand
      suspect       it is forgiven or has a form, and is not upheld

    `suspect_passes` has the main passes whose answer is plainly not the key, as `plainly_other` describes.
    `unjudged` counts the failed attempts whose form was not examined, because of the limit.
    """

    failed: pl.DataFrame
    suspect_passes: pl.DataFrame
    unjudged: int


def summarise_text(
    results: Results, progress: Progress = silent, models: Collection[int] | None = None
) -> TextSummary:
    """With `models`, only the failures of those are examined. The others' are taken for wrong answers."""
    failed = _failed(results.verdicts)
    if models is not None and not models:
        return _settled(TextSummary(failed.with_columns(**_UNREAD), _NO_PASSES, 0), results)
    examined = failed if models is None else failed.filter(pl.col("model").is_in(list(models)))
    reader = _Reader(results, examined)
    with progress("Reading responses", results.verdicts.height, "row") as advance:
        for attempts in with_text(results, results.verdicts, advance):
            reader.add(kinds.with_filled(attempts))
    listing = reader.with_listing_keys()
    with progress("Reading answers", listing.height, "row") as advance:
        for attempts in with_text(results, listing, advance):
            reader.shortlist.add(against_each_entry(readings(reader.replies(attempts)), in_brackets=True))
    cases = reader.shortlist.cases()
    with progress("Checking grades", cases.height, "answer") as advance:
        failed = _with_facts(failed, reader.facts(judge(cases, advance)))
    # A grader that extracted the right answer and marked something else has not misread the answer.
    deliberate = (pl.col("form") == "identical") & pl.col("forgiven") & pl.col("highlighted")
    unjudged = reader.shortlist.unjudged
    failed = failed.with_columns(
        pl.when(~deliberate).then("form"),
        pl.col("compared") & ~pl.col("row").is_in(unjudged.implode()) & (models is None),
        pl.when(pl.col("form").is_null(), pl.col("kind") != "request_error").then("other_answer"),
        pl.when((pl.col("kind") == "wrong") | (pl.col("lacks") != "unstated")).then("lacks"),
    )
    return _settled(TextSummary(failed, pl.concat(reader.suspect_passes), len(unjudged)), results)


class _Reader:
    """Gathers what each batch of attempts shows. The costly rules run only on the `failed` ones."""

    def __init__(self, results: Results, failed: pl.DataFrame) -> None:
        self._results, self._failed, self._off = results, failed, rules_off(results)
        self._examined = np.zeros(results.text.height, dtype=np.bool_)  # by row
        self._examined[pl.concat([failed["row"], sample_of_passes(results)]).to_numpy()] = True
        self._checks_passes = items_under("suspect_pass", results)
        self._checks_repeats = items_under("passed_elsewhere", results)
        self._counts: list[pl.DataFrame] = []
        self._wordings: list[pl.DataFrame] = []
        self._signs: list[pl.DataFrame] = []
        self._listing_families: set[int] = set()
        self.suspect_passes = [_NO_PASSES]
        self.shortlist = LimitedShortlist(results, failed)  # of those that may be right in another form

    def add(self, attempts: pl.DataFrame) -> None:
        self._counts.append(kinds.count_filled(attempts))
        comparable = attempts["has_response"] & self._checks_repeats.gather(attempts["item"])
        self._wordings.append(passes.wordings(attempts).filter(comparable))
        if (unplain := passes.unplain_passes(attempts)).height:
            checked = unplain.filter(self._checks_passes.gather(unplain["item"]))
            self.suspect_passes.append(passes.plainly_other(checked))
            self._listing_families.update(giving_one_entry(unplain).unique())

        examined = attempts.filter(self._examined[attempts["row"].to_numpy()])
        replies = self.replies(examined)
        signs = examined.select("row", "family", "passed", unstated=is_unstated(replies))
        self._signs.append(signs.hstack([*kinds.kind_signs(examined, self._results), *answer_facts(replies)]))

        read = ("row", "expected", "response", "answer", "highlight", "reasoned", "off")
        failures = replies.filter(FAILED).select(read)
        cases = readings(failures)
        self.shortlist.add(shortlist(pl.concat([cases, declared_answers(failures)])))
        # A harness's importer joins accepted answers with bars, so there they need no other evidence.
        if self._results.harnesses and not self._results.bank:
            self.shortlist.add(against_each_entry(cases, in_brackets=False))

    def replies(self, attempts: pl.DataFrame) -> pl.DataFrame:
        """An agent is graded on what it did, so its closing words are no answer unless one was extracted."""
        attempts = attempts.with_columns(pl.when(~pl.col("acted")).then("response"))
        return with_replies(attempts).with_columns(off=self._off.gather(attempts["item"]))

    def with_listing_keys(self) -> pl.DataFrame:
        """The failures in families whose keys, as the passes show, list accepted answers."""
        listing = self._results.items["family"].rank("dense").is_in(list(self._listing_families))
        return self._failed.filter(listing.gather(self._failed["item"]))

    def facts(self, forms: pl.DataFrame) -> pl.DataFrame:
        signs = pl.concat(self._signs)
        failures = kinds.with_kinds(signs.filter(~pl.col("passed")), pl.concat(self._counts))
        unstated = pl.concat([unstated_rows(signs), failures.filter("silent")["row"]])
        repeated = passes.passed_elsewhere(pl.concat(self._wordings).filter(~_overturned(self._results)))
        elsewhere = pl.when(pl.col("row").is_in(repeated.implode())).then(pl.lit("passed_elsewhere", Form))
        for found in (forms, lacks(self._results, unstated)):
            failures = failures.join(found, on="row", how="left")
        return failures.with_columns(pl.col("form").fill_null(elsewhere))


def carried_over(summary: TextSummary, new: Results) -> TextSummary:
    """For the same results after more errata. A pass that they overturn is taken for a wrong answer."""
    return _settled(replace(summary, failed=_with_facts(_failed(new.verdicts), summary.failed)), new)


def _failed(verdicts: pl.DataFrame) -> pl.DataFrame:
    kept = ("row", "model", "item", "phase", "attempt")
    return verdicts.lazy().filter(_COUNTED_FAILURE).select(*kept, forgiven="passed_lenient").collect()


def _with_facts(failed: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    failed = failed.join(facts.select("row", *_UNREAD), on="row", how="left", maintain_order="left")
    return failed.with_columns(pl.col(name).fill_null(unread) for name, unread in _UNREAD.items())


def _overturned(results: Results) -> pl.Expr:
    """By an erratum, or by a reviewer in the harness."""
    rows = [row for applied in results.errata for row in applied.overturned]
    edited = results.verdicts.select("row", "finish_reason").filter(finish_reason=REVIEWED)["row"]
    return pl.col("row").is_in([*rows, *edited])


def _settled(summary: TextSummary, results: Results) -> TextSummary:
    """A verdict that the author gave or upheld is in no doubt, and needs no other evidence."""
    overturned = _overturned(results)
    upheld = pl.col("row").is_in([row for applied in results.errata for row in applied.upheld])
    failed = summary.failed.with_columns(
        pl.when(~overturned, ~upheld).then(pl.col("form", "lacks")),
        pl.when(~overturned).then("other_answer"),
        pl.col("compared") & ~overturned,
        pl.col("close_call") & ~upheld,
        upheld=upheld,
    ).with_columns(suspect=(pl.col("forgiven") & ~upheld) | pl.col("form").is_not_null())
    return replace(summary, failed=failed, suspect_passes=summary.suspect_passes.filter(~overturned, ~upheld))
