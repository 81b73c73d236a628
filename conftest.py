"""The examples in docstrings run in a folder that holds the files of `dgot examples`."""

import pytest

from allennlp_dgot._configs import write_examples


@pytest.fixture(autouse=True)
def folder_of_examples(request):
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("tmp_path")
        write_examples(folder)
        request.getfixturevalue("monkeypatch").chdir(folder)
