"""sitegen check --against"""

from pathlib import Path

from sitegen.api.building import load
from sitegen.api.sources import Opened, open_source
from sitegen.api.submitting import SubmissionCheck
from sitegen.commands.arguments import DEFAULT_RESULTS, settings_for, source_for
from sitegen.commands.import_options import ImportOptions
from sitegen.commands.terminal import complain, progress_bar, say
from sitegen.config import CONFIG_NAME, Config
from sitegen.config.measure import Measure
from sitegen.config.models import MODEL_TABLE
from sitegen.render.changes.submission_text import SubmissionText, submission_json
from sitegen.render.language.catalogue import FALLBACK, Messages
from sitegen.render.text_formats import Markdown, Terminal
from sitegen.results.benchmarks import Loaded
from sitegen.results.discover import files_under
from sitegen.support.packaged import packaged, packaged_languages


def base_for(given: str, importing: ImportOptions, rank_by: Measure | None) -> Opened:
    """With its own settings. Before the first submission it has no results, and git keeps no empty folder."""
    path = Path(given)
    if path.is_dir():
        empty = all(file.suffix in (".toml", ".md") or file.name == MODEL_TABLE for file in files_under(path))
    else:
        empty = path.name == DEFAULT_RESULTS.name and (path.parent / CONFIG_NAME).is_file()
    if not empty:
        return source_for(given, None, importing, rank_by)
    return Opened({}, lambda: Loaded(settings_for([path], None, importing, rank_by), {}))


def report_submission(
    base: Opened, results: list[Path], settings: Config, replaces: list[str], accept: bool, output: str
) -> bool:
    """Whether it is accepted. The words are the packaged ones: a submission could bring templates."""
    given = open_source(load(results, config=settings, progress=progress_bar), lambda: None, progress_bar)
    for warning in given.warnings:
        complain(f"Warning: {warning}")
    language = settings.language if settings.language in packaged_languages() else FALLBACK
    messages = Messages(language, [packaged("templates")])
    found = SubmissionCheck(base, given, settings.errata, messages, progress_bar).decide(replaces, accept)
    style = Markdown() if output == "md" else Terminal()
    say(submission_json(found) if output == "json" else SubmissionText(style, messages).of(found))
    return not found.objections
