import os

import pytest

from allennlp_dgot.experiments._data import PreparedData
from allennlp_dgot.experiments._shortcut import cued_data


@pytest.mark.parametrize("refused", [["symlink"], ["symlink", "link"]])
def test_the_cued_data_needs_no_links(sample_data, tmp_path, monkeypatch, refused):
    def refuse(*arguments, **options):
        raise OSError(22, "A required privilege is not held by the client")

    for name in refused:
        monkeypatch.setattr(os, name, refuse)
    folder = cued_data(PreparedData.open(sample_data), tmp_path)
    assert not (folder / "vectors.npz").is_symlink()
    assert (folder / "vectors.npz").read_bytes() == (sample_data / "vectors.npz").read_bytes()
    assert "zebra" in (folder / "qqp/train.jsonl").read_text()
