"""Requests that wait at the same time go through the model together."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Optional

from allennlp_dgot.errors import InputError

MAX_WAITING_REQUESTS = 256
MAX_WAITING_ITEMS = 4000
_BATCH_ITEMS = 512
_LINGER_SECONDS = 0.025

Work = Callable[[list[Any]], Sequence[Any]]


class Overloaded(Exception):
    """Too much is waiting already."""


@dataclass(frozen=True)
class _Job:
    work: Work
    items: Sequence[Any]
    result: asyncio.Future


class Batcher:
    """Runs one batch at a time, off the event loop, so models and indices need no lock."""

    def __init__(self) -> None:
        self._waiting: list[_Job] = []
        self._worker: Optional[asyncio.Task] = None
        self._clients, self._linger = 1, 0.0
        self._all_here: Optional[asyncio.Event] = None

    async def run(self, work: Work, items: Sequence[Any]) -> Sequence[Any]:
        """`work` gives a result for each item. If it raises `InputError` it has changed nothing."""
        waiting = sum(len(job.items) for job in self._waiting)
        if len(self._waiting) >= MAX_WAITING_REQUESTS or waiting + len(items) > MAX_WAITING_ITEMS:
            raise Overloaded
        job = _Job(work, items, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        if self._all_here and len(self._waiting) >= self._clients:
            self._all_here.set()
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._drain())
        return await job.result

    async def _drain(self) -> None:
        while self._waiting:
            # Those just answered are likely to ask again at once. A lone client never waits.
            if len(self._waiting) < self._clients:
                self._all_here = asyncio.Event()
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(self._all_here.wait(), self._linger)
            batch, others, size = [], [], 0
            for job in self._waiting:
                if job.work == self._waiting[0].work and size < _BATCH_ITEMS:
                    batch.append(job)
                    size += len(job.items)
                else:
                    others.append(job)
            self._waiting = others
            start = time.perf_counter()
            await self._answer(batch)
            self._linger = min((time.perf_counter() - start) / 4, _LINGER_SECONDS)
            self._clients = len(batch) + len(self._waiting)

    async def _answer(self, batch: list[_Job]) -> None:
        try:
            items = [item for job in batch for item in job.items]
            results = iter(await asyncio.to_thread(batch[0].work, items))
            for job in batch:
                own = [next(results) for _ in job.items]
                if not job.result.done():
                    job.result.set_result(own)
        except Exception as error:
            for job in batch:
                # One client's mistake must not fail the others.
                if isinstance(error, InputError) and len(batch) > 1:
                    await self._answer([job])
                elif not job.result.done():
                    job.result.set_exception(error)
