"""Time and memory of `dgot dedupe` and of an index, beside sentence-transformers.

The texts are QQP's distinct questions. Past their number, each is the first half of one question
and the second half of the next but k. Times of `peer` and `long` are those of whole processes.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import allennlp_dgot
from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.text import tidy
from benchmarks._measure import seconds
from benchmarks._results import record

_PEER = """
import json, sys, time
from sentence_transformers import SentenceTransformer, util
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
texts, start = [json.loads(line)["text"] for line in open(sys.argv[1])], time.perf_counter()
util.paraphrase_mining(model, texts, top_k=20)
print(time.perf_counter() - start)
"""
_QUERIES = 100


def question_texts(corpus: Path, size: int) -> list[str]:
    texts = dict.fromkeys(tidy(t) for pair in read_pairs(corpus) for t in (pair.text1, pair.text2))
    words = [text.split() for text in texts]
    for step in count(7, 7):
        if len(texts) >= size:
            return list(islice(texts, size))
        for one, other in zip(words, words[step:], strict=False):
            texts[" ".join(one[: len(one) // 2] + other[len(other) // 2 :])] = None


def measured_process(*arguments, python: str = sys.executable) -> tuple[dict[str, float], str]:
    start = time.perf_counter()
    with subprocess.Popen([python, *map(str, arguments)], stdout=subprocess.PIPE) as child:
        output = child.stdout.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"the measured process ended with status {status}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    cost = {"seconds": time.perf_counter() - start, "cpu_seconds": usage.ru_utime + usage.ru_stime}
    return cost | {"megabytes": megabytes}, output


def whole_list(corpus: Path, size: int, with_peer: bool) -> None:
    with TemporaryDirectory() as folder:
        file, key = Path(folder, "texts.jsonl"), f"list {size}"
        file.write_text(
            "".join(json.dumps({"text": t}) + "\n" for t in question_texts(corpus, size))
        )
        flags = "-o", Path(folder, "groups.jsonl"), "--work", folder
        ours, _ = measured_process("-m", "allennlp_dgot", "dedupe", file, *flags)
        record("dedupe_speed", key, {"fast": ours})
        if with_peer:
            theirs, output = measured_process("-c", _PEER, file)
            # The peer's start, which is many seconds, is left out; ours is not.
            theirs["seconds"] = float(output)
            ratio = theirs["seconds"] / ours["seconds"]
            record("dedupe_speed", key, {"fast": ours, "peer": theirs, "ratio": ratio})


def latency(corpus: Path, size: int) -> None:
    """Median milliseconds for one query. The peer's search takes as long on any vectors."""
    texts = question_texts(corpus, size + _QUERIES)
    # Every other question has its labelled partner in the index.
    queries = texts[1 : 2 * _QUERIES : 2]
    stored = texts[: 2 * _QUERIES : 2] + texts[2 * _QUERIES :]
    with TemporaryDirectory() as folder:
        allennlp_dgot.Index.build(stored).save(folder)
        start = time.perf_counter()
        index = allennlp_dgot.Index.load(folder)
        index.search(["warm up"])
        figures = {"load_seconds": time.perf_counter() - start}

        def median(ask) -> float:
            return 1000 * statistics.median(seconds(lambda q=q: ask([q])) for q in queries)

        figures |= {"search_ms": median(index.search), "add_ms": median(index.add)}
    import torch
    from sentence_transformers.util import semantic_search

    from benchmarks.dedupe import peer

    vectors = torch.randn(size, 384)
    figures["peer_search_ms"] = median(
        lambda query: semantic_search(peer().encode(query, convert_to_tensor=True), vectors)
    )
    record("dedupe_speed", f"index {size}", figures)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dedupe_speed", description=__doc__)
    parser.add_argument("part", choices=("peer", "long", "index"), help="long leaves out the peer")
    parser.add_argument("size", type=int, help="the number of texts")
    parser.add_argument("corpus", type=Path, help="quora_duplicate_questions.tsv")
    arguments = parser.parse_args()
    if arguments.part == "index":
        latency(arguments.corpus, arguments.size)
    else:
        whole_list(arguments.corpus, arguments.size, arguments.part == "peer")


if __name__ == "__main__":
    main()
