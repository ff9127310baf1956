"""How to cite the report."""

import datetime
import re
from typing import TYPE_CHECKING, NamedTuple

from sitegen import routes
from sitegen.render.site_part import SitePart
from sitegen.support.slugs import slug

if TYPE_CHECKING:
    from sitegen.analysis.editions.stored import Edition

_WORD = re.compile("[a-z0-9]+")
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_BETWEEN_NAMES = re.compile(r"\s*(?:,?\s+(?:and|&)\s+|[,;，；、])\s*")
_BIBTEX_LIST = re.compile(r"[^,]+, [^,]+( and [^,]+, [^,]+)+")
_GROUP = re.compile(
    r"(?i)\b(team|labs?|laboratory|group|institute|university|cent(er|re)|research|project|ai|inc|ltd|llc)\b"
)


class Citation(NamedTuple):
    text: str
    bibtex: str


def cite(site: SitePart) -> Citation:
    """The last edition, where there is one, since the figures at any other address will move."""
    if site.editions:
        return cite_edition(site, site.editions.history.last)
    config = site.config
    return _citation(site, config.author, site.title, config.date, config.simulated)


def cite_edition(site: SitePart, edition: "Edition") -> Citation:
    figures, title = edition.figures, site.localise(edition.root.title)
    return _citation(site, figures.author, title, edition.date, figures.simulated, edition.name)


def _citation(
    site: SitePart, author: str, title: str, date: datetime.date | None, simulated: bool, edition: str = ""
) -> Citation:
    say, path = site.messages.text, routes.edition_file(edition) if edition else site.prefix + routes.FRONT
    fields = {
        "author": author,
        "title": title,
        "year": str(date.year) if date else "",
        "howpublished": edition and say("editions.named", name=edition),
        "note": say("method.cite.simulated") if simulated else "",
        "url": site.address(path, from_root=True),
    }
    given = {name: value for name, value in fields.items() if value}
    stops = [
        value if name == "url" or value[-1] in ".?!。？！" else f"{value}." for name, value in given.items()
    ]
    written = {name: _latex(value) for name, value in given.items()} | {"url": fields["url"]}
    written["title"] = f"{{{written['title']}}}"  # or a style would put it in lower case
    if author:
        written["author"] = bibtex_authors(author)
    lines = [f"  {name} = {{{value}}}," for name, value in written.items()]
    named = _WORD.findall(title.lower())[:4] or ["report"]
    key = slug("-".join([*named, *_WORD.findall(edition.lower())]))
    return Citation(" ".join(stops), "\n".join([f"@misc{{{key},", *lines, "}"]))


def bibtex_authors(text: str) -> str:
    """BibTeX wants "and" between names, and takes a name's last word for a surname unless it is in braces."""
    if _BIBTEX_LIST.fullmatch(text) and all(" " not in name.split(",")[0] for name in text.split(" and ")):
        return _latex(text)
    names = _BETWEEN_NAMES.split(text.strip())
    # A single word, as in "Acme, Inc." or "Centre for Data and Society", is part of a longer name.
    if ";" in text or any(name.isascii() and " " not in name for name in names):
        names = [name.strip() for name in text.split(";") if name.strip()]
    alone = len(names) == 1
    return " and ".join(
        f"{{{_latex(name)}}}" if alone or _GROUP.search(name) or _BETWEEN_NAMES.search(name) else _latex(name)
        for name in names
    )


def _latex(text: str) -> str:
    return re.sub(r"[\\~^&%$#_{}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), text)
