"""The names that a released manual shows, and those that archives name, still resolve."""

import json
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

import allennlp_dgot.plugin  # noqa: F401

RELEASED = json.loads(Path(__file__).with_name("released_names.json").read_text())


@pytest.mark.parametrize("package", RELEASED["shown"])
def test_the_names_that_the_manual_shows(package):
    module = import_module(package)
    assert [name for name in RELEASED["shown"][package].split() if not hasattr(module, name)] == []


@pytest.mark.parametrize("base", RELEASED["registered"])
def test_registered_names(base):
    assert set(RELEASED["registered"][base].split()) <= set(resolve_name(base).list_available())
