"""The only code that reads a built site, from its folder or from its address."""

import http.client
import io
import json
import re
import urllib.error
import urllib.request
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec
import polars as pl
from polars.exceptions import PanicException, PolarsError

from sitegen import routes
from sitegen.analysis.editions.stored import EditionErratum
from sitegen.analysis.report_json import SCHEMA_VERSION
from sitegen.config import Config
from sitegen.config.rules import RULES_KEY, settings_of
from sitegen.config.settings import FIGURE_SETTINGS
from sitegen.errors import SitegenError, quoted
from sitegen.results.upgrade import upgraded_card
from sitegen.version import VERSION

TIMEOUT_SECONDS = 15.0

_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError, RecursionError, msgspec.ValidationError)


class _MissingError(SitegenError):
    pass


@dataclass(frozen=True)
class ModelEntry:
    model: str
    name: str
    vendor: str


class PublishedReport:
    """A benchmark's part of a site. `root` is its folder or address, with a slash at the end."""

    def __init__(self, root: str, report: dict[str, Any], weight: float = 1) -> None:
        self._root, self.report, self.weight = root, report, weight
        with _naming_damage(root + routes.REPORT_JSON):
            about, self._pages = report["models"], report["pages"]
            self.model_ids = self.order = order = [row["model"] for row in report["leaderboard"]]
            self.models = [ModelEntry(m, about[m]["name"], about[m]["vendor"] or "") for m in order]
            if not all(isinstance(text, str) for entry in self.models for text in vars(entry).values()):
                raise TypeError("a name is not text")
            if not all(routes.is_model_folder(self._pages[model]) for model in order):
                raise ValueError("a model's page is not under models/")
            self.errata = msgspec.convert(report["errata"], tuple[EditionErratum, ...])

    def about(self, models: Collection[str]) -> "PublishedReport":
        return self

    def settings(self) -> Config:
        with self.naming_damage():
            return settings_of(self._figure_settings() | {"simulated": self.report["simulated"]})

    def rules(self) -> dict[str, Any]:
        """As `rules_of` gives them. A site of an earlier release has only a few."""
        with self.naming_damage():
            stated = pl.read_parquet_metadata(io.BytesIO(_read(self._root + routes.VERDICTS)))
            return dict(json.loads(stated.get(RULES_KEY, "{}"))) | self._figure_settings()

    def _figure_settings(self) -> dict[str, Any]:
        return {key: value for key, value in self.report["settings"].items() if key in FIGURE_SETTINGS}

    def card(self, model: str) -> dict[str, Any]:
        return upgraded_card(_json(self._root + self._pages[model] + routes.CARD_JSON))

    def failures(self, model: str) -> pl.DataFrame:
        return _parquet(self._root + self._pages[model] + routes.FAILURES_PARQUET)

    def doubts(self, models: list[str]) -> pl.DataFrame:
        with self.naming_damage():
            return pl.concat(self.failures(model).select("model", "item_id", "doubt") for model in models)

    def verdicts(self) -> pl.DataFrame:
        return _parquet(self._root + routes.VERDICTS)

    def naming_damage(self) -> AbstractContextManager[None]:
        return _naming_damage(self._root)


def open_site(source: str) -> dict[str, PublishedReport]:
    """The reports of a site by benchmark, given its root or one of its pages. Empty for any other path."""
    path, online, missing = Path(source), _ADDRESS.match(source), None
    if not (online or path.is_dir() or path.suffix == ".html"):
        return {}  # a Parquet or CSV file inside a site may be meant as results
    for root in _addresses(source) if online else routes.possible_roots(path.absolute().as_posix()):
        for mark in (routes.REPORT_JSON, routes.SUITE_JSON):
            try:
                figures = _json(f"{root}/{mark}")
            except _MissingError as error:
                missing = error if mark == routes.REPORT_JSON else missing
                continue
            if mark == routes.REPORT_JSON:
                return {"": PublishedReport(f"{root}/", figures)}
            with _naming_damage(f"{root}/{mark}"):
                weights = {name: float(part["weight"]) for name, part in figures["benchmark_details"].items()}
            folders = {name: f"{root}/{routes.benchmark_folder(name)}" for name in weights}
            return {
                name: PublishedReport(folder, _json(folder + routes.REPORT_JSON), weights[name])
                for name, folder in folders.items()
            }
    if online and missing:
        raise missing
    return {}


@contextmanager
def _naming_damage(file: str, *also: type[Exception]) -> Iterator[None]:
    misshapen: tuple[type[BaseException], ...] = (*_MISSHAPEN, *also, PolarsError, PanicException)
    try:
        yield
    except misshapen as error:
        raise SitegenError(
            f"is not as sitegen writes it ({type(error).__name__}: {quoted(error)}).",
            fix="Check that this is a sitegen report, and that it was copied or published whole.",
            file=file,
        ) from error


def _json(file: str) -> dict[str, Any]:
    content = _read(file)
    with _naming_damage(file):
        document: dict[str, Any] = json.loads(content)
        if (version := document["schema_version"]) > SCHEMA_VERSION:
            cause = f"has schema version {version}, newer than the {SCHEMA_VERSION} that this sitegen reads."
            raise SitegenError(cause, fix="To read it, upgrade sitegen.", file=file)
    return document


def _parquet(file: str) -> pl.DataFrame:
    content = _read(file)
    with _naming_damage(file, OSError):  # which polars raises for some bytes
        return pl.read_parquet(content)


def _read(file: str) -> bytes:
    if _ADDRESS.match(file):
        return _fetch(file)
    if not Path(file).is_file():
        raise _MissingError("does not exist.", fix="Build the site again.", file=file)
    return Path(file).read_bytes()


def _addresses(source: str) -> list[str]:
    try:
        parts = urlsplit(source)
        usable = parts.scheme in ("http", "https") and parts.hostname and "@" not in parts.netloc
        usable = usable and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise SitegenError(
            f"{quoted(re.sub('(?<=//)[^/]*@', '…@', source))} is not an address that sitegen can read.",
            fix="Give an http or https address without a password, or the site's folder.",
        )
    return [
        f"{parts.scheme}://{parts.netloc}{quote(root, safe='/%~@:+')}"
        for root in routes.possible_roots(parts.path)
    ]


def _fetch(address: str) -> bytes:
    request = urllib.request.Request(address, headers={"User-Agent": f"sitegen/{VERSION}"})
    again = "Check the address and your connection, and try again."
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except urllib.error.HTTPError as error:
        error.close()
        if error.code == 404:
            fix = "Give the address of a sitegen report's front page, and check that it is published."
            raise _MissingError("was not found (HTTP 404).", fix=fix, file=address) from error
        raise SitegenError(f"the server answered HTTP {error.code}.", fix=again, file=address) from error
    except (OSError, http.client.HTTPException, ValueError) as error:
        reason = error.reason if isinstance(error, urllib.error.URLError) else error
        slow = f"timed out: the server sent nothing for {TIMEOUT_SECONDS:g} seconds."
        cause = slow if isinstance(reason, TimeoutError) else f"could not be fetched ({reason})."
        raise SitegenError(cause, fix=again, file=address) from error
