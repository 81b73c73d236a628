from dataclasses import replace

import numpy as np
import pytest

from allennlp_dgot.adaptation import _adapt, adapt
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import load
from allennlp_dgot.inference.runtime import cosines

# Each pair is one thing in a jargon that the encoder does not know.
SAME = [("kiwi", "server"), ("otter", "invoice"), ("plum", "router"), ("heron", "refund")]
OTHER = [("car", "truck"), ("tea", "coffee"), ("sofa", "couch"), ("ship", "boat")]
PAIRS = [
    (f"{word} {a}", f"{word} {b}", int((a, b) in SAME))
    for word in ("my", "the", "old")
    for a, b in SAME + OTHER
]


def test_a_tuned_encoder_is_measured_and_written(fast, tmp_path, monkeypatch):
    judged = _adapt._cross_validated
    # So few labels need not show that it beats the correction alone.
    monkeypatch.setattr(
        _adapt, "_cross_validated", lambda *given: replace(judged(*given), changed="encoder")
    )
    folds = _adapt.disjoint_folds
    monkeypatch.setattr(_adapt, "disjoint_folds", lambda pairs, *_: folds(pairs, 2, 2))
    report = adapt(PAIRS, tmp_path / "out", fast, tune=True)
    assert report.evidence["encoder"] != report.evidence["correction"]

    def margin(scorer):
        sides = (scorer.encode([f"a {pair[n]}" for pair in SAME + OTHER]).summaries for n in (0, 1))
        return np.subtract(*cosines(*sides).reshape(2, -1).mean(axis=1))

    tuned = load(tmp_path / "out")
    assert margin(tuned) > margin(fast) + 0.01
    assert load(tmp_path / "out/base").fingerprint not in (fast.fingerprint, tuned.fingerprint)
    with pytest.raises(InputError, match="tuned already"):
        adapt(PAIRS, tmp_path / "again", tuned)
