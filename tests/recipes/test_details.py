"""The pairs that differ in one detail, and the teaching of the reader on them."""

from random import Random

import pytest
import spacy
import torch
from spacy.tokens import Doc

from allennlp_dgot.inputs import Pair
from recipes import _teaching
from recipes._lessons import OUTPUTS, Lesson
from recipes._weighing import without_close_neighbours
from recipes.details import _pairs, written_pairs
from recipes.details._material import families
from recipes.details._syntax import PARSED_CHANGES, PARSED_REWORDINGS
from recipes.details._wording import CHANGES, harmless_twin


def results(edits, text):
    return {edit(text, Random(seed)) for edit in edits for seed in range(40)}


def test_every_frame_is_filled():
    draw = Random(0)
    pairs = [_pairs._disguised(_pairs._framed(n % 2, draw), draw) for n in range(1500)]
    assert not [pair for pair in pairs if {"{", "}", "|"} & set("".join(pair))]
    assert all(len(family) > 1 for family in families())


def test_changes_and_twins_of_a_wording():
    question = "When can I buy 2 tickets?"
    changed = results(CHANGES, question) - {question}
    twins = {harmless_twin(question, Random(seed), seed % 2) for seed in range(300)}
    assert {"Where can I buy 2 tickets?", "When can I sell 2 tickets?"} <= changed
    assert "When can I purchase 2 tickets?" in twins and changed.isdisjoint(twins)


def test_changes_and_twins_of_a_parse():
    sentence = Doc(
        spacy.blank("en").vocab,
        words=["Send", "parcels", "from", "Oslo", "to", "Rome"],
        spaces=[True] * 5 + [False],
        pos=["VERB", "NOUN", "ADP", "PROPN", "ADP", "PROPN"],
        heads=[0, 0, 0, 2, 0, 4],
        deps=["ROOT", "dobj", "prep", "pobj", "prep", "pobj"],
    )
    assert {"Send parcels to Rome", "Send parcels from Rome to Oslo"} <= results(
        PARSED_CHANGES, sentence
    )
    assert results(PARSED_REWORDINGS, sentence) == {
        "Send parcels to Rome from Oslo",
        "From Oslo, send parcels to Rome",
        "To Rome, send parcels from Oslo",
        None,
    }


def test_the_halves_of_the_written_pairs_share_no_text():
    fitted, held_out = ({pair.text1 for pair in written_pairs(half)} for half in (0, 1))
    assert len(held_out) > 70 and fitted.isdisjoint(held_out)


@pytest.fixture
def start(tmp_path):
    from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

    from allennlp_dgot.inference.runtime import pretrained_config, pretrained_tokenizer

    sizes = {"hidden_size": 12, "pooler_hidden_size": 12, "intermediate_size": 8}
    config = pretrained_config("allennlp_dgot/reader_3") | sizes | {"num_hidden_layers": 1}
    torch.manual_seed(0)
    DebertaV2ForSequenceClassification(DebertaV2Config(**config)).save_pretrained(tmp_path)
    (tmp_path / "tokenizer.json").write_text(
        pretrained_tokenizer("allennlp_dgot/reader_3"), "utf-8"
    )
    return tmp_path


def test_the_quick_position_scores_are_those_of_transformers(start):
    from transformers import AutoModelForSequenceClassification

    model = AutoModelForSequenceClassification.from_pretrained(start).eval()
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    ids = torch.randint(5, 1000, (3, 70))
    stock = model(ids).logits
    _teaching._quicken(model)
    assert torch.allclose(model(ids).logits, stock, atol=1e-4)


def test_only_outputs_with_a_target_are_taught_and_a_second_run_resumes(start, monkeypatch):
    lessons = [Lesson(f"Room {n}", f"Hall {n}", None, None, 0.98) for n in range(150)]
    taught = _teaching.taught_reader(start, lessons, start / "checkpoint.pt", 1.5e-4, 48)
    moved = dict(zip(OUTPUTS, taught.classifier.bias.sign().tolist(), strict=True))
    assert moved == {"similarity": 0, "entailment": 0, "sameness": 1}
    monkeypatch.setattr(_teaching, "_losses", None)
    again = _teaching.taught_reader(start, lessons, start / "checkpoint.pt", 1.5e-4, 48)
    assert torch.equal(again.classifier.weight, taught.classifier.weight)


@pytest.mark.parametrize(
    ("other", "domain", "is_kept"),
    [
        ("The child is swimming in a pool.", "neighbours 3", False),
        ("The girl is swimming.", "neighbours 0", False),
        ("A kid goes for a swim.", "neighbours 0", True),
        ("The child is swimming in a pool.", "written 0", True),
    ],
)
def test_the_teachers_label_is_not_used_where_few_words_differ(other, domain, is_kept):
    pair = Pair("1", "The child is swimming.", other, 1, domain)
    assert without_close_neighbours([pair]) == [pair] * is_kept
