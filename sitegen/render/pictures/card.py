"""card.png: a model's result and its easiest failure."""

from sitegen.analysis.ranking.leaderboard import Estimate
from sitegen.config.measure import Measure
from sitegen.render.cards import Card
from sitegen.render.markup import joined
from sitegen.render.models import phrases
from sitegen.render.pictures.card_panels import draw_panels
from sitegen.render.pictures.link_preview import BOTTOM, HEIGHT, LEAD, SMALL, STRONG, TEXT, TITLE, link_sheet
from sitegen.render.pictures.scene import GREY, MUTED, RED, Scene, Style
from sitegen.render.pictures.sheet import MARGIN, Sheet
from sitegen.render.report_part import ReportPart
from sitegen.render.text_formats import one_line

_QUIET = Style(22, MUTED)
_MOST_PICTURES = 12


def card_scene(site: ReportPart, model: str, card: Card | None) -> Scene:
    sheet, name = link_sheet(site), one_line(site.model_name(model))
    sheet.write(one_line(site.title), _QUIET)
    # The end of a name is often what tells it from the next.
    sheet.write(name, Style(26, bold=True) if site.fonts.width(name, TITLE) > sheet.inner else TITLE, 2)
    standing = _standing(site, model)
    sheet.write(standing, Style(18) if site.fonts.width(standing, TEXT) > sheet.inner else TEXT, 2)
    sheet.write(joined(phrases.cautions(site, model)), SMALL, 4)
    sheet.box(MARGIN, sheet.y + 12, sheet.inner, 3, RED if card and card.failure.red else GREY)
    sheet.y += 25
    if card:
        _failure(site, sheet, model, card)
    else:
        sheet.y += 16
        sheet.write(joined([*site.phrases.card(model), *phrases.figures(site, model)]), LEAD, 8)
    return sheet.scene(HEIGHT)


def _standing(site: ReportPart, model: str) -> str:
    row = site.standing[model]
    if not row.ranked:
        return site.phrases.unranked(row)
    place = phrases.standing(site, model, short=True)
    passing = site.measures[Measure.PASS_RATE]
    return site.messages.text(
        "model.picture.passing" if site.measure is passing else "model.picture.result",
        place=place,
        measure=site.measure.name,
        figure=site.measure.figure(row.result.value),
        direction=site.measure.direction,
        rate=row.pass_rate,
        interval=passing.interval(Estimate(row.pass_rate, row.pass_rate_low, row.pass_rate_high)),
        n=row.items,
    )


def _failure(site: ReportPart, sheet: Sheet, model: str, card: Card) -> None:
    say, failure = site.messages.text, card.failure

    def headed(heading: str, heading_style: Style, text: str, style: Style) -> None:
        sheet.label(heading, heading_style, MARGIN)
        indent = site.fonts.width(heading, heading_style) + 20 if heading else 0
        sheet.write(text, style, left=MARGIN + indent)
        sheet.y += 2

    headed(say("model.horizon.title"), STRONG, one_line(failure.item_id), _QUIET)
    evidence = phrases.evidence(site, failure)
    status = say("model.card.status", status=site.phrases.status(failure), evidence=evidence)
    headed(say("card.solo") if failure.red else "", Style(22, RED, bold=True), status, TEXT)
    if doubt := joined(site.phrases.caveats(failure)):
        top = sheet.y = sheet.y + 4
        sheet.write(doubt, Style(20, bold=True), 5, MARGIN + 16)
        sheet.box(MARGIN, top, 4, sheet.y - top, GREY)
    unshown = [say(f"card.unshown.{card.unshown}")] if card.unshown else []
    held = site.gallery.held
    pictures = [held[name] for name in card.image or () if name in held][:_MOST_PICTURES]
    if len(pictures) < len(card.image or ()):
        unshown = [say("card.unshown.picture")]
    footnote = sheet.wrap(joined([*unshown, site.phrases.set_aside(model)]), SMALL, sheet.inner, 3)
    bottom = BOTTOM - len(footnote) * SMALL.leading
    sheet.y += 12
    if not draw_panels(sheet, card, pictures, site.messages, bottom):
        sheet.write(say("card.private" if card.private else "card.no_text"), _QUIET, 2)
    sheet.y = bottom + 10
    sheet.place(footnote, MARGIN)
