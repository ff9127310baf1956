"""Telling what a file is from its first bytes and keys, and opening it as tables."""

import re
from collections.abc import Sequence
from contextlib import suppress

from sitegen.errors import SitegenError
from sitegen.importers.files.archive import damaged_archive, open_archive
from sitegen.importers.files.file import DAMAGE_FIX, File
from sitegen.importers.files.json_stream import outline
from sitegen.importers.harnesses import Reader
from sitegen.importers.harnesses.reading import Record
from sitegen.importers.harnesses.user_readers import PROTOCOL
from sitegen.importers.job import Job
from sitegen.importers.proposal import VERDICT_NAME
from sitegen.importers.tables.delimited import read_delimited
from sitegen.importers.tables.json_records import read_json_table
from sitegen.importers.tables.names import roles
from sitegen.importers.tables.raw import NotResults
from sitegen.importers.tables.workbook import read_workbook
from sitegen.results.columns import RawTable

_JSON = (".json", ".jsonl", ".ndjson")
_ZIPPED = (".eval", ".xlsx", ".xlsm")
DATA_SUFFIXES = (*_JSON, *_ZIPPED, ".csv", ".tsv", ".tab")
# A field of JSON that holds a verdict, or a cell that is one.
_VERDICT = re.compile(
    rf'(({VERDICT_NAME})\w*|\d)":\s*\[?(true|false|[01](\.0)?)[,}}\]\s]'
    r'|[",;\t](pass|fail|(in)?correct|wrong)(ed| answer)?[",;\t\r\n]'
    r"|[,;\t](true|false)[,;\t\r\n]",
    re.IGNORECASE,
)
_UNSUPPORTED = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "Save it as xlsx or CSV."),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".zst", ".bz2", ".xz", ".7z"), "Unpack it first."),
    **dict.fromkeys((".arrow", ".feather", ".pkl", ".pickle", ".db", ".sqlite"), "Export it as Parquet."),
}


def reader_of(file: File, readers: Sequence[Reader]) -> Reader | None:
    claims = [reader for reader in readers if reader.recognise(file.path)]
    if len(claims) > 1:
        raise SitegenError(
            f"has the keys of both {claims[0].NAME} and {claims[1].NAME}, so it is read as neither.",
            fix="Give the file as the harness wrote it, or export its results as a table.",
            file=file,
        )
    return next(iter(claims), None)


def look_into(file: File) -> tuple[Record | None, SitegenError | None]:
    """A file's outline if it is JSON, and why it cannot be a table, if it cannot."""
    try:
        if file.is_parquet or (file.zipped and _is_workbook(file)):
            return None, None
        if file.suffix in _ZIPPED and (file.zipped or file.magic[:1] not in (b"{", b"[")):
            raise damaged_archive(file, "it is not what its suffix says, or it has a password")
        if file.zipped or file.suffix in _UNSUPPORTED:
            fix = f"{_UNSUPPORTED.get(file.suffix, 'Unpack it first.')} Or write a reader: see {PROTOCOL}."
            raise NotResults("is of a kind that sitegen does not read.", fix=fix, file=file, near=True)
        start, damage = outline(file)
        if start is None and file.suffix in _JSON:
            with file.text(share=0) as text:
                first = text.readline(40).strip()
            cause = f"is not valid JSON: it starts with {first!r}." if first else "is empty."
            raise SitegenError(cause, fix=DAMAGE_FIX, file=file)
        # A table's title may start with a bracket, too.
        return (start if start or file.suffix in _JSON else None), damage
    except SitegenError as error:
        return None, error


def _is_workbook(file: File) -> bool:
    with open_archive(file) as archive:
        return "xl/workbook.xml" in archive.members


def tables_in(file: File, start: Record | None, job: Job) -> tuple[list[RawTable], list[SitegenError]]:
    """`start` is the outline of JSON. With the tables comes what is wrong with a workbook's other sheets."""
    if file.zipped:
        return read_workbook(file, job)
    return [read_delimited(file, job) if start is None else read_json_table(file, start, job)], []


def seems_graded(file: File) -> bool:
    """Whether a file that gave no results has several verdicts near its start."""
    with suppress(SitegenError), file.text(share=0) as text:
        return len(_VERDICT.findall(text.read(1 << 18))) > 1
    return False


def shows_results(file: File, job: Job) -> bool:
    """Whether a file that could not be read names the three columns of results near its start."""
    if file.suffix in _ZIPPED or file.gzipped:
        return True
    with file.path.open("rb") as stream:
        start = stream.read(1000).replace(b"\0", b"").decode("utf-8", "replace")
    return len(roles(re.findall(r"\w+", start), job.settings)) == 3
