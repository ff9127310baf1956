"""A model's failures as the table that vendors download: a row per candidate, its card first."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from sitegen.analysis.failures.candidates import STATUSES, Failure
from sitegen.render.distinct_rows import number_rows
from sitegen.render.models.phrases import doubt, evidence
from sitegen.render.report_part import ReportPart
from sitegen.results.rowkeys import positions_by_key
from sitegen.results.schema import MEASURE_COLUMNS, TEXT_COLUMNS

NOTE = "note"  # the column in which a file that was cut says so

_EVIDENCE_FROM = (
    *("others", "others_passed", "others_pass_rate", "others_mixed"),
    *("replays", "replay_failures", "reruns"),
)
_DOUBT_FROM = ("doubts", "lacks", "form", "suspect_attempts")
_FIGURES = ("others_pass_rate", "others", "replays", "replay_failures", "suspect_key", "prompt_differs")


class FailureRows:
    def __init__(self, site: ReportPart) -> None:
        self._site, self._failures = site, site.report.failures
        self._evidence = _Phrases(site, _EVIDENCE_FROM, evidence)
        self._doubt = _Phrases(site, _DOUBT_FROM, doubt)
        self.wording = [*self._evidence.phrases, *self._doubt.phrases]
        verdicts = site.report.verdicts
        self._measures = verdicts.select("attempt", *(n for n in MEASURE_COLUMNS if n in verdicts.columns))
        self._attempts = positions_by_key(verdicts["row"])[self._failures.table["row"].to_numpy()]
        self._omissions = pl.Series([None, "budget", "private"])
        self._statuses = pl.Series(STATUSES)
        self._absent = {name: pl.Series([None], dtype=kind) for name, kind in TEXT_COLUMNS.items()}

    def whole(self, model: int) -> pl.DataFrame:
        """With all of their text that is public, whatever the budget."""
        text = self._site.text
        return self.of(
            model, text.read(self._failures.of(model)["row"], [*text.columns, *text.extra_columns])
        )

    def doubts(self, model: int) -> pl.DataFrame:
        """Only `item_id` and `doubt`, for which no text is read."""
        doubts = self._doubt.at(slice(*self._failures.starts[model : model + 2]))
        return self._failures.items[self._failures.of(model)["item"]].select("item_id", doubt=doubts)

    def of(self, model: int, text: pl.DataFrame) -> pl.DataFrame:
        """`text` has a row for each of its first failures. The budget has cut the text of the others."""
        site, failures = self._site, self._failures.of(model)
        span, height = slice(*self._failures.starts[model : model + 2]), failures.height
        item, texts = (
            failures["item"].to_numpy(),
            pl.concat([text, text.clear(height - text.height)]).to_dict(),
        )
        del texts["row"]
        columns = {
            "model": pl.Series([site.report.models[model]]).new_from_index(0, height),
            **self._failures.items[item][["item_id", "family", "level"]].to_dict(),
            "status": self._statuses[failures["status"].to_physical().to_numpy()],
            "evidence": self._evidence.at(span),
            "solo": failures["solo"],
            "suspect": failures["suspect"],
            "doubt": self._doubt.at(span),
            "simulated": pl.Series([site.config.simulated]).new_from_index(0, height),
            **{
                name: texts.pop(name) if name in texts else null.new_from_index(0, height)
                for name, null in self._absent.items()
            },
            "text_omitted": self._omissions[
                np.where(site.text.items[item], np.arange(height) >= text.height, 2)
            ],
            **{name: failures[name] for name in _FIGURES},
            **({"passed_lenient": failures["forgiven"]} if site.report.inputs.has_lenient else {}),
            **{column.name: _plain(column) for column in self._measures[self._attempts[span]]},
        }
        last = {
            "failure_kind": failures["kind"].cast(pl.String),
            **failures[["contested", "stands"]].to_dict(),
        }
        for name, column in texts.items():
            while name in columns or name in (*last, NOTE):
                name = f"source_{name}"
            columns[name] = column
        return pl.DataFrame(columns | last)


def _plain(column: pl.Series) -> pl.Series:
    """A file of categories would depend on the order in which they were first read."""
    return column.cast(pl.String) if isinstance(column.dtype, pl.Categorical) else column


class _Phrases:
    """A phrase for each failure, from the named figures alone."""

    def __init__(
        self, site: ReportPart, figures: Sequence[str], word: Callable[[ReportPart, Failure], str | None]
    ) -> None:
        failures = site.report.failures
        self._codes, firsts = number_rows(failures.table.select(figures))
        examples = failures.describe(failures.table[firsts])
        self.phrases = pl.Series([word(site, failure) for failure in examples], dtype=pl.String)

    def at(self, span: slice) -> pl.Series:
        return self.phrases[self._codes[span]]
