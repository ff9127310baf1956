"""Every setting, with its type and default. The field names are the keys of sitegen.toml."""

import datetime
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from sitegen.config.importing import ImportSettings
from sitegen.config.measure import Measure
from sitegen.config.suspect_rules import SuspectRule

# One text for every language, or a table of texts by language code.
Localised = str | dict[str, str]

MAX_RESAMPLES = 100_000

Price = Annotated[float, Meta(ge=0, le=10**9)]  # of a million tokens, in `currency`

Threshold = Annotated[float, Meta(ge=-(10**15), le=10**15)]

# What decides a figure and cannot be written into the rows, so a site publishes it.
FIGURE_SETTINGS = ("scored_items", "min_coverage", "resamples", "seed", "reruns", "needed", "rank_by")


def localise(text: Localised, language: str) -> str:
    if isinstance(text, str):
        return text
    return text.get(language) or text.get("en") or next(iter(text.values()), "")


@dataclass(frozen=True)
class ModelFacts:
    name: str = ""
    vendor: str = ""
    released: datetime.date | None = None
    note: Localised = ""
    url: str = ""
    license: str = ""
    open_weights: bool | None = None
    tags: tuple[str, ...] = ()
    input_price: Price | None = None
    output_price: Price | None = None
    aliases: tuple[str, ...] = ()  # its other names in the results
    # The author's own facts, as written. Only those that `board_columns` names are kept.
    more: dict[str, str] = field(default_factory=dict, metadata={"key": None})


@dataclass(frozen=True)
class FamilyFacts:
    name: Localised = ""
    description: Localised = ""
    publish_text: bool | None = None
    suspect_rules_off: tuple[SuspectRule, ...] | None = None


@dataclass(frozen=True)
class BenchmarkFacts:
    name: Localised = ""
    description: Localised = ""
    weight: Annotated[float, Meta(ge=0.001, le=1_000_000)] = 1.0
    rank_by: Measure | None = None
    pass_threshold: Threshold | None = None
    publish_text: bool | None = None
    board_columns: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Erratum:
    item_id: str
    action: Literal["drop", "pass", "fail", "uphold"]
    reason: Localised
    model: str | None = None
    phase: Literal["main", "rerun", "stability"] | None = None
    attempt: int | None = None
    # Not in report.json, which is the same as the benchmark's would be alone.
    benchmark: str | None = field(default=None, metadata={"private": True})
    date: datetime.date | None = None
    # Hashes of the answers that were read. With any, it covers only the attempts that gave them.
    answers: tuple[str, ...] = field(default=(), metadata={"private": True})
    # Where it was read, if not in the settings.
    file: Path | None = field(default=None, compare=False, metadata={"key": None, "private": True})

    @property
    def upholds_key(self) -> bool:
        return self.action == "uphold" and self.model is None


@dataclass(frozen=True)
class Config:
    title: Localised = ""
    author: str = ""
    date: datetime.date | None = None
    language: str = "en"
    introduction: Localised = ""
    limitations: Localised = ""
    lenient_rule: Localised = ""
    simulated: bool = False
    base_url: str = ""
    repository: str = ""
    contact: str = ""
    publish_text: bool = True
    publish_columns: tuple[str, ...] = ()  # of text, that the format does not know
    text_budget_mb: Annotated[int, Meta(ge=0, le=100_000)] = 300
    font: str = ""
    logo: str = ""
    links: dict[str, str] = field(default_factory=dict)  # addresses, by their labels
    currency: str = "USD"
    board_columns: tuple[str, ...] = ()

    split_by: str = ""
    pass_threshold: Threshold = 1.0
    finished_reasons: tuple[str, ...] = ()
    count_as_unfinished: tuple[Literal["request_error", "empty"], ...] = ("request_error", "empty")
    repeats: Literal["auto", "main", "rerun"] = "auto"

    rank_by: Measure = Measure.SCORE
    scored_items: Literal["shared", "all"] = "shared"
    min_coverage: Annotated[float, Meta(ge=0, le=1)] = 0.8
    resamples: Annotated[int, Meta(ge=100, le=MAX_RESAMPLES)] = 2000
    seed: Annotated[int, Meta(ge=0, le=2**63 - 1)] = 0
    reruns: Annotated[int, Meta(ge=1, le=1000)] = 3
    needed: Annotated[int, Meta(ge=1, le=1000)] = 2
    min_attempts: Annotated[int, Meta(ge=1, le=1000)] = 1  # at each item, of a submitted run

    suspect_rules_off: tuple[SuspectRule, ...] = ()

    models: dict[str, ModelFacts] = field(default_factory=dict)
    families: dict[str, FamilyFacts] = field(default_factory=dict)
    benchmarks: dict[str, BenchmarkFacts] = field(default_factory=dict)
    errata: tuple[Erratum, ...] = ()
    importing: ImportSettings = field(default_factory=ImportSettings, metadata={"key": "import"})
    file: Path | None = field(default=None, compare=False, metadata={"key": None})  # where these were read
    # Without such a file, the one that publish_text alone was taken from.
    privacy_file: Path | None = field(default=None, compare=False, metadata={"key": None})
    inputs: tuple[Path, ...] = field(default=(), compare=False, metadata={"key": None})  # the results' paths
    benchmark: str = field(default="", metadata={"key": None})  # of several, the one that these are for
    found_benchmark: str = field(default="", metadata={"key": None})  # the one that unsplit results name
    # The keys that the author gave, since some defaults give way to what the results hold.
    stated: frozenset[str] = field(default=frozenset(), metadata={"key": None})

    def stating(self, **values: Any) -> "Config":
        return replace(self, **values, stated=self.stated.union(values))

    def benchmark_facts(self, name: str) -> BenchmarkFacts:
        return self.benchmarks.get(name, BenchmarkFacts())

    def of_benchmark(self, name: str) -> "Config":
        """Nothing of a private benchmark is public, since a family's setting may be meant for another."""
        facts = self.benchmark_facts(name)
        keys = ("rank_by", "pass_threshold", "publish_text", "board_columns")
        stated = {key: getattr(facts, key) for key in keys}
        config = replace(self, benchmark=name).stating(**{k: v for k, v in stated.items() if v is not None})
        if facts.publish_text is not False:
            return config
        return replace(config, families={k: replace(v, publish_text=False) for k, v in self.families.items()})

    def rules_off(self, family: str) -> tuple[str, ...]:
        stated = self.families[family].suspect_rules_off if family in self.families else None
        return self.suspect_rules_off if stated is None else stated

    def turns_off(self, rule: str) -> bool:
        """For the report, or for any family."""
        return rule in self.suspect_rules_off or any(rule in self.rules_off(name) for name in self.families)

    def publishes_text(self, family: str) -> bool:
        stated = self.families[family].publish_text if family in self.families else None
        return self.publish_text if stated is None else stated
