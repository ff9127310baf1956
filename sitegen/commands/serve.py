"""sitegen serve"""

import gc
import itertools
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from sitegen.commands.arguments import (
    DEFAULT_RESULTS,
    ConfigFile,
    Language,
    RankBy,
    ResultPaths,
    settings_for,
)
from sitegen.commands.build import say_summary
from sitegen.commands.import_options import ImportOptions, with_import_options
from sitegen.commands.terminal import complain, progress_bar, say
from sitegen.config import CONFIG_NAME
from sitegen.config.models import MODEL_TABLE
from sitegen.config.read import ERRATA_NAME, find_config, folders_of, read_config
from sitegen.errors import SitegenError
from sitegen.support.signals import uninterrupted


@with_import_options
def run(
    results: ResultPaths = None,
    config: ConfigFile = None,
    language: Language = None,
    port: Annotated[
        int, typer.Option(metavar="NUMBER", min=0, max=65535, help="On 127.0.0.1; 0 takes any free one.")
    ] = 8000,
    rank_by: RankBy = None,
    *,
    importing: ImportOptions,
) -> None:
    """Preview the report on this machine, rebuilding on change.

    RESULTS are as for build.
    """
    from sitegen.api.previewing import Preview
    from sitegen.commands.preview_server import serving, snapshot, wait_for_change
    from sitegen.output.editions import editions_folder
    from sitegen.results.discover import files_under

    inputs = results or [DEFAULT_RESULTS]
    for path in inputs:
        files_under(path)  # a misspelt path is refused, and not waited for

    def build(preview: Preview) -> str:
        """Gives what is wrong, if anything."""
        settings_files = {file.resolve() for file in snapshot(_beside(inputs, config))}
        files = {
            file: state for file, state in snapshot(inputs).items() if file.resolve() not in settings_files
        }
        if not files:
            say(waiting := f"Waiting for results: put them in {' or '.join(map(str, inputs))}.")
            return waiting
        try:
            settings = settings_for(results, config, importing, rank_by, say, language)
            read_too = map(Path, filter(None, [settings.importing.items, *settings.importing.reader]))
            say_summary(preview.build(settings, files | snapshot(list(read_too))))
        except (SitegenError, OSError) as error:
            complain(problem := f"Error: {error}")
            return problem
        return ""

    with suppress(KeyboardInterrupt), tempfile.TemporaryDirectory(prefix="sitegen-") as scratch:
        preview = Preview(inputs, Path(scratch), progress_bar)
        with serving(preview.site, port) as server:
            for earlier_builds in itertools.count():
                watched = [*inputs, *_beside(inputs, config), editions_folder(inputs)]
                watched += filter(None, [importing.items, *(importing.reader or ())])
                state = snapshot(watched)
                server.build_ended(problem := build(preview))
                if not earlier_builds:
                    say(f"Serving at {server.address} until Ctrl-C.")
                elif not problem:
                    say("Rebuilt.")
                with uninterrupted():  # Python drops a Ctrl-C that lands in a finalizer
                    gc.collect()  # earlier builds' results, which would otherwise pile up
                wait_for_change([*watched, *preview.pictures], snapshot(preview.pictures) | state)


def _beside(results: list[Path], config: Path | None) -> list[Path]:
    """Every place but the results that a build looks in, whether or not there is anything there yet."""
    folders = folders_of(results)
    homes = {Path(), *folders, *(folder / ".." for folder in folders), *([config.parent] if config else [])}
    beside = [home / name for home in homes for name in (CONFIG_NAME, ERRATA_NAME, MODEL_TABLE)]
    with suppress(SitegenError):  # the build reports it
        if settings := config or find_config(results):
            beside += [settings, settings.parent / "templates", settings.parent / "assets"]
            stated = read_config(settings)
            beside += [Path(file) for file in (stated.logo, stated.font, stated.importing.items) if file]
    return beside
