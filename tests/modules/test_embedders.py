import numpy as np
import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Token

from allennlp_dgot.corpora.vectors import VectorTable
from allennlp_dgot.dataset_readers import WordKeyIndexer
from allennlp_dgot.errors import InputError
from allennlp_dgot.modules.embedders import WordVectorEmbedder

WORDS = {"us": 0, "US": 1, "cat": 2, "Paris": 3}


@pytest.fixture
def table(tmp_path):
    VectorTable.from_words("toy", WORDS, 2 * np.eye(4, 64)).save(tmp_path / "table.npz")
    return str(tmp_path / "table.npz")


def embed(embedder, text, lowercase=False, padding=0):
    indexer = WordKeyIndexer(lowercase)
    indices = indexer.tokens_to_indices([Token(word) for word in text.split()], None)
    lengths = dict.fromkeys(indices, len(text.split()) + padding)
    return embedder(**indexer.as_padded_tensor_dict(indices, lengths))


@pytest.mark.parametrize(("lowercase", "rows"), [(False, [0, 1, 2, 3]), (True, [0, 0, 2, 3])])
def test_a_word_falls_back_on_its_other_spelling(table, lowercase, rows):
    vectors = embed(WordVectorEmbedder(table), "us US CAT Paris", lowercase)
    assert torch.equal(vectors, 2 * torch.eye(4, 64)[rows])


def test_unknown_words_differ_and_padding_is_zero(table):
    first, second, again, padding = embed(WordVectorEmbedder(table), "qzx qzy qzx", padding=1)
    assert abs(torch.cosine_similarity(first, second, dim=0)) < 0.4
    assert torch.equal(first, again)
    assert torch.equal(first, embed(WordVectorEmbedder(table), "qzx")[0])
    assert first.norm() == pytest.approx(2)
    assert not padding.any()


def test_length_and_width(table):
    vectors = embed(WordVectorEmbedder(table, length=6, embedding_dim=70), "cat qzx")
    assert vectors.shape == (2, 70)
    assert vectors[:, :64].norm(dim=1).tolist() == pytest.approx([6, 6])
    with pytest.raises(ConfigurationError, match="set word_dim in the config to 64"):
        WordVectorEmbedder(table, embedding_dim=50)


def test_the_table_is_stored_once_outside_the_weights(table, tmp_path):
    run = str(tmp_path / "run")
    assert WordVectorEmbedder(table, serialization_dir=run).state_dict() == {}
    VectorTable.from_words("other", WORDS, np.ones((4, 64))).save(table)
    assert embed(WordVectorEmbedder(serialization_dir=run), "us")[0, :2].tolist() == [2, 0]
    with pytest.raises(InputError, match="differs from the vectors that this run began with"):
        WordVectorEmbedder(table, serialization_dir=run)


def test_missing_vectors_say_what_to_do(tmp_path):
    with pytest.raises(InputError, match="dgot prepare"):
        WordVectorEmbedder(str(tmp_path / "vectors.npz"))
    with pytest.raises(ConfigurationError, match="include_in_archive"):
        WordVectorEmbedder(serialization_dir=str(tmp_path))
