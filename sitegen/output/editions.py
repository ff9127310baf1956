"""The author's folder of editions: finding it, reading it, and adding one."""

import datetime
import hashlib
import io
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import msgspec
import polars as pl

from sitegen import routes
from sitegen.analysis.editions.stored import FORMAT, Cover, Edition, Figures
from sitegen.errors import SitegenError, quoted
from sitegen.output.ownership import composed
from sitegen.results.discover import EDITION_COVER, EDITIONS
from sitegen.version import VERSION

_FIGURES, _OUTCOMES = "figures.json", "outcomes.parquet"
_OWN_FILES = (EDITION_COVER, _FIGURES, _OUTCOMES, "report.json", "suite.json")
_DOCUMENT = re.compile(r"(benchmarks/[a-z0-9][a-z0-9._-]*/)?(report|suite)\.json")
_NAME = re.compile(r"[^\W_]([\w.-]{0,58}[^\W_])?")
_RESERVED = re.compile(r"(?i)index\.html?|feed\.xml|(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


class _Version(msgspec.Struct):
    format: int


def editions_folder(inputs: Sequence[Path]) -> Path:
    """Beside the first input, and outside all of them and any folder named results."""
    home, given = Path(os.path.normpath(inputs[0] / "..")), [_whole(path) for path in inputs]
    while _whole(home).name == "results" or any(map(_whole(home).is_relative_to, given)):
        if _whole(home) == _whole(home / ".."):
            break
        home = Path(os.path.normpath(home / ".."))
    return home / EDITIONS


def read_editions(folder: Path) -> list[Edition]:
    """Oldest first. Other folders there are the author's own business."""
    found = sorted(_covers(folder), key=lambda pair: (pair[1].number, pair[1].date, pair[0].name))
    return [_read(path, cover) for path, cover in found]


def check_new(folder: Path, name: str, inputs: Sequence[Path]) -> None:
    _check_name(name)
    if any(_whole(path) == _whole(folder) for path in inputs) or (folder / routes.FRONT).exists():
        raise SitegenError(
            "is where editions are kept, but holds the results or a site.", fix="Rename it.", file=folder
        )
    for repository in (
        path for path in inputs if (path / ".git").exists() and not (folder / "../.git").exists()
    ):
        raise SitegenError(
            "is both the results folder and a repository, so an edition beside it could not be committed.",
            fix="Move the results into a folder named results inside it.",
            file=_whole(repository),
        )
    # Some file systems ignore case.
    for taken in (path for path in folder.glob("*") if composed(path.name).casefold() == name.casefold()):
        raise SitegenError(
            "exists already, and an edition is never overwritten: someone may have cited it.",
            fix="Choose another name. If it was never published, you can delete its folder.",
            file=taken,
        )


def write_edition(folder: Path, edition: Edition, date: datetime.date) -> Path:
    """Whole or not at all."""
    outcomes = io.BytesIO()
    edition.outcomes().write_parquet(outcomes, statistics=False)
    files = {file: text.encode() for file, text in edition.documents.items()}
    files |= {_FIGURES: msgspec.json.encode(edition.figures), _OUTCOMES: outcomes.getvalue()}
    number = 1 + max((cover.number for _, cover in _covers(folder)), default=0)
    digests = {file: _digest(content) for file, content in files.items()}
    cover = Cover(FORMAT, number, date, edition.note, VERSION, digests)
    files[EDITION_COVER] = msgspec.json.format(msgspec.json.encode(cover)) + b"\n"
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as hidden:
        for file, content in files.items():
            (path := Path(hidden, edition.name, file)).parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as written:
                written.write(content)
                written.flush()
                os.fsync(written.fileno())
        return Path(hidden, edition.name).rename(folder / edition.name)


def _whole(path: Path) -> Path:
    """Links are not followed: results that are linked from elsewhere still belong to this project."""
    return Path(os.path.normpath(path.absolute()))


def _check_name(name: str, folder: Path | None = None) -> None:
    if not _NAME.fullmatch(name) or _RESERVED.fullmatch(name):
        raise SitegenError(
            f"{quoted(name)} cannot name an edition, as the name becomes a folder and a web address.",
            fix="Use up to 60 letters and digits, with - . or _ between them, as in 2026-03 or v1.2."
            if not _NAME.fullmatch(name)
            else "Choose another: the site or Windows has its own use for this one.",
            file=folder,
        )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _covers(folder: Path) -> Iterator[tuple[Path, Cover]]:
    if (folder / routes.FRONT).exists():  # a site's pages about its editions
        return
    for path in sorted(folder.glob("[!.]*")):
        if not any((path / name).exists() for name in _OWN_FILES):
            continue
        _check_name(composed(path.name), path)
        with _reading(path / EDITION_COVER):
            text = (path / EDITION_COVER).read_text("utf-8-sig")
            if (version := msgspec.json.decode(text, type=_Version).format) > FORMAT:
                raise SitegenError(
                    f"is an edition of format {version}, newer than the {FORMAT} that this sitegen reads.",
                    fix="To read it, upgrade sitegen.",
                    file=path / EDITION_COVER,
                )
            if version < 1:
                raise ValueError(f"there is no format {version}")
            cover = msgspec.json.decode(text, type=Cover)
        yield path, cover


def _read(folder: Path, cover: Cover) -> Edition:
    def checked(file: str) -> bytes:
        with _reading(folder / file):
            content = (folder / file).read_bytes()
            if content.startswith(b"version https://git-lfs"):
                raise ValueError("it is a Git LFS pointer; `git lfs pull` fetches the file")
            if file.endswith(".json"):  # git may change the ends of lines, and a commit hook may add one
                content = content.replace(b"\r\n", b"\n").rstrip(b"\n")
            if _digest(content) != cover.files.get(file):
                raise ValueError(f"it does not have the SHA-256 that {EDITION_COVER} gives")
        return content

    with _reading(folder / _FIGURES):
        figures = msgspec.json.decode(checked(_FIGURES), type=Figures)
        if not figures.boards or not all(_DOCUMENT.fullmatch(board.file) for board in figures.boards):
            raise ValueError("it does not name the files of a report")
        documents = {board.file: checked(board.file).decode() for board in figures.boards}
    outcomes = partial(pl.read_parquet, checked(_OUTCOMES))
    digest = _digest((cover.files[_FIGURES] + cover.files[_OUTCOMES]).encode())
    return Edition(composed(folder.name), cover.date, cover.note, digest, figures, documents, outcomes)


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, msgspec.DecodeError, RecursionError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        raise SitegenError(
            f"this edition is damaged ({why}).",
            fix="Restore its folder from version control, or delete that to withdraw the edition.",
            file=file,
        ) from error
