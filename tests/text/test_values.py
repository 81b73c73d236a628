"""Equal values get one spelling, and different ones never do."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allennlp_dgot.text.frozen import standard_values

EQUAL = {
    "3 pm": ["15:00", "3PM", "3 p.m", "3:00 pm", "three in the afternoon"],
    "7:45 am": ["07:45", "7.45am", "quarter to eight in the morning"],
    "at 12 pm": ["at noon", "at 12 noon"],
    "March 1, 2027": ["1 March 2027", "Mar. 1st, 2027", "2027-03-01", "the first of March 2027"],
    "June 30, 2028": ["30/06/2028", "6/30/2028", "30.6.2028"],
    "1.5 l": ["1500ml", "1,500 millilitres", "150 cl", "one and a half litres", "1.50 L"],
    "90 minutes": ["1.5 hours", "an hour and a half", "ninety mins"],
    "2 years": ["24 months", "two-year"],
    "$1.5 million": ["1,500,000 dollars", "USD 1500000", "$1.5m"],
    "€40": ["40 €", "forty euros", "€40.00"],
    "205%": ["two hundred and five percent", "205 per cent"],
    "21300": ["twenty-one thousand three hundred", "21,300"],
    "12 eggs": ["a dozen eggs", "twelve eggs"],
    "third": ["3rd"],
}


@pytest.mark.parametrize(("standard", "others"), EQUAL.items())
def test_equal_values_get_one_spelling(standard, others):
    assert {standard_values(f"Is it {each}?") for each in [standard, *others]} == {
        f"Is it {standard}?"
    }


@pytest.mark.parametrize(
    "text",
    [
        "the 5G network of 3M",
        "version 1.10.0 at 10.0.0.1",
        "on 03/04/2021",
        "at 10:30",
        "the log says 15:00:12",
        "you may 2 times",
        "no one knows which one",
        "a 5-gram model",
        "call 0042 or 00100 g",
        "an 18-55mm lens",
        "it takes 1500 ms",
        "1500 mètres",
    ],
)
def test_what_may_be_something_else_stays(text):
    assert standard_values(text) == text


amounts = st.tuples(st.integers(1, 10**6), st.sampled_from([("mg", 1), ("g", 1000), ("kg", 10**6)]))


@settings(derandomize=True, deadline=None)
@given(amounts, amounts)
def test_two_weights_read_alike_only_if_they_are_equal(one, other):
    read = {standard_values(f"{number} {unit}") for number, (unit, _) in (one, other)}
    assert len(read) == len({number * size for number, (_, size) in (one, other)})


PIECES = "1 12 007 1,000 2.5 ٣ sıx FİVE twenty a half and hundred May pm kg $ € % : / - . , İ th"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), min_size=1, max_size=12))
def test_any_text_can_be_read_and_keeps_its_other_words(pieces):
    read = standard_values(f"Start {''.join(pieces)} end")
    assert read.startswith("Start ") and read.endswith(" end")
