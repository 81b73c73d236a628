import json
from collections import Counter

import pytest
from allennlp.data import DatasetReader, Vocabulary
from allennlp.data.data_loaders import MultiProcessDataLoader

from allennlp_dgot.corpora import sample_directory
from allennlp_dgot.dataset_readers import (
    MultiDomainReader,
    PairBucketSampler,
    SentencePairsReader,
    WordTokenizer,
    word_tokenizer,
)
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import read_pairs

RAW = {
    "mrpc": "mrpc/msr_paraphrase_train.txt",
    "pit2015": "pit2015/dev.data",
    "qqp": "qqp/quora_duplicate_questions.tsv",
    "parade": "parade/PARADE_train.txt",
}


def words(text):
    return [token.text for token in WordTokenizer().tokenize(text)]


def domains(instances):
    return Counter(instance["metadata"]["domain"] for instance in instances)


@pytest.mark.parametrize("name", RAW)
def test_a_corpus_reader_takes_its_own_files_only(name, sample_data):
    reader = DatasetReader.by_name(name)()
    for path in (sample_directory() / RAW[name], sample_data / name / "train.jsonl"):
        instances = list(reader.read(path))
        assert [i["label"].label for i in instances] == [pair.label for pair in read_pairs(path)]
        assert set(domains(instances)) == {name}
    with pytest.raises(InputError):
        list(reader.read(sample_directory() / RAW["qqp" if name == "mrpc" else "mrpc"]))


def test_a_users_table(tmp_path):
    (tmp_path / "mine.csv").write_text("new,old,same\nIt's NaN,null,yes\n")
    columns = {"text1": "new", "text2": "old", "label": "same"}
    (instance,) = SentencePairsReader(columns=columns, domain="bugs").read(tmp_path / "mine.csv")
    assert instance["metadata"]["premise_tokens"] == ["It", "'s", "NaN"]
    assert (instance["label"].label, instance["metadata"]["domain"]) == (1, "bugs")


def test_label_indices_do_not_follow_frequency():
    instances = [SentencePairsReader().text_to_instance("a", "b", "1") for _ in range(3)]
    for instance in instances:
        SentencePairsReader().apply_token_indexers(instance)
    vocab = Vocabulary.from_instances(instances)
    assert vocab.get_token_to_index_vocabulary("labels") == {"0": 0, "1": 1}
    assert instances[0]["label"].as_tensor({}) == 1


def test_a_long_text_is_cut_and_flagged():
    reader = SentencePairsReader(max_tokens=3)
    assert not reader.text_to_instance("a b c", "a")["metadata"]["truncated"]
    instance = reader.text_to_instance("a", "a b c d")
    assert instance["metadata"]["truncated"]
    assert len(instance["hypothesis"]) == 3


def test_several_domains(sample_data):
    paths = [sample_data / name / "test.jsonl" for name in ("qqp", "mrpc")]
    sizes = {path.parent.name: len(list(read_pairs(path))) for path in paths}
    assert domains(MultiDomainReader().read(paths)) == sizes
    assert domains(MultiDomainReader().read(paths[0])) == {"qqp": sizes["qqp"]}
    assert domains(MultiDomainReader(max_instances=4).read(paths)) == {"qqp": 2, "mrpc": 2}
    named = MultiDomainReader().read({"news": sample_directory() / RAW["mrpc"]})
    assert set(domains(named)) == {"news"}


def test_loader_workers_read_each_pair_once(sample_data):
    paths = [sample_data / name / "test.jsonl" for name in ("qqp", "mrpc")]
    loader = MultiProcessDataLoader(MultiDomainReader(), paths, batch_size=4, num_workers=2)
    loader.index_with(Vocabulary.from_instances(loader.iter_instances()))
    seen = sorted(pair["id"] for batch in loader for pair in batch["metadata"])
    assert seen == sorted(pair.id for path in paths for pair in read_pairs(path))


def test_the_sampler_groups_by_the_longer_text():
    reader = SentencePairsReader()
    texts = [("a", "a " * 30), ("a", "a"), ("a " * 30, "a"), ("a a", "a"), ("a " * 90, "a")]
    instances = [reader.text_to_instance(*pair) for pair in texts]
    sampler = PairBucketSampler(batch_size=2)
    assert sorted(map(sorted, sampler.get_batch_indices(instances))) == [[0, 2], [1, 3], [4]]
    assert sampler.get_num_batches(instances) == 3


def test_words():
    assert words(" Don't\tstop,\r\n cafe\u0301! ") == ["Do", "n't", "stop", ",", "café", "!"]
    assert "".join(words("!?" * 10_000)) == "!?" * 10_000


def test_the_tokenizer_forgets(monkeypatch):
    start = len(word_tokenizer._english().vocab.strings)
    monkeypatch.setattr(word_tokenizer, "_MAX_REMEMBERED_STRINGS", start + 100)
    assert len(words(" ".join(f"word{number}" for number in range(150)))) == 150
    assert len(word_tokenizer._english().vocab.strings) <= start + 101


def layer(input_dim, output_dim):
    return {
        "input_dim": input_dim,
        "num_layers": 1,
        "hidden_dims": output_dim,
        "activations": "linear",
    }


def lstm(input_size):
    return {"type": "lstm", "input_size": input_size, "hidden_size": 2, "bidirectional": True}


STOCK = {
    "decomposable_attention": {
        "attend_feedforward": layer(4, 4),
        "matrix_attention": "dot_product",
        "compare_feedforward": layer(8, 4),
        "aggregate_feedforward": layer(8, 2),
    },
    "esim": {
        "encoder": lstm(4),
        "matrix_attention": "dot_product",
        "projection_feedforward": layer(16, 4),
        "inference_encoder": lstm(4),
        "output_feedforward": layer(16, 4),
        "output_logit": layer(4, 2),
    },
    "bimpm": {
        **{
            f"matcher_{side}{n}": {"hidden_dim": 2, "num_perspectives": 1, "with_full_match": False}
            for side in ("forward", "backward")
            for n in "12"
        },
        "matcher_word": {"hidden_dim": 4, "num_perspectives": 1, "with_full_match": False},
        "encoder1": lstm(4),
        "encoder2": lstm(4),
        "aggregator": lstm(40),
        "classifier_feedforward": layer(8, 2),
    },
}


@pytest.mark.parametrize("name", STOCK)
def test_stock_classifiers_train_on_these_readers(name, sample_data, allennlp, tmp_path):
    import allennlp_models.pair_classification  # noqa: F401

    embedder = {"token_embedders": {"tokens": {"type": "embedding", "embedding_dim": 4}}}
    config = {
        "dataset_reader": {"type": "qqp"},
        "train_data_path": str(sample_data / "qqp/train.jsonl"),
        "model": {"type": name, "text_field_embedder": embedder, **STOCK[name]},
        "data_loader": {"batch_size": 16},
        "trainer": {"optimizer": {"type": "adam", "lr": 0.03}, "num_epochs": 3},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    allennlp("train", tmp_path / "config.json", "-s", tmp_path / "run")
    first, last = (
        json.loads((tmp_path / f"run/metrics_epoch_{epoch}.json").read_text()) for epoch in (0, 2)
    )
    assert last["training_loss"] < first["training_loss"]
