"""The lists of pages, from which the files, the navigation and the sitemap follow."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from sitegen import routes
from sitegen.render import front
from sitegen.render.cards import Cards
from sitegen.render.downloads import data_files
from sitegen.render.families import family_files
from sitegen.render.models.files import card_files
from sitegen.render.overview import Overview
from sitegen.render.report_part import ReportPart
from sitegen.render.sections import open_sections, section_pages
from sitegen.render.site_part import SitePart
from sitegen.render.text_files import write_text_files
from sitegen.support.notices import Notice
from sitegen.support.site_file import SiteFile


class Pages(NamedTuple):
    files: Iterable[SiteFile]  # made only as they are asked for, by when the navigation is known
    label: str = ""  # for a place in the navigation: its message, after "nav."
    path: str = ""  # and where that leads


def report_pages(
    site: ReportPart, cards: Cards, scratch: Path, notify: Callable[[Notice], None]
) -> list[Pages]:
    sections = open_sections(site)
    text = write_text_files(site, cards, sections, scratch)
    return [
        Pages(front.front_page(site, cards, sections), "report", routes.FRONT),
        Pages(front.models_page(site), "models", routes.MODELS),
        Pages(front.health_page(site)),
        Pages(section_pages(site, sections)),
        Pages(family_files(site)),
        Pages(cards.files()),
        Pages(site.gallery.files(notify)),
        Pages(card_files(site, cards, notify)),
        Pages(text.explorer, "failures", routes.FAILURES),
        Pages(text.compare, "compare", routes.COMPARE),
        Pages(text.models),
        Pages(front.method_page(site), "method", routes.METHOD),
        Pages(data_files(site, scratch), "data", routes.DATA),
    ]


def overview_pages(overview: Overview) -> list[Pages]:
    return [
        Pages(overview.front_page(), "overview", routes.FRONT),
        Pages(overview.model_pages(), "models", routes.MODELS),
        Pages(overview.method_page(), "method", routes.METHOD),
        Pages(overview.data_files(), "data", routes.DATA),
    ]


def site_pages(root: SitePart) -> list[Pages]:
    """Those that a site has once, however many benchmarks it holds."""
    if not root.editions:
        return []
    from sitegen.render.editions.pages import edition_files

    return [Pages(edition_files(root))]
