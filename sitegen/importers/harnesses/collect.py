"""The one way in for all readers: from what they yield to runs whose models and tasks are named."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sitegen.errors import SitegenError
from sitegen.importers.files.file import File
from sitegen.importers.harnesses import Reader
from sitegen.importers.harnesses.naming import name_runs
from sitegen.importers.harnesses.reading import GIVEN_FILES, opened
from sitegen.importers.harnesses.run import Run, tell
from sitegen.importers.harnesses.trials import number_trials
from sitegen.importers.harnesses.user_readers import PROTOCOL, UserReader
from sitegen.importers.job import Job
from sitegen.importers.values import Record, text


def read_runs(reader: Reader, files: Sequence[File], job: Job) -> list[Run]:
    if not files:
        return []
    runs = []
    for batch in [files] if getattr(reader, "TOGETHER", False) else [[file] for file in files]:
        try:
            runs += _runs(reader.read(*(file.path for file in batch)), reader.NAME, opened(batch[0]), job)
        except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
            if isinstance(reader, UserReader):
                raise reader.refusal(error, (file.path for file in batch)) from error
            detail = f"it lacks {error}" if isinstance(error, KeyError) else "a value is of another kind"
            cause = f"looks like output of {reader.NAME}, but not of a version that sitegen knows: {detail}."
            fix = f"Give it as the harness wrote it, or write a reader for it: see {PROTOCOL}."
            raise SitegenError(cause, fix=fix, file=GIVEN_FILES.get().last_read) from error
        for file in batch:
            file.count(file.size)
    runs = [run for run in runs if run.rows]
    if isinstance(reader, UserReader) and not runs:
        job.warn(files[0], f"the reader {reader.NAME} recognised it, but yielded no attempt.")
    if job.settings.columns and hasattr(reader, "COLUMNS"):  # it keeps the ids that it has as a plain table
        for run in runs:
            run.task = ""
    versions = defaultdict(set)
    for run in runs:
        if version := text(run.stated.get("dataset_version")):
            versions[text(run.stated.get("dataset")) or reader.NAME].add(version)
    for dataset in sorted(dataset for dataset, used in versions.items() if len(used) > 1):
        job.warn(dataset, "the runs used different versions of it, and are compared all the same.")
    name_runs(runs, job)
    runs.sort(key=lambda run: (str(run.stated.get("model")), run.task) if run.task else ())
    return number_trials(runs, job)


def _runs(records: Iterable[Record], harness: str, file: File, job: Job) -> list[Run]:
    """Attempts belong to the run that was stated last, or else to one of `file`."""
    runs = [Run(job, harness, {"files": [file]})]
    for record in records:
        if "item_id" not in record and "about" in record:
            tell(record, job)
        elif "item_id" not in record and "run" in record:
            runs[-1].close()
            record["run"].setdefault("files", [file])
            runs.append(Run(job, harness, record["run"]))
        else:
            runs[-1].add(record)
    runs[-1].close()
    return runs
