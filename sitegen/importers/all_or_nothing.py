"""Adding and removing several files of a results folder in one step.

A list in the folder names the files that do not count: first those that are being added, and then those
that they replace. Rewriting that list is the step, so a kill leaves the old results or the new ones.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from sitegen.results.discover import files_under
from sitegen.support.replace_file import replacing

UNFINISHED = "unfinished-import.txt"


def left_over(found: Collection[Path]) -> set[Path]:
    """Among the files of a folder, those that do not count. A list can name no other file."""
    files: set[Path] = set()
    for listing in (path for path in found if path.name == UNFINISHED):
        names, folder = set(listing.read_bytes().split()), listing.parent
        files |= {path for path in found if path.is_relative_to(folder) and _name(path, folder) in names}
    return files


def change_files(out: Path, added: Mapping[Path, Path], removed: Collection[Path]) -> None:
    """`added` has the origin of each file."""
    _clear_up(out)
    folders = {folder for folder in (out, *(file.parent for file in added)) if not folder.exists()}
    try:
        _list(out, (file for file in added if not file.exists()))
        for file, origin in added.items():
            with replacing(file) as hidden:
                shutil.copyfile(origin, hidden)
        _list(out, (file for file in removed if file not in added))
    finally:
        _clear_up(out)
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):  # unless it is empty
                folder.rmdir()


def _name(file: Path, folder: Path) -> bytes:
    return quote(os.fsencode(file.relative_to(folder).as_posix())).encode()


def _list(out: Path, files: Iterable[Path]) -> None:
    with replacing(out / UNFINISHED) as hidden:
        hidden.write_bytes(b"\n".join(_name(file, out) for file in files))


def _clear_up(out: Path) -> None:
    if (out / UNFINISHED).exists():
        for file in left_over(files_under(out)):
            file.unlink()
        (out / UNFINISHED).unlink()
