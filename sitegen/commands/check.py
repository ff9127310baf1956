"""sitegen check"""

import json
import sys
from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from sitegen.commands.arguments import ConfigFile, RankBy, ResultPaths, settings_for
from sitegen.commands.import_options import ImportOptions, as_typed, with_import_options
from sitegen.commands.terminal import complain, progress_bar, say
from sitegen.errors import SitegenError

if TYPE_CHECKING:
    from sitegen.advice import Finding


class Format(StrEnum):
    text = "text"
    json = "json"
    md = "md"
    toml = "toml"
    reruns = "reruns"


@with_import_options
def run(
    results: ResultPaths = None,
    config: ConfigFile = None,
    output: Annotated[
        Format,
        typer.Option(
            "--format",
            help="json lists every finding; toml, every erratum to paste; reruns, what to run again. "
            "md is for a pull request, with --against.",
        ),
    ] = Format.text,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if there is anything to settle.")] = False,
    against: Annotated[
        str | None,
        typer.Option(metavar="BASE", help="Check a submission against these results, or this site."),
    ] = None,
    replaces: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A model of BASE whose rows may change or go. Repeatable."),
    ] = None,
    accept_changes: Annotated[
        bool,
        typer.Option("--accept-changes", help="Let changes to BASE's runs, errata and settings through."),
    ] = False,
    rank_by: RankBy = None,
    *,
    importing: ImportOptions,
) -> None:
    """List what to settle before publishing, worst first. Writes nothing.

    RESULTS are as for build.
    """
    if against is None and (replaces or accept_changes or output == Format.md):
        raise typer.BadParameter("--replaces, --accept-changes and --format md need --against BASE.")
    if against is not None:
        if strict or output in (Format.toml, Format.reruns):
            raise typer.BadParameter("--strict, --format toml and --format reruns do not go with --against.")
        from sitegen.commands.submission import base_for, report_submission

        try:
            settings = settings_for(results, config, importing, rank_by)
            base, named = base_for(against, importing, rank_by), list(map(as_typed, replaces or ()))
            accepted = report_submission(base, results or [], settings, named, accept_changes, output)
        except SitegenError as error:
            complain(f"Error: {error.after(['sitegen', *sys.argv[1:]])}")
            raise typer.Exit(2) from error  # 1 stands for an objection
        raise typer.Exit(0 if accepted else 1)
    from sitegen import api
    from sitegen.advice import Finding, advise
    from sitegen.advice.listing import as_text, as_toml
    from sitegen.advice.reruns import as_reruns
    from sitegen.api.building import analyse_each

    loaded = api.load(
        results or [], config=settings_for(results, config, importing, rank_by), progress=progress_bar
    )
    suite = analyse_each(loaded, progress_bar)
    findings = advise(suite, loaded)
    findings += [Finding("reading", notice.text, "", warning=notice.warning) for notice in loaded.notices]
    if output == Format.reruns:
        say(as_reruns(suite, loaded))
    else:
        say({Format.text: as_text, Format.json: _as_json, Format.toml: as_toml}[output](findings))
    if strict and any(finding.warning for finding in findings):
        raise typer.Exit(1)


def _as_json(findings: "list[Finding]") -> str:
    return json.dumps({"schema_version": 1, "findings": list(map(asdict, findings))}, indent=2)
