"""`evaluate --truth` gives the same figures however its tables were saved."""

import unicodedata

import pytest

from allennlp_dgot import evaluate_groups
from allennlp_dgot.errors import InputError

OUTPUT = [
    {"id": key, "group": n} for key, n in zip(["01", "2", "3", "4", "5"], "11223", strict=True)
]
ENTITIES = "id,entity\n01,Café\n2,Café\n3,Zoë\n4,Bar\n5,Zoë\n"
PAIRS = "id1,id2,label\n01,2,1\n3,5,1\n3,4,0\n"


def counts(*arguments, **options):
    found = evaluate_groups(*arguments, **options)
    return found.right, found.found, found.true


@pytest.mark.parametrize(
    "content",
    [
        ENTITIES,
        ENTITIES.replace("Café", "CAFÉ ", 1).replace("Zoë", unicodedata.normalize("NFD", "zoë"), 1),
        "id,entity\n1.0,7\n2.0,7.0\n3.0,8\n4.0,9\n5.0,8\n",
        "Our entities, checked\n\n" + ENTITIES.replace("id,entity", " ID ,Entity"),
        "sep=;\n" + ENTITIES.replace(",", ";").replace("entity", "firm").replace("\n", ";\n"),
        PAIRS,
        "Pairs\nID 1,ID 2,Label\n1.0,2.0,TRUE\n3.0,5.0,Yes\n3.0,4.0,FALSE\n1,3,0.0\n",
    ],
)
def test_a_table_of_the_truth(tmp_path, content):
    (tmp_path / "truth.csv").write_text(content, encoding="utf-8")
    assert counts(OUTPUT, tmp_path / "truth.csv") == (1, 2, 2)


def test_a_column_of_the_truth_needs_no_distinct_ids(tmp_path):
    lines = [
        "Groups",
        "ID,Group,Firm",
        "1,1,Café",
        "1,1.0,CAFÉ",
        "2,2,a",
        "2,2,b",
        "3,3,A",
        "4,4,NaN",
    ]
    (tmp_path / "out.csv").write_text("\n".join([*lines, "5,5,NaN"]), encoding="utf-8")
    assert counts(tmp_path / "out.csv", "firm") == (1, 2, 2)


def test_ids_that_differ_only_in_their_spelling_stay_apart():
    rows = [{"id": key, "group": 1} for key in ("7", "007", "7.0")]
    truth = [{"id": row["id"], "entity": name} for row, name in zip(rows, "aab", strict=True)]
    assert counts(rows, truth) == (1, 3, 1)
    with pytest.raises(InputError, match="'7' has two entities"):
        evaluate_groups(rows, [*truth, {"id": "7", "entity": "b"}])


def test_the_two_tables_of_a_match_may_have_the_same_ids():
    rows = [{"id": "1", "match_id": "2", "score": "0,9"}, {"id": "2", "match_id": "", "score": ""}]
    assert counts(rows, [{"id1": 1.0, "id2": 2.0}, {"id1": 2.0, "id2": 1.0}]) == (1, 1, 2)
