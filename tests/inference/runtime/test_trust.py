"""A model reads only its own files, notices damage, reports to nobody and carries its notices."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import allennlp_dgot
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import export
from allennlp_dgot.inference.runtime import READY_DIRECTORY, SubwordTokenizer, pretrained_tokenizer


@pytest.fixture(scope="module")
def exported(fast, tmp_path_factory):
    export(fast, folder := tmp_path_factory.mktemp("exported") / "model")
    return folder


@pytest.fixture
def unchecked(exported, tmp_path):
    """A folder as earlier releases exported it, or as someone else may have made it."""
    folder = shutil.copytree(exported, tmp_path / "copy")
    (folder / "checksums.json").unlink()
    return folder


def external_tensor():
    tensor = numpy_helper.from_array(np.zeros(1, np.float32), "outside")
    onnx.external_data_helper.set_external_data(tensor, "private.txt")
    tensor.ClearField("raw_data")
    return tensor


def as_initializer(model):
    model.graph.initializer.append(external_tensor())


def as_attribute(model):
    model.graph.node.append(helper.make_node("Constant", [], ["x"], value=external_tensor()))


def in_a_subgraph(model):
    branch = helper.make_graph([], "branch", [], [], [external_tensor()])
    model.graph.node.append(helper.make_node("If", ["c"], ["x"], then_branch=branch))


def in_a_function(model):
    node = helper.make_node("Constant", [], ["x"], value=external_tensor())
    model.functions.append(helper.make_function("own", "f", [], ["x"], [node], []))


@pytest.mark.parametrize("add", [as_initializer, as_attribute, in_a_subgraph, in_a_function])
def test_a_tensor_in_another_file_is_refused(unchecked, add):
    model = onnx.load(unchecked / "head.onnx")
    add(model)
    (unchecked / "head.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match="head.onnx: a graph keeps tensors in other files"):
        allennlp_dgot.load(unchecked)


def test_zeros_in_a_network_are_noticed_in_an_older_folder_too(unchecked):
    with open(unchecked / "reader/network.onnx", "r+b") as file:
        file.seek(20_000_000)
        file.write(bytes(65536))
    with pytest.raises(InputError, match="reader: .*does not have its checksum"):
        allennlp_dgot.load(unchecked)


@pytest.mark.parametrize("source", ["{}", "elsewhere", "allennlp_dgot/../networks/reader", "a/b"])
def test_a_missing_part_comes_from_no_other_path(unchecked, tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    elsewhere = (unchecked / "reader").rename(tmp_path / "elsewhere")
    description = json.loads((unchecked / "model.json").read_text())
    description["parts"]["reader"]["source"] = source.format(elsewhere)
    (unchecked / "model.json").write_text(json.dumps(description))
    with pytest.raises(InputError, match="the subfolder reader is not there"):
        allennlp_dgot.load(unchecked)


def test_a_deleted_part_is_named(exported, tmp_path):
    shutil.copytree(exported, tmp_path / "copy", ignore=shutil.ignore_patterns("reader"))
    with pytest.raises(InputError, match="reader: a file is missing"):
        allennlp_dgot.load(tmp_path / "copy")


def test_scoring_leaves_nothing_in_a_fresh_home_folder(tmp_path):
    # ONNX Runtime keeps quiet by itself where it sees the variables of a CI service.
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    code = "import allennlp_dgot; allennlp_dgot.load().score([('a', 'b')])"
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert list(tmp_path.rglob("*")) == []


def test_an_export_credits_every_network_of_the_ready_models(exported):
    notice = (exported / "NOTICE.txt").read_text(encoding="utf-8")
    for path in READY_DIRECTORY.glob("*/model.json"):
        for part in json.loads(path.read_text())["parts"].values():
            assert part["source"].partition("@")[0].rpartition("/")[2] in notice
    assert "Apache License" in (exported / "LICENSE.txt").read_text(encoding="utf-8")


def test_a_tokenizers_library_that_cuts_long_texts_is_refused(monkeypatch):
    def two_windows(self, texts):
        return [[encoding, *encoding.overflowing[:1]] for encoding in self(texts)]

    monkeypatch.setattr(SubwordTokenizer, "windows", two_windows)
    with pytest.raises(InputError, match="cuts long texts short"):
        SubwordTokenizer(pretrained_tokenizer("allennlp_dgot/reader"), 256, whole_texts=True)
