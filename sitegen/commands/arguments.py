"""The arguments that the commands which read results have in common."""

from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sitegen.commands.import_options import ImportOptions
from sitegen.commands.terminal import complain, progress_bar
from sitegen.config import CONFIG_NAME, Config
from sitegen.config.measure import Measure
from sitegen.config.options import with_options
from sitegen.config.read import config_for
from sitegen.errors import listed

if TYPE_CHECKING:
    from sitegen.api.sources import Opened

DEFAULT_RESULTS = Path("results")


class ProseFormat(StrEnum):
    text = "text"
    json = "json"
    md = "md"


# typer would list an argument with its Python type, so each command's own help describes its arguments.
ResultPaths = Annotated[list[Path] | None, typer.Argument(metavar="RESULTS", hidden=True)]
ConfigFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help=f"The settings. [default: {CONFIG_NAME} in or beside the results]"),
]
Language = Annotated[
    str | None, typer.Option("--lang", metavar="en|zh", help="The language of the pages. [default: en]")
]
RankBy = Annotated[Measure | None, typer.Option(help="What orders the models. [default: score]")]


def settings_for(
    results: list[Path] | None,
    config: Path | None,
    importing: ImportOptions,
    rank_by: Measure | None = None,
    tell: Callable[[str], None] = complain,
    language: str | None = None,
) -> Config:
    """Says which were read: on standard error, unless the command's output is for people alone."""
    settings = config_for(paths := results or [DEFAULT_RESULTS], config)
    if settings.file:
        tell(f"Settings: {settings.file}")
    elif settings.privacy_file:
        tell(f"Settings: only publish_text, from ./{CONFIG_NAME}. For the rest, add --config {CONFIG_NAME}")
    else:
        tell(f"Settings: the defaults, as no {CONFIG_NAME} is in or beside {listed(map(str, paths), 2)}.")
    settings = replace(settings, language=language or settings.language)
    return with_options(settings, {**importing.options(), "rank_by": rank_by})


def source_for(
    given: str, config: Path | None, importing: ImportOptions, rank_by: Measure | None = None
) -> "Opened":
    """A built site, or results."""
    from sitegen.api.sources import open_source

    settings = partial(settings_for, [Path(given)], config, importing, rank_by)
    source = open_source(given, settings, progress_bar, rank_by=rank_by)
    for warning in source.warnings:
        complain(f"Warning: {warning}")
    return source
