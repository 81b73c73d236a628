"""No row goes without proof, and no lookup answers for another. The rows are model-written."""

import csv
import json
import pickle
import random
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from allennlp_dgot import Index, calibrate, dedupe, load
from allennlp_dgot.duplicates.deleting import selection
from allennlp_dgot.duplicates.scoring.scores import PairScores
from allennlp_dgot.tables import write_table

CASES = Path(__file__).parents[3] / "shared/cases/deleting"
ASKED, REWORDED = "How do I renew my parking permit?", "How can I renew my parking permit?"
PROMPT = (
    "You are a careful assistant who sorts the messages of a shop. Read the message below, think "
    "about what its writer wants, and answer with one word that a program can read. Message: "
)
SENTENCES = [
    "Please move {number} of the boxes to the store that {name} runs, if a {symbol} b still holds",
    PROMPT + "{name} says that {number} {symbol} 2 is wrong.",
    "Reset the password of {name} on host {number} {symbol} now",
]
CHOICES = {
    "number": ["12", "21", "-12", "1.2", "1.20", "012", "twelve hundred", "12%", "$12", "€12"],
    "name": [
        "Daniel",
        "Daniela",
        "mkowal",
        "akowal",
        "a@example.org",
        "Mark",
        "Rose",
        "AbC",
        "aBc",
    ],
    "symbol": ["<", ">", "*", "/", "&&", "||", "★", "☆", "-", "+"],
}


@pytest.fixture(scope="module")
def tiny():
    return load("tiny")


@pytest.fixture(params=["same", "near", "exact", "tiny", "model scores"])
def how(request, fast, tiny):
    if request.param in ("near", "exact"):
        return {"level": request.param}
    scores = "model" if request.param == "model scores" else None
    return {"model": tiny if request.param == "tiny" else fast, "scores": scores}


@pytest.fixture
def sure_of_everything(monkeypatch):
    """Every pair that is compared scores 0.99, and the judge agrees. Only the rule is left."""
    monkeypatch.setattr(PairScores, "graph", with_scores_of(0.99))
    monkeypatch.setattr("allennlp_dgot.duplicates.deleting.judges.Judge.is_sure", lambda *_: True)


def with_scores_of(score):
    stock = PairScores.graph

    def graph(self):
        found = stock(self)
        return replace(found, scores=found.scores.clip(score), is_apart=found.is_apart & False)

    return graph


@pytest.fixture
def gone(tmp_path):
    """The ids of the rows of `new` that go: in one list with `old`, against it, and by an index."""
    folders = count()

    def run(old, new, **options):
        ids = {f"old{n}": row for n, row in enumerate(old)}, dict(enumerate(new))
        found = {
            "list": dedupe(ids[0] | ids[1], **options),
            "against": dedupe(ids[1], against=ids[0], **options),
        }
        if "level" not in options:
            index = tmp_path / str(next(folders))
            dedupe(ids[0], index=index, **options)
            found["index"] = dedupe(ids[1], index=index, **options)
        return {way: [row["id"] for row in own.removed] for way, own in found.items()}

    return run


def in_every_way(found, ids):
    return found == dict.fromkeys(found, ids)


@pytest.mark.parametrize("seed", range(3))
def test_with_one_detail_changed_both_rows_stay(gone, how, sure_of_everything, seed):
    chance = random.Random(seed)
    parts = {slot: chance.choice(own) for slot, own in CHOICES.items()}
    sentence = SENTENCES[seed]
    changed = [
        sentence.format(**parts | {slot: other})
        for slot, own in CHOICES.items()
        for other in own
        if other != parts[slot]
    ]
    original = sentence.format(**parts)
    assert in_every_way(gone([original], [*changed, f" {original} "], **how), [str(len(changed))])


@pytest.mark.parametrize("is_named", [False, True])
def test_with_one_cell_changed_both_rows_stay(gone, how, sure_of_everything, is_named):
    row = {"text": ASKED, "who": "Ida Lund", "time": "2026-03-02 08:05", "sum": "$5", "v": "1.10"}
    changes = {
        "who": ["Ada Lund", "Ida Lunde", "N/A"],
        "time": ["2026-03-02 17:42", "2026-03-02", "2026-04-02 08:05", "2026-03-02 08:05 CST"],
        "sum": ["€5", "5", "5%", "$50", "-$5"],
        "v": ["1.1", "1.100", "01.10"],
    }
    changed = [row | {header: cell} for header, cells in changes.items() for cell in cells]
    found = gone([row], [*changed, row], on=list(row) if is_named else None, **how)
    assert in_every_way(found, [str(len(changed))])


def test_copies_rewordings_and_other_spellings_of_values_go(gone, fast):
    assert in_every_way(gone([ASKED], [ASKED.upper(), REWORDED, ASKED[:-1]], model=fast), [*"012"])
    row = {"payee": "Quay Lettings", "day": "2026-01-31 08:05", "sum": "€1,250.50"}
    other = {"payee": "QUAY LETTINGS.", "day": "31.01.2026 8:05 am", "sum": "1.250,5 EUR"}
    assert in_every_way(gone([row], [other], on=list(row)), ["0"])


@pytest.mark.parametrize(
    "unclear, guess, clear",
    [("03/04/2021", "2021-04-03", "31/01/2021"), ("$1,250", "$1250", "$12.50")],
)
def test_a_value_with_two_readings_goes_only_if_its_column_settles_them(unclear, guess, clear):
    def kept(*values):
        payees = ["Quay Lettings of North Street"] * 2 + ["Hill Farm Dairy"]
        rows = [{"payee": payee, "at": at} for payee, at in zip(payees, values, strict=False)]
        return len(dedupe(rows, on="payee,at").kept)

    assert kept(unclear, guess) == 2
    assert kept(unclear, unclear) == 1
    assert kept(unclear, guess, clear) == 2


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize(
    "one, other, is_copy",
    [
        ("QZXKV", "qzxkv", False),
        ("qzx-kvb", "QZX-KVB", False),
        ("MB", "Mb", False),
        ("Co", "CO", False),
        ("US", "us", False),
        ("m", "M", False),
        ("OSLO", "Oslo", True),
        ("Oslo", "oslo", True),
        ("URGENT", "urgent", True),
        ("No", "no", True),
        ("IDA@EXAMPLE.ORG", "ida@example.org", True),
    ],
)
def test_the_case_of_a_code_counts_in_a_cell_of_its_own(gone, is_named, one, other, is_copy):
    old, new = ({"text": ASKED, "tag": tag} for tag in (one, other))
    found = gone([old], [new], level="exact", on=list(old) if is_named else None)
    assert in_every_way(found, ["0"] * is_copy)


def test_a_list_of_codes_keeps_both_cases(gone, how, sure_of_everything):
    assert in_every_way(gone(["QZXKV"], ["qzxkv", "QZXKV"], **how), ["1"])


def test_a_whole_row_in_capitals_is_a_copy(gone):
    row = {"first": "ivo", "last": "brandvik", "street": "4 kiln lane", "state": "wa"}
    loud = {header: cell.upper() for header, cell in row.items()}
    assert in_every_way(gone([row], [loud], level="exact", on=list(row)), ["0"])


def test_what_two_texts_share_does_not_make_them_the_same(gone, how):
    long = "We will refund the whole order to the card that you paid with last week"
    old = [PROMPT + "Great phone.", PROMPT + long]
    new = [PROMPT + "Awful battery.", PROMPT + long.replace("will", "will rarely")]
    assert in_every_way(gone(old, new, **how), [])


def test_a_word_in_place_of_its_opposite_is_no_rewording(gone, how):
    text = "Book a train {} the coast for me tomorrow morning"
    assert in_every_way(gone([text.format("to")], [text.format("from")], **how), [])


def test_a_rewording_behind_a_prompt_goes(fast):
    assert len(dedupe([PROMPT + ASKED, PROMPT + REWORDED, "Hello there"], fast).removed) == 1


def test_the_fuller_row_stays_and_a_nearly_empty_one_proves_nothing(sure_of_everything):
    full = {"first": "Ivo", "last": "Marsh", "street": "4 Kiln Lane", "phone": "0770 900113"}
    bare = dict.fromkeys(full, "") | {"first": "Ivo"}
    found = dedupe([bare, full | {"phone": ""}, full, bare], on=list(full))
    assert [(row["id"], row["kept_id"]) for row in found.removed] == [("1", "2")]
    assert found.doubts == {"nearly empty": ["0", "3"]}


@pytest.mark.parametrize("by_index", [False, True])
def test_no_row_goes_through_a_chain(fast, monkeypatch, tmp_path, by_index):
    monkeypatch.setattr(PairScores, "graph", with_scores_of(0.99))
    monkeypatch.setattr(
        "allennlp_dgot.duplicates.deleting.deletion.by_meaning",
        lambda pairs, bar: [abs(len(one) - len(other)) == 5 for one, other in pairs],
    )
    texts = {str(n): "It is " + "very " * n + "late" for n in range(3)}
    runs = [{name: text} for name, text in texts.items()] if by_index else [texts]
    index = tmp_path if by_index else None
    removed = [row for run in runs for row in dedupe(run, fast, index=index).removed]
    assert removed and not {row["kept_id"] for row in removed} & {row["id"] for row in removed}


def test_all_columns_count_unless_some_are_named(dgot, caplog):
    caplog.set_level("INFO")
    Path("in.csv").write_text(f",text,label\n0,{ASKED},a\n1,{ASKED},b\n2,{ASKED},\n3,{ASKED},a\n")
    _, out, _ = dgot("dedupe", "in.csv", "--keep", "one")
    assert [json.loads(row)["label"] for row in out.splitlines()] == ["a", "b"]
    assert "the column text, and for deleting also label" in caplog.text
    assert "another value under label: 1" in caplog.text
    assert caplog.text.index("dgot review") < caplog.text.index("--min-score")
    caplog.clear()
    _, out, _ = dgot("dedupe", "in.csv", "--keep", "one", "--column", "text=text")
    assert len(out.splitlines()) == 1 and "  label: 1 (id" in caplog.text


def test_one_message_does_not_speak_for_its_chat():
    chats = [[{"content": "Be brief."}, {"content": asked}] for asked in ("Hi", "Who won?", "Hi")]
    rows = [{"messages": chat, "batch": number} for number, chat in enumerate(chats)]
    found = dedupe(rows, columns={"text": "messages[0].content"}, level="exact")
    assert found.kept == rows[:2]


def test_a_bank_is_compared_in_the_columns_that_it_has(fast):
    rows = [{"text": ASKED, "desk": desk, "label": "x"} for desk in "ab"]
    found = dedupe(rows, fast, against=[{"text": ASKED, "Desk": "b"}])
    assert found.kept == rows[:1] and found.doubts == {"another value under desk": ["0"]}


def test_against_counts_the_rows_at_lower_scores(dgot, caplog):
    caplog.set_level("INFO")
    Path("in.txt").write_text(f"{REWORDED}\nWho won the game?\n")
    Path("bank.txt").write_text(ASKED)
    dgot("dedupe", "in.txt", "--against", "bank.txt")
    assert "at least 0.9: 1; 0.7: 1; 0.5: 1; 0.3: 1; 0.1: 1." in caplog.text


def test_a_yes_deletes_its_own_rows_and_their_copies_but_no_others(fast):
    rows = [{"text": "Blue shirt", "buyer": name} for name in ("Ida", "Ida", "Tom")]
    rows.insert(0, {"text": "Navy top", "buyer": "Eva"})
    yes = {"text1": "Navy top", "text2": "Blue shirt", "label": 1}
    found = dedupe(rows, fast, corrections=[yes])
    assert len(found.kept) == 2 and rows[3] in found.kept
    by_ids = {"text1": "Blue shirt", "text2": "Blue shirt", "id1": "1", "id2": "3", "label": 1}
    assert dedupe(rows, fast, corrections=[by_ids]).kept == rows[:2]


def test_only_the_users_own_min_score_deletes_on_the_score(fast, tmp_path, monkeypatch):
    monkeypatch.setattr(PairScores, "graph", with_scores_of(0.99))
    texts = ["Pay bill 12", "Pay bill 13"]
    labels = [(ASKED, REWORDED, 1), (ASKED, "Who won?", 0)] * 10
    assert len(dedupe(texts, calibration=calibrate(labels, fast)).kept) == 2
    assert len(dedupe(texts, fast, min_score=0.5, index=tmp_path).kept) == 1
    assert len(dedupe(texts, fast, index=tmp_path).kept) == 2
    found = pickle.loads(pickle.dumps(dedupe(texts, fast)))
    assert (len(found.kept), len(found.cut(0.5).kept)) == (2, 1)


def test_a_text_that_is_too_long_for_the_model_goes_for_its_copy_in_the_bank(fast, tmp_path):
    long = "All the rooms are painted. " * 900
    for name, texts in {"a.csv": [long, long + "Not!", ASKED], "b.csv": ["Hello", long]}.items():
        write_table(tmp_path / name, [{"text": text} for text in texts])
    found = dedupe(tmp_path / "a.csv", fast, against=tmp_path / "b.csv")
    assert [row["text"] for row in found.removed] == [long]


def test_many_rows_with_one_text_are_not_compared_in_pairs(monkeypatch):
    asked, stock = [], selection.obstacle
    monkeypatch.setattr(selection, "obstacle", lambda *given: asked.append(1) or stock(*given))
    rows = [{"text": "Blue shirt", "order": number % 1000} for number in range(2000)]
    assert len(dedupe(rows, level="exact").kept) == 1000 and len(asked) < 4000


@pytest.mark.parametrize("min_score", [None, 0.1])
def test_a_lookup_never_answers_for_another(fast, min_score):
    history = "user: I am planning a week in Lisbon in May.\nassistant: A lovely choice.\nuser: "
    pairs = [
        ("Reset the password of user tvarga", "Reset the password of user lvarga"),
        ("Send the report to ida@example.org", "Send the report to ada@example.org"),
        ("Book a room for Daniel", "Book a room for Daniela"),
        ("What is 18 / 6?", "What is 18 * 6?"),
        ("Der Hund hat eine Leine.", "Der Hund hat keine Leine."),
    ]
    pairs += [] if min_score else [(history + "Where should I stay?", history + "Is it safe?")]
    index = Index.build([stored for stored, _ in pairs] + [ASKED], fast)
    assert not any(index.lookup([asked for _, asked in pairs], min_score=min_score))
    hits = index.lookup([stored.rstrip("?.") for stored, _ in pairs] + [REWORDED])
    assert [hit.id for hit in hits] == list(map(str, range(len(pairs) + 1)))


GERMAN = [
    "Ich habe eine Mahnung für meine Wohnung erhalten.",
    "Ich habe keine Mahnung für meine Wohnung erhalten.",
    "ich habe eine Mahnung für meine Wohnugn erhalten",
    "Wie kann ich mein Konto sperren?",
    "Wie kann ich mein Konto entsperren?",
]


@pytest.mark.parametrize("model", ["fast", "tiny"])
def test_an_english_model_groups_other_languages_only_by_spelling(model, caplog):
    found = dedupe([*GERMAN, ASKED, REWORDED], load(f"{model}@{3 if model == 'fast' else 1}"))
    assert [row["group"] for row in found.groups] == [1, 2, 1, 3, 4, 5, 5]
    assert [row["text"] for row in found.removed] == [REWORDED]
    assert caplog.text.count("--model multilingual") == 1


def test_score_stops_on_another_language_unless_the_model_is_named(dgot):
    write_table("in.csv", [{"text1": GERMAN[0], "text2": other} for other in GERMAN])
    status, _, errors = dgot("score", "in.csv", "-o", "out.csv")
    assert status == 1 and "in.csv, line 2" in errors and "--model multilingual" in errors
    assert not Path("out.csv").exists()
    assert dgot("score", "in.csv", "--model", "fast")[0] == 0


def test_shared_sentences_do_not_lift_the_score_of_two_others(fast):
    start = "Thanks for writing to us. We read every message. We are closed on Sundays. "
    pairs = [("My parcel is late.", "I want to close my account."), (ASKED, REWORDED)]
    unrelated, same = fast.score([(start + one, start + other) for one, other in pairs])
    assert unrelated < fast.threshold < same


PEOPLE = "first,last,street,town,born,phone"
ON = {
    "rent.csv": "invoice,payee,reference,amount,date",
    "variants.csv": "sku,title,brand,size,colour,price",
    "orders500.csv": "order_no,customer,address,product,quantity,amount,date",
    "recurring.csv": "date,payee,amount",
    "card.csv": "time,merchant,card_holder,amount",
    "currency.csv": "part,version,value",
    "family.csv": "name,street,town,phone,born",
    "sparse.csv": PEOPLE,
    "strangers.csv": PEOPLE,
}
PLAIN = """orders.csv instruct.jsonl tracker.csv labels.csv prompt.jsonl distinct.jsonl symbols.csv
marks.csv urls.csv emails.csv phones.csv tickets_de.csv scripts.csv chats.jsonl"""


@pytest.mark.skipif(not CASES.exists(), reason="the shared cases are not here")
@pytest.mark.parametrize("name", [*ON, *PLAIN.split()])
def test_no_shared_case_loses_a_row(name, how):
    if how.get("scores") and name in ON:
        how = how | {"candidates": 1}  # The model would read every pair, for half a minute.
    with (CASES / name).open(encoding="utf-8", newline="") as file:
        rows = list(map(json.loads, file) if name.endswith("l") else csv.DictReader(file))
    wanted = [row.pop("want", number) for number, row in enumerate(rows)]
    rows = [row | {"id": number} for number, row in enumerate(rows)]
    removed = dedupe(rows, on=ON.get(name), **how).removed
    assert [r for r in removed if wanted[int(r["id"])] != wanted[int(r["kept_id"])]] == []
