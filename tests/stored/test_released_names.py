"""Every import path and registered name of 0.2.0 still resolves."""

import json
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

import allennlp_dgot.plugin  # noqa: F401

RELEASED = json.loads(Path(__file__).with_name("names_0.2.0.json").read_text())


@pytest.mark.parametrize("path", RELEASED["modules"])
def test_an_import_path(path):
    module = import_module(path)
    assert [name for name in RELEASED["modules"][path].split() if not hasattr(module, name)] == []


@pytest.mark.parametrize("base", RELEASED["registered"])
def test_registered_names(base):
    assert set(RELEASED["registered"][base].split()) <= set(resolve_name(base).list_available())
