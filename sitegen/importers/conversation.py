"""From chat messages to an attempt's prompt, response and stored conversation."""

import json
from collections.abc import Sequence
from typing import Any

from sitegen.importers.values import Record, text
from sitegen.results.messages import Turn, as_json, last_words, media_mark, opening, question, turns_of
from sitegen.results.prompt_form import OWN_TURN, unshown_media

Messages = list[Record]


def texts(attempt: Record) -> dict[str, str | None]:
    """The prompt and the response that it does not state come from its messages, which stay if they add."""
    turns = turns_of(attempt.get("messages"))
    prompt = attempt.get("prompt") or _asked(turns)
    response = attempt["response"] if "response" in attempt else last_words(turns)
    messages = kept(turns, prompt, response)
    if attempt.get("has_picture") and prompt and not unshown_media(prompt):
        prompt = f"{media_mark('image', None)}\n{prompt}"
    return {"prompt": prompt, "response": response, "messages": messages}


def task(turns: Sequence[Turn]) -> str | None:
    """The prompt in an author's own results: what the user said before the model's first answer."""
    if any(turn.given for turn in turns):  # the questions of examples would run into the real one
        return _asked(turns)
    return "\n\n".join(turn.content for turn in opening(turns) if turn.role == "user") or None


def given(prompt: Any) -> Record:
    """An attempt's cells for a prompt that is text, a list of messages, or such a list written as JSON."""
    messages = prompt
    if isinstance(prompt, str) and prompt.startswith("[") and '"role"' in prompt and turns_of(prompt):
        messages = json.loads(prompt)
    if isinstance(messages, list) and turns_of(messages):
        return {"messages": [message | {"given": True} for message in messages]}
    return {"prompt": text(prompt)}


def prompt_text(prompt: Any) -> str | None:
    cells = given(prompt)
    return cells["prompt"] if "prompt" in cells else _asked(turns_of(cells["messages"]))


def with_reply(asked: Record, reply: Record) -> Record:
    """The cells of a prompt, with the model's turn after it."""
    before = asked.get("messages") or [{"role": "user", "content": asked.get("prompt")}]
    return asked | {"messages": [*before, reply | {"role": "assistant"}]}


def kept(turns: Sequence[Turn], prompt: Any, response: Any) -> str | None:
    """As it is stored, unless it would only repeat the prompt and the response."""
    answers = [turn.content.strip() for turn in turns[len(opening(turns)) :]]
    repeats = prompt == _asked(turns) and answers in ([], [""], [(text(response) or "").strip()])
    return as_json(turns) if not repeats or any(turn.calls or turn.reasoning for turn in turns) else None


def _asked(turns: Sequence[Turn]) -> str | None:
    first = opening(turns)
    turns = [*first, *(turn for turn in question(turns)[len(first) :] if turn.role != "tool")]
    if len(turns) == 1:
        return turns[0].content or None
    return "\n\n".join(f"{OWN_TURN if t.by_model else t.role}: {t.content}" for t in turns) or None
