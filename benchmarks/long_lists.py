"""What the quick ways to group a long list find: `tiny` beside semhash, `near` beside datasketch.

The peers are those of `make bench`, which must have made its inputs.
"""

import argparse
import string
import subprocess
from pathlib import Path
from random import Random

import numpy as np

import allennlp_dgot
from benchmarks._lists import pairwise_figures
from benchmarks._results import record
from benchmarks.dedupe import labelled_list
from benchmarks.speed.files import columns, texts_of, write
from benchmarks.speed.sides import FOLDER, PEERS_PYTHON, script

# The first is semhash's default.
_THRESHOLDS = "0.9", "0.8"
_PLANTED = 10_000


def _groups(texts: list[str], **options: str) -> list[int]:
    return [row["group"] for row in allennlp_dgot.dedupe(texts, **options).groups]


def _groups_of_peer(function: str, texts: list[str], *arguments: str) -> list[str]:
    write(source := FOLDER / "labelled.csv", ["text"], zip(texts))
    subprocess.run(script(function, source, *arguments, python=PEERS_PYTHON).command, check=True)
    return [group for (group,) in columns(FOLDER / "peer.csv", "group")]


def _labelled(name: str, data: Path) -> tuple[list[str], np.ndarray]:
    if name != "shop":
        return labelled_list(name, data)
    texts, truth = zip(*columns(data / "lists/shop_titles_id.csv", "title", "entity"), strict=True)
    return list(texts), np.array(truth)


def rewordings(data: Path) -> None:
    """The list model was fitted on none of these lists."""
    for name in ("shop", "qqp", "banking"):
        texts, truth = _labelled(name, data)
        figures = {"tiny": pairwise_figures(_groups(texts, model="tiny"), truth)}
        for threshold in _THRESHOLDS:
            groups = _groups_of_peer("peers:semhash", texts, threshold)
            figures[f"semhash at {threshold}"] = pairwise_figures(groups, truth)
        record("long_lists", name, figures)


def _edited(text: str, chance: Random) -> str:
    """A slip in a word, a word dropped, a word added, or other case and punctuation."""
    words = text.split()
    at, kind = chance.randrange(len(words)), chance.randrange(4)
    if kind == 0:
        letter = chance.randrange(len(words[at]))
        slip = chance.choice(["", chance.choice(string.ascii_lowercase)])
        words[at] = words[at][:letter] + slip + words[at][letter + 1 :]
    elif kind == 1 and len(words) > 1:
        del words[at]
    elif kind == 2:
        words.insert(at, chance.choice(["really", "please", "the", "actually", "just"]))
    else:
        return text.lower().rstrip("?.") + chance.choice(["", "!", " ??"])
    return " ".join(words) or text


def planted_copies() -> None:
    """The share of copies with one small edit, or three in ten with two, that join their text."""
    chance, texts = Random(0), texts_of(FOLDER / "texts100000.csv")[:-_PLANTED]
    originals = chance.sample(range(len(texts)), _PLANTED)
    copies = [_edited(texts[number], chance) for number in originals]
    texts += [_edited(copy, chance) if chance.random() < 0.3 else copy for copy in copies]
    found = {"near": _groups(texts, level="near")}
    found["datasketch"] = _groups_of_peer("peers:minhash", texts)
    shares = {
        side: np.mean(np.array(groups)[originals] == groups[-_PLANTED:])
        for side, groups in found.items()
    }
    record("long_lists", "planted", shares)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.long_lists", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with lists/, domains/ and corpora/")
    rewordings(parser.parse_args().data)
    planted_copies()


if __name__ == "__main__":
    main()
