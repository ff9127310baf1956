"""models.csv: a row per model, with a column for each key of a [models] table in the settings."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from sitegen.config import Config, ModelFacts
from sitegen.config.convert import convert
from sitegen.config.importing import ImportSettings
from sitegen.config.models import FACT_KEYS, MODEL_TABLE, check_models, more_keys
from sitegen.errors import SitegenError, did_you_mean, listed, quoted
from sitegen.importers.files.file import File
from sitegen.importers.tables.delimited import delimited_rows
from sitegen.importers.tables.names import candidates, find, roles
from sitegen.importers.tables.raw import TITLE_ROWS, is_filled
from sitegen.results import cells
from sitegen.results.number_spelling import UnclearMark, with_points
from sitegen.support.notices import Notice

_UNSTATED = ModelFacts()
_DATE_FORMS = (
    *("%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%Y年%m月%d日", "%d.%m.%Y", "%d.%m.%y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
)


def _list(cell: str) -> list[str]:
    """Commas separate only where nothing else does, since a name may hold one."""
    separator = "[;|]" if re.search("[;|]", cell) else ","
    parts = cells.pieces(cell) if cell.startswith("[") else re.split(separator, cell)
    return list(filter(None, map(cells.label, parts)))


_READERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "open_weights": (cells.verdict, "Make it yes or no."),
    "tags": (_list, ""),
    "aliases": (_list, ""),
    "input_price": (cells.number, "Make it a number such as 2.50."),
    "output_price": (cells.number, "Make it a number such as 2.50."),
}


def describes_models(file: File, settings: ImportSettings) -> bool:
    """A file of this name is results only if it has a verdict column."""
    if file.path.name.lower() != MODEL_TABLE or not file.path.is_file():
        return False
    for _, row in islice(delimited_rows(file, settings), TITLE_ROWS):
        found = roles(row, dataclasses.replace(settings, compute={}))
        if found & {"model", "passed"}:
            return "passed" not in found
    return True


def with_model_table(config: Config, inputs: Sequence[Path]) -> tuple[Config, list[Notice]]:
    """The table beside the settings, or where they could be. The settings win, key by key."""
    check_models(config.models, config.file)
    homes = [config.file.parent] if config.file else []
    for path in inputs:
        homes += [path, *([] if config.file else [path / ".."])] if path.is_dir() else [path.parent]
    files = (File(home / MODEL_TABLE, home, config.importing.encoding) for home in homes)
    if not (file := next((table for table in files if describes_models(table, config.importing)), None)):
        return config, []
    notices: list[Notice] = []
    try:
        models = _read(file, config, notices)
    except SitegenError as error:
        raise SitegenError(error.cause, fix=error.fix, file=file) from error
    for name, facts in config.models.items():
        stated = {key: value for key, value in vars(facts).items() if value != getattr(_UNSTATED, key)}
        tabled = models.get(name, _UNSTATED)
        stated["more"] = tabled.more | facts.more
        models[name] = dataclasses.replace(tabled, **stated)
    check_models(models, file)
    return dataclasses.replace(config, models=models), notices


def _read(file: File, config: Config, notices: list[Notice]) -> dict[str, ModelFacts]:
    rows = filter(is_filled, delimited_rows(file, config.importing))
    header = next((row for _, row in rows if candidates("model", row)), None)
    if header is None:
        notices.append(Notice(f"{file}: skipped, as it has no column named model.", warning=True))
        return {}
    naming = candidates("model", header)[0]
    wanted, columns = more_keys(config), [column for column in header if column != naming]
    keys = {column: find(column, FACT_KEYS) or find(column, wanted) for column in columns}
    for column in (column for column, key in keys.items() if not key):
        # Other columns are the author's own, and stay private. One like a key that is missing may be a slip.
        if hint := did_you_mean(column, [key for key in (*FACT_KEYS, *wanted) if key not in keys.values()]):
            notices.append(Notice(f"{file}: the column {quoted(column)} is not read. {hint}".strip()))
    described = {}
    for line, row in rows:
        if any(map(str.strip, row[len(header) :])):
            raise SitegenError(f"line {line} has more cells than the header.", fix="Quote cells with commas.")
        given = dict(zip(header, row, strict=False))
        if not (name := cells.label(given.get(naming))):
            raise SitegenError(f"line {line} names no model.", fix="Fill in its name in the results.")
        described[line, name] = {key: given.get(column, "").strip() for column, key in keys.items() if key}
    _respell(list(described.values()))
    models: dict[str, ModelFacts] = {}
    for (line, name), stated in described.items():
        try:
            values = {key: _value(key, cell) for key, cell in stated.items() if not cells.is_missing(cell)}
            more = {key: values.pop(key) for key in list(values) if key not in FACT_KEYS}
            facts = dataclasses.replace(convert(values, ModelFacts), more=more)
        except SitegenError as error:
            raise SitegenError(f"in line {line}, {error.cause}", fix=error.fix) from error
        if models.setdefault(name, facts) != facts:
            raise SitegenError(f"line {line} describes {quoted(name)} again.", fix="Keep one row for it.")
    return models


def _respell(rows: list[dict[str, str]]) -> None:
    """Prices and dates are read by their whole columns, as the numbers of results are."""
    for keys in (("input_price", "output_price"), ("released",)):
        written = sorted({row[key] for row in rows for key in keys if key in row})
        try:
            plain = _iso_dates(written) if "released" in keys else with_points(written, counts=False)
        except UnclearMark as error:
            cause = f"in the prices {listed(error.args)}, it is unclear which mark is the decimal one."
            raise SitegenError(cause, fix="Write them with a decimal point and no other mark.") from error
        for row in rows:
            row.update({key: plain.get(row[key], row[key]) for key in keys if key in row})


def _value(key: str, cell: str) -> Any:
    read, fix = _READERS.get(key, (str, ""))
    try:
        return read(cell)
    except ValueError as error:
        raise SitegenError(f"{key} is {quoted(cell)}.", fix=fix) from error


def _iso_dates(column: Iterable[str]) -> dict[str, str]:
    """The cells that can be only one date. The whole column decides what 03/02/2026 is."""
    readings = {cell: _as_dates(cell) for cell in column}
    proven = {form for forms in readings.values() if len(forms) == 1 for form in forms}
    found = {}
    for cell, forms in readings.items():
        days = {forms[form] for form in proven & forms.keys() or forms}
        if len(days) == 1:
            found[cell] = days.pop().isoformat()
    return found


def _as_dates(cell: str) -> dict[str, date]:
    found = {}
    for form in _DATE_FORMS:
        with suppress(ValueError):
            found[form] = datetime.strptime(cell, form).date()
    return found
