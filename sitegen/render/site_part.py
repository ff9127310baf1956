"""What every page shares, with or without a report: the settings, the words, and the way to render it."""

import shlex
import string
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from sitegen import routes
from sitegen.analysis.arrays import FEW_CASES
from sitegen.config import Config, Localised, ModelFacts, localise
from sitegen.render import markup
from sitegen.render.caption import Caption
from sitegen.render.charts.chart import Chart
from sitegen.render.charts.layout import Label, lay_out
from sitegen.render.charts.plotly_figure import plotly_figure
from sitegen.render.language.catalogue import Messages
from sitegen.render.pictures.fonts import Fonts
from sitegen.render.template_cache import TemplateCache
from sitegen.render.theme import Theme
from sitegen.support.site_file import SiteFile
from sitegen.version import VERSION

if TYPE_CHECKING:
    from sitegen.render.editions.words import EditionWords, Mark

_NO_FACTS = ModelFacts()


def report_title(config: Config, messages: Messages) -> str:
    stated = localise(config.title, messages.language)
    name = localise(config.benchmark_facts(config.benchmark).name, messages.language) or config.benchmark
    if not stated and not name:
        stated, name = messages.text("site.title"), config.found_benchmark
    return messages.text("suite.titled", title=stated, benchmark=name) if stated and name else stated or name


class SitePart:
    """A part of a site. Its paths start at `prefix`, which is empty or like `benchmarks/crux/`."""

    def __init__(
        self,
        config: Config,
        theme: Theme,
        messages: Messages,
        benchmarks: Sequence[str] = (),
        editions: "EditionWords | None" = None,
    ) -> None:
        """`benchmarks` are all those of the site, if it has several."""
        self.config, self.theme, self.messages, self.benchmarks = config, theme, messages, benchmarks
        self.editions = editions
        self.navigation: dict[str, str] = {}
        self.prefix = config.benchmark and routes.benchmark_folder(config.benchmark)
        self.title = report_title(config, messages)
        # An imported macro cannot see the variables of its page, so these are of the page being rendered.
        self._to_part = self._to_site = ""  # the way from it to this part's folder, and to the site's
        self._texts = 0  # of the author's, so far

    def benchmark_name(self, benchmark: str) -> str:
        return self.localise(self.config.benchmark_facts(benchmark).name) or benchmark

    def localise(self, text: Localised) -> str:
        return localise(text, self.messages.language)

    def model_facts(self, model: str) -> ModelFacts:
        return self.config.models.get(model) or _NO_FACTS

    def model_name(self, model: str) -> str:
        return self.model_facts(model).name or model

    def mark(self, model: str) -> "Mark | None":
        return self.editions.mark(self.config.benchmark, model) if self.editions else None

    def absolute(self, path: str) -> str:
        """The public address of a path, or "" without base_url."""
        return self.config.base_url and self.address(path)

    def address(self, path: str, from_root: bool = False) -> str:
        """Without base_url, it starts with a word that stands for the site's, which site.js fills in."""
        base = self.config.base_url.rstrip("/") or self.messages.text("model.badge.address")
        whole = path if from_root else self.prefix + path
        return f"{base}/{quote(whole.removesuffix('index.html'), safe=string.punctuation)}"

    def card_command(self, model: str) -> str:
        source = ["--from", self.address("")]
        return shlex.join(
            ["sitegen", "card", *([*source, "--", model] if model.startswith("-") else [model, *source])]
        )

    @cached_property
    def fonts(self) -> Fonts:
        return Fonts(self.config.font)

    def caption(self, subject: str, finding: str, notes: Sequence[str]) -> Caption:
        say = self.messages.text
        warning = say("site.simulated") if self.config.simulated else ""
        return Caption(say("export.title", report=self.title, subject=subject), warning, finding, notes)

    def page(
        self,
        path: str,
        template: str,
        *,
        title: str = "",
        description: str = "",
        image: str = "",
        scripts: Sequence[str] = (),
        **context: Any,
    ) -> SiteFile:
        """An HTML page. `image` is the path of its link preview, and `scripts` are names of assets."""
        page = {"path": path, "title": title, "description": description, "image": image, "scripts": scripts}
        return self.file(path, template, page=page, **context)

    def file(self, path: str, template: str, **context: Any) -> SiteFile:
        """Any file from a template. Templates named .html, .svg or .xml are escaped."""
        text = self._render(self.prefix + path, routes.up_from(path), template, context)
        return SiteFile(path, text.encode())

    def fragment(self, host: str, template: str, **context: Any) -> Markup:
        """HTML for the page at `host`, a path from the root of the whole site."""
        return Markup(self._render(host, routes.up_from(host) + self.prefix, template, context))

    def _render(self, path: str, to_part: str, template: str, context: dict[str, Any]) -> str:
        self._to_part, self._to_site, self._texts = to_part, routes.up_from(path), 0
        try:
            return markup.visible(self._environment.get_template(template).render(context))
        except Exception as error:
            if not self.theme.custom_templates:
                raise
            raise self.theme.blame(error, path) from error

    def _url(self, path: str) -> str:
        return self._to_part + path

    def _shared_url(self, path: str) -> str:
        """For a path from the root of the whole site."""
        return self._to_site + path

    def _model_link(self, model: str) -> Markup:
        return markup.link(self._url(routes.model_file(model)), self.model_name(model), "name")

    def _benchmark_link(self, benchmark: str) -> Markup:
        front = self._shared_url(routes.benchmark_folder(benchmark) + routes.FRONT)
        return markup.link(front, self.benchmark_name(benchmark), "name")

    def _markdown(self, text: Localised) -> Markup:
        self._texts += 1
        return markup.markdown(self.localise(text), self._to_site, self._texts)

    def _plotly_json(self, chart: Chart, labels: list[Label]) -> Markup:
        self.theme.has_charts = True
        return markup.script_json(plotly_figure(chart, labels, self._url))

    def _add_to(self, environment: jinja2.Environment) -> None:
        """What the templates of this part can use besides."""

    @cached_property
    def _environment(self) -> jinja2.Environment:
        environment = jinja2.Environment(
            loader=jinja2.FunctionLoader(self.theme.load_template),
            autoescape=jinja2.select_autoescape(("html", "svg", "xml")),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            bytecode_cache=TemplateCache(),
        )
        environment.globals.update(
            site=self,
            config=self.config,
            routes=routes,
            t=self.messages.html,
            plain=self.messages.text,
            url=self._url,
            root_url=self._shared_url,
            asset=lambda name: self._shared_url(self.theme.url(name)),
            version=VERSION,
            few_cases=FEW_CASES,
        )
        environment.filters.update(
            num=self.messages.number,
            pct=self.messages.percent,
            score=self.messages.score,
            localise=self.localise,
            model_name=self.model_name,
            model_link=self._model_link,
            model_links=lambda models: [self._model_link(model) for model in models],
            benchmark_name=self.benchmark_name,
            benchmark_link=self._benchmark_link,
            breakable=markup.breakable,
            csp_hash=markup.csp_hash,
            markdown=self._markdown,
            sentences=markup.sentences,
            paragraph=markup.paragraph,
            with_links=markup.with_links,
            script_json=markup.script_json,
            lay_out=lay_out,
            plotly_json=self._plotly_json,
        )
        self._add_to(environment)
        return environment
