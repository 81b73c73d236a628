"""`dedupe` on 100 texts with 20 near copies, as the texts grow from 200 characters to 2,000."""

from functools import partial
from random import Random

import allennlp_dgot
from allennlp_dgot.inputs import read_pairs
from benchmarks._measure import race, show

_TEXTS, _COPIES = 100, 20


def _list(sentences: list[str], size: int) -> list[str]:
    """The last texts are the first ones with a word dropped in every 500 characters."""
    chance = Random(0)
    texts = [" ".join(chance.sample(sentences, 30))[:size] for _ in range(_TEXTS - _COPIES)]
    for words in map(str.split, texts[:_COPIES]):
        for _ in range(max(1, size // 500)):
            del words[chance.choice([at for at, word in enumerate(words) if word.islower()])]
        texts.append(" ".join(words))
    return texts


def run() -> None:
    fast = allennlp_dgot.load("fast")
    sentences = sorted({pair.text1 for pair in read_pairs("data/mrpc/train.jsonl")})
    lists = {size: _list(sentences, size) for size in (200, 2000)}
    runs = {str(size): partial(allennlp_dgot.dedupe, own, fast) for size, own in lists.items()}
    times = race(runs, rounds=3)
    for size, run_it in runs.items():
        groups = [row["group"] for row in run_it().groups]
        found = sum(map(int.__eq__, groups[:_COPIES], groups[-_COPIES:]))
        beside = f"{found} of {_COPIES} copies found, {len(set(groups))} groups"
        show(f"{_TEXTS} texts of {size} characters", times[size], "s", beside)
    show("2,000 characters against 200", times["2000"] / times["200"], "x", at_most=10)


if __name__ == "__main__":
    run()
