"""What the pages of a report share: the report, its public text and its phrases."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import jinja2
from markupsafe import Markup

from sitegen import routes
from sitegen.analysis.failures.candidates import Failure
from sitegen.analysis.report import Report
from sitegen.config import FamilyFacts
from sitegen.render import markup
from sitegen.render.gallery import Gallery
from sitegen.render.inlays import find_inlays
from sitegen.render.language.catalogue import Messages
from sitegen.render.language.phrases import Phrases
from sitegen.render.site_part import SitePart
from sitegen.render.theme import Theme
from sitegen.results.public_text import PublicText
from sitegen.results.schema import NO_FAMILY
from sitegen.support.progress import Progress, silent

if TYPE_CHECKING:
    from sitegen.render.editions.words import EditionWords

_NO_FACTS = FamilyFacts()


class ReportPart(SitePart):
    """One report's part of a site, with its share of the site's budget for text."""

    def __init__(
        self,
        report: Report,
        text: PublicText,
        theme: Theme,
        messages: Messages,
        progress: Progress = silent,
        benchmarks: Sequence[str] = (),
        text_share: float = 1,
        editions: "EditionWords | None" = None,
    ) -> None:
        super().__init__(report.config, theme, messages, benchmarks, editions)
        self.report, self.text, self.progress = report, text, progress
        self.text_budget = self.config.text_budget_mb * 1e6 * text_share  # bytes
        self.gallery = text.kept.recall("gallery", lambda: Gallery(text))
        self.number = {model: at for at, model in enumerate(report.models)}
        self.standing = {standing.model: standing for standing in report.board.standings}
        self.has_families = report.families.names != (NO_FAMILY,)
        self.phrases = Phrases(report, messages, self.model_name, self.family_name)
        self.measures = self.phrases.measures
        self.measure = self.measures[self.config.rank_by]

    def family_name(self, family: str) -> str:
        stated = self.localise(self.config.families.get(family, _NO_FACTS).name)
        return stated or (family if self.has_families else self.messages.text("term.all_items"))

    def family_description(self, family: str) -> str:
        return self.localise(self.config.families.get(family, _NO_FACTS).description)

    @cached_property
    def paged_families(self) -> frozenset[str]:
        return frozenset(self.report.families.names[at] for at in self.report.family_examples)

    @cached_property
    def item_ids(self) -> frozenset[str]:
        return frozenset(self.report.items["item_id"])

    def family_path(self, family: str) -> str:
        return routes.family_file(family) if family in self.paged_families else routes.failures(family=family)

    def dispute_url(self, failure: Failure) -> str:
        """With the details filled in, where the address can take them."""
        fields = {"model": failure.model, "item": failure.item_id}
        body = self.messages.text(
            "dispute.body",
            **fields,
            status=self.phrases.status(failure),
            failed=failure.replay_failures + 1,
            attempts=failure.replays + 1,
            page=self.absolute(routes.model_file(failure.model))
            or self.prefix + routes.model_file(failure.model),
        )
        title, body = self.naming_benchmark(self.messages.text("dispute.title", **fields), body)
        return routes.dispute(self.config.repository, self.config.contact, title, body)

    def naming_benchmark(self, title: str, body: str) -> tuple[str, str]:
        """For a dispute, since an item's id may stand in several."""
        if not (name := self.config.benchmark):
            return title, body
        return f"[{name}] {title}", f"{self.messages.text('suite.disputed', benchmark=name)}\n{body}"

    def _family_link(self, family: str) -> Markup:
        return markup.link(self._url(self.family_path(family)), self.family_name(family), "name")

    def _item_link(self, item_id: str) -> Markup:
        return markup.link(self._url(routes.item(item_id)), item_id, "name id")

    def _add_to(self, environment: jinja2.Environment) -> None:
        environment.globals.update(
            report=self.report, phrases=self.phrases, measure=self.measure, find_inlays=find_inlays
        )
        environment.filters.update(
            family_name=self.family_name,
            family_link=self._family_link,
            item_link=self._item_link,
            family_links=lambda families: [self._family_link(family) for family in families],
            item_links=lambda ids: [self._item_link(item_id) for item_id in ids],
        )
