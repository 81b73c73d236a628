"""Our side of the races in Python, over HTTP and on the review page."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

import allennlp_dgot
from benchmarks.speed.files import CALLS, pairs_of, requests_of, texts_of

_CLIENTS = 16

Work = Iterator[Callable[[], Any]]


def scorer(method: str, model: str, path: str, one_at_a_time: str = "") -> Work:
    ask, requests = getattr(allennlp_dgot.load(model), method), requests_of(path, one_at_a_time)
    yield lambda: list(map(ask, requests))


def dedupe(path: str) -> Work:
    model, texts = allennlp_dgot.load("fast"), texts_of(path)
    yield lambda: allennlp_dgot.dedupe(texts, model).groups


def index(method: str, folder: str, queries: str) -> Work:
    """Each run asks other queries, since an index knows those that it was given."""
    unasked = iter(texts_of(queries))
    with TemporaryDirectory() as copy:
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        ask = getattr(allennlp_dgot.Index.load(copy), method)
        yield lambda: [ask([query]) for query in islice(unasked, CALLS)]


@contextmanager
def _serving(*arguments: str) -> Iterator[HTTPConnection]:
    command = [sys.executable, "-m", "allennlp_dgot", *arguments, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().split()[-1]).netloc
            with closing(HTTPConnection(address)) as connection:
                yield connection
        finally:
            server.terminate()


def _ask(connection: HTTPConnection, route: str, body: Any = None) -> Any:
    sent = None if body is None else json.dumps(body).encode()
    headers = {"Content-Type": "application/json"}
    connection.request("POST" if sent else "GET", route, sent, headers)
    response = connection.getresponse()
    answer = response.read()
    assert response.status == 200, answer
    return json.loads(answer)


def served(route: str, path: str, one_at_a_time: str = "") -> Work:
    requests = requests_of(path, one_at_a_time)
    with _serving("serve") as connection:
        yield lambda: [_ask(connection, route, {"pairs": pairs}) for pairs in requests]


def served_to_many(path: str) -> Work:
    """Each client sends one pair, and waits for the answer before it sends the next."""
    pairs = pairs_of(path)

    def client(waiting: Iterator) -> None:
        with closing(HTTPConnection(first.host, first.port)) as connection:
            for pair in waiting:
                _ask(connection, "/score", {"pairs": [pair]})

    with _serving("serve") as first, ThreadPoolExecutor(_CLIENTS) as clients:
        yield lambda: list(clients.map(client, [iter(pairs)] * _CLIENTS))


def served_index(route: str, folder: str, queries: str) -> Work:
    unasked = iter(texts_of(queries))
    with _serving("serve", "--index", folder) as connection:
        yield lambda: [_ask(connection, route, {"texts": [q]}) for q in islice(unasked, CALLS)]


@contextmanager
def _page(path: str, model: str) -> Iterator[tuple[HTTPConnection, dict]]:
    """The review page's connection and its state, once it has a question."""
    with TemporaryDirectory() as folder:
        flags = "--model", model, "--labels", str(Path(folder, "labels.csv")), "--no-browser"
        with _serving("review", path, *flags) as connection:
            while not (state := _ask(connection, "/review/state")).get("curve"):
                assert not state["failure"], state["failure"]
                time.sleep(0.1)
            yield connection, state


def page_opening(path: str, model: str, route: str = "/review/state") -> Work:
    def open_it() -> None:
        with _page(path, model) as (connection, _):
            _ask(connection, route)

    yield open_it


def page_answer(path: str, model: str) -> Work:
    """An answer, and a screen of groups after it."""

    def answer() -> None:
        one, other = (row["number"] for row in state["question"]["rows"])
        # A refusal contradicts no earlier answer.
        state.update(_ask(connection, "/review/answer", {"one": one, "other": other, "label": 0}))
        _ask(connection, "/review/groups")

    with _page(path, model) as (connection, state):
        # The first screen of groups also reads the proofs for deleting, which later ones keep.
        _ask(connection, "/review/groups")
        yield answer


def on_dask(path: str, out: str) -> Work:
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        yield lambda: allennlp_dgot.score_file(path, out, scheduler=cluster.scheduler_address)


def score_file(path: str, out: str) -> Work:
    model = allennlp_dgot.load("fast")
    yield lambda: allennlp_dgot.score_file(path, out, model)
