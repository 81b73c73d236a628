"""Sharing the model between requests.

Small requests that wait at the same time go through the model together. A large one is done a slice
at a time, so that others have their turn in between, and so that it ends when its client has gone.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Optional

from more_itertools import constrained_batches

from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Pair

MAX_WAITING_REQUESTS = 256
MAX_WAITING_ITEMS = 4000
_LINGER_SECONDS = 0.025

Work = Callable[[list[Any]], Sequence[Any]]


class Overloaded(Exception):
    """Too much is waiting already."""


@dataclass(eq=False)
class _Job:
    work: Work
    parts: list[tuple[Sequence[Any], int]]
    """The slices of its items that are still to be done, each with its cost."""
    is_large: bool
    """Whether it is more than a batch should hold."""
    answer: asyncio.Future
    results: list[Any] = field(default_factory=list)


class Batcher:
    """Runs one batch at a time, off the event loop. A batch costs about `most_cost`.

    An item costs its characters and `cost_of_an_item`, since even the shortest takes time.
    """

    def __init__(self, most_cost: int, cost_of_an_item: int = 0) -> None:
        self._most_cost, self._cost_of_an_item = most_cost, cost_of_an_item
        self._waiting: list[_Job] = []
        self._worker: Optional[asyncio.Task] = None
        self._clients, self._linger = 1, 0.0
        self._all_here: Optional[asyncio.Event] = None

    async def run(self, work: Work, items: Sequence[Any], whole: bool = False) -> Sequence[Any]:
        """`work` gives a result for each item. If it raises `InputError` it has changed nothing.

        Work that changes something is done `whole`, so that it is done entirely or not at all.
        """
        waiting = sum(len(part) for job in self._waiting for part, _ in job.parts)
        if len(self._waiting) >= MAX_WAITING_REQUESTS or waiting + len(items) > MAX_WAITING_ITEMS:
            raise Overloaded
        parts = [(items, self.cost(items))] if whole else self._sliced(items)
        is_large = sum(cost for _, cost in parts) > self._most_cost
        job = _Job(work, parts, is_large, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        if self._all_here and len(self._waiting) >= self._clients:
            self._all_here.set()
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        try:
            return await job.answer
        finally:
            # It still waits if its request was cancelled.
            with suppress(ValueError):
                self._waiting.remove(job)

    def cost(self, items: Sequence[Any]) -> int:
        return _characters(items) + self._cost_of_an_item * len(items)

    def _sliced(self, items: Sequence[Any]) -> list[tuple[Sequence[Any], int]]:
        parts = constrained_batches(
            items, self._most_cost, get_len=lambda item: self.cost([item]), strict=False
        )
        return [(part, self.cost(part)) for part in parts]

    async def _drain(self) -> None:
        was_large = True
        while self._waiting:
            # Those just answered are likely to ask again at once. A lone client never waits.
            if len(self._waiting) < self._clients:
                self._all_here = asyncio.Event()
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(self._all_here.wait(), self._linger)
            batch, start = self._next_batch(was_large), time.perf_counter()
            was_large = any(job.is_large for job in batch)
            await self._answer(batch)
            self._linger = min((time.perf_counter() - start) / 4, _LINGER_SECONDS)
            self._clients = len(batch) + len(self._waiting)
            self._waiting += [job for job in batch if not job.answer.done()]

    def _next_batch(self, was_large: bool) -> list[_Job]:
        """Small requests and large ones take turns, so that neither kind holds up the other."""
        ordered = sorted(self._waiting, key=lambda job: job.is_large == was_large)
        batch, size = list[_Job](), 0
        for job in ordered:
            _, cost = job.parts[0]
            if not batch or (job.work == batch[0].work and size + cost <= self._most_cost):
                batch.append(job)
                size += cost
                self._waiting.remove(job)
        return batch

    async def _answer(self, batch: list[_Job]) -> None:
        if not batch:
            return
        try:
            items = [item for job in batch for item in job.parts[0][0]]
            results = iter(await asyncio.to_thread(batch[0].work, items))
        except Exception as error:
            for job in batch:
                # One client's mistake must not fail the others.
                if isinstance(error, InputError) and len(batch) > 1:
                    await self._answer([job])
                elif not job.answer.done():
                    job.answer.set_exception(_placed(error, len(job.results)))
            return
        for job in batch:
            part, _ = job.parts.pop(0)
            job.results += islice(results, len(part))
            if not job.parts and not job.answer.done():
                job.answer.set_result(job.results)


def _characters(item: Any) -> int:
    """Those of a pair, a text, a row or several of those."""
    if isinstance(item, Pair):
        return len(item.text1) + len(item.text2)
    if isinstance(item, (list, tuple, dict)):
        return sum(map(_characters, item.values() if isinstance(item, dict) else item))
    return len(str(item))


def _placed(error: Exception, done: int) -> Exception:
    """An error about an item of a slice, with the item's place in the whole request."""
    if isinstance(error, InputError) and error.path is None and error.line is not None:
        return InputError(error.cause, line=done + error.line)
    return error
