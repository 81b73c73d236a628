"""A table of subwords that several networks share."""

import numpy as np
import pytest

from allennlp_dgot.inference.runtime import share_table
from allennlp_dgot.inference.runtime._graph import Graph
from allennlp_dgot.inference.runtime._shared_table import graph_with_table

TABLE = np.random.default_rng(0).normal(size=(50, 8)).astype(np.float32)


def network(folder, table, additions):
    graph = Graph(int8=True)
    states = graph.look_up(table, "ids")
    for _ in range(additions):
        states = graph("Add", states, 1.0)
    folder.mkdir()
    (folder / "network.onnx").write_bytes(graph.serialized({"ids": ["texts", "subwords"]}, states))
    return folder / "network.onnx"


def test_a_cut_graph_comes_back_byte_for_byte(tmp_path):
    source, cut = network(tmp_path / "source", TABLE, 1), network(tmp_path / "cut", TABLE, 3)
    whole = cut.read_bytes()
    share_table(cut, source)
    assert sum(file.stat().st_size for file in cut.parent.iterdir()) < len(whole)
    assert graph_with_table(cut.parent) == whole


def test_a_graph_with_another_table_is_left_whole(tmp_path):
    source, other = network(tmp_path / "source", TABLE, 1), network(tmp_path / "other", -TABLE, 1)
    with pytest.raises(ValueError, match="does not hold the table"):
        share_table(other, source)
    assert list(other.parent.iterdir()) == [other]
