import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allennlp_dgot.text import Relation, is_placeholder, kind_of, relation, words_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ångström café", "ANGSTROM CAFE"),
        ("Straße", "strasse"),
        ("0,75 L", "750ml"),
        ("1,200 g", "1.2kg"),
        ("2½ inches", '2 1/2"'),
        (".5 mg", "500 mcg"),
        ("Part IV", "part four"),
        ("the 3rd", "the third"),
        ("AB-120/x", "ab120x"),
        ("R&D", "r and d"),
        ("can't", "cannot"),
        ("−7", "-7"),
        ("U.S.A.", "USA"),
        ("１２３", "123"),
    ],
)
def test_spellings_of_one_thing_have_the_same_words(one, other):
    assert words_of(one) == words_of(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("2.5 kg", "25 kg"),
        ("1/4 cup", "14 cup"),
        ("at -3", "at 3"),
        ("5 mg", "5 g"),
        ("Python 3.10", "Python 3.1"),
        ("v1.2", "v12"),
        ("C++", "C"),
        ("x < 3", "x > 3"),
        ("group O-", "group O+"),
        ("$5", "€5"),
        ("की", "का"),
        ("10:30", "1030"),
    ],
)
def test_decimals_signs_and_units_are_kept(one, other):
    assert words_of(one) != words_of(other)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("schroeder", "schroder", Relation.VARIANT),
        ("bill", "william", Relation.VARIANT),
        ("n", "north", Relation.VARIANT),
        ("dept", "department", Relation.ABBREVIATION),
        ("recieve", "receive", Relation.SLIP),
        ("j", "john", Relation.INITIAL),
        ("enable", "disable", Relation.OPPOSITE),
        ("aa", "aaa", Relation.OPPOSITE),
        ("north", "south", Relation.OPPOSITE),
        ("150", "1500", Relation.NONE),
    ],
)
def test_how_two_words_relate(one, other, expected):
    assert relation(one, other) == relation(other, one) == expected


def test_placeholders():
    assert all(map(is_placeholder, ["N/A", "#N/A", "NULL", "(none)", "---", "?", "n.a.", "#REF!"]))
    assert not any(map(is_placeholder, ["Nan Goldin", "0", "None shall pass", "Name", "Value"]))


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text(min_size=1) | st.text("0123456789.,:/-' \"kgm½٣²", min_size=1))
def test_every_text_has_words_of_some_kind(text):
    words = words_of(text)
    assert words and all(word and kind_of(word) for word in words)
