"""A cleaned workbook is the user's workbook, less some rows."""

import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table
from openpyxl.xml.constants import REL_NS, SHARED_STRINGS, SHEET_MAIN_NS

from allennlp_dgot.errors import InputError
from allennlp_dgot.tables import write_without_rows

TITLE = "Kim's list"
# They stand on the lines 4 to 9, of which 5 and 8 go.
TEXTS = ["Oak table", "Oak table", "Desk lamp", "Wool rug", "Desk lamp", "Wall clock"]
LEFT = ["Oak table", "Desk lamp", "Wool rug", "Wall clock"]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    book.active["A1"] = "Stock"
    sheet = book.create_sheet(TITLE)
    sheet["A1"] = "Spring"
    sheet.merge_cells("A1:C1")
    for column, header in enumerate(["id", "text", "price", "twice", "cost"], 1):
        sheet.cell(3, column, header)
    for line, text in enumerate(TEXTS, 4):
        sheet.append([line, text, 10 * line, f"=C{line}*2", line / 2])
        sheet.cell(line, 2).hyperlink = f"https://shop.example/{line}"
        sheet.cell(line, 3).comment = Comment(f"about {line}", "Kim")
    sheet.column_dimensions["B"].width, sheet.column_dimensions["E"].hidden = 41, True
    sheet.row_dimensions[7].hidden, sheet.row_dimensions[9].height = True, 33
    sheet.add_table(Table(displayName="Stock", ref="A3:E9"))
    sheet.conditional_formatting.add("C5:C9", FormulaRule(formula=["C5>60"]))
    for area in ("C8", "C9"):
        sheet.add_data_validation(DataValidation("whole", formula1="1", formula2="99", sqref=area))
    sheet.print_area = "A1:E9"
    book.active["B1"] = "='Kim''s list'!C9"
    return book


@pytest.fixture
def cleaned(dgot):
    def clean(book):
        if book is not None:
            book.save("stock.xlsx")
        flags = "--column text=text --level exact --keep one -o clean.xlsx"
        assert dgot("dedupe", "stock.xlsx", *flags.split())[0] == 0
        return openpyxl.load_workbook("clean.xlsx")

    return clean


def through_libreoffice(name):
    """Open the workbook, and save it in its place."""
    if not shutil.which("soffice"):
        pytest.skip("no LibreOffice on PATH")
    profile = f"-env:UserInstallation={Path('profile').resolve().as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved", name]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    return Path("saved", name).replace(name)


def check_the_layout(sheet):
    assert [row[1] for row in sheet.iter_rows(min_row=4, values_only=True) if any(row)] == LEFT
    links = {cell.row: cell.hyperlink.target[-1] for cell in sheet["B"] if cell.hyperlink}
    assert links == {4: "4", 5: "6", 6: "7", 7: "9"}
    assert sheet.column_dimensions["B"].width == pytest.approx(41, abs=0.5)
    assert sheet.column_dimensions["E"].hidden and str(sheet.merged_cells) == "A1:C1"
    assert [line for line, row in sheet.row_dimensions.items() if row.hidden] == [6]
    assert sheet.row_dimensions[7].height == 33
    assert [str(rule.sqref) for rule in sheet.data_validations.dataValidation] == ["C7"]
    [rules] = sheet.conditional_formatting
    assert (str(rules.sqref), rules.rules[0].formula) == ("C5:C7", ["C5>60"])


def check_all(result):
    assert result.sheetnames == ["Cover", TITLE]
    check_the_layout(sheet := result[TITLE])
    comments = {cell.row: cell.comment.text for cell in sheet["C"] if cell.comment}
    assert comments == {4: "about 4", 5: "about 6", 6: "about 7", 7: "about 9"}
    assert [sheet.cell(line, 4).value for line in range(4, 8)] == [f"=C{n}*2" for n in range(4, 8)]
    assert result["Cover"]["B1"].value == "='Kim''s list'!C7"
    assert sheet.tables["Stock"].ref == "A3:E7" and sheet.print_area.endswith("$A$1:$E$7")


def test_all_but_the_rows_stays(book, cleaned):
    check_all(cleaned(book))


def test_libreoffice_reads_it_and_its_own_workbooks_are_cleaned(book, cleaned):
    book.save("stock.xlsx")
    through_libreoffice("stock.xlsx")
    cleaned(None)
    check_all(openpyxl.load_workbook(through_libreoffice("clean.xlsx")))
    values = openpyxl.load_workbook("clean.xlsx", data_only=True)
    assert (values["Cover"]["B1"].value, values[TITLE]["D7"].value) == (90, 180)

    book["Cover"]["B2"] = "=SUM('Kim''s list'!C4:C9)"
    book.save("stock.xlsx")
    through_libreoffice("stock.xlsx")
    cleaned(None)
    values = openpyxl.load_workbook(through_libreoffice("clean.xlsx"), data_only=True)
    check_the_layout(values.worksheets[0])
    assert (values["Cover"]["B2"].value, values.worksheets[0]["D7"].value) == (390, 180)


def formula(text, sheet="Cover", cell="B2"):
    return lambda book: book[sheet].__setitem__(cell, text)


def a_named_range(book):
    book.defined_names["prices"] = DefinedName("prices", attr_text="'Kim''s list'!$C$4:$C$9")
    book["Cover"]["B2"] = "=SUM(prices)"


def a_chart(book):
    chart = BarChart()
    chart.add_data(Reference(book[TITLE], 3, 4, 3, 9))
    book["Cover"].add_chart(chart, "D4")


@pytest.mark.parametrize(
    "add",
    [
        formula("='Kim''s list'!C5"),
        formula("=COUNTA('Kim''s list'!B:B)"),
        formula("=SUM(Stock[price])"),
        formula('=INDIRECT("A"&4)'),
        formula("=D5+C6", TITLE, "D6"),
        formula("=ROW()", TITLE, "D6"),
        a_named_range,
        a_chart,
    ],
)
def test_rows_that_something_reads_stay_and_a_new_sheet_is_written(book, cleaned, caplog, add):
    add(book)
    result = cleaned(book)
    assert "points at rows that would go" in caplog.text and "on a new sheet" in caplog.text
    assert result.sheetnames == [f"{TITLE} cleaned", "Cover", TITLE]
    check_the_layout(result.active)
    assert list(result[TITLE].values) == list(book[TITLE].values)
    assert result[TITLE].print_area.endswith("$A$1:$E$9")


def test_a_formula_that_was_filled_down_outlives_its_first_cell(book, cleaned):
    """Excel stores it once, and keeps a list of the cells that have formulas."""
    book.save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as old, zipfile.ZipFile("stock.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b"<f>C5*2", b'<f t="shared" ref="D5:D9" si="0">C5*2')
            for line in range(6, 10):
                content = content.replace(b"<f>C%d*2</f>" % line, b'<f t="shared" si="0"/>')
            new.writestr(name, content)
        new.writestr("xl/calcChain.xml", '<calcChain><c r="D9" i="2"/></calcChain>')
    check_all(cleaned(None))
    with zipfile.ZipFile("clean.xlsx") as archive:
        assert "xl/calcChain.xml" not in archive.namelist()


def test_a_workbook_that_has_changed_loses_no_row(book, tmp_path):
    book.save(path := tmp_path / "stock.xlsx")
    with pytest.raises(InputError, match="changed since it was read"):
        write_without_rows(path, tmp_path / "clean.xlsx", {5: ["5", "Pine table"]}, [5])


def save_with_shared_strings(book, path):
    """As a spreadsheet does, with each text once in a list to which the cells point."""
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    places = {}

    def shared(found):
        return f't="s"><v>{places.setdefault(found[1], len(places))}</v>'

    parts = {n: re.sub('t="inlineStr"><is>(.*?)</is>', shared, part) for n, part in parts.items()}
    assert places
    entries = "".join(f"<si>{text}</si>" for text in places)
    parts["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{entries}</sst>'
    kind = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
    link = f'<Relationship Id="s" Type="{REL_NS}/sharedStrings" Target="sharedStrings.xml"/>'
    for name, entry in (("[Content_Types].xml", kind), ("xl/_rels/workbook.xml.rels", link)):
        parts[name] = parts[name].replace("</", f"{entry}</")
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)


def test_nothing_of_a_removed_row_stays_in_the_file(book, cleaned):
    sheet = book[TITLE]
    sheet["E5"], sheet["E8"], book["Cover"]["A2"] = "private remark", "also here", "also here"
    save_with_shared_strings(book, "stock.xlsx")
    clean = cleaned(None)
    with zipfile.ZipFile("clean.xlsx") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    for trace in (b"private remark", b"shop.example/5", b"about 5"):
        assert trace not in content
    assert clean["Cover"]["A2"].value == "also here"
    assert [cell.value for cell in clean[TITLE]["B"][3:]] == LEFT
    assert clean[TITLE]["B5"].hyperlink.target == "https://shop.example/6"


def test_a_formula_without_a_result_is_no_empty_cell(dgot):
    book = openpyxl.Workbook()
    for row in [["text", "total"], ["Oak table", "=2*40"], ["Oak table", "=3*40"], ["=A2", 1]]:
        book.active.append(row)
    book.save("stock.xlsx")
    _, out, _ = dgot("dedupe", "stock.xlsx", "--level", "exact", "--keep", "one")
    assert [json.loads(row)["total"] for row in out.splitlines()] == ["=2*40", "=3*40", "1"]
    dgot("dedupe", "stock.xlsx", "--level", "exact", "-o", "groups.xlsx")
    cells = [cell for row in openpyxl.load_workbook("groups.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=2*40"} == {"s"}
    assert any("a formula without a result" in str(cell.value) for cell in cells)
