"""The terms, on one-hot word vectors, where each value can be worked out by hand."""

import math

import pytest
import torch
from allennlp.common import Params

from allennlp_dgot.corpora._edits import edits_of
from allennlp_dgot.modules.backbones import TokenStates
from allennlp_dgot.modules.backbones.spelling import Spelling
from allennlp_dgot.modules.heads import Head


def value(term, text1, text2, **options):
    settings = {
        "vectors": "static",
        "weights": "uniform",
        "cost_power": 3,
        "solver": {"type": "relaxed", "epsilon": 0.002},
        "terms": {"only": {"type": term, "weight": 2, **options}},
    }
    head = Head.from_params(Params(settings), state_dim=40, word_dim=40)
    vocabulary = list(dict.fromkeys(f"{text1} {text2}".lower().split()))

    def states(text):
        words = text.split()
        vectors = torch.eye(40)[[vocabulary.index(word.lower()) for word in words]][None]
        spelling = Spelling.of([text], [words], torch.device("cpu"))
        mask = torch.ones(1, len(words), dtype=torch.bool)
        unsure = {"judge": torch.zeros(1)}
        return TokenStates(vectors, mask, None, vectors.mean(dim=1), spelling, judgements=unsure)

    forward, backward = (
        head(states(a), states(b)).details["distance"].item() / 2
        for a, b in ((text1, text2), (text2, text1))
    )
    assert forward == pytest.approx(backward, abs=1e-6)
    return forward


@pytest.mark.parametrize(
    ("term", "text1", "text2", "expected"),
    [
        ("transport", "a b c d", "a b c e", (1 / 4) ** (1 / 3)),
        ("cosine", "a b c d", "a b c e", 1 / 4),
        ("length", "a " * 14, "a " * 20, math.log(2)),
        ("length", "a", "b", 0),
        ("numbers", "it costs 5", "it costs 6", 1),
        ("numbers", "it costs 5", "it takes 6", math.exp(-2 / 5)),
        ("numbers", "it costs 1,000.50", "it costs 1000.5", 0),
        ("numbers", "it costs two", "it costs 2", 0),
        ("numbers", "it costs 10", "it costs 100", 1),
        ("numbers", "it costs 5", "it costs 5 6", 0),
        ("names", "they flew to Oslo", "they flew to Lima", 1),
        ("names", "they flew to Oslo", "they flew to oslo", 0),
        ("names", "Cheap Flights Today", "Cheap Tickets Today", 0),
        ("negation", "it is so", "it is not so", 1),
        ("negation", "it isn't", "it never", 0),
        ("word_order", "dogs chase cats", "cats chase dogs", 1),
        ("word_order", "dogs and cats", "cats and dogs", 0),
        ("word_order", "today we go home", "we go home today", 0),
        ("word_order", "a b c d e f g said she", "she said a b c d e f g", 0),
    ],
)
def test_values(term, text1, text2, expected):
    assert value(term, text1, text2) == pytest.approx(expected, abs=1e-4)


def test_edits_change_one_thing():
    edits = edits_of("Last year Maria was flying from Oslo with 3 bags.")
    assert edits["negation"] == "Last year Maria was not flying from Oslo with 3 bags."
    assert edits["word order"] == "Last year Oslo was flying from Maria with 3 bags."
    assert " 3 " not in edits["number"] and "Maria" not in edits["name"]
    assert edits_of("Never mind Oslo and Lima").keys() == {"name"}


@pytest.mark.parametrize(
    ("text1", "text2", "expected"),
    [
        ("order 10001", "order 10002", 1),
        ("tv kdl40w", "tv KDL46W", 1),
        ("at 3", "at 15:00", 0),
        ("order 17 now", "order 17", 0),
        ("from 10 to 20", "from 20 to 10", 0),
    ],
)
def test_digits_count_only_between_words_of_one_shape(text1, text2, expected):
    assert value("digits", text1, text2) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text1", "text2", "expected"),
    [("👍", "👎", 1), ("a b c да", "нет", 0.5), ("да ok", "да", 0), ("café €", "naïve ™", 0)],
)
def test_foreign_words_count_where_each_text_has_its_own(text1, text2, expected):
    assert value("foreign", text1, text2) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text1", "text2", "changed"),
    [
        ("a b c", "c b a", 0),
        ("a b", "a b c d e", 3),
        ("a b c", "a b d", 4),
        ("a b , c", "a a b d", 5),
    ],
)
def test_a_detail_fades_with_the_words_that_are_added_and_replaced(text1, text2, changed):
    expected = 0.5 * math.exp(-((changed / 6) ** 4))
    assert value("detail", text1, text2, judge="judge") == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("words", "factor"), [(3, 1), (7, 1), (28, 1 / 2), (60, (7 / 30) ** 0.5)])
def test_a_detail_counts_less_in_a_long_text(words, factor):
    text = "a " * (words - 1) + "b"
    found = value("detail", text, f"{text} c", judge="judge", length_exponent=0.5)
    assert found == pytest.approx(factor * value("detail", text, f"{text} c", judge="judge"))
