"""The ready models of 0.2.0 score as they did, and their calibrations still find them."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import allennlp_dgot
from allennlp_dgot.inference import Calibration
from allennlp_dgot.inference.runtime import READY_DIRECTORY, Description

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "ready_scores_0.2.0.json").read_text())
NAMES = ["fast", pytest.param("accurate", marks=pytest.mark.slow)]


@pytest.mark.parametrize("name", NAMES)
def test_scores_fields_and_calibration(name):
    released = RELEASED[name]
    stored = Calibration.load(HERE / "calibration_format1.json")
    calibration = replace(stored, model=name, model_fingerprint=released["fingerprint"])
    scorer = allennlp_dgot.load(name, calibration=calibration)
    assert (scorer.name, scorer.threshold) == (f"{name}@1", stored.threshold)

    predictions = scorer.predict(RELEASED["pairs"])
    errors = np.abs(np.array([p["score"] for p in predictions]) - released["scores"])
    # Rounding to 8 bits magnifies the last digit of a sum, as it did between processors.
    assert errors.max() < 0.03 and errors.mean() < 0.007
    ours, theirs = predictions[0], released["prediction"]
    assert list(ours) == list(theirs) and ours["tokens2"] == theirs["tokens2"]
    assert ours["terms"] == pytest.approx(theirs["terms"], abs=0.02)
    assert ours["alignment"][0] == pytest.approx(theirs["alignment"][0], abs=0.02)


def test_a_calibration_alone_selects_its_model():
    assert allennlp_dgot.load(calibration=HERE / "calibration_format1.json").name == "fast@1"


def test_the_models_of_the_second_release_keep_their_weights():
    fingerprints = {"fast@2": "63eff2554855", "accurate@2": "20d4769fb668"}
    for name, start in fingerprints.items():
        assert Description.load(READY_DIRECTORY / name).fingerprints[0].startswith(start)
    stored = Calibration.load(HERE / "calibration_format1.json")
    [fingerprint, *_] = Description.load(READY_DIRECTORY / "fast@2").fingerprints
    calibration = replace(stored, model="fast", model_fingerprint=fingerprint)
    scorer = allennlp_dgot.load("fast", calibration=calibration)
    assert scorer.name == "fast@2"
    assert scorer.score(RELEASED["pairs"][:4]) == pytest.approx(
        [0.887, 0.347, 0.039, 0.003], abs=0.03
    )
