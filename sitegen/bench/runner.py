"""Making many requests: a bounded number at once, backing off when asked, storing each reply as it comes."""

import asyncio
import gc
import random
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from sitegen.bench.client import Client
from sitegen.bench.completion import Fault
from sitegen.bench.endpoint import Endpoint, choose_endpoints, remember
from sitegen.bench.rows import FILTERED, Replies, Reply, Slot
from sitegen.bench.settings import NEWER_LIMIT, OLDER_LIMIT, Settings, encode, with_newer_limit
from sitegen.bench.store import Store
from sitegen.errors import SitegenError, quoted
from sitegen.support.progress import Advance, Progress
from sitegen.support.signals import in_main_thread

_FIRST_WAIT, _FIRST_WAIT_WHEN_THROTTLED, _LONGEST_OWN_WAIT = 0.5, 2.0, 60.0
_SHORTEST_TOLD_WAIT, _LONGEST_ASKED_WAIT = 10, 600
_UNANSWERED_IN_A_ROW = 25
_LOOP_STEPS_TO_SEND = 6


@dataclass(frozen=True)
class Options:
    base_url: str | None
    key_env: str | None
    concurrency: int
    retries: int
    timeout: float


class Runner:
    """Asks each model that has `settings`. Its public attributes say how that went."""

    def __init__(
        self, store: Store, settings: Mapping[str, Settings], options: Options, tell: Callable[[str], None]
    ) -> None:
        self.replies: Replies = {}
        self.faults = Counter[str]()  # why attempts were given up
        self.stopped_by: SitegenError | None = None
        self.interrupted = False
        self._store, self._settings, self._options, self._tell = store, dict(settings), options, tell
        self._memories = {model: store.work_file(model, ".endpoint") for model in settings}
        self._endpoints = choose_endpoints(self._memories, options.base_url, options.key_env)
        for model, endpoint in self._endpoints.items():
            endpoint.refuse_to_publish(model, settings[model])
        self._clients = {endpoint: Client(endpoint, options.timeout) for endpoint in self._endpoints.values()}
        self._not_before = dict.fromkeys(self._clients, 0.0)
        self._journals: dict[str, Callable[[Slot, Reply], None]] = {}
        self._unanswered, self._answering = Counter[str](), set[str]()
        self._turn, self._stopping = asyncio.Lock(), asyncio.Event()

    def ask(self, slots: Sequence[Slot], progress: Progress) -> None:
        with ExitStack() as held:
            for model, endpoint in self._endpoints.items():
                self._journals[model] = held.enter_context(self._store.adding(model))
                self._tell(f"Asking {model} at {endpoint.address}")
            advance = held.enter_context(progress("Asking", len(slots), "request"))
            gc.freeze()  # or each full collection walks the SDK's many classes while every request waits
            held.callback(gc.unfreeze)
            try:
                asyncio.run(self._through(iter(slots), advance))
            except (KeyboardInterrupt, asyncio.CancelledError):
                self.interrupted = True

    async def _through(self, waiting: Iterator[Slot], advance: Advance) -> None:
        workers = asyncio.gather(*(self._work(waiting, advance) for _ in range(self._options.concurrency)))
        if in_main_thread():
            with suppress(NotImplementedError):  # Windows's event loop takes no signal handlers
                loop = asyncio.get_running_loop()
                loop.add_signal_handler(signal.SIGTERM, workers.cancel)
                loop.add_signal_handler(signal.SIGINT, self._interrupt, workers.cancel)
        try:
            await workers
        finally:
            for client in self._clients.values():
                await client.close()

    def _interrupt(self, cancel: Callable[[], object]) -> None:
        if self.interrupted:
            cancel()
            return
        self.interrupted = True
        self._stopping.set()
        self._tell("Waiting for the requests under way, which are paid for. Ctrl-C again stops at once.")

    async def _work(self, waiting: Iterator[Slot], advance: Advance) -> None:
        for slot in waiting:
            await self._take_turn()
            await self._attempt(slot)
            if self._stopping.is_set():
                return
            advance(1)

    async def _take_turn(self) -> None:
        """Let the last request leave first. Prepared in lockstep, all would leave as late as the last."""
        async with self._turn:
            for _ in range(_LOOP_STEPS_TO_SEND):
                await asyncio.sleep(0)

    async def _attempt(self, slot: Slot) -> None:
        """Requests under way are not dropped when the run is stopping: they are paid for."""
        endpoint, prompt = self._endpoints[slot.model], self._store.bank.items[slot.item_id].prompt
        retry_at, retries = 0.0, 0
        while await self._wait_until(retry_at, endpoint):
            settings = self._settings[slot.model]
            try:
                return self._keep(slot, await self._clients[endpoint].ask(slot.model, prompt, settings))
            except Fault as fault:
                no_answer = Reply(None, fault.finish_reason, request=encode(settings))
                if fault.finish_reason == FILTERED:  # asking again would meet the same filter
                    return self._keep(slot, no_answer)
                if not fault.retry and OLDER_LIMIT in settings and _asks_for_newer_limit(fault):
                    self._settings[slot.model] = with_newer_limit(settings)
                    continue
                if fault.fix:
                    return self._stop(f"asking {quoted(slot.model)} met {fault}", fault.fix)
                if (fault.wait or 0) > _LONGEST_ASKED_WAIT:
                    cause = f"the server asks for a wait of {fault.wait:,.0f} s ({fault})"
                    return self._stop(cause, "Run the same command after that.")
                retry_at = time.monotonic() + _back_off(fault, retries)
                if fault.throttled or fault.wait:
                    self._hold_back(endpoint, retry_at, fault)
                retries += 1
                if not fault.retry or retries > self._options.retries:
                    # Refusals from the start often mean a mistyped name, which must not become a model.
                    if fault.retry or slot.model in self._answering:
                        self._journals[slot.model](slot, no_answer)
                    return self._count_unanswered(slot.model, str(fault))
        return None

    def _keep(self, slot: Slot, reply: Reply) -> None:
        self._journals[slot.model](slot, reply)
        self.replies[slot] = reply
        if not reply.answered:
            self._count_unanswered(slot.model, "a reply with no answer in it")
            return
        self._unanswered[slot.model] = 0
        # Only an endpoint that has answered is remembered, so a slip in it or its key can be put right.
        if slot.model not in self._answering:
            self._answering.add(slot.model)
            remember(self._endpoints[slot.model], self._memories[slot.model])

    def _count_unanswered(self, model: str, cause: str) -> None:
        self.faults[cause] += 1
        self._unanswered[model] += 1
        if self._unanswered[model] >= _UNANSWERED_IN_A_ROW:
            self._stop(
                f"{quoted(model)} left {_UNANSWERED_IN_A_ROW} attempts in a row unanswered",
                "Check the model's name, the request settings and the server, then run the command again.",
            )

    def _hold_back(self, endpoint: Endpoint, until: float, fault: Fault) -> None:
        """A rate limit is meant for every request, not just the one that met it."""
        now, before = time.monotonic(), self._not_before[endpoint]
        if until - max(now, before) >= _SHORTEST_TOLD_WAIT:
            self._tell(f"Waiting {until - now:.0f} s after {fault}.")
        self._not_before[endpoint] = max(before, until)

    async def _wait_until(self, moment: float, endpoint: Endpoint) -> bool:
        """Whether to go on."""
        while not self._stopping.is_set():
            left = max(moment, self._not_before[endpoint]) - time.monotonic()
            if left <= 0:
                return True
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopping.wait(), left)
        return False

    def _stop(self, cause: str, fix: str) -> None:
        self.stopped_by = self.stopped_by or SitegenError(cause + ".", fix=fix)
        self._stopping.set()


def _asks_for_newer_limit(fault: Fault) -> bool:
    """A limit that is merely too high may be refused under both names too."""
    return NEWER_LIMIT in str(fault) and "support" in str(fault)


def _back_off(fault: Fault, retries: int) -> float:
    if fault.wait is not None:
        return fault.wait
    first = _FIRST_WAIT_WHEN_THROTTLED if fault.throttled else _FIRST_WAIT
    # The jitter keeps requests that failed together from coming back together.
    return min(_LONGEST_OWN_WAIT, first * 2.0**retries) * random.uniform(0.75, 1)
