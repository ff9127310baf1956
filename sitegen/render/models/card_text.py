"""A card as Markdown or for a terminal. It is made from card.json alone, so a published site is enough."""

from collections.abc import Iterator, Mapping
from typing import Any

from sitegen.render.language.catalogue import Messages
from sitegen.render.spelled_out import shows_blanks, spelled_out
from sitegen.render.text_formats import Markdown, Name, Terminal
from sitegen.results.messages import transcript, turns_of
from sitegen.results.prompt_form import unshown_media
from sitegen.results.schema import NO_FAMILY

Json = Mapping[str, Any]

# A failure at these lengths stays well under the 65,536 characters of an issue on GitHub.
_LONGEST = {"prompt": 16_000, "expected": 2_000, "response": 4_000, "answer": 2_000, "reason": 2_000}
_LONGEST_CONVERSATION, _LONGEST_TURN = 30_000, 1_000


class CardText:
    def __init__(self, style: Terminal, messages: Messages) -> None:
        self._style, self._say = style, messages.text

    def card(self, card: Json) -> str:
        return "\n\n".join(self._card(card))

    def listed(self, failure: Json, place: int, count: int) -> str:
        """A row of failures.parquet."""
        heading = self._style.heading(self._say("model.card.nth", n=place, of=count), 2)
        return "\n\n".join([heading, *self._failure(failure)])

    def _card(self, card: Json) -> Iterator[str]:
        style, say, summary = self._style, self._say, card["summary"]
        yield style.heading([Name(card["name"]), " · ", card["title"]], 1)
        if card["simulated"]:
            yield style.caution(say("site.simulated"))
        yield style.paragraph(summary["standing"])
        if card["counts"]["candidates"]:
            yield style.paragraph(summary["failures"])
        failure, remark = card["card"], summary["card"]
        if failure:
            yield style.heading(say("model.horizon.title"), 2)
        if remark:
            yield style.paragraph(remark)
        if failure:
            yield from self._failure(failure)
        if summary.get("set_aside"):
            yield style.paragraph(summary["set_aside"])
        if spots := summary.get("blind_spots"):
            yield style.heading(say("blind.title"), 2)
            yield style.bullets(spots)
        if card["run_settings"]:
            yield style.heading(say("model.settings.title"), 2)
            yield style.bullets(
                [[Name(key), ": ", Name(value)] for key, value in card["run_settings"].items()]
            )
        if card["url"]:
            yield style.link(say("model.card.page"), card["url"])

    def _failure(self, failure: Json) -> Iterator[str]:
        style, say = self._style, self._say
        where: list[str | Name] = [Name(failure["item_id"])]
        if failure["family"] != NO_FAMILY:
            where += [" · ", Name(failure["family"])]
        if failure["level"] is not None:
            where += [" · ", say("term.level_n", level=failure["level"])]
        status = say(
            "model.card.status", status=say(f"status.{failure['status']}"), evidence=failure["evidence"]
        )
        yield style.bullets([where, status])
        if (kind := failure.get("kind") or failure.get("failure_kind", "wrong")) != "wrong":
            yield style.caution(say(f"card.meaning.{kind}"))
        elif failure.get("replay_outages"):
            yield style.caution(say("card.meaning.replays", n=failure["replay_outages"]))
        if failure["doubt"]:
            yield style.caution(failure["doubt"])
        if failure.get("checked"):
            yield style.paragraph(failure["checked"])
        parts = {
            part: failure[part]
            for part in _LONGEST
            if failure[part] or (part == "response" and failure[part] == "")
        }
        key, given = failure["expected"], None if failure.get("unanswered") else failure["response"]
        spelled = spelled_out(failure["prompt"], key, failure["answer"], given)
        parts |= spelled
        if parts.get("answer", "").strip() == parts.get("response", "").strip():
            parts.pop("answer", None)
        for part, text in parts.items():
            label = say(f"card.part.{part}")
            if text.strip():
                yield style.verbatim(label, self._within(text, _LONGEST[part]))
            else:
                yield style.paragraph(say("model.card.status", status=label, evidence=say("card.blank")))
        if turns := turns_of(failure.get("messages")):  # a site of an earlier release has none
            written = transcript(turns)
            if len(written) > _LONGEST_CONVERSATION:
                written = transcript(turns, lambda text: self._within(text, _LONGEST_TURN))
            label = say("conversation.count", n=len(turns))
            yield style.verbatim(label, self._within(written, _LONGEST_CONVERSATION))
        pictures, unshown = failure.get("pictures") or [], unshown_media(parts.get("prompt", ""))
        for address in filter(None, pictures):
            yield "!" * isinstance(style, Markdown) + style.link(say("card.picture.link"), address)
        if failure.get("image"):
            unshown = None if pictures and all(pictures) else "picture"
        if unshown:
            yield style.paragraph(say(f"card.unshown.{unshown}"))
        if shows_blanks(spelled):
            yield style.paragraph(say("card.blanks"))
        if failure.get("unanswered"):
            yield style.paragraph(
                say("model.card.status", status=say("card.part.answer"), evidence=say("card.no_answer"))
            )
        if not (parts or turns):
            keys = {"private": "card.private", "budget": "model.cut.item"}
            yield style.paragraph(say(keys.get(failure["text_omitted"], "card.no_text")))
        if failure.get("url"):
            yield style.link(say("card.every_answer"), failure["url"])
        if failure.get("dispute_url"):
            yield style.link(say("card.dispute"), failure["dispute_url"])

    def _within(self, text: str, most: int) -> str:
        if len(text) <= most + 100:
            return text
        gap = self._say("model.card.omitted", n=len(text) - most)
        return f"{text[: most // 2]}\n{gap}\n{text[-(most // 2) :]}"
