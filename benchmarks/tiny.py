"""`dgot dedupe --model tiny` beside semhash: F1 on labelled lists, and time on a long one.

semhash needs newer libraries than AllenNLP allows, so give it an environment of its own with
`pip install semhash "model2vec[distill]"`. Lists are scored as in `benchmarks.lists`.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

import allennlp_dgot
from allennlp_dgot.inference.runtime import DEFAULT_LIST_MODEL
from allennlp_dgot.inputs import scan_texts
from allennlp_dgot.tables import write_table
from benchmarks._lists import pairwise_figures
from benchmarks._results import parse_with_parts, record
from benchmarks.dedupe import labelled_list
from benchmarks.dedupe_speed import measured_process, question_texts

_PEER, _TABLE = Path(__file__).with_name("_semhash_peer.py"), Path("runs/model2vec")
_DEFAULT, _THRESHOLDS = "0.9", ("0.7", "0.75", "0.8", "0.85", "0.9", "0.95")
# Each list, with the family that its list model leaves out.
_FAMILIES = {"products": "abt-buy", "shop": "", "qqp": "", "bugs": "bugs", "banking": ""}


def _labelled(name: str, shared: Path) -> tuple[list[str], np.ndarray]:
    if name != "shop":
        return labelled_list(name, shared)
    rows = list(scan_texts(shared / "lists/shop_titles_id.csv", columns={"text": "title"}))
    return [row.text for row in rows], np.array([row.cells["entity"] for row in rows])


def quality(shared: Path, fits: Path, python: str, folder: Path) -> None:
    scorer, ours, theirs = allennlp_dgot.load("tiny"), {}, {}
    for name, family in _FAMILIES.items():
        texts, truth = _labelled(name, shared)
        fit = fits / f"lists without {family}.json"
        scorer.backend.list_model = fit if family else DEFAULT_LIST_MODEL
        groups = [row["group"] for row in allennlp_dgot.dedupe(texts, scorer).groups]
        ours[name] = pairwise_figures(groups, truth)
        write_table(source := folder / "texts.jsonl", ({"text": text} for text in texts))
        out = folder / "peer.json"
        measured_process(_PEER, _TABLE, source, out, *_THRESHOLDS, python=python)
        found = json.loads(out.read_text())
        theirs[name] = {at: pairwise_figures(own, truth) for at, own in found.items()}
    means = {at: fmean(own[at]["f1"] for own in theirs.values()) for at in _THRESHOLDS}
    best = max(means, key=means.__getitem__)
    record("tiny", "tiny", {"f1": fmean(own["f1"] for own in ours.values()), "lists": ours})
    for key, at in {"semhash": _DEFAULT, "semhash at its best": best}.items():
        lists = {name: own[at] for name, own in theirs.items()}
        record("tiny", key, {"threshold": float(at), "f1": means[at], "lists": lists})


def speed(shared: Path, size: int, python: str, folder: Path) -> None:
    texts = question_texts(shared / "corpora/qqp/quora_duplicate_questions.tsv", size)
    write_table(source := folder / "texts.jsonl", ({"text": text} for text in texts))
    out = folder / "groups.jsonl"
    ours, _ = measured_process(
        "-m", "allennlp_dgot", "dedupe", source, "--model", "tiny", "-o", out
    )
    theirs, _ = measured_process(_PEER, _TABLE, source, out, _DEFAULT, python=python)
    ratio = theirs["seconds"] / ours["seconds"]
    record("tiny", f"list {size}", {"tiny": ours, "semhash": theirs, "ratio": ratio})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tiny", description=__doc__)
    add = parser.add_argument
    add("shared", type=Path, help="the folder with lists/, domains/ and corpora/")
    add("python", help="the interpreter that has semhash")
    add("--size", type=int, default=1_000_000, help="of the long list (default: %(default)s)")
    add("--fits", type=Path, default=Path("runs/list_model"), help="default: %(default)s")
    arguments = parse_with_parts(parser, ["quality", "speed"])
    if not _TABLE.exists():
        measured_process(_PEER, _TABLE, python=arguments.python)
    with TemporaryDirectory() as folder:
        if "quality" in arguments.parts:
            quality(arguments.shared, arguments.fits, arguments.python, Path(folder))
        if "speed" in arguments.parts:
            speed(arguments.shared, arguments.size, arguments.python, Path(folder))


if __name__ == "__main__":
    main()
