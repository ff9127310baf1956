"""The templates and assets in use: the author's own, file by file, over the packaged ones."""

import hashlib
import traceback
from collections.abc import Iterator
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import jinja2

from sitegen import routes
from sitegen.config import Config, localise
from sitegen.errors import SitegenError, listed
from sitegen.results.discover import files_under
from sitegen.support.notices import Notice
from sitegen.support.packaged import packaged
from sitegen.support.site_file import SiteFile

STYLESHEET = "site.css"
PLOTLY = "plotly.min.js"

_PICTURES = (".svg", ".png", ".jpg", ".jpeg", ".webp", ".avif", ".gif")


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SitegenError("is not UTF-8 text.", fix="Save it as UTF-8.", file=path) from error


class Theme:
    def __init__(self, config: Config) -> None:
        self.custom_templates = _custom_folder(config, "templates")
        self.custom_assets = _custom_folder(config, "assets")
        self.template_folders = [*filter(None, [self.custom_templates]), packaged("templates")]
        self._logo = _logo(Path(config.logo)) if config.logo else {}
        self.logo = next(iter(self._logo), "")  # its name among the assets
        self.has_charts = False  # on any page so far
        self._template_files, wording = _files(self.custom_templates), f"messages/{config.language}/"
        self._used = {path for name, path in self._template_files.items() if name.startswith(wording)}
        descriptions = (facts.description for facts in config.benchmarks.values())
        prose = (config.introduction, config.limitations, *descriptions)
        self._prose = "\n".join(localise(text, config.language) for text in prose)  # it may name pictures

    def load_template(self, name: str) -> tuple[str, str, None] | None:
        """For jinja2.FunctionLoader."""
        for folder in self.template_folders:
            if (path := folder.joinpath(*jinja2.loaders.split_template_path(name))).is_file():
                if folder == self.custom_templates:
                    self._used.add(path)
                return read_text(path), str(path), None
        return None

    def blame(self, error: Exception, page: str) -> SitegenError:
        """Name the innermost of the author's templates that was running. Jinja puts them in the traceback."""
        lines = [(Path(frame.f_code.co_filename), n) for frame, n in traceback.walk_tb(error.__traceback__)]
        file, line = next((at for at in reversed(lines) if at[0] in self._used), (self.custom_templates, 0))
        said = error.cause if isinstance(error, SitegenError) else f"{type(error).__name__}: {error}"
        return SitegenError(
            f"a template failed{f' at line {line}' if line else ''} while making {page}: {said.rstrip('.')}.",
            fix="Correct it, or remove it to use the packaged one.",
            file=file,
        )

    def notices(self) -> list[Notice]:
        """Which of the author's files went into the pages made so far."""
        used = self._used | (set(self._assets.values()) & set(_files(self.custom_assets).values()))
        return [Notice(f"Used your own {listed(sorted(used), 20, str)}.")] if used else []

    def url(self, name: str) -> str:
        """The asset's path, with a version that keeps a browser from showing an older one."""
        return f"{routes.ASSETS}{name}?v={self._versions[name]}"

    def files(self) -> Iterator[SiteFile]:
        for name, content in self._contents.items():
            yield SiteFile(f"{routes.ASSETS}{name}", content)
        if self.has_charts:
            yield SiteFile(f"{routes.ASSETS}{PLOTLY}", _plotly())

    @cached_property
    def _assets(self) -> dict[str, Path]:
        """A folder named assets may hold anything, so a new file is published only if something names it."""
        ours, theirs = _files(packaged("assets")), _files(self.custom_assets)
        used = {name: path for name, path in theirs.items() if name in ours or name == "custom.css"}
        naming = [path for name, path in self._template_files.items() if _is_template(name)]
        naming += [path for path in used.values() if path.suffix == ".css"]
        mentions = "\n".join([self._prose, *map(read_text, naming)])
        return ours | used | self._logo | {name: path for name, path in theirs.items() if name in mentions}

    @cached_property
    def _contents(self) -> dict[str, bytes]:
        sheets = sorted(
            (name for name in self._assets if name.endswith(".css")),
            key=lambda name: (name != "base.css", name == "custom.css", name),
        )
        contents = {name: path.read_bytes() for name, path in self._assets.items() if name not in sheets}
        return contents | {STYLESHEET: "\n".join(read_text(self._assets[name]) for name in sheets).encode()}

    @cached_property
    def _versions(self) -> dict[str, str]:
        digests = {name: hashlib.sha256(content).hexdigest()[:8] for name, content in self._contents.items()}
        return digests | {PLOTLY: str(_plotly().stat().st_size)}


def _plotly() -> Path:
    spec = find_spec("plotly")  # found, not imported: only its script is needed
    assert spec and spec.origin
    return Path(spec.origin).parent / "package_data" / PLOTLY


def _logo(path: Path) -> dict[str, Path]:
    if not path.is_file() or path.suffix.lower() not in _PICTURES:
        raise SitegenError(
            "is set as the logo, but " + ("is not a picture." if path.exists() else "does not exist."),
            fix=f"Set logo to the path from sitegen.toml to a picture ({', '.join(_PICTURES)}).",
            file=path,
        )
    return {f"site-logo{path.suffix.lower()}": path}


def _custom_folder(config: Config, name: Literal["templates", "assets"]) -> Path | None:
    """Only beside the settings: anywhere else, a folder of that name may be another program's."""
    folder = config.file.parent / name if config.file else None
    return folder if folder and folder.is_dir() and not folder.samefile(packaged(name)) else None


def _files(folder: Path | None) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in files_under(folder)} if folder else {}


def _is_template(name: str) -> bool:
    return name.startswith("messages/") or (packaged("templates") / name).is_file()
