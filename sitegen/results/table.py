"""The checked results: what `load` returns and every later stage takes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import polars as pl

from sitegen.config import Config, Erratum
from sitegen.results.metadata import Choice
from sitegen.results.schema import normal_stops
from sitegen.results.text import TextStore
from sitegen.support.notices import Notice


@dataclass(frozen=True)
class AppliedErratum:
    erratum: Erratum
    rows: int
    overturned: tuple[int, ...] = ()  # row keys
    upheld: tuple[int, ...] = ()  # the same


@dataclass(frozen=True)
class InputFile:
    name: str
    sha256: str
    size: int


@dataclass(frozen=True, eq=False)
class Results:
    """Verdicts in memory, with errata applied, and a way to stream the text of given rows.

    `models` and `items` are sorted by code point, and `verdicts` refers to both by position.

    `items` has item (UInt32), item_id, family (never null) and level (Int64, may be null).

    `verdicts` has a row per attempt, sorted by model, item, phase and attempt:
      row                     UInt32, the key to the attempt's text
      model, item             UInt32
      phase                   UInt8: MAIN, RERUN or STABILITY
      attempt                 Int32, never null
      finished                Boolean, never null
      passed                  Boolean; counts only where finished
      passed_lenient          Boolean; the strict verdict where the cell was empty
      finish_reason           Categorical, in lower case and fit to publish; null for a blank
    and each of `MEASURE_COLUMNS` that holds a value somewhere, null where it was not given.
    """

    config: Config
    models: tuple[str, ...]
    items: pl.DataFrame
    verdicts: pl.DataFrame
    text: TextStore
    questions: pl.DataFrame  # a row per item, as `read_questions` describes
    has_lenient: bool = False
    strict_only: tuple[str, ...] = ()  # models with no lenient verdict of their own
    inputs: tuple[InputFile, ...] = ()
    errata: tuple[AppliedErratum, ...] = ()
    copied_rows: int = 0
    inferred_reruns: tuple[str, ...] = ()
    bank: str = ""
    harnesses: tuple[str, ...] = ()
    run_settings: dict[str, dict[str, str]] = field(default_factory=dict)
    choices: tuple[Choice, ...] = ()
    notices: tuple[Notice, ...] = ()
    stated_questions: frozenset[str] = field(default=frozenset(), repr=False)  # ids, by their sources' word

    @property
    def normal_stops(self) -> list[str]:
        return sorted(normal_stops(self.config.finished_reasons))

    @property
    def public_items(self) -> pl.Series:
        """Whether each item's text may be published."""
        return ~is_private(self.items, self.config)

    def has(self, *columns: str) -> bool:
        return all(column in self.verdicts.columns or column in self.text.columns for column in columns)

    def rewording_errata(self, reword: Callable[[str], str], ids: Mapping[str, str]) -> "Results":
        """With other reasons, in each language, and with the items in `ids` renamed."""

        def reworded(erratum: Erratum) -> Erratum:
            said = erratum.reason
            reason = reword(said) if isinstance(said, str) else {key: reword(said[key]) for key in said}
            return replace(erratum, item_id=ids.get(erratum.item_id, erratum.item_id), reason=reason)

        errata = tuple(replace(applied, erratum=reworded(applied.erratum)) for applied in self.errata)
        config = replace(self.config, errata=tuple(applied.erratum for applied in errata))
        return replace(self, config=config, errata=errata)


def is_private(items: pl.DataFrame, config: Config) -> pl.Series:
    families = items["family"]
    return families.is_in([name for name in families.unique() if not config.publishes_text(name)])
