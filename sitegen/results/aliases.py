"""Merging the names under which one model appears."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from sitegen.config import Config, Erratum
from sitegen.config.models import aliased
from sitegen.errors import SitegenError, listed, quoted
from sitegen.results.attempts import Conflict, settle_attempts
from sitegen.results.text import TextStore
from sitegen.support.notices import Notice


class Aliases:
    def __init__(self, written: pl.Series, config: Config) -> None:
        """`written` are the sorted names in the results, and `models` is what remains of them."""
        self._written, self._owners = written, aliased(config.models)
        self._whole = not config.benchmark  # one benchmark of several need not have every name
        renamed = pl.Series([self.model(name) for name in written], dtype=pl.String)
        self.models = renamed.unique().sort()
        self.numbers = self.models.search_sorted(renamed).cast(pl.UInt32)  # in `models`, of each written name

    def model(self, name: str) -> str:
        return self._owners.get(name, name)

    def merge(
        self, table: pl.DataFrame, text: TextStore, ids: pl.Series
    ) -> tuple[pl.DataFrame, list[Notice]]:
        """Attempts were numbered under each name, so two names at one item are never taken for repeats."""
        if not self._owners:
            return table, []
        renamed = table.with_columns(model=self.numbers.gather(table["model"]))
        try:
            merged, *_ = settle_attempts(renamed, text, self.models, ids)
        except Conflict as error:
            names = [self._written[table.filter(row=row)["model"][0]] for row in error.rows]
            raise SitegenError(
                f"aliases make {quoted(names[0])} and {quoted(names[1])} one model, but {error.cause}",
                fix="If they are two models or two runs, remove the alias. Otherwise import the newer run "
                "with --replace, or give each run its own number in the attempt column.",
            ) from error
        return merged, list(self._notices(table.height - merged.height))

    def errata(self, errata: Sequence[Erratum]) -> tuple[Erratum, ...]:
        return tuple(replace(entry, model=entry.model and self.model(entry.model)) for entry in errata)

    def run_settings(
        self, stated: Mapping[str, Mapping[str, str]], models: Sequence[str]
    ) -> dict[str, dict[str, str]]:
        """Where a model's names were run differently, each value is kept."""
        values: dict[str, dict[str, list[str]]] = {}
        for name in self._written:
            for key, value in stated.get(name, {}).items():
                values.setdefault(self.model(name), {}).setdefault(key, []).append(value)
        return {
            model: {key: ", ".join(dict.fromkeys(given)) for key, given in settings.items()}
            for model, settings in values.items()
            if model in models
        }

    def _notices(self, copies: int) -> Iterator[Notice]:
        written = set(self._written)
        merges = [
            f"{quoted(alias)} as {quoted(name)}" for alias, name in self._owners.items() if alias in written
        ]
        if merges:
            twice = f" Rows that two names share count once: {copies:,}." if copies else ""
            yield Notice(f"Read by their aliases: {listed(merges, 5, str)}.{twice}")
        if self._whole and (absent := [alias for alias in self._owners if alias not in written]):
            yield Notice(f"Aliases that the results do not have: {listed(absent)}.")
