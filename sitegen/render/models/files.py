"""The models' cards as files."""

from collections.abc import Callable, Iterator

import msgspec

from sitegen import routes
from sitegen.render.cards import Cards
from sitegen.render.markup import compact_json
from sitegen.render.models import phrases
from sitegen.render.models.card_json import card_json
from sitegen.render.models.card_text import CardText
from sitegen.render.pictures.card import card_scene
from sitegen.render.pictures.leaderboard import preview_scene
from sitegen.render.pictures.png import png
from sitegen.render.pictures.scene import Style
from sitegen.render.report_part import ReportPart
from sitegen.render.text_formats import Markdown, one_line, shortened
from sitegen.support.notices import Notice
from sitegen.support.site_file import SiteFile

_TWICE_THE_SIZE = Style(22)  # the viewer fits a badge's text to this width, in whichever font it has


def card_files(site: ReportPart, cards: Cards, notify: Callable[[Notice], None]) -> Iterator[SiteFile]:
    """Each model's card in the forms that travel without its page."""
    models, markdown = site.report.models, CardText(Markdown(), site.messages)
    yield SiteFile(routes.PREVIEW, png(preview_scene(site), site.fonts))
    with site.progress("Drawing the models' cards", len(models), "model") as advance:
        for model in models:
            card = card_json(site, cards, model)
            document = msgspec.json.format(compact_json(card), indent=2)  # json's own indenting is slow
            yield SiteFile(routes.model_file(model, routes.CARD_JSON), f"{document}\n".encode())
            yield SiteFile(routes.model_file(model, "card.md"), f"{markdown.card(card)}\n".encode())
            scene = card_scene(site, model, cards.shown.get(model))
            yield SiteFile(routes.model_file(model, "card.png"), png(scene, site.fonts))
            yield _badge(site, model)
            advance(1)
    for notice in site.fonts.notices():
        notify(notice)


def _badge(site: ReportPart, model: str) -> SiteFile:
    name, place = site.model_name(model), phrases.standing(site, model, short=True)
    say = site.messages.text
    parts = [shortened(site.title, 44), say("model.badge.text", model=shortened(name, 44), place=place)]
    if site.config.simulated:
        parts.append(say("model.badge.simulated"))
    texts = map(one_line, parts)
    return site.file(
        routes.model_file(model, "badge.svg"),
        "model/badge.svg",
        parts=[(text, site.fonts.width(text, _TWICE_THE_SIZE) // 2) for text in texts],
    )
