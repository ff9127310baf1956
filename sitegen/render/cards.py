"""A failure together with its text, as cards show it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from sitegen import routes
from sitegen.analysis.failures.candidates import Failure
from sitegen.analysis.report import Report
from sitegen.answers.equivalence.literals import STRING_LITERAL
from sitegen.render.conversation import Room, Thread, thread_of
from sitegen.render.drawn_text import Span
from sitegen.render.excerpt import Excerpt, Marks, asked, excerpt, gist
from sitegen.render.inlays import DEPENDS_ON, MARK, Inlay, find_inlays
from sitegen.render.instructions import SHORT_PROMPT, Instructions, read_instructions
from sitegen.render.report_part import ReportPart
from sitegen.render.spelled_out import offered, quoted, shows_blanks, spelled_out
from sitegen.results.options import Option, meant
from sitegen.results.prompt_form import unshown_media
from sitegen.results.schema import TEXT_COLUMNS
from sitegen.support.site_file import SiteFile

# How much of each text stays in view, at its start and at its end.
_IN_VIEW = {
    "prompt": (360, 240),
    "response": (180, 320),
    "expected": (180, 90),
    "answer": (180, 90),
    "reason": (270, 90),
}
_AT_A_GLANCE = {"prompt": (180, 180), "expected": (50, 25), "answer": (50, 25), "reason": (110, 30)}
_RESPONSE_AT_A_GLANCE, _KEYLESS_AT_A_GLANCE = 110, 200  # with no key, the response is all the evidence
_OPTION_AT_A_GLANCE = (180, 25)
# An agent's reason stands for the key and the answer, and its last words end in courtesies.
_OF_AN_AGENT = {"reason": (360, 60), "response": (150, 50)}
# A conversation's characters. The cards of a front page share their room, within these bounds for each.
_FRONT_PAGE, _LEAST, _MOST, _ALONE = 240_000, 6_000, 36_000, 400_000
_TURN_MARKUP = 250
_LONGEST_TYPED = 32
_WORDS = re.compile(r"[^\W\d_]{2}\s|\s[^\W\d_]{2}")
_PUZZLE, _FORGIVEN = routes.data_file("puzzle"), routes.data_file("forgiven")


@dataclass(frozen=True, eq=False, kw_only=True)
class ShownText:
    """The texts of an item or an attempt: null where the results have none or the author keeps it private."""

    stem: str  # the start of the paths of its whole texts
    private: bool
    in_view: Mapping[str, tuple[int, int]]
    prompt: str | None = None
    expected: str | None = None
    response: str | None = None
    answer: str | None = None
    reason: str | None = None
    highlight: list[str | None] | None = None
    trap_answer: str | None = None
    image: list[str] | None = None
    pictures: list[str] | None = None  # those of `image`, as the gallery describes them
    messages: str | None = None
    shared: tuple[int, int] = (0, 0)  # characters at each end of the prompt that its whole family has
    as_stored: Mapping[str, str | None] = field(default_factory=dict)  # the parts that are spelled out

    def spelled_out(self, *, unanswered: bool = False) -> Self:
        texts = spelled_out(self.prompt, self.expected, self.answer, None if unanswered else self.response)
        key, answer = texts.get("expected", self.expected), texts.get("answer", self.answer)
        stored = {part: getattr(self, part) for part in texts}
        return replace(self, as_stored=stored, expected=key, answer=answer)

    def stored(self, part: str) -> str:
        """An answer that was spelled out may have been the response."""
        if part in self.as_stored:
            return self.as_stored[part] or self.response or ""
        return getattr(self, part) or ""

    @cached_property
    def options(self) -> Sequence[Option]:
        return offered(self.prompt, self.stored("expected"))

    @property
    def shows_blanks(self) -> bool:
        return shows_blanks({part: getattr(self, part) for part in self.as_stored})

    @cached_property
    def chosen(self) -> dict[str, list[Option]]:
        return {part: meant(self.stored(part), self.options) for part in ("expected", "answer")}

    @cached_property
    def marks(self) -> Marks:
        """What the verdict is about in the response."""
        return self.highlight or quoted(self.reason, self.response)

    @property
    def parts(self) -> list[str]:
        return [part for part in self.in_view if getattr(self, part) is not None]

    @property
    def has_text(self) -> bool:
        return bool(self.parts or self.messages)

    @property
    def unshown(self) -> str | None:
        return unshown_media(MARK.sub("", self.prompt or "") if self.image else self.prompt or "")

    @cached_property
    def question(self) -> Span | None:
        return asked(self.prompt or "", self.shared[0])

    @cached_property
    def inlays(self) -> dict[str, list[Inlay]]:
        return {part: find_inlays(part, vars(self)) for part in DEPENDS_ON}

    @property
    def has_formulas(self) -> bool:
        return any(inlay.kind == "formula" for found in self.inlays.values() for inlay in found)

    @property
    def answer_adds(self) -> bool:
        """The extracted answer is worth showing beside the response."""
        return self.answer is not None and self.answer.strip() != (self.response or "").strip()

    def excerpt(self, part: str) -> Excerpt:
        return self._excerpt(part, *self.in_view[part])

    def glance(self, part: str) -> Excerpt:
        """What a closed card shows."""
        if part == "response":
            size = _RESPONSE_AT_A_GLANCE if self.expected or self.messages else _KEYLESS_AT_A_GLANCE
            return gist(self.response or "", size, self.marks)
        if self.options and part in self.as_stored:
            return self._excerpt(part, *_OPTION_AT_A_GLANCE)
        return self._excerpt(part, *_AT_A_GLANCE[part])

    def _excerpt(self, part: str, head: int, tail: int) -> Excerpt:
        text, inlays = getattr(self, part) or "", self.inlays.get(part, ())
        if part == "prompt":
            return excerpt(text, head, tail, shared=self.shared, needed=self.question, inlays=inlays)
        return excerpt(text, head, tail, self.marks if part == "response" else (), inlays=inlays)

    def whole_path(self, part: str) -> str:
        return f"{self.stem}-{part}.{'json' if part == 'messages' else 'txt'}"

    def files(self) -> Iterator[SiteFile]:
        """The texts that no page shows whole."""
        for part in self.parts:
            if self.excerpt(part).omitted:
                yield SiteFile(self.whole_path(part), self.stored(part).encode())


@dataclass(frozen=True, eq=False)
class Card(ShownText):
    failure: Failure
    report: Report

    @cached_property
    def brief_thread(self) -> Thread:
        share = _FRONT_PAGE // max(len(self.report.cards), 1)
        return thread_of(self.messages, Room(min(max(share, _LEAST), _MOST), _TURN_MARKUP))

    @property
    def full_thread(self) -> Thread:
        return thread_of(self.messages, Room(_ALONE, _TURN_MARKUP))

    @cached_property
    def attempt(self) -> int:
        """From 1, among the model's attempts as the item's page lists them."""
        model = self.report.models.index(self.failure.model)
        rows = self.report.verdicts.filter(model=model, item=self.failure.item)["row"]
        return rows.to_list().index(self.failure.row) + 1

    @property
    def last_calls(self) -> list[tuple[str, str]]:
        return self.brief_thread.last_calls

    @cached_property
    def marks(self) -> Marks:
        """An agent's reason quotes its calls, and not its words."""
        return (self.highlight or ()) if self.last_calls else super().marks

    def glance(self, part: str) -> Excerpt:
        if self.last_calls and part in _OF_AN_AGENT and not (part == "response" and self.highlight):
            return self._excerpt(part, *_OF_AN_AGENT[part])
        return super().glance(part)

    def files(self) -> Iterator[SiteFile]:
        yield from super().files()
        if self.brief_thread.is_cut:
            yield SiteFile(self.whole_path("messages"), self.stored("messages").encode())

    @property
    def unanswered(self) -> bool:
        """There is a response, in which the grader found no answer."""
        return self.failure.kind == "no_answer" and bool(self.response) and not (self.answer or self.reason)

    @property
    def outcome_parts(self) -> list[str]:
        answer = ["answer"] if self.answer_adds or self.unanswered else []
        if self.last_calls:
            return ["expected", *answer, "reason", "calls", *(["response"] if self.response else [])]
        return ["expected", "response", *answer, "reason"]

    @property
    def glance_parts(self) -> list[str]:
        """The two answers; without an extracted one, the response and the reason stand for it."""
        if self.last_calls:
            return [part for part in self.outcome_parts if part in (*self.parts, "calls")]
        marked = self.highlight and self.answer_adds and not self.reason
        given = ["answer"] if self.answer is not None and not marked else ["response", "reason"]
        return [part for part in ("expected", *given) if part in self.parts]

    @property
    def unseen_parts(self) -> list[str]:
        """Those that a closed card cuts or leaves out."""
        seen = [
            part for part in ("prompt", *self.glance_parts) if part == "calls" or not self.glance(part).is_cut
        ]
        return [part for part in ("prompt", *self.outcome_parts) if part not in seen]

    @property
    def can_be_typed(self) -> bool:
        """The key is a short answer, and not the description of one, such as "Exactly 5 words"."""
        key = self.stored("expected").strip()
        described = self.answer is None and _WORDS.search(key)
        return bool(self.options) or (0 < len(key) <= _LONGEST_TYPED and "\n" not in key and not described)

    @property
    def right_letters(self) -> list[str]:
        """Each a whole right answer: a key names options that are all needed, or of which one will do."""
        letters = [option.letter for option in self.chosen["expected"]]
        return letters if re.search(r"\||\bor\b", self.stored("expected")) else ["".join(letters)]


class Cards(NamedTuple):
    shown: dict[str, Card]  # by model, for those that have a card
    puzzle: Card | None
    forgiven: Card | None

    def files(self) -> Iterator[SiteFile]:
        for card in (*self.shown.values(), *filter(None, (self.puzzle, self.forgiven))):
            yield from card.files()


def read_cards(site: ReportPart) -> Cards:
    report = site.report
    cards = {card.stem: card for card in _with_text(site, on_cards(report))}
    shown = {model: cards[routes.model_file(model, "card")] for model in report.cards}
    puzzle = cards.get(_PUZZLE)
    if puzzle and (puzzle.unshown or not all(map(site.gallery.address, puzzle.image or ()))):
        puzzle = None
    return Cards(shown, puzzle, cards.get(_FORGIVEN))


def on_cards(report: Report) -> list[tuple[str, Failure]]:
    """Each with the stem of its card."""
    wanted = {_PUZZLE: report.puzzle, _FORGIVEN: report.leniency.example if report.leniency else None}
    wanted |= {routes.model_file(model, "card"): card.failure for model, card in report.cards.items()}
    return [(stem, failure) for stem, failure in wanted.items() if failure]


def _with_text(site: ReportPart, wanted: list[tuple[str, Failure]]) -> Iterable[Card]:
    texts = site.text.read([failure.row for _, failure in wanted], list(TEXT_COLUMNS)).drop("row")
    site.gallery.add((name for names in texts["image"].to_list() for name in names or ()), site.text_budget)
    texts = site.gallery.added_to(texts)
    overturned = {
        row: site.localise(applied.erratum.reason)
        for applied in site.report.errata
        for row in applied.overturned
    }
    family_of, sizes = site.report.families.of_item, texts["prompt"].str.len_chars().fill_null(0)
    lengthy = (failure for (_, failure), size in zip(wanted, sizes, strict=True) if size > SHORT_PROMPT)
    families = frozenset(int(family_of[failure.item]) for failure in lengthy)
    instructions = site.text.kept.recall(families, lambda: read_instructions(site, families))
    for (stem, failure), text in zip(wanted, texts.iter_rows(named=True), strict=True):
        # A blank response is a fact about the model; any other blank is a gap in the table.
        given: dict[str, Any] = {
            part: value if part == "response" or value else None for part, value in text.items()
        }
        if failure.kind == "wrong" and re.match(STRING_LITERAL, text["expected"] or ""):
            given["answer"] = text["answer"]
        private = not site.text.items[failure.item]
        if failure.kind == "empty" and not private:
            given["response"] = given["response"] or ""
        if failure.row in overturned and not private:
            given["reason"] = site.messages.text("card.overturned", reason=overturned[failure.row])
        shared = instructions.get(family_of[failure.item], Instructions()).sizes_in(given["prompt"] or "")
        card = Card(
            failure, site.report, stem=stem, private=private, in_view=_IN_VIEW, shared=shared, **given
        )
        yield card.spelled_out(unanswered=card.unanswered)
