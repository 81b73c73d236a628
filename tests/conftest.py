"""Tests call AllenNLP in this process, since each start of it takes many seconds."""

import json
import logging
import os
import sys
from pathlib import Path

import pytest

from allennlp_dgot._configs import config_directory
from allennlp_dgot.commands import main
from allennlp_dgot.corpora import prepare
from allennlp_dgot.inference import _load


@pytest.fixture(scope="session", autouse=True)
def no_nltk_download(tmp_path_factory):
    """allennlp-models downloads NLTK's data on import unless it finds this folder."""
    root = tmp_path_factory.mktemp("nltk")
    (root / "tokenizers/punkt/PY3").mkdir(parents=True)
    os.environ["NLTK_DATA"] = str(root)
    if "nltk" in sys.modules:
        sys.modules["nltk"].data.path.append(str(root))


@pytest.fixture(scope="session")
def sample_data(tmp_path_factory):
    data = tmp_path_factory.mktemp("sample") / "data"
    prepare(data, sample=True)
    return data


@pytest.fixture(scope="session")
def allennlp():
    """Runs the `allennlp` command's own parser and subcommand."""
    from allennlp.commands import ArgumentParserWithDefaults, Subcommand

    import allennlp_dgot.plugin  # noqa: F401

    def run(*arguments, cwd=None):
        parser = ArgumentParserWithDefaults()
        Subcommand.by_name(arguments[0])().add_subparser(parser.add_subparsers())
        parsed = parser.parse_args(map(str, arguments))
        parsed.include_package = ["allennlp_dgot"]
        root = logging.getLogger()
        before = root.handlers[:], root.level, sys.excepthook, Path.cwd()
        try:
            os.chdir(cwd or Path.cwd())
            return parsed.func(parsed)
        finally:
            # `allennlp train` takes these over.
            root.handlers[:], level, sys.excepthook, directory = before
            root.setLevel(level)
            os.chdir(directory)

    return run


@pytest.fixture(scope="session")
def train(allennlp, sample_data):
    """Trains a shipped config for one epoch, and returns its archive."""

    def run(name, out, overrides=None, *flags, data=sample_data):
        config = config_directory() / f"{name}.jsonnet"
        overrides = {"trainer.num_epochs": 1} if overrides is None else overrides
        allennlp("train", config, "-s", out, "-o", json.dumps(overrides), *flags, cwd=data.parent)
        return out / "model.tar.gz"

    return run


@pytest.fixture(scope="session")
def archive(train, tmp_path_factory):
    return train("decatt_ot_heldout_C", tmp_path_factory.mktemp("archive"))


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    from tests.tiny_models import write_tiny_models

    root = tmp_path_factory.mktemp("encoders")
    write_tiny_models(root)
    return root


@pytest.fixture(scope="module")
def tiny_models(tiny_folder):
    """For one test file, every pretrained model's name means a tiny random network."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DGOT_ENCODERS", str(tiny_folder))
        yield tiny_folder


@pytest.fixture(scope="session")
def fast():
    """The real model. Its encoder, of 90 MB, is downloaded once."""
    import allennlp_dgot

    return allennlp_dgot.load("fast")


@pytest.fixture
def dgot(fast, capsys, monkeypatch, tmp_path):
    """Runs a command in `tmp_path`, with `fast` loaded once. Gives status, output and errors."""
    stock = _load._open
    monkeypatch.setattr(_load, "_open", lambda name, d: fast if name == "fast" else stock(name, d))
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run
