"""Which differences are harmless, and which language a text is in. The texts are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allennlp_dgot.text import date_readings, foreign_sentences, is_foreign_sentence, wording_of

HARMLESS = [
    ("Where is my parcel?", "  where is  my\u00a0parcel"),
    ("Where is my PIN, please?", "WHERE IS MY PIN PLEASE"),
    ("I really need it", "I REALLY need it!!"),
    ("It’s Café Nord", "it's Cafe\u0301 nord."),
    ("One line\nand another", "One line and another"),
    ("Bring 1500 ml at 15:00 on 1 March 2027", "Bring 1.5 l at 3 PM on 2027-03-01"),
    ("It costs $1,250.00", "It costs 1250 dollars"),
    ("Ida@Example.org", "ida@example.org"),
    ("if(a && b){go(c);}", "if (a && b) { go(c); }"),
    ("请问几点开门，谢谢。", "请问几点开门谢谢"),
]
COUNTED = [
    ("ready", "!ready"),
    ("What is 5", "What is 5!"),
    ("git add", "git add ."),
    ("rm -r /tmp", "rm -r / tmp"),
    ("9 / 3", "9 * 3"),
    ("(1 + 2) * 3", "1 + (2 * 3)"),
    ("-5", "5"),
    ("1.10", "1.1"),
    ("007", "7"),
    ("5%", "5"),
    ("$5", "€5"),
    ("10²", "102"),
    ("20 Mb", "20 MB"),
    ("5 mM", "5 mm"),
    ("5 M", "5 m"),
    ("Ship it to US", "Ship it to us"),
    ("key aXbY", "key AxBy"),
    ("https://a.example/Go", "https://a.example/go"),
    ("x = Total", "x = total"),
    ("f(a, b)", "f(a b)"),
    ("if a:\n    b\n    c", "if a:\n    b\nc"),
    ("Buße", "Busse"),
    ("má", "mà"),
    ("fine :)", "fine :("),
    ("?", "!"),
    ("good 👍", "good 👎"),
]


@pytest.mark.parametrize(("one", "other"), HARMLESS)
def test_harmless_differences(one, other):
    assert wording_of(one).says_the_same(wording_of(other))


@pytest.mark.parametrize(("one", "other"), COUNTED)
def test_all_other_differences_count(one, other):
    assert not wording_of(one).says_the_same(wording_of(other))


@pytest.mark.parametrize(
    ("one", "other", "is_ordinary"),
    [
        ("How do I pay Ann $5?", "how can I pay Ann 5 dollars", True),
        ("It hasn't come", "It has not arrived", True),
        ("Write to Hope", "Write to Faith", False),
        ("write to peter", "write to paul", False),
        ("Bill is late", "Mark is late", False),
        ("Wait 5 nights", "Wait 5 weekends", False),
        ("Send a box", "Send two boxes", False),
        ("From Oslo to Rome", "From Rome to Oslo", False),
        ("Take vitamin A", "Take vitamin", False),
        ("Run make -C build", "Run make -C builds", False),
        ("Treat hyperkalemia", "Treat hypokalemia", False),
        ("x = left", "x = right", False),
    ],
)
def test_which_differences_are_only_ordinary_words(one, other, is_ordinary):
    one, other = wording_of(one), wording_of(other)
    assert one.differs_only_in_ordinary_words(other) == is_ordinary
    assert other.differs_only_in_ordinary_words(one) == is_ordinary


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.text("aA1 .,!?'\n=(字。"))
def test_any_text_is_read_and_outer_spaces_change_nothing(text):
    assert is_foreign_sentence(text) in (True, False)
    assert wording_of(text).says_the_same(wording_of(f"{text} \n"))


def test_sentences_in_other_languages_are_told_from_english_and_from_names():
    foreign = ["Meine Karte ist gesperrt.", "Où est mon colis ?", "我的包裹在哪里", "где мой заказ"]
    others = ["Where is it?", "Museo del Prado", "sandisk 8gb microsdhc card", "svn vs git", "OK"]
    assert all(map(is_foreign_sentence, foreign)) and not any(map(is_foreign_sentence, others))
    found = foreign_sentences([*foreign, "Na gut", "Where is the nearest station?"])
    assert found == [True] * 5 + [False]


@pytest.mark.parametrize(("short", "year"), [("70", "1970"), ("68", "2068"), ("05", "2005")])
def test_a_year_of_two_digits_has_one_century(short, year):
    spellings = f"13-Jan-{short}", f"13/01/{short}", f"January 13, {short}"
    assert {day for cell in spellings for day in date_readings(cell).values()} == {f"{year}-01-13"}
