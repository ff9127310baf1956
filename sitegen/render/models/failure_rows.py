"""A model's failures as the table that vendors download: a row per candidate, its card first."""

from functools import partial

import numpy as np
import polars as pl

from sitegen.render.distinct_rows import OF_OTHERS, worded
from sitegen.render.models.phrases import doubt, evidence
from sitegen.render.report_part import ReportPart
from sitegen.results.rowkeys import positions_by_key
from sitegen.results.schema import MEASURE_COLUMNS, TEXT_COLUMNS

NOTE = "note"  # the column in which a file that was cut says so

_EVIDENCE_FROM = (*OF_OTHERS, "replays", "replay_failures", "reruns")
_DOUBT_FROM = ("doubts", "lacks", "form", "suspect_attempts")
_FIGURES = ("others_pass_rate", "others", "replays", "replay_failures", "suspect_key", "prompt_differs")


class FailureRows:
    def __init__(self, site: ReportPart) -> None:
        self._site, self._failures, verdicts = site, site.report.failures, site.report.verdicts
        self._phrases = {
            "evidence": worded(self._failures, partial(evidence, site), *_EVIDENCE_FROM),
            "doubt": worded(self._failures, partial(doubt, site), *_DOUBT_FROM),
        }
        self.wording = [phrases.to_list() for phrases, _ in self._phrases.values()]
        self._measures = verdicts.select("attempt", *(n for n in MEASURE_COLUMNS if n in verdicts.columns))
        self._attempts = positions_by_key(verdicts["row"])

    def whole(self, model: int) -> pl.DataFrame:
        """With all of their text that is public, whatever the budget."""
        text, rows = self._site.text, self._failures.of(model)["row"]
        return self.of(model, text.read(rows, [*text.columns, *text.extra_columns]))

    def doubts(self, model: int) -> pl.DataFrame:
        """Only `item_id` and `doubt`, for which no text is read."""
        return self.of(model, pl.DataFrame(schema={"row": pl.UInt32})).select("item_id", "doubt")

    def of(self, model: int, text: pl.DataFrame) -> pl.DataFrame:
        """`text` has a row for each of its first failures. The budget has cut the text of the others."""
        site, failures = self._site, self._failures.of(model)
        span, item = slice(*self._failures.starts[model : model + 2]), failures["item"].to_numpy()
        said = {name: phrases[codes[span]].alias(name) for name, (phrases, codes) in self._phrases.items()}
        omitted = np.where(site.text.items[item], np.arange(len(item)) >= text.height, 2)
        texts = pl.concat([text, text.clear(len(item) - text.height)]).drop("row").to_dict()
        columns = failures.select_seq(
            pl.lit(site.report.models[model]).alias("model"),
            *self._failures.items[item][["item_id", "family", "level"]],
            *("status", said["evidence"], "solo", "suspect", said["doubt"]),
            pl.lit(site.config.simulated).alias("simulated"),
            *(texts.pop(name, pl.lit(None, kind).alias(name)) for name, kind in TEXT_COLUMNS.items()),
            pl.Series("text_omitted", [None, "budget", "private"])[omitted],
            *_FIGURES,
            *([pl.col("forgiven").alias("passed_lenient")] if site.report.inputs.has_lenient else []),
            *self._measures[self._attempts[failures["row"].to_numpy()]],
        ).to_dict()
        last = failures.select_seq(pl.col("kind").alias("failure_kind"), "contested", "stands")
        for name, column in texts.items():
            while name in (*columns, *last.columns, NOTE):
                name = f"source_{name}"
            columns[name] = column
        # A file of categories would depend on the order in which they were first read.
        return pl.DataFrame(columns | last.to_dict()).cast({pl.Categorical: pl.String, pl.Enum: pl.String})
