"""`dgot serve` under 16 clients that send single pairs, beside the library on the same pairs.

python -m benchmarks.serve [PAIRS_PER_DOMAIN] runs it alone.
"""

import json
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import islice
from random import Random
from urllib.parse import urlsplit

import allennlp_dgot
from allennlp_dgot.inputs import DOMAIN_LETTERS, read_pairs
from benchmarks._measure import race, show

_CLIENTS = 16


def _pairs(per_domain: int) -> list[tuple[str, str]]:
    """No text comes twice, since the library would encode it only once."""
    seen: set[str] = set()

    def is_new(texts: tuple[str, str]) -> bool:
        before = len(seen)
        seen.update(texts)
        return len(seen) == before + 2

    pairs = []
    for domain in DOMAIN_LETTERS.values():
        read = ((p.text1, p.text2) for p in read_pairs(f"data/{domain}/validation.jsonl"))
        pairs += islice(filter(is_new, read), per_domain)
    Random(0).shuffle(pairs)
    return pairs


def _send(address: str, pairs: list, answers: list) -> None:
    """Each client has one connection, and waits for an answer before it asks again."""
    waiting = iter(pairs)

    def client(_: int) -> None:
        with closing(HTTPConnection(address)) as connection:
            for pair in waiting:
                start = time.perf_counter()
                connection.request("POST", "/score", json.dumps({"pairs": [pair]}).encode())
                response = connection.getresponse()
                response.read()
                answers.append((response.status, time.perf_counter() - start))

    with ThreadPoolExecutor(_CLIENTS) as clients:
        list(clients.map(client, range(_CLIENTS)))


def _slowest_beside_the_heaviest(address: str, pairs: list) -> float:
    """The longest wait of a single pair while a request of the greatest allowed size is done."""
    words, chance = " ".join(text for pair in pairs for text in pair).split(), Random(0)
    text = " ".join(chance.choices(words, k=5000))
    # Many small differences make the cross-encoder read all of both texts.
    twin = " ".join(chance.choice(words) if chance.random() < 0.1 else w for w in text.split())
    heavy = [(f"{n} {text}"[:19_000], f"{n} {twin}"[:19_000]) for n in range(25)]
    answers: list = []
    with closing(HTTPConnection(address)) as connection:
        connection.request(
            "POST", "/score", json.dumps({"pairs": heavy}, ensure_ascii=False).encode()
        )
        for pair in pairs[:100]:
            time.sleep(0.1)
            _send(address, [pair], answers)
    return max(wait for _, wait in answers)


def run(per_domain: int = 400) -> None:
    pairs, answers = _pairs(per_domain), []
    command = [sys.executable, "-m", "allennlp_dgot", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().split()[-1]).netloc
            rivals = {
                "served": partial(_send, address, pairs, answers),
                "bulk": partial(allennlp_dgot.load("fast").score, pairs),
            }
            times = race(rivals, rounds=3)
            slowest = _slowest_beside_the_heaviest(address, pairs)
        finally:
            server.terminate()
    beside = f"{len(pairs) / times['served']:.0f} and {len(pairs) / times['bulk']:.0f} pairs/s"
    ratio = times["bulk"] / times["served"]
    show(f"{_CLIENTS} clients / the library in bulk", ratio, "x", beside, at_least=0.5)
    errors = sum(status != 200 for status, _ in answers)
    show("errors", errors, "", f"of {len(answers):,} requests", at_most=0)
    waits = statistics.quantiles([1000 * wait for _, wait in answers[len(pairs) :]], n=100)
    show("median wait", waits[49], "ms", f"99th percentile {waits[98]:.0f}")
    show("slowest of 100 short requests beside the heaviest", slowest, "s", at_most=1)


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))
