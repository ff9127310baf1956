"""sitegen card"""

import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sitegen.commands.arguments import DEFAULT_RESULTS, ConfigFile, ProseFormat, RankBy, source_for
from sitegen.commands.import_options import ImportOptions, as_typed, with_import_options
from sitegen.commands.terminal import say

if TYPE_CHECKING:
    from sitegen.api.sources import AnyReport


@with_import_options
def run(
    name: Annotated[str, typer.Argument(metavar="MODEL", hidden=True)],
    given: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="SITE|URL|RESULTS",
            help="A site's folder or address, or results. [default: results, or else site]",
        ),
    ] = None,
    output: Annotated[
        ProseFormat, typer.Option("--format", help="md is for a bug tracker.")
    ] = ProseFormat.text,
    every: Annotated[bool, typer.Option("--all", help="Add every failure, the card's first.")] = False,
    config: ConfigFile = None,
    rank_by: RankBy = None,
    *,
    importing: ImportOptions,
) -> None:
    """Print a model's standing and its easiest failure.

    MODEL is a model, part of its name, or a vendor. With several benchmarks, it has a card on each.
    """
    from sitegen.api.sources import matching

    default = "site" if Path("site").exists() and not DEFAULT_RESULTS.exists() else str(DEFAULT_RESULTS)
    reports = source_for(given or default, config, importing, rank_by).reports
    entries = {entry.model: entry for report in reports.values() for entry in report.models}
    models = set(matching(as_typed(name), list(entries.values())))
    reports = {key: report.about(models) for key, report in reports.items() if models & {*report.model_ids}}
    wanted = [
        (benchmark, report, model)
        for model in dict.fromkeys(model for report in reports.values() for model in report.order)
        for benchmark, report in reports.items()
        if model in models and model in report.model_ids
    ]
    cards = []
    for at, (benchmark, report, model) in enumerate(wanted):
        with report.naming_damage():
            if output == ProseFormat.json:
                card = _with_failures(report, model) if every else report.card(model)
                cards.append({"benchmark": benchmark} | card if benchmark else card)
                continue
            if at:
                say()
            _say_card(report, model, output, every)
    if cards:
        say(json.dumps(cards[0] if len(cards) == 1 and "" in reports else cards, indent=2, default=str))


def _with_failures(source: "AnyReport", model: str) -> dict[str, Any]:
    def in_json(value: object) -> object:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    rows = source.failures(model).iter_rows(named=True)
    return source.card(model) | {"failures": [{k: in_json(v) for k, v in row.items()} for row in rows]}


def _say_card(source: "AnyReport", model: str, output: ProseFormat, every: bool) -> None:
    from sitegen.render.language.catalogue import FALLBACK, Messages
    from sitegen.render.models.card_text import CardText
    from sitegen.render.text_formats import Markdown, Terminal
    from sitegen.support.packaged import packaged, packaged_languages

    card = source.card(model)
    language = card["language"] if card["language"] in packaged_languages() else FALLBACK
    messages = Messages(language, [packaged("templates")])
    text = CardText(Markdown() if output == ProseFormat.md else Terminal(), messages)
    failures = source.failures(model) if every else None
    say(text.card(card))
    if failures is not None:
        for place, failure in enumerate(failures.iter_rows(named=True), 1):
            say("\n" + text.listed(failure, place, failures.height))
