from itertools import chain
from random import Random

import numpy as np
import pytest

from allennlp_dgot.inference.runtime import SubwordTokenizer, Words, pretrained_tokenizer
from allennlp_dgot.inference.runtime._passages import differences
from allennlp_dgot.inference.runtime._sentences import sentence_groups
from allennlp_dgot.text.frozen import spelling_keys


@pytest.fixture(scope="module")
def tokenizer():
    return SubwordTokenizer(pretrained_tokenizer("allennlp_dgot/reader"), 256, whole_texts=True)


def words(count, seed=0):
    draw = Random(seed)
    return ["".join(draw.choices("abcdefghij", k=4)) for _ in range(count)]


@pytest.mark.parametrize("count", [3, 300, 700, 4000])
def test_every_subword_belongs_to_one_word(tokenizer, count):
    text = " ".join(words(count))
    [encoding], [states] = tokenizer.read([text], lambda each: [np.ones((len(e), 1)) for e in each])
    read = Words.of(text, encoding)
    own = sum(len(window) - 2 for window in tokenizer.windows([text])[0])
    assert read.summed(states).sum() == own and not read.truncated
    assert read.words[:512] == words(count)[:512] and len(read.words) <= 2500
    assert count > 2500 or set(read.words) == set(words(count))


@pytest.mark.parametrize("seed", range(5))
def test_each_difference_is_in_a_passage_that_fits(tokenizer, seed):
    one = words(1000, seed)
    other = [*one[:400], *words(200, seed + 9), *one[450:]]
    other[seed], other[-1 - seed] = "start", "finish"
    places = differences((" ".join(one), " ".join(other)), tokenizer)
    assert len(places) == 3 and "start" in places[0][0][1] and "finish" in places[2][0][1]
    assert "".join(other[400:600]) in "".join(text for _, text in places[1]).replace(" ", "")
    assert not any(each.overflowing for each in tokenizer(*zip(*chain(*places), strict=True)))


@pytest.mark.parametrize(
    "one, other, conflict",
    [
        ("at -5 °C", "at 5 °C", True),
        ("at 5 °C", "at 5 °F", True),
        ("x ≥ 5", "x >= 5", False),
        ("pages 10-50", "pages 10 to 50", False),
        ("2024-03-04", "04/03/2024", False),
        ("2024-03-04", "2024/04/03", True),
        ("2 hours", "2 hrs", False),
        ("a -> b", "a <- b", False),
    ],
)
def test_signs_conflict_only_over_one_subject(one, other, conflict):
    one, other = (dict(spelling_keys(text, ["word"] * 9).signs) for text in (one, other))
    assert any(other.get(subject, sign) != sign for subject, sign in one.items()) == conflict


SHARED = [f"Room {name} has a view of the old harbour and its boats." for name in "abcdefgh"]
SHARED[0] = "Dr. Ito runs the house."


@pytest.mark.parametrize(
    ("first", "second", "groups"),
    [
        (["It rains."], ["Tax is due."], [("It rains.", "Tax is due.")]),
        (
            ["The lift is broken.", "Pets are welcome."],
            ["We welcome pets.", "The lift is out of order."],
            [
                ("The lift is broken.", "The lift is out of order."),
                ("Pets are welcome.", "We welcome pets."),
            ],
        ),
        (
            ["Tea is free and coffee is cheap."],
            ["Tea is free.", "Coffee is cheap."],
            [("Tea is free and coffee is cheap.", "Tea is free. Coffee is cheap.")],
        ),
        ([], ["Ito is away."], [(SHARED[0], f"{SHARED[0]} Ito is away.")]),
    ],
    ids=["replaced", "reordered", "split", "added"],
)
def test_the_sentences_that_differ_are_paired(first, second, groups):
    pair = " ".join(SHARED[:3] + first + SHARED[3:]), " ".join(SHARED + second)
    assert sorted(sentence_groups(pair)) == sorted(groups)
