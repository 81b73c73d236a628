"""Every import path and registered name of each release still resolves."""

import json
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

import allennlp_dgot.plugin  # noqa: F401

RELEASES = [json.loads(path.read_text()) for path in sorted(Path(__file__).parent.glob("names_*"))]
MODULES = [each for release in RELEASES for each in release["modules"].items()]
REGISTERED = [each for release in RELEASES for each in release["registered"].items()]


@pytest.mark.parametrize(("path", "names"), MODULES, ids=[path for path, _ in MODULES])
def test_an_import_path(path, names):
    module = import_module(path)
    assert [name for name in names.split() if not hasattr(module, name)] == []


@pytest.mark.parametrize(("base", "names"), REGISTERED, ids=[base for base, _ in REGISTERED])
def test_registered_names(base, names):
    assert set(names.split()) <= set(resolve_name(base).list_available())
