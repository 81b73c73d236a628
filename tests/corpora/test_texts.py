"""Lists of single texts, and writing tables."""

import gzip
import io
import json
import types

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import scan_texts
from allennlp_dgot.tables import BadRow, read_table, write_table

TEXTS = ["Hi, how are you?", 'Is "this" fine?']
QUOTED = '"Hi, how are you?"', '"Is ""this"" fine?"'


def texts(path, **options):
    return [row.text for row in scan_texts(path, **options)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "{0}\r\n\r\n{1}"),
        ("a.csv", "Question\n{0}\n{1}\n"),
        ("a.csv", "{2}\n{3}\n"),
        ("a.csv", "My list\n\ntext\n{2}\n{3}\n"),
        ("a.csv", "My list;\n ID ;Text\n1;{0}\n2;{1}\n"),
        ("a.tsv", "id\tFrage\n1\t{0}\n2\t{1}\n"),
        ("a.csv", "sep=,\n# Exported today\ntext\n{2}\n{3}\n"),
        ("a.csv", ",remark\n0,{2}\n1,{3}\n"),
        ("a.csv", "Unnamed: 0,remark\n0,{2}\n1,{3}\n"),
        ("a.json", '["{0}", "Is \\"this\\" fine?"]'),
        ("a.jsonl", '{{"question": "{0}"}}\n{{"question": "Is \\"this\\" fine?"}}'),
    ],
)
def test_every_form_gives_the_same_texts(tmp_path, monkeypatch, name, content):
    saved = content.format(*TEXTS, *QUOTED).encode("utf-8-sig")
    (tmp_path / name).write_bytes(saved)
    assert texts(tmp_path / name) == TEXTS
    if not content.startswith(("My list\n", "sep=", "{2}")):
        monkeypatch.setattr(
            "sys.stdin", types.SimpleNamespace(buffer=io.BytesIO(gzip.compress(saved)))
        )
        assert texts("-") == TEXTS


def test_a_sheet_of_one_column_needs_no_header(tmp_path):
    workbook = openpyxl.Workbook()
    for text in TEXTS:
        workbook.active.append([text])
    workbook.save(tmp_path / "a.xlsx")
    assert texts(tmp_path / "a.xlsx") == TEXTS


def test_lines_that_look_like_a_header_or_cells_are_not_lost(tmp_path):
    lines = ["Well, why not?", "question", "Help, it broke", "Question, if I may: why?", "text"]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    assert texts(tmp_path / "a.txt") == lines


@pytest.mark.parametrize("word", ["Question", "text", "Title"])
def test_a_word_list_keeps_every_word(tmp_path, caplog, word):
    path = tmp_path / "a.csv"
    path.write_text(f"Login\nPrices\n{word}\nRefunds\n")
    assert texts(path) == ["Login", "Prices", word, "Refunds"] and not caplog.text
    path.write_text(f"Subject\nSubject\n{word}\n")
    assert texts(path) == ["Subject", word] and "'Subject' is taken for a header" in caplog.text


def test_a_json_key_is_a_header_beyond_doubt(tmp_path, caplog):
    (tmp_path / "a.jsonl").write_text('{"question": "a"}')
    assert texts(tmp_path / "a.jsonl") == ["a"] and not caplog.text


def test_a_row_of_data_is_not_taken_for_the_header(tmp_path):
    (tmp_path / "a.csv").write_text("ticket,kind\n1,Bug\n2,Question\n3,Bug\n")
    with pytest.raises(InputError, match="line 1: no text column among 'ticket', 'kind'"):
        texts(tmp_path / "a.csv")


def test_the_lines_of_a_cell_are_not_taken_for_the_header(tmp_path):
    (tmp_path / "a.csv").write_text('"Hello\n\nid,text\nBye, Bo"\nSecond\n')
    assert texts(tmp_path / "a.csv") == ["Hello\n\nid,text\nBye, Bo", "Second"]


def test_json_has_one_text_column_for_the_whole_file(tmp_path):
    rows = [{"title": "t"}, {"title": "t", "text": "a"}, {"text": None}, {"Text": "b"}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    first, second, third, fourth = scan_texts(tmp_path / "a.jsonl")
    assert isinstance(third, BadRow) and "has no 'text'" in first.error
    assert (first.cells, second.text, fourth.text) == ({"title": "t"}, "a", "b")


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "xlsx", "parquet"])
def test_ids_are_distinct_and_are_read_back(tmp_path, ending):
    given = ["3", "", "@desk", "=A1", "'=A1", "'@desk", "-x7", "007", "+SUM(1)", "_x0041_"]
    rows = [{"ID": "first", "text": "a"}] + [{"ID": each, "text": "a"} for each in given]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    found = list(scan_texts(tmp_path / "in.json"))
    assert [row.id for row in found] == ["first", "3", "row 3", *given[2:]]
    out = tmp_path / f"out.{ending}"
    write_table(out, ({"id": row.id, "text": row.text, **row.own_cells} for row in found))
    assert [row.id for row in scan_texts(out)] == [row.id for row in found]
    if ending == "csv":
        assert "\n@desk,a,@desk\n'=A1,a,'=A1\n" in out.read_text()


def test_messages_name_standard_input(monkeypatch, caplog):
    monkeypatch.setattr("sys.stdin", types.SimpleNamespace(buffer=io.BytesIO(b"\xe4\xe0")))
    assert texts("-") == ["äà"] and "standard input is not UTF-8" in caplog.text
    monkeypatch.setattr("sys.stdin", types.SimpleNamespace(buffer=io.BytesIO(b"\xe4\xe0")))
    assert texts("-", encoding="cp1251") == ["да"]


def test_unclear_columns_are_named_with_the_flag(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("left,right\na,b\nc,d\n")
    with pytest.raises(InputError, match="a.txt, line 1: .*'left', 'right'.*--column text=NAME"):
        texts(path)
    assert texts(path, columns={"text": "Right"}) == ["b", "d"]
    assert texts(path, lines=True) == ["left,right", "a,b", "c,d"]
    path.write_text("question,sentence\na,b\n")
    with pytest.raises(InputError, match="'question', 'sentence' could be text"):
        texts(path)


cells = st.text("ab0 ,;\t\n\"'=<é😀", max_size=8).map(lambda text: f"x{text}x")


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(st.fixed_dictionaries({"id": cells, "text": cells}), min_size=1, max_size=4),
    st.sampled_from(["csv", "csv.gz", "json", "jsonl", "xlsx", "parquet"]),
)
def test_what_is_written_is_read_back(tmp_path_factory, rows, ending):
    path = tmp_path_factory.getbasetemp() / f"written.{ending}"
    write_table(path, rows)
    assert [row.cells for row in read_table(path)] == rows
    assert [(row.id, row.text) for row in scan_texts(path)] == [(r["id"], r["text"]) for r in rows]


def test_a_table_gets_the_columns_of_every_row(tmp_path):
    rows = [{"id": 1, "error": "bad"}, {"id": 2, "a": [1]}, {"id": 3, "b": "\x01\ud800"}]
    write_table(tmp_path / "a.tsv", rows)
    assert (tmp_path / "a.tsv").read_text().splitlines()[::2] == ["id\ta\tb\terror", "2\t[1]\t\t"]
    write_table(tmp_path / "a.xlsx", rows)
    assert len(list(read_table(tmp_path / "a.xlsx"))) == 3
