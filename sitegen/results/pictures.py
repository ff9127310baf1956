"""Finding and checking the pictures that results name. Only where each one lies stays in memory."""

import base64
import hashlib
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sitegen.errors import listed
from sitegen.results import cells
from sitegen.results.messages import opening, turns_of
from sitegen.support.notices import Notice

FOLDER = "pictures"  # beside the files that `import` stores
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF")
MISSING = "missing-"  # starts the name of a picture that could not be had
NAME = rf"^([0-9a-f]{{20}}\.[a-z]{{3,4}}|{MISSING}[0-9a-f]{{12}})$"

_MOST_BYTES = _MOST_PIXELS = 50_000_000
_BASE64 = re.compile(r"data:[^,]{0,200},|(?=(?:/9j/|iVBOR|R0lGOD|UklGR)[\w+/=\s]*$)")
_ADDRESS = re.compile(r"[a-z][a-z0-9]+://", re.IGNORECASE)
_SECRETS = re.compile(r"(?<=://)[^/]*@|\?.*")  # of an address
_CONTAINER = re.compile(r"^(docker|oci|oras|library)://|\.(sif|simg|sqsh|qcow2|tar)$")
_SUFFIX = re.compile(r"\.(png|jpe?g|jfif|webp|gif|bmp|tiff?|svg|avif|heic)$", re.IGNORECASE)
_SUFFIXES = {b"\xff\xd8": "jpg", b"\x89PNG": "png", b"GIF": "gif", b"RIFF": "webp", b"BM": "bmp"}
_PARTS = ("image", "image_url", "input_image")

_ABSENT = "no such file can be read. A path starts from the folder of the file that names it"
_OUTSIDE = "the path leads outside this file's folder and the settings' folder. Copy the pictures into one"
_ONLINE = "a web address is never fetched. Save the pictures, and give their paths"
_NOT_STORED = "the import could not read it. Import its results again with --replace"
_HUGE = "over 50 MB or 50 million pixels. Scale the pictures down"
_DAMAGED = f"damaged, or none of {', '.join(FORMATS)}. Save the pictures again"


class _Unusable(Exception):
    """Its argument is the cause, with the fix."""


class Pictures:
    """`file` is always the one that names the picture."""

    def __init__(self, settings: Path | None, scratch_path: Callable[[], Path]) -> None:
        self.files: dict[str, Path] = {}  # by name
        self._settings, self._scratch_path = settings, scratch_path
        self._by_path: dict[Path, str] = {}
        self._faults: dict[str, tuple[Path, str, str]] = {}  # by name: the file, the cause, the picture

    def names(self, cell: Any, file: Path) -> list[str]:
        """Of the pictures in a cell. Other text, such as the name of a container's image, gives none."""
        found = (self._name(picture, file) for picture in _pictures_in(cell))
        return [name for name in found if name]

    def in_messages(self, messages: Any, file: Path) -> list[str]:
        """Of those that come before the model's first answer. Later ones depend on what it did."""
        found = _parsed(messages)
        messages = [m for m in found if isinstance(m, dict)] if isinstance(found, list) else []
        parts = list(map(_picture_parts, messages))
        if not any(parts):
            return []
        turns = turns_of([message | {"content": ""} for message in messages])  # so that each is one turn
        return self.names(parts[: len(opening(turns))], file)

    def excuse(self, name: str) -> None:
        """Another column has this picture."""
        self._faults.pop(name, None)

    def notices(self) -> Iterator[tuple[str, Notice]]:
        """A picture is told of once, however many files name it."""
        groups = defaultdict(list)
        for name, (file, cause, picture) in self._faults.items():
            if name not in self.files:
                groups[file, cause].append(picture)
        for (file, cause), pictures in groups.items():
            yield str(file), Notice(f"cannot show {listed(pictures, 3)}: {cause}.", warning=True)

    def _name(self, picture: str | bytes, file: Path) -> str | None:
        path = picture if isinstance(picture, str) and not _BASE64.match(picture) else ""
        is_stored = bool(re.match(NAME, path)) and not (file.parent / path).is_file()
        try:
            if not path:
                return self._keep(picture)
            if _ADDRESS.match(path):
                raise _Unusable(_ONLINE)
            if is_stored:
                if path.startswith(MISSING):
                    raise _Unusable(_NOT_STORED)
                self.files[path] = self.files[self._read(f"{FOLDER}/{path}", file)]
                return path
            return self._read(path, file)
        except _Unusable as fault:
            if _CONTAINER.search(path) or (str(fault) == _ABSENT and not _SUFFIX.search(path)):
                return None
            # It goes by its file's name, since the folder differs from one machine to another.
            known_by = path if _ADDRESS.match(path) else re.split(r"[/\\]", path)[-1] or picture
            name = path if is_stored else MISSING + _digest(ascii(known_by).encode())[:12]
            shown = f"{FOLDER}/{path}" if is_stored else _SECRETS.sub("", path) or f"picture {name[-12:]}"
            self._faults.setdefault(name, (file, str(fault), shown))
            return name

    def _read(self, written: str, file: Path) -> str:
        given = file.parent / written.replace("\\", "/")
        if given not in self._by_path:
            try:
                path = given.resolve()
                if not any(path.is_relative_to(at.parent.resolve()) for at in (file, self._settings) if at):
                    raise _Unusable(_OUTSIDE)
                if not path.is_file():
                    raise _Unusable(_ABSENT)
                if path.stat().st_size > _MOST_BYTES:
                    raise _Unusable(_HUGE)
                self._by_path[given] = self._add(path.read_bytes(), path)
            except (OSError, ValueError, RuntimeError) as error:  # the last for a loop of links
                raise _Unusable(_ABSENT) from error
        return self._by_path[given]

    def _keep(self, picture: str | bytes) -> str:
        try:
            data = picture if isinstance(picture, bytes) else base64.b64decode(picture.split(",")[-1] + "==")
        except ValueError as error:
            raise _Unusable(_DAMAGED) from error
        return self._add(data, None)

    def _add(self, data: bytes, path: Path | None) -> str:
        """One that has no file is given a scratch one."""
        suffix = next((suffix for start, suffix in _SUFFIXES.items() if data.startswith(start)), "tiff")
        if (name := f"{_digest(data)[:20]}.{suffix}") not in self.files:
            _check(data)
            if not path:
                (path := self._scratch_path()).write_bytes(data)
            self.files[name] = path
        return name


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _parsed(cell: Any) -> Any:
    """A table may hold a list, an object or bytes as JSON, or as Python prints them."""
    if isinstance(cell, str) and cell.startswith(("[", "{", "b'", 'b"')):
        return cell if (found := cells.structure(cell)) is None else found
    return cell


def _picture_parts(message: dict[str, Any]) -> list[Any]:
    parts = message["content"] if isinstance(message.get("content"), list) else ()
    return [part for part in parts if isinstance(part, dict) and part.get("type") in _PARTS]


def _pictures_in(cell: Any) -> Iterator[str | bytes]:
    cell = _parsed(cell)
    if isinstance(cell, dict):
        keys = ("bytes", "path", "url", "data", "source", *_PARTS)
        yield from _pictures_in(next(filter(None, map(cell.get, keys)), None))
    elif isinstance(cell, list | tuple):
        for part in cell:
            yield from _pictures_in(part)
    elif isinstance(cell, str) and cell[:20].strip().lower() not in cells.MISSING:
        yield cell.strip()
    elif isinstance(cell, bytes) and cell:
        yield cell


def _check(data: bytes) -> None:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if len(data) > _MOST_BYTES or image.width * image.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (1, 1))  # a JPEG is read to its end, at an eighth of its size
            image.verify() if image.format == "PNG" else image.load()
    except Image.DecompressionBombError as error:
        raise _Unusable(_HUGE) from error
    except Exception as error:  # each of Pillow's decoders has errors of its own
        raise _Unusable(_DAMAGED) from error
