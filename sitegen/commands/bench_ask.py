"""Making the requests of `bench run` and `confirm`, and saying how it went. It loads the OpenAI SDK."""

from collections.abc import Mapping

import typer

from sitegen.bench.grading import grade
from sitegen.bench.rows import FILTERED, Slot
from sitegen.bench.runner import Options as Options
from sitegen.bench.runner import Runner
from sitegen.bench.settings import Settings
from sitegen.bench.store import Store
from sitegen.commands.terminal import progress_bar, say
from sitegen.errors import SitegenError, counted

_INTERRUPTED = 130


def ask(store: Store, slots: list[Slot], settings: Mapping[str, Settings], options: Options) -> None:
    run = Runner(store, {slot.model: settings[slot.model] for slot in slots}, options, say)
    run.ask(slots, progress_bar)
    answers = {slot: reply for slot, reply in run.replies.items() if reply.answered}
    passed = [
        grade(store.bank.items[slot.item_id], reply.response or "").strict.passed
        for slot, reply in answers.items()
        if reply.finished
    ]
    if answers:
        tokens = sum((reply.tokens or 0) + (reply.prompt_tokens or 0) for reply in answers.values())
        cost = sum(reply.cost or 0 for reply in answers.values())
        say(
            f"Stored {counted(len(answers), 'answer')} in {store.folder}: {sum(passed):,} passed, "
            f"{len(passed) - sum(passed):,} failed, {len(answers) - len(passed):,} unfinished."
            + (f" {tokens:,.0f} tokens." if tokens else "")
            + (f" Cost, as the server states it: {cost:,.4f}." if cost else "")
        )
    if cut := [reply for reply in answers.values() if reply.finish_reason == "length"]:
        reached = max(reply.token_budget or reply.tokens or 0 for reply in cut)
        higher = f"--max-tokens above {reached:.0f}" if reached else "a high --max-tokens"
        say(f"Warning: {len(cut):,} ran into the token limit. Repeat the command with {higher} for those.")
    if filtered := sum(reply.finish_reason == FILTERED for reply in answers.values()):
        say(f"Warning: the provider's content filter stopped {filtered:,}. Those stay unfinished.")
    if run.faults:
        say(f"Warning: {counted(run.faults.total(), 'attempt')} got no answer. The next run asks again.")
        for message, count in run.faults.most_common(3):
            say(f"  {count:,} × {message}")

    if run.interrupted:
        say("Interrupted. Every answer so far is stored, and the same command goes on from here.")
        raise typer.Exit(_INTERRUPTED)
    if run.stopped_by:
        raise run.stopped_by
    if not answers:
        fix = "Check the model's name, the request settings and the server."
        raise SitegenError("no request was answered.", fix=fix)
