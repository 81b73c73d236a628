import csv
import json
import pickle
from pathlib import Path

from allennlp_dgot import match

A = ["Sony KDL-46V5100 LCD TV", "Canon EOS 450D camera", "canon 450d digital camera", "Oak table"]
B = ["Garden hose 20 m", "Canon EOS 450D digital camera", "sony kdl46v5100 lcd television"]


def ids(found):
    return [row["match_id"] for row in found.rows]


def test_both_sides_columns_and_the_rows_left_over(dgot):
    for name, texts in (("a", A), ("b", B)):
        rows = (f"{name}{n},{text},{n}.5\n" for n, text in enumerate(texts))
        Path(f"{name}.csv").write_text("id,title,price\n" + "".join(rows))
    status, out, _ = dgot("match", "a.csv", "b.csv", "--one-to-one", "--unmatched", "left.csv")
    rows = list(map(json.loads, out.splitlines()))
    assert status == 0 and [row["match_id"] for row in rows] == ["b2", "b1", None, None]
    assert [rows[0][key] for key in ("price", "match_price", "match_text")] == ["0.5", "2.5", B[2]]
    left = [row[:2] for row in csv.reader(Path("left.csv").read_text().splitlines())]
    assert left[1:] == [["A", "a2"], ["A", "a3"], ["B", "b0"]]


def test_a_row_can_be_used_twice_unless_one_to_one(fast):
    assert ids(pickle.loads(pickle.dumps(match(A, B, fast)))) == ["2", "1", "1", None]
    copies = match(A[:1] * 30, A[:1] * 29, fast, one_to_one=True)
    assert len(set(ids(copies))) == 30


def test_answers_are_obeyed_and_rival_claims_are_named(fast):
    def answers(*triples):
        return [{"text1": A[a], "text2": B[b], "label": label} for a, b, label in triples]

    found = match(A, B, fast, one_to_one=True, corrections=answers((1, 1, 0), (3, 0, 1)))
    assert ids(found) == ["2", None, "1", "0"]
    found = match(A, B, fast, one_to_one=True, corrections=answers((1, 0, 1), (3, 0, 1)))
    assert [len(each) for each in found.contradictions] == [2] and "0" not in ids(found)
