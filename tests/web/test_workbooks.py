"""A workbook of answers is the user's own file.

libreoffice.xlsx is an exported sheet about questions.txt, as LibreOffice 7.4 saved it. It has two
model-written answers, a column, a comment, a fill, and a second sheet with a formula and a chart.
"""

import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.worksheet.table import Table
from playwright.sync_api import expect

from tests.web.browsing import click, press, visit
from tests.web.session import Session

EDITED = "xl/worksheets/sheet1.xml", "xl/workbook.xml"


@pytest.fixture
def workbook(tmp_path):
    return Path(shutil.copy(Path(__file__).with_name("libreoffice.xlsx"), tmp_path))


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name not in EDITED}


def values(path):
    return list(openpyxl.load_workbook(path)["Same meaning"].values)


def test_an_answer_changes_only_its_own_cells(page, review, questions, workbook):
    others, before = parts(workbook), values(workbook)
    review(questions, "queue", f"--labels {workbook}")
    expect(page.locator(".sentence")).to_have_count(2)
    asked = tuple(page.locator(".sentence").all_text_contents())
    page.keyboard.press("y")
    expect(page.locator("#tally")).to_have_text("2 yes · 1 no")
    after, sheet = values(workbook), openpyxl.load_workbook(workbook).active
    assert parts(workbook) == others and "xl/charts/chart1.xml" in others
    assert [row[:4] + row[7:] for row in after[:7]] == [row[:4] + row[7:] for row in before]
    assert [row[4] for row in after if row[2:4] == asked] == ["yes"]
    assert "same card" in sheet["C3"].comment.text and sheet["D4"].fill.fgColor.rgb == "FF00FF00"


def test_rows_come_and_go_without_moving_any_other(questions, fast, workbook, dgot, rows_of):
    before, session = values(workbook), Session(questions, fast, workbook)
    session.edit("move out", "How can I reset my password?")
    for row in before[1:3]:
        session.post("forget", one=row[2], other=row[3])
    header, emptied, noted, *_, edit = values(workbook)
    assert header[7:] == ("note", "edit", "step", "format_version") and edit[8:] == (
        "move out",
        1,
        2,
    )
    assert not any(emptied) and (noted[2], noted[4], noted[7]) == (before[2][2], None, before[2][7])
    dgot("dedupe", questions, "--corrections", workbook, "-o", "groups.csv")
    assert Session(questions, fast, workbook).table() == session.table() == rows_of("groups.csv")
    for _ in range(3):
        session.post("undo")
    assert [row[:5] for row in values(workbook)[1:7]] == [row[:5] for row in before[1:]]


def test_a_workbook_is_never_deleted_and_its_formulas_never_replaced(questions, fast, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Checked in spring"])
    book.active.append([None, "Text 1", "Text 2", "Label"])
    book.save(path := tmp_path / "own.xlsx")
    session = Session(questions, fast, path)
    pair = session.question()
    session.answer(1)
    assert list(openpyxl.load_workbook(path).active.values)[2][:4] == (None, *pair, "yes")
    session.post("undo")
    assert (book := openpyxl.load_workbook(path)).active["A1"].value == "Checked in spring"

    book.active["B3"], book.active["C3"], book.active["D3"] = *pair, '=IF(1,"yes","no")'
    book.save(path)
    one, other = map(session.number, pair)
    assert "D3 holds a formula" in session.send("answer", one=one, other=other, label=0).text


@pytest.fixture
def exported(dgot, questions):
    """A sheet of three pairs, all answered."""
    assert dgot("review", questions, "--export", "check.xlsx", "--limit", 3)[0] == 0
    book = openpyxl.load_workbook("check.xlsx")
    for line in (2, 3, 4):
        book.active.cell(line, 5, "no")
    return book


def test_a_comment_stays_with_its_pair(page, review, questions, exported):
    exported.active["E4"].comment = Comment("Are you sure?", "Kim")
    exported.save("check.xlsx")
    before = values("check.xlsx")
    review(questions, "answers", "--labels check.xlsx")
    click(page.locator("#answers .answer").first, "Remove", "2 no")
    visit(page, "queue")
    press(page, "s", "1 skipped")
    press(page, "n", "3 no")
    after = values("check.xlsx")
    assert (after[3][:4], after[3][4], after[4][4]) == (before[3][:4], None, "no")
    assert openpyxl.load_workbook("check.xlsx").active["E4"].comment.text == "Are you sure?"


def test_a_colleagues_sheets_notes_and_formulas_go_on_working(page, review, questions, exported):
    sheet, copy = exported.active, exported.create_sheet("To discuss", 0)
    for row in list(sheet.values)[:3]:
        copy.append([None if cell == "no" else cell for cell in row])
    copy["J1"] = "=COUNTIF('Same meaning'!E:E,\"no\")"
    sheet["C6"] = "Checked by Kim"
    sheet.add_table(Table(displayName="Answers", ref="A1:G4"))
    exported.calculation.fullCalcOnLoad = False
    exported.save("check.xlsx")
    review(questions, "queue", "--labels check.xlsx")
    expect(page.locator("#tally")).to_have_text("0 yes · 3 no")
    press(page, "n", "4 no")
    book = openpyxl.load_workbook("check.xlsx")
    sheet = book["Same meaning"]
    assert (sheet["C6"].value, sheet["E7"].value, book["To discuss"].max_row) == (
        "Checked by Kim",
        "no",
        3,
    )
    assert sheet.tables["Answers"].ref == "A1:G7" and book.calculation.fullCalcOnLoad


def test_a_note_under_a_csv_of_answers_is_kept(questions, fast, rows_of):
    questions.with_name("labels.csv").write_text("text1,text2,label\n,,Checked by Kim\n")
    (session := Session(questions, fast)).answer(1)
    assert [row["label"] for row in rows_of(session.labels)] == ["Checked by Kim", "1"]


def test_an_export_replaces_no_file(dgot, questions):
    command = "review", questions, "--export", "check.xlsx"
    assert dgot(*command)[0] == 0
    (book := openpyxl.load_workbook("check.xlsx")).create_sheet("Notes")
    book.save("check.xlsx")
    assert "export under another name" in dgot(*command)[2]
    assert "Notes" in openpyxl.load_workbook("check.xlsx").sheetnames
