"""The bank of items: generating, writing and reading it."""

import dataclasses
import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import polars as pl
from polars.exceptions import PanicException, PolarsError

from sitegen.bench.families import FAMILIES
from sitegen.bench.item import LEVELS, Item, Lang, Task
from sitegen.errors import SitegenError, quoted
from sitegen.support.replace_file import replacing

ITEMS_PER_FAMILY = 140

_FORMAT_KEY, _SEED_KEY, _IDENTITY_KEY = "sitegen.bank.format", "sitegen.bank.seed", "sitegen.bank.identity"
_FORMAT = "1"
_SCHEMA = {field.name: pl.Int64 if field.name == "level" else pl.String for field in dataclasses.fields(Item)}
_GENERATE = "Make one with `sitegen bench generate`, or name yours with --bank."


@dataclass(frozen=True)
class Bank:
    items: dict[str, Item]  # by id
    seed: int

    @property
    def lang(self) -> Lang:
        return next(iter(self.items.values())).lang

    @cached_property
    def identity(self) -> str:
        """Follows from the items alone. It is published, so it does not give away the seed."""
        digest = hashlib.sha256(json.dumps(_rows(self.items.values())).encode()).hexdigest()
        return f"{self.lang}-{digest[:12]}"


def generate_bank(seed: int, lang: Lang) -> Bank:
    items: dict[str, Item] = {}
    for family in FAMILIES.values():
        # Dealing the levels round from family to family evens out which of them get a tenth item.
        sizes = Counter(LEVELS[n % len(LEVELS)] for n in range(len(items), len(items) + ITEMS_PER_FAMILY))
        for level in LEVELS:
            rng = Random(f"{seed}/{lang}/{family.key}/{level}")
            tasks: dict[str, Task] = {}
            while len(tasks) < sizes[level]:
                task = family.generate(rng, level, lang)
                tasks[task.prompt] = task
            for task in tasks.values():
                item_id = f"{family.key}-L{level}-{len(items) + 1:03}"
                items[item_id] = Item(item_id, family.key, level, lang, **vars(task))
    return Bank(items, seed)


def in_spread_order(bank: Bank) -> list[Item]:
    """An order in which any first so many items cover the families and the levels evenly."""
    keys = list(FAMILIES)
    # The numbers of families and of levels share no factor, so stepping through both meets every pair.
    # Steps of four levels make even a handful of items span the range.
    turns = {(keys[n % len(keys)], LEVELS[4 * n % len(LEVELS)]): n for n in range(len(keys) * len(LEVELS))}
    seen: Counter[tuple[str, int]] = Counter()
    places = {}
    for item in bank.items.values():
        cell = item.family, item.level
        places[item.item_id] = seen[cell], turns[cell]
        seen[cell] += 1
    return sorted(bank.items.values(), key=lambda item: places[item.item_id])


def write_bank(bank: Bank, path: Path) -> None:
    metadata = {_FORMAT_KEY: _FORMAT, _SEED_KEY: str(bank.seed), _IDENTITY_KEY: bank.identity}
    with replacing(path) as hidden, hidden.open("wb") as file:
        pl.DataFrame(_rows(bank.items.values()), schema=_SCHEMA).write_parquet(file, metadata=metadata)


def read_bank(path: Path) -> Bank:
    if not path.is_file():
        raise SitegenError("there is no bank here.", fix=_GENERATE, file=path)
    content = path.read_bytes()
    try:
        metadata = pl.read_parquet_metadata(content)
        if metadata[_FORMAT_KEY] != _FORMAT:
            cause = f"is a bank in format {quoted(metadata[_FORMAT_KEY])}."
            raise SitegenError(cause, fix="To read it, upgrade sitegen.", file=path)
        rows = pl.read_parquet(content, columns=list(_SCHEMA)).iter_rows(named=True)
        items = {row["item_id"]: Item(**row | {"spec": json.loads(row["spec"])}) for row in rows}
        bank = Bank(items, int(metadata[_SEED_KEY]))
        intact = bool(items) and bank.identity == metadata[_IDENTITY_KEY]
    except (PolarsError, PanicException, KeyError, ValueError, TypeError) as error:
        raise SitegenError("is not a bank that sitegen wrote.", fix=_GENERATE, file=path) from error
    if not intact:
        raise SitegenError("was changed after it was generated.", fix=_GENERATE, file=path)
    if unknown := {item.family for item in items.values()} - FAMILIES.keys():
        cause = f"has the family {quoted(min(unknown))}, for which there is no checker."
        raise SitegenError(cause, fix="To read it, upgrade sitegen.", file=path)
    return bank


def _rows(items: Iterable[Item]) -> list[dict[str, object]]:
    return [
        vars(item) | {"spec": json.dumps(item.spec, ensure_ascii=False, sort_keys=True)} for item in items
    ]
