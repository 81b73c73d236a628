"""What stays after `--keep one` comes back as it went in, and a bad row stays bad."""

import csv
import json
import random
from pathlib import Path

import pyarrow.parquet
import pytest

from allennlp_dgot import dedupe
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import scan_texts
from allennlp_dgot.tables import FORMATS, BadRow, read_table, write_table


@pytest.fixture
def keep(dgot):
    def keep(source, out, *flags):
        status, _, error = dgot(
            "dedupe", source, "--level", "exact", "--keep", "one", "-o", out, *flags
        )
        assert status == 0, error
        return Path(out)

    return keep


HARMLESS = [
    *("+44 20 7946 0000", "+1-202-555-0100", "+1 (202) 555-0100 x12", "+49 (0)30/123456"),
    *("-5%", "+2.5 %", "-$20.00", "-20,00 €", "-1 234.50", "-3 kg", "-1e-5", "-12°C", "-"),
    *("- first point", "  - nested, isn't it?\n  - more!", "- 2 eggs", "--force", "@ann hi"),
]
FORMULAS = [
    *("=1+1", "=A1", " =A1", "\t=A1", "+SUM(A1)", "@SUM(1+1)", "-2+3", "+1+1", "-A1", "+$B$2"),
    *("-2+3+cmd|' /C calc'!A0", '- HYPERLINK ("x")', "- Sheet2!A1", "+[book]x", "-x&y", "-5 +A1"),
]


def test_only_what_could_be_run_gains_an_apostrophe(tmp_path):
    write_table(tmp_path / "a.csv", [{"note": cell} for cell in HARMLESS + FORMULAS])
    with open(tmp_path / "a.csv", newline="", encoding="utf-8") as file:
        cells = [row["note"] for row in csv.DictReader(file)]
    assert cells == HARMLESS + [f"'{cell}" for cell in FORMULAS]


def test_a_stored_output_loses_the_apostrophe_before_a_phone_number(tmp_path):
    (tmp_path / "a.csv").write_text("text,group_size,representative\n'+44 20 7946 0000,1,7\n")
    assert next(read_table(tmp_path / "a.csv")).cells["text"] == "+44 20 7946 0000"


def test_csv_keeps_its_headers_and_padding(keep):
    content = b', text ,note,note\r\n0,"  a, ""b""",  padded  ,007\r\n1,"if x:\n    y",-5%,1.10\r\n'
    Path("in.csv").write_bytes(content)
    assert keep("in.csv", "out.csv").read_bytes() == content


def test_json_and_parquet_keep_their_types(keep):
    rows = [{"text": " a ", "n": 1, "x": 1.5, "tags": [], "meta": {"ok": True}, "none": None}]
    write_table("in.jsonl", rows)
    assert keep("in.jsonl", "out.jsonl").read_text() == Path("in.jsonl").read_text()
    types = {"text": "large_string", "n": "int8", "x": "float32", "none": "date32"}
    schema = pyarrow.schema([*types.items(), ("tags", pyarrow.list_(pyarrow.string()))])
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows, schema), "in.parquet")
    read = pyarrow.parquet.read_table
    assert read(keep("in.parquet", "out.parquet")).equals(read("in.parquet"))


BROKEN = {
    "shifted.csv": b'id,text,label\r\n1,Hi,pos\r\n2,Oh, late,neg\r\n3,"Open,pos\r\n4,Bye,neg\r\n',
    "one_column.csv": b'text\r\nHi\r\n"Open late\r\nBye\r\n',
    "wide.tsv": b"id\ttext\r\n1\tHi\r\n2\tOh\tlate\r\n3\tBye\r\n",
    "cut.jsonl": b'{"text": "Hi"}\n[1]\n{"text": "Bye"}\n{"text":"Cut off late\n',
}
MORE_BROKEN = {
    "semicolons.csv": b"id;text\n1;Hi\n2;Oh;late\n3;Bye\n",
    "bytes.csv": "text\nHi\nBye\n".encode("utf-8-sig") + b"\xff late\n",
    "bytes.txt": "Hi\nBye\n".encode("utf-8-sig") + b"\xff late\n",
    "broken.json": b'[{"text": "Hi"},\n{"text": late},\n{"text": "Bye"}]',
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_bad_row_comes_back_as_it_was(keep, name):
    Path(name).write_bytes(BROKEN[name])
    assert keep(name, f"out_{name}").read_bytes() == BROKEN[name]


@pytest.mark.parametrize("name", BROKEN | MORE_BROKEN)
@pytest.mark.parametrize("ending", FORMATS)
def test_a_bad_row_is_bad_and_whole_in_every_format(keep, name, ending):
    Path(name).write_bytes((BROKEN | MORE_BROKEN)[name])
    again = keep(keep(name, f"out.{ending}", "--encoding", "utf-8"), f"again.{ending}")
    rows = list(scan_texts(again))
    assert [row.text for row in rows if not isinstance(row, BadRow)] == ["Hi", "Bye"]
    assert len(rows) == len(list(scan_texts(name, encoding="utf-8")))
    assert "late" in str([row.own_cells for row in rows if isinstance(row, BadRow)])


def test_a_formula_in_a_bad_row_is_no_cell_of_its_own(keep):
    Path("in.csv").write_text("id,text\n1,Hi\n2,a,=1+1\n")
    lines = keep("in.csv", "out.csv").read_text().splitlines()
    assert lines == ["id,text,unreadable_row", "1,Hi,", ',,"2,a,=1+1"']


def test_no_later_quote_makes_a_good_row_of_a_bad_one(tmp_path):
    pieces = ['"', '"', ",", ",", "a", "b", '""', '",x"', '"\n"']
    for seed in range(300):
        draw = random.Random(seed)
        lines = [f"{n},x,{''.join(draw.choices(pieces, k=draw.randrange(5)))}" for n in range(5)]
        (tmp_path / "in.csv").write_text("\n".join(["id,text,note", "9,good,", *lines]))
        rows = [
            row for row in scan_texts(tmp_path / "in.csv") if row.id == "9" or draw.random() < 0.7
        ]
        kept = [row.own_cells if isinstance(row, BadRow) else row.all_cells for row in rows]
        write_table(tmp_path / "out.csv", kept)
        again = scan_texts(tmp_path / "out.csv")
        assert [type(row) for row in again] == [type(row) for row in rows], seed


def test_xlsx_counts_an_emoji_as_excel_does(tmp_path):
    with pytest.raises(InputError, match="too long for xlsx"):
        write_table(tmp_path / "a.xlsx", [{"text": "😀" * 20_000}])


def turn(role, content, **more):
    return {"role": role, "content": content, **more}


def picture(address):
    return [{"type": "text", "text": "What is it?"}, {"type": "image_url", "url": address}]


@pytest.mark.parametrize(
    "messages, text",
    [
        ([turn("user", "Hi"), turn("assistant", "Hello")], "user: Hi\nassistant: Hello"),
        ([turn("user", [{"type": "text", "text": "Hi"}], name=None)], "user: Hi"),
        (
            [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Yes"}],
            "human: Hi\ngpt: Yes",
        ),
        (["Hi", "Hello"], "Hi\nHello"),
        (
            [turn("user", picture("a.png"))],
            'user: What is it? {"type": "image_url", "url": "a.png"}',
        ),
        ([turn("assistant", None, tool_calls=[{"n": 1}])], 'assistant: {"tool_calls": [{"n": 1}]}'),
    ],
)
def test_a_list_of_messages_is_one_text(tmp_path, messages, text):
    for ending in ("jsonl", "parquet"):
        write_table(file := tmp_path / f"a.{ending}", [{"id": 1, "messages": messages, "n": 2}])
        assert [row.text for row in scan_texts(file)] == [text]


def test_chats_that_differ_anywhere_stay_as_they_are(keep):
    chats = [[turn("user", picture(name))] for name in ("a.png", "b.png", "a.png")]
    chats += [[turn(role, "Hi")] for role in ("user", "assistant")]
    chats += [[turn("assistant", None, tool_calls=[{"city": city}])] for city in ("Rome", "Oslo")]
    write_table("in.jsonl", [{"chat": chat} for chat in chats])
    kept = keep("in.jsonl", "out.jsonl", "--column", "text=chat").read_text().splitlines()
    assert [json.loads(line)["chat"] for line in kept] == chats[:2] + chats[3:]
    assert [row["group"] for row in dedupe(chats, level="exact").groups][:3] == [1, 2, 1]


def test_a_whole_column_in_one_object_is_not_taken_for_a_chat(tmp_path):
    (tmp_path / "a.json").write_text('{"text": ["Hi", "Bye"]}')
    (row,) = scan_texts(tmp_path / "a.json")
    assert "the text is a list" in row.error
