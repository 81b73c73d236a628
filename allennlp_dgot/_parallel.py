"""The one way to run work elsewhere: in this process, in local ones, or on a Dask cluster."""

import multiprocessing
import os
import pickle
import re
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from typing import Any, Optional

from allennlp_dgot.errors import InputError

_CONNECT_SECONDS = 10


class WorkerLost(InputError):
    """A task's process died."""


class Workers:
    """This one does each task as it is submitted. Functions and arguments of the others travel."""

    slots = 1
    """How many tasks run at once."""
    is_here = True
    has_own_processes = True
    """Whether no two tasks run in one process at once."""

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        future: Future = Future()
        future.set_result(function(*arguments))
        return future

    def result(self, future: Future) -> Any:
        return future.result()

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """Results in order. `items` is read only a little ahead of them."""
        waiting: deque[Future] = deque()
        for item in items:
            waiting.append(self.submit(function, item))
            if len(waiting) >= self._ahead():
                yield self.result(waiting.popleft())
        while waiting:
            yield self.result(waiting.popleft())

    def _ahead(self) -> int:
        return self.slots

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *error: object) -> None:
        pass


def open_workers(scheduler: Optional[str] = None, processes: int = 0) -> Workers:
    """The Dask cluster at `scheduler`, else that many `processes`, else this process."""
    if scheduler is not None:
        return _Cluster(scheduler)
    return _Processes(processes) if processes else Workers()


class _Processes(Workers):
    """A pool for each process, since a crash fails all that its pool is doing."""

    is_here = False

    def __init__(self, slots: int, with_main: bool = True) -> None:
        self.slots, self._with_main = slots, with_main
        self._idle: list[Any] = []
        self._busy: dict[Future, Any] = {}

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        from loky import ProcessPoolExecutor, cpu_count

        if not self._idle:
            threads = max(1, cpu_count() // self.slots) if self.slots > 1 else 0
            # Only this context gives a worker its parent's sentinel and main module.
            context = multiprocessing.get_context("spawn") if self._with_main else None
            options = {"context": context, "initializer": _start_process}
            self._idle.append(ProcessPoolExecutor(1, initargs=(threads, os.getpid()), **options))
        pool = self._idle.pop()
        self._busy[future := pool.submit(function, *arguments)] = pool
        return future

    def result(self, future: Future) -> Any:
        from loky import BrokenProcessPool

        try:
            result = future.result()
        except BrokenProcessPool as crash:
            status = re.search(r"\{(.+)\}", str(crash))
            raise WorkerLost(f"its process ended with {status[1] if status else crash}") from None
        self._idle.append(self._busy.pop(future))
        return result

    def __exit__(self, *error: object) -> None:
        for pool in self._idle:
            pool.shutdown()
        for pool in self._busy.values():
            pool.shutdown(kill_workers=True)


def in_clean_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a process that imports only what `function` needs, and not the user's main module."""
    with _Processes(1, with_main=False) as workers:
        return workers.result(workers.submit(function, *arguments))


def _start_process(threads: int, parent: int) -> None:
    # The parent handles Ctrl-C; and when it is killed, no worker may go on unseen.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    # Importing AllenNLP's dependencies warns of things that no user can mend.
    warnings.filterwarnings("ignore", category=FutureWarning, module="fairscale|torch")
    if threads:
        os.environ.setdefault("OMP_NUM_THREADS", str(threads))


def _exit_with(parent: int) -> None:
    process: Any = multiprocessing.parent_process()
    if process is not None and process.sentinel is not None:
        process.join()
    else:
        while os.getppid() == parent:
            threading.Event().wait(1)
    os._exit(1)


class _Cluster(Workers):
    """Dask gives the tasks of a worker that dies to another."""

    is_here = False

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ModuleNotFoundError:
            raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
        if not re.fullmatch(r"(\w+://)?\S+:\d+|inproc://\S+", address):
            raise InputError(f"--scheduler takes an address like tcp://HOST:8786, not {address!r}")
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, OverflowError) as error:
            raise InputError(f"no Dask scheduler answers ({error}); start one", address) from None
        try:
            self._client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
        except Exception:
            self._client.close()
            raise InputError("the cluster has no workers; run `dask worker`", address) from None
        threads = list(self._client.nthreads().values()) or [1]
        self.slots, self.has_own_processes = sum(threads), max(threads) == 1
        self._executor = self._client.get_executor(pure=False)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        return self._executor.submit(_Task(function, arguments))

    def result(self, future: Future) -> Any:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            raise WorkerLost("every worker that took a task died; give them more memory") from None
        except CancelledError:
            raise WorkerLost("the Dask scheduler is gone; start it, and run this again") from None

    def _ahead(self) -> int:
        return 2 * self.slots

    def __exit__(self, *error: object) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


class _Task:
    """Travels as bytes, so that only a worker loads a model, and never the scheduler."""

    def __init__(self, *call: Any) -> None:
        import cloudpickle

        self._call = cloudpickle.dumps(call)

    def __call__(self) -> Any:
        function, arguments = pickle.loads(self._call)
        return function(*arguments)
