"""The only code that writes a site: written aside, then swapped in."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.output.ownership import MANIFEST, manifest_of, refuse_others_files
from sitegen.output.swap import swap_in
from sitegen.output.workspace import filling, workspace, writing_to
from sitegen.support.signals import uninterrupted, unwinding_on_signals
from sitegen.support.site_file import SiteFile


class Draft:
    def __init__(self, work: Path, shown_as: Path) -> None:
        self.folder, self.scratch, self._shown_as = work / "new", work / "scratch", shown_as
        self.folder.mkdir()
        self.scratch.mkdir()

    def write(self, files: Iterable[SiteFile]) -> dict[str, int]:
        """Write `files` and their manifest, and return their sizes in bytes, by path."""
        sizes: dict[str, int] = {}
        made: set[str] = set()
        with filling(self._shown_as):
            for file in files:
                if file.path in sizes or {"", ".", ".."} & set(file.path.split("/")):
                    raise ValueError(f"{file.path!r} is not a new path inside the site")
                target = self.folder / file.path
                with writing_to(self._shown_as):
                    if (folder := file.path.rpartition("/")[0]) not in made:
                        target.parent.mkdir(parents=True, exist_ok=True)
                        made.add(folder)
                    sizes[file.path] = _write(file.content, target, self.scratch)
        with writing_to(self._shown_as):
            (self.folder / MANIFEST).write_bytes(manifest_of(sizes))
        return sizes


def _write(content: bytes | Path, target: Path, scratch: Path) -> int:
    if isinstance(content, bytes):
        return target.write_bytes(content)
    if content.is_relative_to(scratch):
        return content.rename(target).stat().st_size
    try:
        shutil.copyfile(content, target)  # without its permissions, which may keep a web server out
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise SitegenError(
            f"cannot be copied into the site: {error.strerror}.",
            fix="Check the file and its permissions.",
            file=content,
        ) from error
    return target.stat().st_size


def check_destination(out: Path) -> None:
    """Refuse a folder that `publishing` would refuse, before any work."""
    folder = _real_folder(out)
    if folder.exists():
        with unwinding_on_signals(), workspace(folder, out), writing_to(out):
            refuse_others_files(folder, out)


@contextmanager
def publishing(out: Path) -> Iterator[Draft]:
    """A draft that replaces the site in `out`, unless the block raises. Builds into `out` take turns."""
    folder = _real_folder(out)
    with unwinding_on_signals(), workspace(folder, out) as work:
        with writing_to(out):
            draft = Draft(work, out)
        yield draft
        with writing_to(out):
            refuse_others_files(folder, out)  # again, since a long build leaves time to save a file there
            with uninterrupted():
                swap_in(draft.folder, folder, work)


def _real_folder(out: Path) -> Path:
    """Where the site goes once links are followed, so that a link stays a link."""
    folder = Path(os.path.realpath(out))
    nearest = next((place for place in (folder, *folder.parents) if os.path.lexists(place)), folder)
    if os.path.lexists(nearest) and not nearest.is_dir():
        cause = "is not a folder." if nearest == folder else f"cannot be made: {nearest} is not a folder."
        raise SitegenError(cause, fix="Give --out a new or empty folder.", file=out)
    return folder
