"""Sorting the files that the author gave into Parquet, other files that may hold results, and the rest."""

import re
from collections.abc import Sequence
from pathlib import Path

from sitegen import routes
from sitegen.config import CONFIG_NAME
from sitegen.errors import SitegenError
from sitegen.importers.all_or_nothing import UNFINISHED, left_over
from sitegen.importers.files.file import File
from sitegen.importers.job import Job
from sitegen.importers.model_table import describes_models
from sitegen.importers.tables.frames import add_frame
from sitegen.importers.trial_folders import without_working_files
from sitegen.results.discover import files_under, is_edition_cover, parquet_source
from sitegen.results.row_groups import in_small_groups
from sitegen.support.progress import Progress

# What lies beside results in a folder, and is only for a user's reader unless it is given by name.
_NEVER_RESULTS = (
    *(".toml", ".yaml", ".yml", ".cfg", ".ini", ".lock", ".crc", ".log", ".diff", ".patch"),
    *(".md", ".rst", ".html", ".pdf", ".docx", ".pptx", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp"),
    *(".bmp", ".tif", ".tiff", ".py", ".pyc", ".ipynb", ".sh", ".js", ".ts", ".css"),
)
_LEFTOVERS = (".bak", ".old", ".orig", ".tmp", ".part", ".swp", "~")
_SETTINGS_NAMES = (CONFIG_NAME, f"{CONFIG_NAME}.txt")  # Notepad adds the suffix, and Windows hides it
_PRIVATE = re.compile(rb"^[^#\n]*publish_text\s*=\s*false", re.MULTILINE)


def files_in(paths: Sequence[Path], job: Job) -> list[File]:
    files: dict[Path, File] = {}
    for root in paths:
        for file in _candidates(root, job):
            files.setdefault(file.path.resolve(), file)  # a file that two inputs lead to is read once
    for given in filter(None, (job.settings.items, *job.settings.reader)):  # they may lie among the results
        files.pop(Path(given).resolve(), None)
    return list(files.values())


def read_paths(paths: Sequence[Path], job: Job, progress: Progress) -> None:
    files = files_in(paths, job)
    aside = [file for file in files if not file.given_by_name and file.path.suffix.lower() in _NEVER_RESULTS]
    data = [file for file in files if file.given_by_name or file.path.suffix.lower() not in _NEVER_RESULTS]
    if paths and not files:
        raise SitegenError("holds no results.", fix="Give the results as well.", file=paths[0])
    for file in data:
        if file.size < 1024 and file.path.read_bytes().startswith(b"version https://git-lfs"):
            fix = "Run `git lfs pull`. In a GitHub workflow, give actions/checkout the option `lfs: true`."
            raise SitegenError("is a Git LFS pointer, and not the file itself.", fix=fix, file=file)
    described = [file for file in data if describes_models(file, job.settings)]
    if described and len(described) == len(data):
        cause = "has no verdict column, so it describes the models, and there are no results beside it."
        raise SitegenError(cause, fix="Give results, with a column such as passed.", file=described[0])
    ours = [file for file in data if file.is_parquet and not job.settings.reader and _has_our_ids(file)]
    for file in ours:
        add_parquet(file, job, progress)
    others = sorted(set(data) - {*described, *ours}, key=str)
    bare = {file.root for file in aside} - {file.root for file in data}
    if to_account_for := bare | {file.root for file in others}:
        from sitegen.importers.read_files import read_foreign  # a folder of Parquet does without

        read_foreign(others, aside, ours, job, progress).account(to_account_for)


def add_parquet(file: File, job: Job, progress: Progress) -> None:
    add_frame(in_small_groups(parquet_source(file.path, file.root), job.scratch_path, progress), job)


def _has_our_ids(file: File) -> bool:
    """Other Parquet may be a harness's log."""
    source = parquet_source(file.path, file.root)
    with source.reading():
        return "item_id" in source.scan().collect_schema()


def _look_at_settings(path: Path, root: Path, job: Job) -> None:
    """Settings that lie deeper or are misnamed do not apply, and a private test set would be published."""
    if any(used and used.is_file() and path.samefile(used) for used in (job.config.file, root / CONFIG_NAME)):
        return
    where = f"Only a file named {CONFIG_NAME} in {root} or beside it applies."
    private = _PRIVATE.search(path.read_bytes().replace(b"\0", b""))  # it may be UTF-16
    if private and not job.has_private_text:
        cause = "sets publish_text = false, but is not read, so that text would be published."
        raise SitegenError(cause, fix=f"{where} Move the setting there.", file=path)
    job.note(path, f"is not read. {where}", warning=bool(private))


def files_that_count(folder: Path) -> tuple[list[Path], dict[Path, str]]:
    """With them comes what to say of those that sitegen made, and that are no results."""
    found = files_under(folder)
    covers = [path for path in found if "/".join(path.parts[-2:]) in (routes.REPORT_JSON, routes.SUITE_JSON)]
    sites = [cover.parents[1] for cover in covers if (cover.parents[1] / "index.html").is_file()]
    editions = [path.parent for path in found if is_edition_cover(path)]
    stopped = [path for path in found if path.name == UNFINISHED]
    said = dict.fromkeys(sites, "skipped, as it is a built report.")
    said |= {path.parent: "its editions were skipped, as they are past reports." for path in editions}
    said |= dict.fromkeys(stopped, "lists files that a stopped import left. The next import removes them.")
    found = sorted(set(found) - left_over(found))
    return [path for path in found if not any(map(path.is_relative_to, (*sites, *editions, *stopped)))], said


def _candidates(root: Path, job: Job) -> list[File]:
    if root.is_file():
        return [File(root, root, job.settings.encoding)]
    if root.exists() and not root.is_dir():
        raise SitegenError("is not a regular file.", fix="Save the results to a file first.", file=root)
    found, skipped = files_that_count(root)
    for path, why in skipped.items():
        job.note(path, why)
    for path in found:
        if path.name.lower() in _SETTINGS_NAMES and path.is_file():
            _look_at_settings(path, root, job)
    files = []
    for path in without_working_files(found):
        if path.name.lower().endswith(_LEFTOVERS) or path.name.startswith("~$"):
            job.note(path, "skipped as a backup or a temporary file.")
        elif path.is_file():
            files.append(File(path, root, job.settings.encoding))
        elif path.is_symlink() and not path.exists() and path.suffix.lower() not in _NEVER_RESULTS:
            raise SitegenError("is a link to nothing.", fix="Restore its target, or remove it.", file=path)
    if not files:
        fix = "Put Parquet files, tables (CSV, TSV, JSON, JSON Lines, xlsx) or a harness's logs in it."
        raise SitegenError("holds no results.", fix=fix, file=root)
    return files
