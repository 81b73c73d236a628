"""Workbooks and Parquet, whose cells have types."""

import datetime
import io
import json
import sys
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow.parquet
import pytest

from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import scan_pairs, scan_texts
from allennlp_dgot.tables import format_of, read_table, write_table

STRICT = {
    "schemas.openxmlformats.org/spreadsheetml/2006/main": "purl.oclc.org/ooxml/spreadsheetml/main",
    "schemas.openxmlformats.org/officeDocument/2006/relationships": (
        "purl.oclc.org/ooxml/officeDocument/relationships"
    ),
}


@pytest.fixture
def saved(tmp_path):
    def save(rows, change=lambda sheet: None, edits=None):
        """`edits` replace strings in the workbook's XML."""
        workbook, content = openpyxl.Workbook(), io.BytesIO()
        for row in rows:
            workbook.active.append(row)
        change(workbook.active)
        workbook.save(content)
        with zipfile.ZipFile(content) as old, zipfile.ZipFile(tmp_path / "in.xlsx", "w") as new:
            for name in old.namelist():
                part = old.read(name).decode()
                for before, after in (edits or {}).items():
                    part = part.replace(before, after)
                new.writestr(name, part)
        return tmp_path / "in.xlsx"

    return save


def formatted(**formats):
    return lambda sheet: [setattr(sheet[at], "number_format", f) for at, f in formats.items()]


@pytest.mark.parametrize("dialect", [{}, STRICT], ids=["transitional", "strict"])
def test_cells_read_as_excel_shows_them(saved, dialect):
    rows = [["id", "text"], [7, "a_x000D_\nb_x0009_c"], [111, "#REF!"], [222, "_x005F_x0041_"]]
    edits = {"<v>111<": "<v>123456789012345678<", "<v>222<": "<v>9.87654321098765E+17<"}
    first, error, last = scan_texts(saved(rows, formatted(A2="000"), {**edits, **dialect}))
    assert (first.id, first.text) == ("007", "a\nb\tc")
    assert error.id == "123456789012345678" and "the error '#REF!'" in error.error
    assert (last.id, last.text) == ("987654321098765000", "_x0041_")


def test_a_computed_number_is_rounded_as_a_float_is(saved):
    (row,) = read_table(saved([["a"], [111]], edits={"<v>111<": "<v>2.9999999999999999<"}))
    assert row.cells == {"a": "3"}


def test_an_error_is_no_text_no_id_and_no_label(saved):
    rows = [["id", "text1", "text2", "label"], [1, "#N/A", "#N/A", 1], ["#N/A", "a", "b", "#N/A"]]
    bad, pair = scan_pairs(saved(rows))
    assert "text1 is the error '#N/A'" in bad.error and (pair.id, pair.label) == ("3", None)


def test_a_hidden_sheet_is_not_read(saved, caplog):
    def hide(sheet):
        sheet.parent.create_sheet("Shown").append(["new"])
        sheet.parent.create_sheet("Unused")
        sheet.parent.active, sheet.sheet_state = 1, "hidden"

    assert [row.text for row in scan_texts(saved([["text"], ["old"]], hide))] == ["new"]
    assert caplog.messages[-1].endswith("only the sheet 'Shown', not 'Sheet'")


@pytest.mark.parametrize("rows", [[["a"], ["b"]], [["id", "Frage"], [1, "a"], [2, "b"]]])
def test_a_table_may_start_in_any_column(saved, rows):
    found = list(scan_texts(saved([[], *([None, None, *row] for row in rows)])))
    assert [(row.text, row.cells) for row in found] == [("a", {}), ("b", {})]
    assert found[-1].line == len(rows) + 1


def test_a_stray_far_cell_is_refused_before_the_sheet_is_allocated(saved):
    with pytest.raises(InputError, match="line 1048576: the sheet 'Sheet' spans more than"):
        list(read_table(saved([["text"], ["a"]], lambda sheet: sheet.cell(1048576, 16384, "x"))))


def test_types_formats_and_headers_survive(saved, tmp_path):
    day = datetime.datetime(2024, 2, 1)
    header = ["Row ID", "Message", "day", "at", "took", "sum", "paid", "zip", "rate", "none"]
    values = [7, "a", day, datetime.time(9, 30), datetime.timedelta(hours=30), 2.5, True, "01"]
    path = saved([header, [*values, "#DIV/0!"]], formatted(A2="000", C2="d/m/yy", F2="0.00"))
    (row,) = scan_texts(path)
    for ending in ("xlsx", "json", "parquet"):
        write_table(tmp_path / f"out.{ending}", [{"id": row.id, "text": row.text, **row.own_cells}])

    def cells(path):
        rows = openpyxl.load_workbook(path).active.rows
        return [[(c.value, c.data_type, c.number_format) for c in row] for row in rows]

    assert [row[2:] for row in cells(tmp_path / "out.xlsx")] == cells(path)
    (record,) = json.loads((tmp_path / "out.json").read_text())
    assert list(record.values()) == [
        *("007", "a", "007", "a", "2024-02-01", "09:30:00", "1 day, 6:00:00", "2.5", "TRUE"),
        *("01", "#DIV/0!", ""),
    ]
    (record,) = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert list(record.values())[2:] == ["007", *values[1:], "#DIV/0!", ""]


def test_parquet_keeps_its_types_and_goes_to_every_format(tmp_path):
    noon = datetime.datetime(2024, 2, 1, 12, tzinfo=datetime.timezone.utc)
    record = {"id": 2**60, "text": "a", "at": noon, "sum": Decimal("1.50"), "tags": ["x"]}
    rows = [record, {**dict.fromkeys(record), "id": 1}]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "in")
    text, bad = scan_texts(tmp_path / "in")
    assert (text.id, text.text, bad.id, bad.line) == (str(2**60), "a", "1", 2)
    for ending in ("parquet", "csv", "jsonl", "xlsx"):
        write_table(tmp_path / f"out.{ending}", (row.cells for row in read_table(tmp_path / "in")))
        first, _ = read_table(tmp_path / f"out.{ending}")
        assert (str(first.cells["id"]), str(first.cells["at"])) == (str(2**60), str(noon))
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist() == rows


def test_a_parquet_column_of_several_types_is_text(tmp_path):
    write_table(tmp_path / "a.parquet", [{"a": 1, "b": 1}, {"a": "x", "b": 0.5}])
    rows = [row.cells for row in read_table(tmp_path / "a.parquet")]
    assert rows == [{"a": "1", "b": 1.0}, {"a": "x", "b": 0.5}]


def test_parquet_that_is_cut_short_or_lacks_its_library(tmp_path, monkeypatch):
    path = tmp_path / "a.parquet"
    write_table(path, [{"text": "a"}])
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="a.parquet: the Parquet file cannot be read"):
        list(read_table(path))
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    for attempt in (format_of, lambda path: list(read_table(path))):
        with pytest.raises(InputError, match="pip install pyarrow"):
            attempt(path)
