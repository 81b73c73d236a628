import datetime
import json
import pickle
import random
from itertools import combinations
from pathlib import Path

import openpyxl
import pytest

import allennlp_dgot
from allennlp_dgot import dedupe
from allennlp_dgot.errors import InputError

TEXTS = [
    "How do I reset my password?",
    "Where is the nearest station?",
    "How can I reset my password?",
    "What does a ticket cost?",
    "How do I  reset my password?",
    "Where's the closest station?",
]
GROUPS = [1, 2, 1, 3, 1, 2]
REQUESTS = [
    f"{opening} {request}{end}"
    for request in ("cancel my order", "change my delivery address", "get an invoice")
    for opening in ("How do I", "I want to", "Please help me", "Can I", "I need to", "Let me")
    for end in ("", " today", ", thanks")
]


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def numbers(found):
    return [row["group"] for row in found.groups]


def partition(found):
    return {frozenset(r["text"] for r in found.groups if r["group"] == g) for g in numbers(found)}


def answers(*triples):
    return [{"text1": TEXTS[a], "text2": TEXTS[b], "label": label} for a, b, label in triples]


@pytest.fixture(scope="module")
def found(fast):
    return dedupe(TEXTS, fast)


def test_groups_pairs_and_summary(dgot):
    Path("in.txt").write_text("\n".join([*TEXTS, "x" * 20001]))
    status, out, _ = dgot("dedupe", "in.txt", "--pairs", "pairs.jsonl", "--summary", "s.jsonl")
    *rows, bad = records(out)
    assert status == 0 and [row["group"] for row in rows] == GROUPS and bad["line"] == 7
    fields = {"group": 1, "group_size": 3, "representative": "1", "exact_copy": True}
    assert rows[4] == {"id": "5", "text": TEXTS[4], **fields}
    pairs = records(Path("pairs.jsonl").read_text())
    assert sorted("".join(sorted(p["id1"] + p["id2"])) for p in pairs) == ["13", "15", "26", "35"]
    assert pairs[0]["score"] == 1 and pairs == sorted(pairs, key=lambda pair: -pair["score"])
    summary = records(Path("s.jsonl").read_text())
    assert [row["count"] for row in summary] == [3, 2, 1] and TEXTS[2] in summary[0]["examples"]


def test_a_pairs_file_can_be_explained_and_once_filled_in_is_obeyed(dgot):
    Path("in.txt").write_text("\n".join(TEXTS))
    dgot("dedupe", "in.txt", "--pairs", "pairs.csv")
    assert dgot("explain", "pairs.csv")[0] == 0
    lines = Path("pairs.csv").read_text().splitlines()
    assert lines[0] == "id1,id2,score,text1,text2,label"
    Path("pairs.csv").write_text("\n".join(line + "0" * ("station" in line) for line in lines))
    rows = records(dgot("dedupe", "in.txt", "--corrections", "pairs.csv")[1])
    assert [row["group"] for row in rows] == [1, 2, 1, 3, 1, 4]


def test_keep_one_leaves_the_users_headers_and_cell_types(dgot):
    book, day = openpyxl.Workbook(), datetime.datetime(2024, 3, 1)
    table = [("Amount", "Message", "id", "Day"), *((2.5, t, n, day) for n, t in enumerate(TEXTS))]
    for row in table:
        book.active.append(row)
    book.save("in.xlsx")
    assert dgot("dedupe", "in.xlsx", "--keep", "one", "--min-score", 0.5, "-o", "out.xlsx")[0] == 0
    assert list(openpyxl.load_workbook("out.xlsx").active.values) == [
        table[i] for i in (0, 1, 2, 4)
    ]


def test_a_bad_row_keeps_its_other_columns(dgot):
    Path("in.csv").write_text(f"id,question,owner\n007,,desk 1\n008,{TEXTS[0]},desk 2\n")
    bad, good = records(dgot("dedupe", "in.csv")[1])
    assert (bad["id"], bad["owner"], bad["line"], good["owner"]) == ("007", "desk 1", 2, "desk 2")
    assert len(records(dgot("dedupe", "in.csv", "--keep", "one")[1])) == 2


def test_new_texts_against_a_bank(dgot):
    Path("bank.csv").write_text(f"id,question\n007,{TEXTS[0]}\n008,{TEXTS[1]}\n009,{TEXTS[5]}\n")
    Path("new.json").write_text(json.dumps([TEXTS[3], TEXTS[2], TEXTS[4]]))
    rows = records(dgot("dedupe", "new.json", "--against", "bank.csv", "--pairs", "p.csv")[1])
    assert [(r["duplicate_of"], r["group"]) for r in rows] == [(None, 1), ("007", 2), ("007", 2)]
    assert rows[2]["score"] == 1 and rows[2]["exact_copy"]
    assert [line[:5] for line in Path("p.csv").read_text().splitlines()[1:]] == ["3,007", "2,007"]


def test_an_exact_copy_comes_first_among_many_near_ones(fast):
    bank = [TEXTS[1]]
    bank += [TEXTS[0][:n].upper() + TEXTS[0][n:] for n in range(2, 25)] + [TEXTS[0]]
    [row] = dedupe([TEXTS[0]], fast, against=bank, candidates=2).groups
    assert (row["duplicate_of"], row["score"]) == (str(len(bank) - 1), 1)


def test_a_result_pickles_and_is_cut_again(found):
    again = pickle.loads(pickle.dumps(found))
    assert again.groups == found.groups and again.pairs == found.pairs
    assert numbers(again.cut(1)) == [1, 2, 3, 4, 1, 5] and set(numbers(again.cut(0))) == {1}
    assert numbers(again) == GROUPS
    with pytest.raises(InputError, match="between 0 and 1"):
        found.cut(2)


def test_answers_are_obeyed(found):
    given = answers((0, 2, 0), (1, 3, 1), (0, 1, ""))
    assert numbers(found.cut(corrections=given))[:5] == [1, 2, 3, 2, 1]
    copies = [{**answers((0, 4, 0))[0], "id1": "0", "id2": "4"}]
    assert numbers(found.cut(corrections=copies)) == [1, 2, 1, 3, 4, 2]


@pytest.mark.parametrize("given", [[(0, 1, 1), (1, 0, 0)], [(0, 1, 1), (1, 3, 1), (3, 4, 0)]])
def test_contradictions_are_named_and_none_wins(found, given, caplog):
    again = found.cut(corrections=answers(*given, (1, 5, 0)))
    assert [[a.line for a in each] for each in again.contradictions] == [
        list(range(1, len(given) + 1))
    ]
    assert "contradict" in caplog.text and numbers(again) == [1, 2, 1, 3, 1, 4]


def test_frames_keep_their_index_and_kind(fast):
    import pandas
    import polars

    frame = pandas.DataFrame({"question": TEXTS, "n": range(6)}, index=range(10, 70, 10))
    found = dedupe(frame, fast, min_score=0.5)
    assert found.to_frame()["group"].to_dict() == dict(zip(frame.index, GROUPS, strict=True))
    assert found.kept.equals(frame.loc[[10, 20, 40]])
    assert list(dedupe(frame["question"], fast, min_score=0.5).kept.index) == [10, 20, 40]
    found = dedupe(polars.DataFrame({"question": TEXTS, "n": range(6)}), fast, min_score=0.5)
    assert found.kept["n"].to_list() == [0, 1, 3] and found.to_frame()["group"].to_list() == GROUPS


@pytest.mark.parametrize("level", ["same", "topic"])
def test_the_order_of_a_dense_list_changes_nothing(fast, level):
    options = {"level": level, "candidates": 5} | ({"rereads": 1} if level == "same" else {})
    lists = REQUESTS, random.Random(0).sample(REQUESTS, len(REQUESTS))
    one, other = (partition(dedupe(texts, fast, **options)) for texts in lists)
    assert one == other and len(one) < len(REQUESTS) / 2
    if level == "topic":
        assert one == {frozenset(REQUESTS[start : start + 18]) for start in (0, 18, 36)}


def test_texts_outside_the_sample_follow_its_topics(fast, monkeypatch):
    monkeypatch.setattr("allennlp_dgot.duplicates.scoring.topics.MOST_LANDMARKS", 24)
    assert numbers(dedupe(REQUESTS, fast, level="topic")) == [1] * 18 + [2] * 18 + [3] * 18


def test_serial_numbers_stay_apart_unread(fast):
    texts = [f"Order {number} was shipped" for number in range(10001, 10301)]
    assert numbers(dedupe([*texts, texts[0].lower()], fast, rereads=0)) == [*range(1, 301), 1]


def test_opposites_and_strangers_stay_apart(fast):
    texts = ["Enable dark mode", "Disable dark mode", "The payment went through"]
    texts += ["The payment did not go through", "Take 5 mg a day", "Take 50 mg a day", *TEXTS[:2]]
    assert numbers(dedupe(texts, fast)) == list(range(1, 9))
    unread = ["วันนี้อากาศดีมาก", "ฉันต้องการเงินคืน", "👍", "👎"]
    assert [row["group_size"] for row in dedupe(unread + REQUESTS, fast).groups[:4]] == [1] * 4
    assert numbers(dedupe(["alone"], fast)) == [1]


def test_a_crowd_is_one_group_and_a_cap_is_reported(fast, caplog):
    texts = [f"How do I reset my password{'?' * count}" for count in range(20)]
    found = dedupe(texts * 2, fast, candidates=4)
    assert set(numbers(found)) == {1} and found.capped and "raise --candidates" in caplog.text
    pairs = [frozenset((pair["id1"], pair["id2"])) for pair in found.pairs]
    assert len(pairs) == len(set(pairs))


def test_the_models_own_scores_make_groups_of_mutual_duplicates(fast):
    texts = REQUESTS[::3]
    found = dedupe(texts, fast, scores="model", min_score=0.8)
    for group in partition(found):
        assert min(fast.score(combinations(group, 2)), default=1) >= 0.8 - 0.01
    best = found.pairs[0]
    assert best["score"] == pytest.approx(fast.score([best])[0], abs=0.005)
    assert dedupe(texts[:2], fast, scores="model").min_score == fast.threshold


def test_a_model_that_reads_pairs_keeps_to_the_rereads(archive):
    model = allennlp_dgot.load(archive)
    best = dedupe(TEXTS[:3], model, min_score=0).pairs[0]
    assert best["score"] == pytest.approx(model.score([best])[0], abs=1e-5)
    assert sum(p["score"] > 0 for p in dedupe(TEXTS[:4], model, rereads=0.5).iter_pairs(0)) == 2


def test_a_run_goes_on_where_it_was_stopped(fast, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("allennlp_dgot.duplicates._work._FEWEST_TO_KEEP", 1)
    monkeypatch.setattr("allennlp_dgot.duplicates._work._TEXTS_AT_A_TIME", 2)
    stock, seen = fast.summaries, []

    def encode(texts):
        seen.append(texts)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return stock(texts)

    monkeypatch.setattr(fast, "summaries", encode)
    with pytest.raises(KeyboardInterrupt):
        dedupe(TEXTS, fast)
    assert numbers(dedupe(TEXTS, fast)) == GROUPS
    assert seen[3:] == seen[2:3] and not list(tmp_path.rglob("*.sqlite"))


def test_keep_one_refuses_a_row_that_it_cannot_copy(dgot):
    Path("in.csv").write_text(f"id,text\n1,Hello\n2,{'x' * 5_000_001}\n")
    status, _, error = dgot("dedupe", "in.csv", "--keep", "one", "-o", "out.csv")
    assert status == 1 and "line 3: the row cannot be copied" in error
    assert not Path("out.csv").exists()


def test_copies_of_a_text_that_is_too_long_for_the_model_are_removed(dgot):
    long = "word " * 4200
    Path("in.csv").write_text(f"id,text\n1,{long}\n2,Hello\n3,{long.upper()}\n4,{long}more\n")
    assert (
        dgot("dedupe", "in.csv", "--keep", "one", "-o", "out.csv", "--removed", "gone.csv")[0] == 0
    )
    assert [line[0] for line in Path("out.csv").read_text().splitlines()] == list("i124")
    assert Path("gone.csv").read_text().splitlines()[1].startswith("3,WORD")
