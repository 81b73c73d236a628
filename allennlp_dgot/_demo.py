"""The main job from start to end, on the packaged sample."""

import json
import logging
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from allennlp_dgot._configs import write_configs
from allennlp_dgot._trust import TRUST_VARIABLE
from allennlp_dgot.corpora import prepare
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import read_pairs

logger = logging.getLogger(__name__)

_CONFIG = "training_config/decatt_ot_heldout_C.jsonnet"
_ARCHIVE = "run/model.tar.gz"
_TEST = "data/parade/test.jsonl"


@dataclass(frozen=True)
class Demo:
    metrics: dict[str, float]
    labels: list[Any]
    predictions: list[dict[str, Any]]


def run_demo(directory: Path) -> Demo:
    """Prepare the sample in `directory`, and run AllenNLP's three commands there."""
    for package in ("allennlp", "allennlp_models"):
        if not find_spec(package):
            raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    if directory.exists() and any(directory.iterdir()):
        raise InputError("is not empty; give --out a new folder", directory)
    prepare(directory / "data", sample=True)
    write_configs(directory / "training_config")
    # The `allennlp` command downloads NLTK's data, which nothing here uses, unless it sees this.
    (directory / "nltk_data/tokenizers/punkt/PY3").mkdir(parents=True)
    _allennlp(directory, f"train {_CONFIG} -s run")
    with ThreadPoolExecutor() as pool:
        commands = [
            f"evaluate {_ARCHIVE} {_TEST} --output-file metrics.json",
            f"predict {_ARCHIVE} {_TEST} --output-file predictions.jsonl",
        ]
        list(pool.map(_allennlp, [directory] * 2, commands))
    lines = (directory / "predictions.jsonl").read_text(encoding="utf-8").splitlines()
    return Demo(
        metrics=json.loads((directory / "metrics.json").read_text(encoding="utf-8")),
        labels=[pair.label for pair in read_pairs(directory / _TEST)],
        predictions=[json.loads(line) for line in lines],
    )


def _allennlp(directory: Path, command: str) -> None:
    command += " --include-package allennlp_dgot"
    logger.info("$ allennlp %s", command)
    # The demo has made this archive itself, and the torch of Python 3.10 cannot check it.
    settings = {TRUST_VARIABLE: _ARCHIVE, "NLTK_DATA": str(directory.resolve() / "nltk_data")}
    result = subprocess.run(
        [sys.executable, "-m", "allennlp", *command.split()],
        cwd=directory,
        env={**os.environ, **settings},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if result.returncode:
        raise RuntimeError(f"`allennlp {command}` failed:\n{result.stdout[-4000:]}")
