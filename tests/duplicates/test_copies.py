"""The levels exact and near, which need no model."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allennlp_dgot import dedupe
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import _load
from allennlp_dgot.tables import write_table

WORDS = Path(__file__).parents[1].joinpath("web/questions.txt").read_text().lower().split()
WORDS = sorted({word for word in WORDS if word.isalpha() and len(word) > 3})
NOTICE = "Please take the tablets with water after your evening meal and store them in a dry place"


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setattr(_load, "_open", lambda *_: pytest.fail("a model was loaded"))


def groups(texts, level="near", **options):
    return [row["group"] for row in dedupe(texts, level=level, **options).groups]


def document(seed, words):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def test_exact_copies_differ_only_in_case_spacing_and_unicode_form():
    texts = [
        "Café ﬁne",
        " CAFE\u0301\u00a0 fi\u200bne",
        "Café ﬁne",
        "Cafe fine",
        "10²",
        "102",
        "N/A",
        "n/a",
    ]
    found = dedupe(texts, level="exact")
    assert [row["group"] for row in found.groups] == [1, 1, 1, 2, 3, 4, 5, 6]
    assert [row["exact_copy"] for row in found.groups[:3]] == [False, False, True]
    assert len(found.kept) == 6


@pytest.mark.parametrize(
    "edited",
    [
        NOTICE.upper() + "!",
        NOTICE.replace("tablets", "tabelts").replace("evening", "evenng"),
        NOTICE.replace("Please ", ""),
        NOTICE.replace("evening meal", "eveningmeal") + " thanks",
        NOTICE.replace("the tablets", "teh tablet"),
    ],
)
def test_small_edits_are_near(edited):
    assert groups([NOTICE, "Where is my parcel?", edited]) == [1, 2, 1]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("take 1.5 mg", "take 15 mg"),
        ("store at -18", "store at 18"),
        ("do take it", "do not take it"),
        ("it is 3 by 4", "it is 4 by 3"),
        ("enable it", "disable it"),
        ("see model KX20", "see model KX21"),
    ],
)
@pytest.mark.parametrize("length", [5, 5000])
def test_a_changed_number_or_negation_is_never_near(one, other, length):
    start, end = document(0, length), document(1, length)
    texts = [f"{start} {middle} {end}" for middle in (one, other, one + ",")]
    assert groups(texts) == [1, 2, 1]


def test_a_replaced_word_parts_short_texts_even_through_a_third():
    texts = [f"{NOTICE} in Austria", f"{NOTICE} in Australia", f"{NOTICE} in"]
    first, second, _ = groups(texts)
    assert first != second
    assert groups([f"{document(0, 100)} {text}" for text in texts]) == [1, 1, 1]


def test_a_large_crowd_of_near_copies_is_one_group():
    chance, words = random.Random(0), NOTICE.split()
    texts = [" ".join([*words[:at], chance.choice(WORDS), *words[at:]]) for at in range(17)]
    assert set(
        groups([NOTICE, *texts, *(f"{NOTICE}{'.' * n}" for n in range(300))][::-1])[:301]
    ) == {1}


@pytest.mark.parametrize("level", ["exact", "near"])
def test_long_documents_are_kept_once_and_found_in_a_bank(tmp_path, level):
    long = document(0, 200_000)
    edited = long.upper() if level == "exact" else long.replace(" ", " the ", 3)
    write_table(
        file := tmp_path / "in.csv", [{"text": t} for t in (long, document(1, 9000), edited)]
    )
    assert len(long) > 1_000_000 and len(dedupe(file, level=level).kept) == 2
    found = dedupe([edited, NOTICE], level=level, against=[NOTICE[:30], long])
    assert [row["duplicate_of"] for row in found.groups] == ["1", None]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    st.lists(st.text("ab 1\u00e9\U0001f600-", min_size=1).filter(str.strip), min_size=1),
    st.randoms(),
)
def test_the_order_of_rows_changes_no_group(texts, chance):
    def partition(texts):
        found = list(zip(texts, groups(texts), strict=True))
        return {frozenset(text for text, own in found if own == group) for _, group in found}

    assert partition(texts) == partition(chance.sample(texts, len(texts)))


@pytest.mark.parametrize("option", [{"model": "fast"}, {"index": "folder"}, {"rereads": 1}])
def test_options_of_a_model_are_refused(option):
    with pytest.raises(InputError, match="model"):
        dedupe([NOTICE], level="near", **option)
