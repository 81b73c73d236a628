import json
import logging
import shutil
import tarfile

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.models import load_archive
from allennlp.predictors import Predictor

from allennlp_dgot.corpora import prepare, sample_directory
from allennlp_dgot.corpora.vectors import VectorTable, word_key
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import read_pairs


def contents(archive):
    loaded = load_archive(archive).model
    with tarfile.open(archive) as tar:
        files = {
            member.name: tar.extractfile(member).read()
            for member in tar
            if member.isfile() and member.name != "weights.th"
        }
    return {name: value.tolist() for name, value in loaded.state_dict().items()}, files


@pytest.mark.parametrize("name", ["decatt_ot_heldout_C", "bimpm_ot_heldout_C"])
@pytest.mark.slow
def test_the_held_out_corpus_leaves_no_trace(name, train, tmp_path):
    def prepare_and_train(place, changed):
        raw = shutil.copytree(sample_directory(), tmp_path / place / "raw")
        for path in raw.glob(changed):
            header, *rows = path.read_bytes().splitlines(keepends=True)
            # Every row changes, since training reads only the first few.
            marked = [row.replace(b" ", " żźž ".encode(), 1) for row in rows[3:]]
            path.write_bytes(header + b"".join(marked))
        data = tmp_path / place / "data"
        prepare(data, source=raw, sample=True)
        overrides = {"trainer.num_epochs": 1, "dataset_reader.max_instances": 24}
        archive = train(name, tmp_path / place / "run", overrides, data=data)
        return (data / "parade/train.jsonl").read_text(), contents(archive)

    held_out, original = prepare_and_train("original", "nothing")
    changed_held_out, changed = prepare_and_train("changed", "parade/*")
    assert held_out != changed_held_out
    assert changed == original
    # The comparison can fail: a source domain does leave a trace.
    assert prepare_and_train("source", "mrpc/*")[1][0] != original[0]


def test_a_moved_archive_needs_nothing_else(train, sample_data, tmp_path):
    data = shutil.copytree(sample_data, tmp_path / "project/data")
    archive = train("decatt_ot_heldout_C", tmp_path / "project/run", data=data)
    texts = "A stack holds qzx items", "A queue holds things"
    before = Predictor.from_archive(load_archive(archive.parent)).predict(*texts)
    moved = shutil.move(archive, tmp_path / "moved.tar.gz")
    shutil.rmtree(tmp_path / "project")
    assert Predictor.from_archive(load_archive(moved)).predict(*texts) == before


def test_a_word_unseen_in_training_gets_its_pretrained_vector(archive, sample_data):
    loaded = load_archive(archive)
    table = VectorTable.load(sample_data / "vectors.npz")
    seen = " ".join(path.read_text() for path in sample_data.glob("[mq]*/*")).lower()
    seen += " ".join(path.read_text() for path in sample_data.glob("pit2015/*")).lower()
    held_out = {w for p in read_pairs(sample_data / "parade/train.jsonl") for w in p.text1.split()}
    word = min(w for w in held_out if w.lower() not in seen and word_key(w) in table.keys)

    embedded = []
    embedder = loaded.model.backbone._text_field_embedder
    embedder.register_forward_hook(lambda module, inputs, output: embedded.append(output[0]))
    Predictor.from_archive(loaded).predict(word, "qzx qzy")
    expected = torch.tensor(table.vectors[table.find(word_key(word))]).float()
    torch.testing.assert_close(embedded[0][0], 6 * expected / expected.norm())
    assert torch.cosine_similarity(*embedded[1], dim=0) < 0.7


def test_evaluate_takes_raw_files_and_keeps_the_threshold(archive, allennlp, tmp_path):
    threshold = load_archive(archive).model.threshold
    for path in ("mrpc/msr_paraphrase_test.txt", "pit2015/test.data", "parade/PARADE_test.txt"):
        raw = sample_directory() / path
        metrics = allennlp("evaluate", archive, raw, "--predictions-output-file", tmp_path / "out")
        batches = [json.loads(line) for line in (tmp_path / "out").read_text().splitlines()]
        scores = [score for batch in batches for score in batch["score"]]
        right = [(s >= threshold) == p.label for s, p in zip(scores, read_pairs(raw), strict=True)]
        assert metrics["threshold"] == threshold
        assert metrics["accuracy"] == pytest.approx(sum(right) / len(right))


def test_evaluate_shows_its_metrics(archive, allennlp, sample_data, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("allennlp_dgot"), "propagate", True)
    with caplog.at_level(logging.INFO, "allennlp_dgot"):
        metrics = allennlp("evaluate", archive, sample_data / "parade/test.jsonl")
    assert f'"auroc": {metrics["auroc"]}' in caplog.text


def test_training_without_data_names_the_command(train, tmp_path):
    with pytest.raises(InputError, match="data/mrpc/train.jsonl.*dgot prepare"):
        train("decatt_ot_heldout_C", tmp_path / "run", data=tmp_path / "data")


def test_a_newer_archive_is_refused(archive):
    model = load_archive(archive).model
    with pytest.raises(ConfigurationError, match="format 2 needs a newer"):
        model.load_state_dict({**model.state_dict(), "format_version": torch.tensor(2)})
