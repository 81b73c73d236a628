"""The rows are model-written, in the publishers' layouts."""

import json

import pytest

from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import ENTAILMENT, SIMILARITY
from allennlp_dgot.tables import BadRow

A, B, C = '"Go on, he said.', "He told us, go.", 'A 3" nail"'
STS = {
    "original": f"main-news\tMSRpar\t2012train\t0001\t4.000\t{A}\t{B}\n"
    f"main-news\tdeft\t2014\t0002\t0.500\t{B}\t{C}\tsite one\tsite two\n",
    "glue": "index\tgenre\tfilename\tyear\told_index\tsource1\tsource2\t"
    "sentence1\tsentence2\tscore\n"
    f"0\tmain-news\tf\t2012\t0001\tnone\tnone\t{A}\t{B}\t4.000\n"
    f"1\tmain-news\tf\t2014\t0002\tnone\tnone\t{B}\t{C}\t0.500\n",
    "translated": f'"""Go on, he said.","{B}",4.0\n"{B}","A 3"" nail""",0.5\n',
    "graded": json.dumps({"text1": A, "text2": B, "label": 1, "grade": 4})
    + "\n"
    + json.dumps({"text1": B, "text2": C, "label": None, "grade": 0.5}),
}
RELATIONS = ["entailment", "-", "neutral", "contradiction"]
NLI = {
    "jsonl": "\n".join(
        json.dumps(
            {"annotator_labels": [gold], "gold_label": gold, "pairID": f"p{n}", "sentence1": A}
            | {"sentence1_parse": "(S)", "sentence2": C, "sentence2_parse": "(S)"}
        )
        for n, gold in enumerate(RELATIONS)
    ),
    "txt": "gold_label\tsentence1_parse\tsentence1\tsentence2\tpairID\tlabel1\tlabel2\n"
    + "".join(f"{gold}\t(S)\t{A}\t{C}\tp{n}\tneutral\t\n" for n, gold in enumerate(RELATIONS)),
    "hub": "\n".join(
        json.dumps({"premise": A, "hypothesis": C, "label": label}) for label in (0, -1, 1, 2)
    ),
}


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "pairs").write_text(text, encoding="utf-8")
        return tmp_path / "pairs"

    return write


@pytest.mark.parametrize("layout", STS)
@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_sts_layouts(file, layout, start, newline):
    pairs = list(SIMILARITY.read(file(start + STS[layout].replace("\n", newline))))
    assert [(p.text1, p.text2, p.label) for p in pairs] == [(A, B, 0.8), (B, C, 0.1)]
    assert pairs[0].domain == ("main-news" if layout in ("original", "glue") else "stsb")
    assert pairs[0].id != pairs[1].id


@pytest.mark.parametrize("layout", NLI)
def test_nli_layouts_skip_and_count_pairs_without_a_majority(file, layout, caplog):
    path = file(NLI[layout])
    pairs = list(ENTAILMENT.read(path))
    assert [(p.text1, p.text2, p.label) for p in pairs] == [(A, C, 1), (A, C, 0), (A, C, 0)]
    assert "skipped 1 debatable" in caplog.text
    assert [row.label for row in ENTAILMENT.scan(path)] == [1, None, 0, 0]
    assert layout == "hub" or pairs[1].id == "p2"


@pytest.mark.parametrize(
    ("task", "text", "message"),
    [
        (SIMILARITY, "text1,text2,score\na,b,1\na,c,5.1\n", "line 3: a grade is a number from 0"),
        (SIMILARITY, "text1,text2,score\na,b,nan\n", "line 2: a grade is a number from 0"),
        (SIMILARITY, "text1,text2,label\na,b,1\n", "line 2: the pair has no label"),
        (ENTAILMENT, "text1,text2,label\na,b,1\n", "line 2: the relation '1' is not understood"),
        (ENTAILMENT, "text1,text2,gold_label\na,b,-\n", "every pair is debatable"),
        (ENTAILMENT, "name,age\nAnn,30\n", "no text1 or text2 column"),
        (ENTAILMENT, '{"name": "Ann"}\n', "line 1: no text1 or text2 column"),
        (ENTAILMENT, "", "empty"),
    ],
)
def test_bad_files_are_named(file, task, text, message):
    with pytest.raises(InputError, match=message):
        list(task.read(file(text)))


def test_scanning_goes_on_after_a_bad_row(file):
    rows = list(SIMILARITY.scan(file("ID,Text 1,Text 2,Score\nx,a,b,7\ny,a,b,\nz,a,b,5\n")))
    assert isinstance(rows[0], BadRow) and [row.id for row in rows] == ["x", "y", "z"]
    assert [row.label for row in rows[1:]] == [None, 1]


def test_a_chosen_column_of_scaled_grades_gives_a_warning(file, caplog):
    [pair] = SIMILARITY.read(file("text1,text2,sim\na,b,0.5\n"), {"label": "sim"})
    assert pair.label == 0.1 and "no grade is above 1" in caplog.text
