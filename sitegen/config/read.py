"""Finding and reading sitegen.toml."""

import codecs
import dataclasses
import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sitegen.config.convert import convert
from sitegen.config.models import with_more_facts
from sitegen.config.settings import BenchmarkFacts, Config, Erratum, FamilyFacts
from sitegen.errors import SitegenError, quoted

CONFIG_NAME = "sitegen.toml"
ERRATA_NAME = "errata.toml"

_CONTACT = re.compile(r"""(mailto:)?[\w.+'-]+@[\w-]+(\.[\w-]+)+|https?://[^\s/?#@<>"]+([/?#][^\s<>"]*)?""")


def config_for(inputs: Sequence[Path], given: Path | None = None) -> Config:
    """With the errata of errata.toml after their own."""
    path = given or find_config(inputs)
    config = read_config(path) if path else _defaults()
    added = (
        erratum for file in errata_files(inputs, path) if file.is_file() for erratum in _read_errata(file)
    )
    return dataclasses.replace(config, errata=(*config.errata, *added))


def _defaults() -> Config:
    """Results without settings of their own keep private whatever the current folder's settings do."""
    if not (here := Path(CONFIG_NAME)).is_file():
        return Config()
    nearby = read_config(here)
    families = {
        name: FamilyFacts(publish_text=family.publish_text)
        for name, family in nearby.families.items()
        if family.publish_text is not None
    }
    benchmarks = {
        name: BenchmarkFacts(publish_text=False)
        for name, benchmark in nearby.benchmarks.items()
        if benchmark.publish_text is False
    }
    return Config(
        publish_text=nearby.publish_text, families=families, benchmarks=benchmarks, privacy_file=here
    )


def folders_of(inputs: Sequence[Path]) -> list[Path]:
    return [path if path.is_dir() else path.parent for path in inputs]


def _above(folder: Path) -> Path:
    return Path(os.path.normpath(folder / ".."))


def find_config(inputs: Sequence[Path]) -> Path | None:
    """The settings inside the results folder, or else beside it."""
    found: dict[Path, Path] = {}
    for folder in folders_of(inputs):
        for place in (folder, _above(folder)):
            if (place / CONFIG_NAME).is_file():
                found.setdefault((place / CONFIG_NAME).resolve(), place / CONFIG_NAME)
                break
    if len(found) > 1:
        names = " and ".join(sorted(map(str, found.values())))
        raise SitegenError(
            f"these results have several settings files: {names}.", fix="Choose one with --config."
        )
    return next(iter(found.values()), None)


def errata_files(inputs: Sequence[Path], settings: Path | None) -> list[Path]:
    """Those that apply to these results, the one to add to first. None need exist.

    One in a results folder without settings always applies, so that writing settings later loses no decision.
    """
    folders = folders_of(inputs)
    homes = folders if settings else [*folders, *map(_above, folders)]
    homes = [home for home in homes if not (home / CONFIG_NAME).is_file()]
    files = (home / ERRATA_NAME for home in ([settings.parent, *homes] if settings else homes))
    distinct: dict[Path, Path] = {}
    for file in files:
        distinct.setdefault(file.resolve(), file)
    return list(distinct.values())


def read_config(path: Path) -> Config:
    with _naming(path):
        config = checked(tomllib.loads(read_toml_text(path)))
    font, logo = (name and str(path.parent / name) for name in (config.font, config.logo))
    items = config.importing.items
    importing = dataclasses.replace(config.importing, items=items and str(path.parent / items))
    return dataclasses.replace(config, font=font, logo=logo, importing=importing, file=path)


@dataclasses.dataclass(frozen=True)
class _ErrataOnly:
    errata: tuple[Erratum, ...] = ()


def _read_errata(path: Path) -> list[Erratum]:
    with _naming(path):
        errata = convert(tomllib.loads(read_toml_text(path)), _ErrataOnly).errata
        _check_errata(errata)
    return [dataclasses.replace(erratum, file=path) for erratum in errata]


def read_toml_text(path: Path) -> str:
    with _naming(path):
        raw = path.read_bytes()
        utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return raw.decode("utf-16" if utf16 else "utf-8-sig")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SitegenError(f"cannot be read: {error.strerror}.", fix="Check the path.", file=path) from error
    except UnicodeDecodeError as error:
        raise SitegenError("is not UTF-8 text.", fix="Save it as UTF-8.", file=path) from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        fix = 'Put text in straight quotes, and names with / or . too, as in [models."a/b"].'
        fix += " Write a path with /, not \\."
        raise SitegenError(f"is not valid TOML: {error}.", fix=fix, file=path) from error
    except SitegenError as error:
        raise SitegenError(error.cause, fix=error.fix, file=path) from error


def checked(table: dict[str, Any]) -> Config:
    config = with_more_facts(table)
    if config.needed > config.reruns:
        raise SitegenError(
            f"needed ({config.needed}) is more than reruns ({config.reruns}), so nothing could be confirmed.",
            fix="Lower needed or raise reruns.",
        )
    for key, address in (("base_url", config.base_url), ("repository", config.repository)):
        if address and not re.fullmatch(r"https?://[^\s/?#@<>\"]+(/[^\s?#<>\"]*)?", address):
            raise SitegenError(
                f"{key} is {quoted(address)}.", fix="Give a plain address that starts with https://."
            )
    if config.contact and not _CONTACT.fullmatch(config.contact):
        raise SitegenError(
            f"contact is {quoted(config.contact)}.",
            fix="Give an email address, or the address of a page that starts with https://.",
        )
    _check_logo_and_links(config)
    _check_errata(config.errata)
    return dataclasses.replace(config, stated=frozenset(table))


def _check_logo_and_links(config: Config) -> None:
    if "://" in config.logo:
        raise SitegenError(
            f"logo is {quoted(config.logo)}, but pages load nothing from another site.",
            fix="Save the picture beside the settings, and give its file's name.",
        )
    for label, address in config.links.items():
        if not label.strip() or not (_CONTACT.fullmatch(address) and ":" in address):
            raise SitegenError(
                f"links has {quoted(label)} = {quoted(address)}.",
                fix="Give a label and an address that starts with https:// or mailto:.",
            )


def _check_errata(errata: Sequence[Erratum]) -> None:
    for number, erratum in enumerate(errata, 1):
        narrowed = any(value is not None for value in (erratum.model, erratum.phase, erratum.attempt))
        if not erratum.reason or not str(erratum.reason).strip():
            raise SitegenError(f"errata[{number}] has an empty reason.", fix="Say why: the report prints it.")
        if erratum.action == "drop" and narrowed:
            raise SitegenError(
                f"errata[{number}] drops an item, which holds for every model and attempt.",
                fix='Remove model, phase and attempt, or use action = "pass" or "fail".',
            )
        if erratum.model is None and (narrowed or erratum.action in ("pass", "fail")):
            does = "upholds" if erratum.action == "uphold" else "overturns"
            raise SitegenError(
                f"errata[{number}] {does} a verdict but names no model.", fix='Add model = "…".'
            )
