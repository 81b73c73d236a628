import io
import json
import subprocess
import sys
import tarfile

import pytest

from allennlp_dgot.corpora import sample_directory
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import (
    MAX_TEXT_CHARACTERS,
    Pair,
    pair_from_record,
    read_pairs,
    scan_pairs,
    write_pairs,
)
from allennlp_dgot.tables import BadRow


@pytest.fixture
def file(tmp_path):
    def write(*lines):
        path = tmp_path / "table"
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    "header",
    [
        "text1,text2,label",
        " Sentence 1 ,SENTENCE_2, Label",
        "question1,question2,is_duplicate",
        "premise,hypothesis,gold_label",
        "Text A,Text B,Paraphrase?",
    ],
)
def test_usual_column_names(file, header):
    assert list(scan_pairs(file(header, " a ,b,1"))) == [Pair("2", "a", "b", 1, "custom", 2)]


@pytest.mark.parametrize(
    "label, spellings",
    [
        (1, ["1", "1.0", "1,00", "+1", "1E+00", "１", "TRUE", " Yes "]),
        (0, ["0", "0.0", "False", "no", "not_duplicate"]),
        (None, ["", "-1", "-1.0", "None", "NaN", "n/a"]),
    ],
)
def test_label_spellings(file, label, spellings):
    path = file("text1;text2;label", *(f"a;b;{spelling}" for spelling in spellings))
    assert [pair.label for pair in scan_pairs(path)] == [label] * len(spellings)


@pytest.mark.parametrize("text", ["NaN", "null", "n/a", "None", "?", "a", "0", "😀", "=1+1"])
def test_odd_texts_are_text(file, text):
    (pair,) = read_pairs(file("text1,text2,label", f"{text},{text},1"))
    assert (pair.text1, pair.text2) == (text, text)


def test_bad_rows_keep_their_id_and_line_and_the_rest_is_answered(file):
    longest = "x" * MAX_TEXT_CHARACTERS
    path = file(
        "id,text1,text2,label",
        "001,a, \u200b,1",
        "002,a,b,0.7",
        f"003,{longest}x,b,1",
        "004,a,1",
        "005,a",
        f"006,{longest},b",
    )
    *bad, good = scan_pairs(path)
    causes = ["text2 is empty", "label '0.7'", "limit is 20,000", "3 of the", "2 of the"]
    for number, (row, cause) in enumerate(zip(bad, causes, strict=True), 1):
        assert (row.id, row.line) == (f"00{number}", number + 1) and cause in row.error
    assert good == Pair("006", longest, "b", None, "custom", 7)


def test_json_rows_are_judged_one_by_one(file):
    rows = scan_pairs(
        file(
            '{"text1": "only one"}',
            '{"premise": "half \\ud83d", "hypothesis": 42, "label": true, "id": 7, "domain": "d"}',
            '{"text1": ["a"], "text2": "b"}',
            '{"text1": null, "text2": "b"}',
        )
    )
    first, second, third, fourth = rows
    assert "no text2 column" in first.error and "holds a list" in third.error
    assert second == Pair("7", "half \ufffd", "42", 1, "d", 2)
    assert "text1 is empty" in fourth.error


def test_a_json_row_does_not_fall_back_on_another_label_or_id(file):
    texts = {"text1": "a", "text2": "b", "paraphrase": True, "index": 9}
    path = file(json.dumps(texts), json.dumps({**texts, "label": 0, "id": "x"}))
    assert [(pair.id, pair.label) for pair in scan_pairs(path)] == [("1", None), ("x", 0)]


def test_a_row_without_an_id_never_takes_that_of_another(file):
    path = file("id,text1,text2", "3,a,b", ",a,b", "x,a,b,c", ",a,b", "4,a,b")
    assert [row.id for row in scan_pairs(path)] == ["3", "row 3", "row 4", "5", "4"]


@pytest.mark.parametrize(
    "labels, warned", [("1 -1 -1.0", True), ("1 -1 0", False), ("-1 -1", False), ("1 na", False)]
)
def test_labels_of_1_and_minus_1_alone_are_warned_of(file, caplog, labels, warned):
    list(scan_pairs(file("text1,text2,label", *(f"a,b,{label}" for label in labels.split()))))
    assert ("-1 means no label, and 2 rows have it" in caplog.text) == warned
    assert bool(caplog.text) == warned


def test_a_chosen_encoding(tmp_path):
    path = tmp_path / "table"
    for saved in ("shift_jis", "utf-8-sig", "utf-16"):  # A byte order mark overrules the choice.
        path.write_text("text1,text2,label\n表,ソ,1\n", encoding=saved)
        for reader in (scan_pairs, read_pairs):
            assert list(reader(path, encoding="sjis")) == [Pair("2", "表", "ソ", 1, "custom", 2)]
    path.write_text("text1,text2\na,b\n")
    for name, cause in [("x", "not a known"), ("base64", "not a known"), ("utf-16", "not utf-16")]:
        with pytest.raises(InputError, match=cause):
            next(scan_pairs(path, encoding=name))


def test_rows_of_a_json_list_on_one_line_get_distinct_ids(file):
    path = file(json.dumps([{"text1": "a", "text2": "b"}] * 2))
    assert [pair.id for pair in scan_pairs(path)] == ["1", "2"]


@pytest.mark.parametrize(
    "header, message",
    [
        ("left,right,label", "'left', 'right', 'label'.*--column text1=NAME --column text2=NAME"),
        ("text1,question1,text2", "'text1', 'question1' could be text1.*--column text1=NAME"),
        ("text1,text2,label,label", r"'label', 'label \[column 4\]' could be label"),
    ],
)
def test_unknown_or_ambiguous_columns_are_named(file, header, message):
    with pytest.raises(InputError, match=message):
        next(scan_pairs(file(header, "a,b,c")))


def test_chosen_columns(file):
    path = file("Key,Left,Right,text1,label,label", "k,a,b,c,0,1")
    columns = {"text1": "left", "text2": "Right", "id": "Key", "label": "6"}
    assert list(scan_pairs(path, columns=columns, domain="d")) == [Pair("k", "a", "b", 1, "d", 2)]
    assert next(scan_pairs(path, columns={**columns, "label": None})).label is None


def test_numbers_choose_the_columns_of_a_table_without_a_header(file):
    pairs = scan_pairs(file("a,b,1", "c,d,0"), columns={"text1": "1", "text2": "2", "label": "3"})
    assert [(pair.text1, pair.label) for pair in pairs] == [("a", 1), ("c", 0)]
    (pair,) = scan_pairs(file("0,1", "a,b"), columns={"text1": "0", "text2": "1"})
    assert (pair.text1, pair.text2) == ("a", "b")


@pytest.mark.parametrize(
    "options, message",
    [
        ({"columns": {"text": "a"}}, "not a column key"),
        ({"columns": {"label": "gold"}}, "no 'gold' column"),
        ({"columns": {"text1": "text2", "text2": "text2"}}, "both 'text2'"),
        ({"corpus": "snli"}, "not a corpus"),
        ({"corpus": "mrpc"}, "expected the mrpc corpus"),
    ],
)
def test_wrong_options(file, options, message):
    with pytest.raises(InputError, match=message):
        next(scan_pairs(file("text1,text2", "a,b"), **options))


@pytest.mark.parametrize("lines", [["Dear reader,", "hello."], ['{"name": "x"}'] * 2000, ["[1]"]])
def test_foreign_files_are_errors(file, lines):
    with pytest.raises(InputError, match="line 1"):
        next(scan_pairs(file(*lines)))


def test_read_pairs_counts_what_it_skips(file, caplog):
    lines = [f"1\tt\ta\tb\t{label}\ta/O\tb/O" for label in ("(3, 2)", "(2, 3)", "3", "4", "2")]
    path = file(*lines, "1\tt\t\tb\t5\t\tb/O")
    assert [pair.label for pair in read_pairs(path, corpus="pit2015")] == [1, 1, 0]
    assert "skipped 2 debatable and 1 empty pairs" in caplog.text
    *pairs, empty = scan_pairs(path)
    assert [pair.label for pair in pairs] == [1, None, None, 1, 0] and isinstance(empty, BadRow)


def test_read_pairs_stops_at_other_faults(file):
    path = file("text1,text2,label", "a,b,1", "c,d,-1")
    with pytest.raises(InputError, match="table, line 3: the pair has no label"):
        list(read_pairs(path))
    assert [pair.label for pair in read_pairs(path, require_labels=False)] == [1, None]
    with pytest.raises(InputError, match="line 2: the label 'maybe'"):
        list(read_pairs(file("text1,text2,label", "a,b,maybe"), require_labels=False))
    with pytest.raises(InputError, match="every pair"):
        list(read_pairs(file("text1,text2,label", "a,,1")))


@pytest.mark.parametrize(
    "lines, text1",
    [
        (["Quality\t#1 ID\t#2 ID\t#1 String\t#2 String", '1\t5\t6\t"Go."\tb'], '"Go."'),
        (["#2 String,#1 String,#2 ID,#1 ID,Quality,note", 'b,"a, c",6,5,1,n'], "a, c"),
        (['"Quality"\t"#1 ID"\t"#2 ID"\t"#1 String"\t"#2 String"', '"1"\t5\t6\t"a"\tb'], "a"),
    ],
)
def test_mrpc_as_published_and_saved_again(file, lines, text1):
    assert list(read_pairs(file(*lines), corpus="mrpc")) == [Pair("5_6", text1, "b", 1, "mrpc", 2)]


def test_a_common_header_names_no_corpus_by_itself(file):
    path = file("id\tsentence1\tsentence2\tlabel", "1\tb'caf\\xc3\\xa9'\tb\"it 's\"\t0")
    assert next(scan_pairs(path)).domain == "custom"
    assert list(read_pairs(path, corpus="paws")) == [Pair("1", "café", "it 's", 0, "paws", 2)]


def test_written_pairs_read_back_and_belong_to_their_corpus(tmp_path):
    pairs = [Pair("007", "é\u2028x", 'a "b"\nc', 1, "qqp", 1), Pair("8", "a", "b", None, "qqp", 2)]
    write_pairs(tmp_path / "test.jsonl", pairs)
    assert list(scan_pairs(tmp_path / "test.jsonl", corpus="qqp")) == pairs
    with pytest.raises(InputError, match="expected the parade corpus but found qqp"):
        next(scan_pairs(tmp_path / "test.jsonl", corpus="parade"))
    with pytest.raises(InputError, match="expected the qqp corpus but found pit2015"):
        next(scan_pairs(sample_directory() / "pit2015" / "dev.data", corpus="qqp"))


def test_pair_from_record():
    record = {"Question1": "a", "question2": "b", "label": 1.0}
    assert pair_from_record(record, 4) == Pair("4", "a", "b", 1, "custom", 4)
    assert pair_from_record(record).id == ""
    assert pair_from_record({**record, "id": 0}).id == "0"
    for wrong in (["a", "b"], {"text1": "a"}, {"text1": "a", "text2": " "}):
        with pytest.raises(InputError, match="line 9"):
            pair_from_record(wrong, 9)


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


WMT_TEXTS = {
    "input/newstest2017-deen-ref.en": b"reference one\nreference two\n",
    "input/newstest2017.B.2.de-en": b"output one\noutput two\n",
}
WMT_SCORES = {
    "manual-evaluation/DA-seglevel.csv": b"LP DATA SYSTEM SID HUMAN\n"
    b"en-ru newstest2017 B.2 1 0.5\n"
    b"de-en newstest2017 A.1+B.2 2 0.25\n"
    b"de-en newstest2017 B.2 1 -1e-2\n"
    b"de-en newstest2017 A.1 1 0.5\n"
}


@pytest.mark.parametrize("form", ["archive", "nested archive", "folder", "nested folder", "scores"])
def test_wmt17(tmp_path, form):
    files = {**WMT_SCORES, **WMT_TEXTS}
    if form.startswith("nested"):
        files = {**WMT_SCORES, "input/texts.tgz": tarred(WMT_TEXTS)}
    if form.endswith("archive"):
        path = tmp_path / "package.tgz"
        path.write_bytes(tarred(files))
    else:
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content)
        path = tmp_path if form.endswith("folder") else tmp_path / next(iter(WMT_SCORES))
    assert list(read_pairs(path, corpus="wmt17")) == [
        Pair("de-en_A.1+B.2_2", "reference two", "output two", 1, "wmt17", 3),
        Pair("de-en_B.2_1", "reference one", "output one", 0, "wmt17", 4),
    ]


def test_another_archive_is_not_wmt17(tmp_path):
    (tmp_path / "other.tgz").write_bytes(tarred({"table.csv": b"text1,text2\na,b\n"}))
    with pytest.raises(InputError, match="not WMT17"):
        next(scan_pairs(tmp_path / "other.tgz"))


def test_reading_needs_no_heavy_library():
    heavy = (
        "{'torch', 'allennlp', 'numpy', 'openpyxl', 'pyarrow', 'python_calamine', 'cached_path'}"
    )
    code = f"import sys, allennlp_dgot.corpora; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=sample_directory().parents[1])
