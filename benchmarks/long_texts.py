"""Time and memory as two texts grow, up to the limit of a text."""

import resource
from functools import partial

import allennlp_dgot
from allennlp_dgot.inputs import read_pairs
from benchmarks._measure import race, show


def run() -> None:
    fast = allennlp_dgot.load("fast")
    pairs = list(read_pairs("data/mrpc/validation.jsonl"))
    one, other = (" ".join(getattr(pair, side) for pair in pairs) for side in ("text1", "text2"))
    for size in (200, 2000, 20_000):
        cases = {
            "reworded": [(one[:size], other[:size])],
            "one word changed": [(f"{one[: size - 4]} yes", f"{one[: size - 4]} no")],
        }
        times = race({name: partial(fast.score, pair) for name, pair in cases.items()}, rounds=3)
        for name, taken in times.items():
            show(f"{size} characters, {name}", 1000 * taken, "ms")
        show("peak memory so far", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, "MB")
