"""sitegen import"""

import tempfile
from pathlib import Path
from typing import Annotated, Literal

import typer

from sitegen.commands.arguments import settings_for
from sitegen.commands.import_options import ImportOptions, with_import_options
from sitegen.commands.terminal import progress_bar, say, say_notices
from sitegen.config import CONFIG_NAME, find_config
from sitegen.errors import SitegenError, counted


@with_import_options
def run(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", hidden=True)],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="The results folder to add to.")] = Path(
        "results"
    ),
    config: Annotated[Path | None, typer.Option(metavar="FILE", help=f"The {CONFIG_NAME} to use.")] = None,
    phase: Annotated[
        Literal["main", "rerun"], typer.Option(help="rerun adds the attempts as reruns of stored failures.")
    ] = "main",
    replace: Annotated[bool, typer.Option("--replace", help="Replace these models' stored rows.")] = False,
    *,
    importing: ImportOptions,
) -> None:
    """Add a harness's logs or a table to the results, as Parquet.

    Each PATH is a file or a folder.
    """
    from sitegen.importers.job import Mode
    from sitegen.importers.store import store
    from sitegen.output.workspace import workspace

    if replace and phase == "rerun":
        raise SitegenError("reruns add to a stored run.", fix="Leave out --replace or --phase rerun.")
    found = config or find_config(paths) or find_config([out / CONFIG_NAME])
    settings = settings_for(paths, found, importing, tell=say)
    # The workspace is locked, so imports into one folder take turns.
    with workspace(out.resolve(), out), tempfile.TemporaryDirectory(prefix="sitegen-") as scratch:
        mode: Mode = "replace" if replace else "rerun" if phase == "rerun" else "add"
        stored = store(paths, out, settings, Path(scratch), progress_bar, mode)
    say_notices(stored.notices)
    if stored.files:
        known = f" {stored.known_rows:,} more were there already." if stored.known_rows else ""
        say(f"Added {counted(stored.added_rows, 'row')} in {counted(len(stored.files), 'file')}.{known}")
    elif stored.known_rows:
        say(f"Nothing to add: all {counted(stored.known_rows, 'row')} were there already.")
    say(f"{out} holds {counted(stored.models, 'model')} and {counted(stored.items, 'item')}.")
    say(f"Next: sitegen build {out}")
