"""How many rows `--keep one` deletes with no flag, and how many of those are truly the same.

Fifty deletions of each list are drawn at seed 0. Their grades are model-labelled, on the scale of
recipes/grades, and are kept by the hash of each pair. A pair without a grade is printed.
"""

import argparse
import hashlib
import json
from collections import Counter
from pathlib import Path
from random import Random

import allennlp_dgot
from benchmarks._results import RESULTS, record
from benchmarks.dedupe import labelled_list

_GRADES = RESULTS / "deleting_grades.json"
_READ = 50


def _key(row: dict) -> str:
    both = json.dumps(sorted((row["text"], row["kept_text"])))
    return hashlib.sha256(both.encode()).hexdigest()[:12]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.deleting", description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with domains/ and corpora/")
    shared = parser.parse_args().shared
    grades = json.loads(_GRADES.read_text())["grades"]
    for name in ("banking", "qqp"):
        texts, truth = labelled_list(name, shared)
        found = allennlp_dgot.dedupe(texts)
        drawn = Random(0).sample(found.removed, _READ)
        for row in (row for row in drawn if _key(row) not in grades):
            print(_key(row), row["text"], "||", row["kept_text"])
        ids = [(int(row["id"]), int(row["kept_id"])) for row in found.removed]
        figures = {
            "texts": len(texts),
            "removed": len(ids),
            "linked_by_people": sum(int(truth[one] == truth[other]) for one, other in ids),
            "doubtful": found.doubtful,
            "grades": Counter(str(grades.get(_key(row))) for row in drawn),
        }
        record("deleting", name, figures)


if __name__ == "__main__":
    main()
