"""What the ready models must tell apart, and what they must not. The pairs are model-written."""

import pytest

import allennlp_dgot
from allennlp_dgot.inference.runtime import Judging

SLOW = pytest.mark.slow
ENGLISH = ["fast", pytest.param("accurate", marks=SLOW)]
ALL = [*ENGLISH, pytest.param("multilingual", marks=SLOW)]


@pytest.fixture(scope="module")
def scorer(request):
    return allennlp_dgot.load(request.param)


def accepted(scorer, pairs):
    return [
        p for p, score in zip(pairs, scorer.score(pairs), strict=True) if score >= scorer.threshold
    ]


@pytest.mark.parametrize("scorer", ENGLISH, indirect=True)
def test_unreadable_texts_are_not_alike_and_point_to_multilingual(scorer, caplog):
    pairs = [
        ("👍", "👎"),
        ("Great job 😀", "Great job 😡"),
        ("今天天气很好", "我想退款"),
        ("ฉันหิวข้าว", "รถไฟมาสาย"),
        ("Где моя посылка?", "Как сменить пароль?"),
        ("ＡＰＰＬＥ", "ＴＲＡＩＮ"),
    ]
    assert accepted(scorer, pairs) == [] and caplog.text.count("multilingual") == 1
    assert scorer.score([("ＡＰＰＬＥ pie", "APPLE pie"), ("👍", "👍")]) == [1, 1]
    assert accepted(scorer, [("Thanks a lot 👍", "Thanks a lot")])


@pytest.mark.parametrize("scorer", ENGLISH, indirect=True)
def test_one_word_can_decide(scorer):
    same = [("The dog chased the cat.", "The cat was chased by the dog.")]
    different = [
        ("Enable dark mode", "Disable dark mode"),
        ("The dog chased the cat.", "The cat chased the dog."),
        ("Order 10001 was shipped", "Order 10002 was shipped"),
    ]
    assert accepted(scorer, same + different) == same


@pytest.mark.parametrize("scorer", ENGLISH, indirect=True)
def test_one_time_may_be_written_in_two_ways(scorer):
    assert accepted(scorer, [("The call is at 3 pm.", "The call is at 15:00.")])


@pytest.mark.parametrize("scorer", ENGLISH, indirect=True)
@pytest.mark.parametrize(
    ("text", "same", "different"),
    [
        (
            "Can I park here?",
            "Hello, could you tell me if I can park here? Thanks!",
            "Can I park here overnight?",
        ),
        ("Why did the band split?", "Why did the band split up?", "When did the band split?"),
        ("Convert miles to yards.", "Convert miles into yards.", "Convert yards to miles."),
        ("Dinner is at 8 pm.", "Dinner is at 20:00.", "Dinner is at 18:00."),
        ("Flour, 1.5 kg", "Flour, 1500 g", "Flour, 150 g"),
    ],
)
def test_one_detail_counts_and_a_harmless_twin_does_not(scorer, text, same, different):
    twin, changed = scorer.score([(text, same), (text, different)])
    assert twin >= scorer.threshold > changed


@SLOW
def test_multilingual_reads_within_and_across_languages():
    scorer = allennlp_dgot.load("multilingual")
    same = [
        ("Where is my parcel?", "Wo ist mein Paket?"),
        ("我想退款", "I want a refund"),
        ("¿Cómo cambio mi contraseña?", "¿Cómo puedo cambiar la contraseña?"),
    ]
    different = [("今天天气很好", "我想退款"), ("Bestellung 10001", "Bestellung 10002")]
    assert accepted(scorer, same + different) == same
    assert scorer.score((b, a) for a, b in same) == pytest.approx(scorer.score(same), abs=1e-5)
    assert len(scorer.predict(different)[0]["tokens1"]) > 1


def test_a_long_list_has_only_its_closest_pairs_reread(fast, monkeypatch):
    read, stock = [], Judging.__call__
    monkeypatch.setattr(Judging, "__call__", lambda *given: read.extend(given[3]) or stock(*given))
    texts = [f"Order {number} was shipped" for number in range(10001, 10039)]
    texts += ["Enable dark mode", "Disable dark mode", "Enable the dark mode"]
    found = allennlp_dgot.dedupe(texts, fast, rereads=0.5)
    assert len({row["group"] for row in found.groups}) == 40
    assert ("Enable dark mode", "Enable the dark mode") in read and len(read) <= 21


def test_a_text_that_is_cut_short_is_warned_of(caplog):
    allennlp_dgot.load("fast@1").score([("word " * 300, "word")])
    assert "only their first 256 subwords count" in caplog.text


@pytest.mark.parametrize("scorer", ALL, indirect=True)
def test_signs_units_and_dates_decide(scorer):
    same = [("Take 5 g daily", "Take 5 grams daily"), ("COVID-19 tests", "COVID 19 tests")]
    different = [
        ("-50", "50"),
        ("The balance is -$50", "The balance is $50"),
        ("Show rows where x > 5", "Show rows where x < 5"),
        ("Due on 03/04", "Due on 04/03"),
        ("Take 5mg daily with food", "Take 5 g daily with food"),
        ("It costs $5", "It costs €5"),
    ]
    assert accepted(scorer, same + different) == same


@pytest.mark.parametrize("scorer", ENGLISH, indirect=True)
def test_the_whole_of_a_long_text_counts(scorer, caplog):
    start = " ".join(f"On day {day} the customer wrote about the delivery." for day in range(60))
    same = [(f"{start} How do I pay?", f"{start} How can I pay?")]
    different = [
        (f"{start} The request was approved.", f"{start} The request was denied."),
        (f"{start} It is safe. {start}", f"{start} It is not safe. {start}"),
    ]
    assert accepted(scorer, same + different) == same and not caplog.text
    [prediction] = scorer.predict(different[:1])
    assert prediction["tokens1"][-1] == "approved" and not prediction["truncated"]
    assert scorer.score((b, a) for a, b in same) == pytest.approx(scorer.score(same), abs=1e-5)
