"""`dgot dedupe --level near` beside datasketch's MinHash LSH, which must be installed.

The texts are those of `dedupe_speed`. One in ten is a planted copy of another, with one or two
small edits. Times are those of whole processes.
"""

import argparse
import json
import string
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from allennlp_dgot.inputs import scan_texts
from allennlp_dgot.tables import write_table
from benchmarks._results import record
from benchmarks.dedupe_speed import measured_process, question_texts

# These are the settings of datasketch's own example, at the threshold that is usual for cleaning
# training sets. Its shingles are ours.
_PERMUTATIONS, _THRESHOLD, _SHINGLE = 128, 0.8, 4
_PLANTED = 0.1


def peer(source: str, out: str) -> None:
    from datasketch import MinHash, MinHashLSH

    def shingles(text: str) -> set[bytes]:
        plain = " ".join(text.lower().split())
        return {
            plain[at : at + _SHINGLE].encode() for at in range(max(1, len(plain) - _SHINGLE + 1))
        }

    index, groups = MinHashLSH(_THRESHOLD, _PERMUTATIONS), []
    with open(source, encoding="utf-8") as lines, open(out, "w") as file:
        sets = (shingles(json.loads(line)["text"]) for line in lines)
        for number, signature in enumerate(MinHash.generator(sets, num_perm=_PERMUTATIONS)):
            groups.append(min((groups[other] for other in index.query(signature)), default=number))
            index.insert(number, signature, check_duplication=False)
            file.write(json.dumps({"group": groups[-1]}) + "\n")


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
    return " ".join(words)


def _both(texts: list[str]) -> dict[str, tuple[dict, list[int]]]:
    """For each side its cost, and each text's group."""
    found = {}
    with TemporaryDirectory() as folder:
        source, out = Path(folder, "texts.jsonl"), Path(folder, "groups.jsonl")
        write_table(source, ({"text": text} for text in texts))
        for side, command in {
            "ours": ["-m", "allennlp_dgot", "dedupe", source, "--level", "near", "-o"],
            "datasketch": ["-c", "import sys, benchmarks.near as n; n.peer(*sys.argv[1:])", source],
        }.items():
            cost, _ = measured_process(*command, out)
            with open(out, encoding="utf-8") as lines:
                found[side] = cost, [json.loads(line).get("group") for line in lines]
    return found


def planted(corpus: Path, size: int) -> None:
    chance, texts = Random(0), question_texts(corpus, size - round(_PLANTED * size))
    originals = chance.sample(range(len(texts)), size - len(texts))
    copies = [_edited(texts[number], chance) for number in originals]
    copies = [
        _edited(copy, chance) if copy.strip() and chance.random() < 0.3 else copy for copy in copies
    ]
    figures = {}
    for side, (cost, groups) in _both(texts + copies).items():
        found = sum(groups[one] == groups[other] for other, one in enumerate(originals, len(texts)))
        figures[side] = cost | {"found": found / len(copies), "groups": len(set(groups))}
    figures["ratio"] = figures["datasketch"]["seconds"] / figures["ours"]["seconds"]
    record("near", f"planted {size}", figures)


def look_alikes(folder: Path) -> None:
    counts: dict = defaultdict(lambda: {"right": 0, "wrong": 0})
    for path in sorted(folder.glob("*.csv")):
        rows = list(scan_texts(path))
        for side, (_, groups) in _both([row.text for row in rows]).items():
            for one, other in combinations(range(len(rows)), 2):
                if groups[one] == groups[other]:
                    is_right = rows[one].cells["want"] == rows[other].cells["want"]
                    counts[side]["right" if is_right else "wrong"] += 1
    record("near", "look-alikes", counts)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.near", description=__doc__)
    parser.add_argument("root", type=Path, help="holds corpora/ and cases/")
    parser.add_argument("size", type=int, nargs="?", default=1_000_000, help="the number of texts")
    arguments = parser.parse_args()
    look_alikes(arguments.root / "cases/look_alikes")
    planted(arguments.root / "corpora/qqp/quora_duplicate_questions.tsv", arguments.size)


if __name__ == "__main__":
    main()
