"""card.json. Its keys are a promise: add to them, never change them."""

import json
from typing import Any

from sitegen import routes
from sitegen.analysis.report_json import SCHEMA_VERSION, card_figures, plain
from sitegen.render.cards import Card, Cards
from sitegen.render.markup import joined
from sitegen.render.models import phrases
from sitegen.render.report_part import ReportPart
from sitegen.results.schema import TEXT_COLUMNS


def card_json(site: ReportPart, cards: Cards, model: str) -> dict[str, Any]:
    report, tally = site.report, site.report.tallies[model]
    shown, figures = cards.shown.get(model), card_figures(report.cards.get(model))
    standing = [phrases.standing(site, model), *phrases.figures(site, model), *phrases.cautions(site, model)]
    spots = report.blind_spots.of[model] if report.blind_spots else ()
    return {
        "schema_version": SCHEMA_VERSION,
        "model": model,
        "name": site.model_name(model),
        "vendor": site.model_facts(model).vendor or None,
        "title": site.title,
        "date": plain(site.config.date),
        "url": site.absolute(routes.model_file(model)) or None,
        "language": site.messages.language,
        "simulated": site.config.simulated,
        "leader": model in report.board.leaders,
        "rank_by": site.config.rank_by,
        "standing": plain(site.standing[model]),
        "basis": report.failures.basis,
        "counts": plain(tally),
        "blind_spots": plain(spots),
        "run_settings": report.run_settings.get(model, {}),
        "summary": {
            "standing": joined(standing),
            "failures": joined(site.phrases.tally(tally)),
            "card": joined(site.phrases.card(model)) or None,
            "blind_spots": list(map(site.phrases.blind_spot_in_family, spots)),
            "set_aside": site.phrases.set_aside(model) or None,
        },
        "card": _failure(site, shown) | figures if shown and figures else None,
    }


def _failure(site: ReportPart, card: Card) -> dict[str, Any]:
    """With the names that failures.parquet has for the same things."""
    failure = card.failure
    return {
        **plain(failure),
        "kind": failure.kind,
        "replay_outages": failure.replay_outages,
        "contested": failure.contested,
        "checked": site.phrases.checked(failure) or None,
        "evidence": phrases.evidence(site, failure),
        "doubt": phrases.doubt(site, failure),
        **{part: getattr(card, part) for part in TEXT_COLUMNS},
        "messages": card.messages and json.loads(card.messages),
        **card.as_stored,
        "pictures": [_picture_url(site, failure.model, name) for name in card.image or ()],
        "unanswered": card.unanswered,
        "text_omitted": "private" if card.private else None,
        "url": site.absolute(routes.item(failure.item_id)) or None,
        "dispute_url": site.dispute_url(failure) or None,
    }


def _picture_url(site: ReportPart, model: str, name: str) -> str | None:
    path = site.gallery.address(name)
    return path and (site.absolute(path) or routes.up_from(routes.model_file(model)) + path)
