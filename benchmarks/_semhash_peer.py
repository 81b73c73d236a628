"""semhash at some thresholds. It runs as a script, in an environment that has semhash.

Its own table is not used, so that both sides come from one encoder: model2vec distils one.
"""

import json
import sys
from pathlib import Path

from model2vec import StaticModel

_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def main(table: str, source: str = "", out: str = "", *thresholds: str) -> None:
    """With only a `table`, make that. Else write each text's group at each threshold."""
    if not source:
        from model2vec.distill import distill

        return distill(_ENCODER).save_pretrained(table)
    from semhash import SemHash

    with open(source, encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    index = SemHash.from_records(texts, model=StaticModel.from_pretrained(table))
    groups = {}
    for threshold in thresholds:
        removed = index.self_deduplicate(threshold=float(threshold)).filtered
        kept = {each.record: each.duplicate_of for each in removed}
        groups[threshold] = [kept.get(text, text) for text in texts]
    Path(out).write_text(json.dumps(groups))


if __name__ == "__main__":
    main(*sys.argv[1:])
