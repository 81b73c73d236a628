"""Model folders, and what the light path promises."""

import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import allennlp_dgot
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import export
from allennlp_dgot.inference.runtime import Words

PAIRS = [("How do I pay?", "What are the ways to pay?"), ("Turn it on", "Turn it off"), ("a", "b")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    export("fast", folder := tmp_path_factory.mktemp("exported") / "model")
    return folder


def test_a_folder_holds_no_code_and_runs_without_torch_or_the_package_weights(folder, fast):
    kinds = {path.suffix for path in folder.rglob("*") if path.is_file()}
    assert kinds == {".json", ".onnx", ".txt"}
    code = (
        "import sys, allennlp_dgot; from allennlp_dgot.inference.runtime import _hub; "
        f"_hub.READY_DIRECTORY = None; print(allennlp_dgot.load({str(folder)!r}).score({PAIRS})); "
        "print(*sys.modules)"
    )
    scores, modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert json.loads(scores) == fast.score(PAIRS)
    heavy = {"torch", "allennlp", "transformers", "scipy", "huggingface_hub"}
    assert heavy.isdisjoint(modules.split())


def test_export_spares_what_is_there(folder, archive, tmp_path):
    with pytest.raises(InputError, match="a model is here already"):
        export("fast", folder)
    with pytest.raises(InputError, match="or a cosine head on a `transformer` backbone"):
        export(archive, tmp_path / "decatt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("model.json", lambda b: b.replace(b'version": 3', b'version": 4'), "needs a newer"),
        ("model.json", lambda b: b.replace(b'"encoder"', b'"../encoder"'), "not a model's"),
        ("model.json", lambda b: b[:40], "line 3: not a model's"),
        ("head.onnx", lambda b: b[:500], "head.onnx: a file is missing or damaged"),
        ("encoder/network.onnx", lambda b: b[:500], "encoder: a file is missing or damaged"),
        ("head.onnx", lambda b: b[:9000] + bytes(8) + b[9008:], "head.onnx is not what was"),
        ("reader/tokenizer.json", lambda b: b.replace(b"house", b"hxuse"), "tokenizer.json is not"),
    ],
)
def test_a_damaged_folder_is_named(folder, tmp_path, file, change, message):
    path = shutil.copytree(folder, tmp_path / "copy") / file
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        allennlp_dgot.load(tmp_path / "copy")


def test_a_score_does_not_depend_on_its_batch_or_the_threads(fast, monkeypatch):
    draw = np.random.default_rng(0)
    words = np.array(["open", "close", "the", "door", "7", "not", "Paris", "quickly"])
    pairs = [[" ".join(draw.choice(words, draw.integers(1, 9))) for _ in "12"] for _ in range(60)]
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    together = fast.score(pairs)
    assert [fast.score([pair])[0] for pair in pairs] == pytest.approx(together, abs=1e-5)


def test_models_and_results_can_be_pickled(folder, fast):
    for scorer in (allennlp_dgot.load("fast"), allennlp_dgot.load(folder)):
        scorer.threshold = 0.7
        assert len(pickled := pickle.dumps(scorer)) < 1000
        assert (pickle.loads(pickled).score(PAIRS), pickle.loads(pickled).threshold) == (
            fast.score(PAIRS),
            0.7,
        )
    found = allennlp_dgot.dedupe(["How do I pay?", "How can I pay?"], fast)
    assert pickle.loads(pickle.dumps(found)).pairs == found.pairs != []


@pytest.mark.parametrize("given", ["ab", None, 3, [None], [("a", None)], [("a", ["b"])]])
def test_a_wrong_call_says_the_right_form(fast, given):
    with pytest.raises(InputError):
        fast.score(given)


def test_frames_are_read_by_their_rows(fast):
    texts = ["How do I pay?", "Who won?", "How can I pay?", None]
    frame = pd.DataFrame({"question": texts, "desk": 1}, index=list("wxyz"))
    for given, ids in ((frame, "wxyz"), (frame.question, "wxyz"), (pl.Series(texts), "0123")):
        rows = allennlp_dgot.dedupe(given, fast).groups
        assert [(row["id"], row.get("group")) for row in rows] == [*zip(ids, (1, 2, 1, None))]  # noqa: B905
    assert fast.score(pd.DataFrame(PAIRS, columns=["text1", "text2"])) == fast.score(PAIRS)


def test_scripts_without_spaces_are_split_at_their_subwords(fast):
    text = "I saw 中国人 at 3.5"
    [encoding] = fast.backend.networks["encoder"][0]([text])
    assert Words.of(text, encoding).words == ["I", "saw", "中国人", "at", "3.5"]
    assert Words.of(text, encoding, split_unspaced=True).words == [
        *["I", "saw", "中", "国", "人", "at", "3.5"]
    ]
