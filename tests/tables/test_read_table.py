import csv
import datetime
import gzip
import io
import json
import logging
import tracemalloc
import types
import zipfile

import openpyxl
import pytest

from allennlp_dgot.errors import InputError
from allennlp_dgot.tables import (
    MAX_LINE_CHARACTERS,
    MAX_NESTING,
    BadRow,
    Header,
    _xlsx,
    read_lines,
    read_table,
)

ROWS = [
    ["007", "The café’s “menu”, at £5", 'He said "no"; twice'],
    ["008", "NaN", "two\nlines"],
    ["1.50", "=1+1", "null"],
]
NAMES = ["id", "a", "b"]
RECORDS = [dict(zip(NAMES, row, strict=True)) for row in ROWS]


def starts_with_id(cells):
    return Header(cells) if cells[0] == "id" and len(cells) > 1 else None


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "table"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_table(path, starts_with_id))

    return read


def summary(rows):
    """Each row's values, or the line of a bad row."""
    return [row.line if isinstance(row, BadRow) else list(row.cells.values()) for row in rows]


def delimited(**options):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **options).writerows([NAMES, *ROWS])
    return text.getvalue()


def workbook(*sheets, change=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    if change:
        change(book.worksheets[0])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
TEXT_FORMS = {
    "csv": delimited(),
    "semicolons": delimited(delimiter=";"),
    "tabs": delimited(delimiter="\t"),
    "pipes, all quoted": delimited(delimiter="|", quoting=csv.QUOTE_ALL),
    "title": 'Survey, "draft\n,,\n\n' + delimited() + ",,\n\n  \n",
    "fenced": f"```csv\n{delimited()}```\n",
    "separator hint": "sep=;\n" + delimited(delimiter=";"),
    "json lines": JSON_LINES,
    "json lines, spaced": "\n" + JSON_LINES.replace("}\n", "}\n\n"),
    "json": json.dumps(RECORDS, ensure_ascii=False),
    "json, indented": json.dumps(RECORDS, indent=2),
    "json, a row a line": "[\n" + ",\n".join(JSON_LINES.splitlines()) + "\n]",
    "json, fenced": f"```json\n{json.dumps(RECORDS, indent=2)}\n```\n",
    "json, wrapped": json.dumps({"version": 1, "data": RECORDS}),
    "json, objects in a row": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_every_form_encoding_and_line_end_gives_the_same_rows(read, form):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"):
        for end in ("\n", "\r\n", "\r"):
            content = TEXT_FORMS[form].replace("\n", end).encode(encoding)
            assert [row.cells for row in read(content)] == RECORDS, (encoding, end)


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize("form", ["csv", "json", "xlsx"])
def test_standard_input_and_gzip(monkeypatch, form, compress):
    content = workbook([NAMES, *ROWS]) if form == "xlsx" else TEXT_FORMS[form].encode()
    monkeypatch.setattr("sys.stdin", types.SimpleNamespace(buffer=io.BytesIO(compress(content))))
    assert [row.cells for row in read_table("-")] == RECORDS


def test_lines_count_titles_blank_rows_and_breaks_inside_cells(read):
    assert [row.line for row in read(TEXT_FORMS["title"])] == [5, 6, 8]
    assert [row.line for row in read(TEXT_FORMS["json, indented"])] == [2, 7, 12]
    assert [(row.line, row.number) for row in read(TEXT_FORMS["json"])] == [(1, 1), (1, 2), (1, 3)]


@pytest.mark.parametrize(
    "body, expected",
    [
        ('1,"open,x\n2,c,d\n3,"e, f",g', [2, ["2", "c", "d"], ["3", "e, f", "g"]]),
        ('1,a,"open\n2,c,d', [2, ["2", "c", "d"]]),
        ('1,"open,x\n2,c,d\n3,e,6"', [2, ["2", "c", "d"], ["3", "e", '6"']]),
        ('1,"Hi" he said,a 6" nail', [["1", '"Hi" he said', 'a 6" nail']]),
        ('1, "a, b" , c', [["1", "a, b", "c"]]),
        ("1,a, b,c\n2,c,d,,", [2, ["2", "c", "d"]]),
        ("1,a,b\n\ufeffid,a,b\n2,c,d\x1a", [["1", "a", "b"], ["2", "c", "d"]]),
    ],
)
def test_a_faulty_csv_row_costs_only_itself(read, body, expected):
    assert summary(read("id,a,b\n" + body)) == expected


def test_quotes_that_do_not_enclose_a_tsv_cell_are_text(read):
    rows = [
        ["1", '"open', "x"],
        ["2", 'close"', "y"],
        ["3", '"a', 'b"'],
        ["4", '"Hi," I said', "z"],
    ]
    assert summary(read("id\ta\tb\n" + "\n".join(map("\t".join, rows)))) == rows


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "rows",
    [
        [["id", "a"], ["1", "Dear all\nWell{0} it broke\nBye{0} Bo"], ["2", "x"]],
        [["id", "a"], ["1", "log\n" + "at{0} line\n" * 15_000], ["2", "x"]],
        [["id", "a"], ["1", 'log\n{{"b": 1}}\n{{"b": 2}}\n{{"b": 3}}\n{{}}\n{{}}\nend']],
        [["id", "two\nlines", "x,y;z|,;"], ["1", " spaced", 'a "b"']],
    ],
    ids=["lines like rows", "long cell", "JSON in a cell", "awkward header"],
)
def test_a_valid_file_is_read_as_the_csv_module_reads_it(read, rows, delimiter):
    header, *rows = [[cell.format(delimiter) for cell in row] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([header, *rows])
    found = read(text.getvalue())
    assert summary(found) == rows and list(found[0].cells) == header


def test_a_fault_elsewhere_does_not_split_a_quoted_cell(read):
    rows = read('id,a\n1,"x"y"\n2,"Hi\nWell, no\nBye, Bo"\n')
    assert summary(rows) == [2, ["2", "Hi\nWell, no\nBye, Bo"]]


def test_the_lines_of_a_cell_past_the_limit_do_not_become_rows(read):
    with pytest.raises(InputError, match="line 2: the row is longer than"):
        read('id,a\n1,"' + ("x" * 999 + "\n") * 5100 + '"\n')
    rows = read('id,a\n1,"open\n' + ("2," + "x" * 999 + "\n") * 5100)
    assert len(rows) == 5101 and "not closed" in rows[0].error


def test_rows_that_are_passed_over_are_counted(read, caplog):
    assert summary(read("Title\nDraft\nid,a\n1,x\n,\nid,a\n\n")) == [["1", "x"]]
    counts = "2 rows above the header and 1 row without content and 1 row repeating the header"
    assert counts in caplog.text


@pytest.mark.parametrize(
    "text, encoding",
    [
        ("a\0\nb\0\nand so on and so forth", "utf-8"),
        ("é", "cp1252"),
        ("„Gruß“ für Jörg", "cp1252"),
        ("ÄÖÜ ß ÿÿ ½¼¾", "cp1252"),
    ]
    + [("“Hello”, you\nthere", encoding) for encoding in ("utf-16-le", "utf-16-be")],
)
def test_few_and_odd_characters_need_no_encoding(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert "\n".join(row.cells["text"] for row in read_lines(tmp_path / "a")) == text


def test_no_column_hides_another_and_short_rows_are_marked(read):
    (row,) = read("id, a ,a,\n1,x,y")
    assert row.cells == {"id": "1", "a": "x", "a [column 3]": "y", "[column 4]": ""}
    assert row.missing == 1


@pytest.mark.parametrize("first", ['{"a": "cut', "oops", "[1, 2", '["a"]', "{", "{'a': 1}"])
def test_a_broken_first_json_line_does_not_hide_the_rest(read, first):
    assert summary(read(f'{first}\n{{"a": "x"}}\n')) == [1, ["x"]]


def test_mostly_broken_json_lines(read):
    assert summary(read('oops\nagain\nand again\n{"a": "x"}\n')) == [1, 2, 3, ["x"]]


@pytest.mark.parametrize(
    "text, expected",
    [
        ('[\n{"a": 1},\n{"a": oops},\n7,\n{"a": 4}\n]', [[1], 3, [4]]),
        ('[\n{"a": 1},\n7,\n{"a": 3,\n{"a": 4}\n]', [[1], 3, 4, [4]]),
        ('[\n{"a": 1},\n{"a": 2},\n', [[1], [2], 4]),
        ('[{"a": 1}]\n[{"a": 2}]', [[1], 1]),
    ],
)
def test_faults_in_a_json_list_are_reported(read, text, expected):
    assert summary(read(text)) == expected


def test_a_json_list_longer_than_the_window(read):
    records = [{"n": n, "a": "é" * (n * 37 % 9000)} for n in range(400)]
    assert [row.cells for row in read(json.dumps(records, ensure_ascii=False))] == records


@pytest.mark.parametrize("template", ['{"a": 1}\n%s\n{"a": 3}', '[{"a": 1},\n%s,\n{"a": 3}]'])
@pytest.mark.parametrize(
    "value, cause",
    [
        pytest.param("[" * MAX_NESTING + "]" * MAX_NESTING, "nested", id="just too deep"),
        pytest.param("[" * 200_000, "nested", id="far too deep"),
        pytest.param(f'"{"x" * 3 * MAX_LINE_CHARACTERS}"', "longer than", id="too long"),
    ],
)
def test_json_limits(read, template, value, cause):
    rows = read(template % f'{{"a": {value}}}')
    assert summary(rows) == [[1], 2, [3]]
    assert cause in rows[1].error


def test_nesting_at_the_limit_is_read(read):
    depth = MAX_NESTING - 1
    assert not isinstance(read(f'{{"a": {"[" * depth}{"]" * depth}}}')[0], BadRow)


def test_an_endless_line_is_refused_before_its_end(monkeypatch):
    starts = [b"id,a\n1,"]
    endless = types.SimpleNamespace(read=lambda size: starts.pop() if starts else b"x" * size)
    monkeypatch.setattr("sys.stdin", types.SimpleNamespace(buffer=endless))
    row = next(read_table("-"))
    assert row.line == 2 and "longer than 5,000,000" in row.error


@pytest.mark.parametrize(
    "start, row, end", [("id,a\n", '1,"%s"\n', ""), ("[", '{"a": "%s"},', '{"a": 1}]')]
)
def test_memory_does_not_grow_with_the_file(tmp_path, start, row, end):
    path = tmp_path / "large"
    path.write_text(start + row % ("x" * 30_000) * 2000 + end)
    tracemalloc.start()
    try:
        assert sum(not isinstance(row, BadRow) for row in read_table(path)) >= 2000
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 3


def test_windows_1252_is_noticed_far_down(read, caplog):
    with caplog.at_level(logging.WARNING):
        rows = read(b"id,a\n" + (b"1," + b"x" * 1000 + b"\n") * 300 + b"2,caf\xe9\n")
    assert rows[-1].cells["a"] == "café"
    assert "Windows-1252" in caplog.text


def test_a_character_across_two_blocks(read):
    text = "x" * ((1 << 17) - 8) + "é"
    assert summary(read(f"id,a\n1,{text}")) == [["1", text]]


def test_a_byte_that_does_not_fit_the_encoding_costs_one_row(tmp_path):
    (tmp_path / "a").write_bytes("id,a\n1,déjà\n".encode() + b"2,\xff\n3,ok")
    rows = read_table(tmp_path / "a", encoding="utf-8")
    assert summary(rows) == [["1", "déjà"], 3, ["3", "ok"]]


@pytest.mark.parametrize("damage", [b"\xff", b"caf\xc3", b"\xe2\x82", b"don\x92t"])
@pytest.mark.parametrize("text", ["é", "déjà vu", "Где посылка?", "荷物"])
def test_a_damaged_byte_in_utf8_garbles_no_other_row(read, caplog, damage, text):
    rows = read(b"id,a\n1," + damage + f"\n2,{text}\n3,ok\n".encode())
    assert summary(rows) == [2, ["2", text], ["3", "ok"]] and "Windows-1252" not in caplog.text


def test_an_accent_after_the_part_that_chardet_sees_is_utf8(read):
    rows = read(b"id,a\n" + (b"1," + b"x y" * 400 + b"\n") * 1000 + b"2,\xc3\xa9\n3,\xe9\n")
    assert summary(rows[-2:]) == [["2", "é"], 1003]


def test_xlsx_cells_read_as_they_show(read):
    def pad(sheet):
        sheet["A4"].number_format = "000"

    rows = [["Title"], [], NAMES, [7, True, datetime.date(2024, 2, 1)], [], [8.0, 0.5, None, "n"]]
    first, second = read(workbook(rows, change=pad))
    assert (first.line, first.cells) == (4, {"id": "007", "a": "TRUE", "b": "2024-02-01"})
    assert (second.line, second.cells) == (6, {"id": "8", "a": "0.5", "b": "", "[column 4]": "n"})


def test_xlsx_finds_the_sheet_and_names_those_left_out(read, caplog):
    rows = read(workbook([["Notes"]], [NAMES, *ROWS], [NAMES, ["9", "x", "y"]]))
    assert summary(rows) == ROWS
    assert "only the sheet 'Sheet1'" in caplog.text and "'Sheet2'" in caplog.text


def test_xlsx_size_limit(read, monkeypatch):
    monkeypatch.setattr(_xlsx, "_MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read(workbook([NAMES, *ROWS]))


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("table.csv", text)
    return file.getvalue()


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n,,\n", "is empty"),
        (b"id,a\n\n", "no rows"),
        (b"[]", "no rows"),
        (b"name,price\nx,1\n", "no header"),
        (b"%PDF-1.7\n", "not a text file"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "not a text file"),
        (gzip.compress(b"id,a\n1,x\n")[:-6], "damaged"),
        (zipped("id,a\n1,x\n"), "not a readable xlsx"),
        (workbook([NAMES, *ROWS])[:900], "not a readable xlsx"),
        (workbook([]), "is empty"),
    ],
    ids=range(11),
)
def test_empty_and_foreign_files_are_errors(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        next(read_table(tmp_path / "absent"))
    with pytest.raises(InputError, match="is a folder"):
        next(read_table(tmp_path))


def test_plain_lines_are_never_split_or_unquoted(tmp_path):
    path = tmp_path / "questions.txt"
    path.write_bytes('"Why, oh why?\r\n\r\n{é}\tx\u2028y'.encode("utf-16"))
    rows = [(row.line, row.cells["text"]) for row in read_lines(path)]
    assert rows == [(1, '"Why, oh why?'), (3, "{é}\tx\u2028y")]


def test_the_search_for_a_closing_quote_does_not_read_far_ahead(read, monkeypatch):
    fed = []
    reader = csv.reader
    monkeypatch.setattr(
        csv,
        "reader",
        lambda lines, **options: reader((fed.append(s) or s for s in lines), **options),
    )
    assert summary(read("id,a,b\n" + 'x","y\n' * 500)) == list(range(2, 502))
    assert len(fed) < 10 * 500
