"""From a table to its cleaned copy, over several rounds. The rows are model-written."""

import re
import shlex
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

from allennlp_dgot.tables import write_table
from tests.web.browsing import card_of, click, press, row_of, saved, settled, texts_of, visit

TUTORIAL = Path(__file__).parents[2] / "docs/tutorials/spreadsheet.md"
PAY, PARCEL, GAME = "How do I pay?", "Where is my parcel?", "Who won the game?"
# Equal texts with other cells are a group whatever the model says, and are doubtful.
ROWS = [(PAY, "chat"), (PAY, "mail"), (PAY, "mail"), (PAY, "phone")]
ROWS += [(PARCEL, "chat"), (PARCEL, "mail"), (GAME, "chat")]


@pytest.fixture(autouse=True)
def table(dgot):
    write_table("t.csv", [{"id": n, "text": t, "via": via} for n, (t, via) in enumerate(ROWS, 1)])


@pytest.fixture
def cleaned(page, dgot, rows_of):
    """The cleaned table. All three downloads must be what the command on the page writes."""

    def download():
        paths = [saved(page, name) for name in ("Cleaned table", "Removed rows", "Summary")]
        assert dgot(*shlex.split(page.locator("#command").text_content())[1:])[0] == 0
        for path in paths:
            assert rows_of(path) == rows_of(path.removeprefix("downloaded."))
        return rows_of(paths[0])

    return download


def ids(rows):
    return "".join(row["id"] for row in rows)


def test_the_tutorial_ends_in_the_users_workbook(page, review, dgot):
    assert dgot("examples")[0] == 0
    assert review("inbox.xlsx", flags="") is None
    page.get_by_role("checkbox", name="What the customer wrote").check()
    page.get_by_label("Rows are known by").select_option("Ticket")
    page.get_by_role("button", name="Find the duplicates").click()
    expect(row_of(page, 112).or_(row_of(page, 101))).to_contain_text(["stays", "adds nothing to"])
    click(page, "Doubtful")
    while page.locator(".group").count():
        press(page, "y", "edit")
    expect(page.locator("#doubtful")).to_have_text("0")
    click(page, "All groups")
    if not card_of(page, "My parcel has not arrived yet.").get_by_text("#116").count():
        click(page.locator(".group", has_text="#116"), "Merge…")
        click(page.locator(".group", has_text="#102"), "Merge here")
    click(row_of(page, 116), "Keep this one")
    if page.locator(".doubtful").count():
        press(page, "y", "edit")
    expect(page.locator("#doubtful")).to_have_text("0")

    path = saved(page, "Cleaned table")
    book = openpyxl.load_workbook(path)
    sheet, tickets = book["Inbox"], [cell.value for cell in book["Inbox"]["A"][1:]]
    assert book.sheetnames == ["Inbox", "About"] and sheet.column_dimensions["D"].hidden
    assert (
        116 in tickets
        and not {102, 106} & set(tickets)
        and len({101, 103, 112} & set(tickets)) == 1
    )
    assert {109, 110, 113, 114} <= set(tickets)
    assert [cell.hyperlink.target[-3:] for cell in sheet["A"][1:]] == list(map(str, tickets))
    command = page.locator("#command").text_content()
    assert command in re.sub(r"\\\n +", "", TUTORIAL.read_text(encoding="utf-8"))
    assert dgot(*shlex.split(command)[1:])[0] == 0
    assert Path("inbox.cleaned.xlsx").read_bytes() == Path(path).read_bytes()

    review("inbox.xlsx", flags="")
    expect(page.locator("#removed")).to_have_text(str(16 - len(tickets)))


def test_one_key_settles_a_group_and_leads_to_the_next(page, review, cleaned):
    review("t.csv")
    expect(row_of(page, 2)).to_contain_text("another value under via")
    expect(row_of(page, 2).locator("ins")).to_have_text("mail")
    expect(row_of(page, 3)).to_contain_text("adds nothing to #2")
    assert ids(cleaned()) == "124567"
    page.locator("#search").blur()
    press(page, "n", "3 edits")
    expect(card_of(page, PARCEL)).to_be_focused()
    press(page, "y", "4 edits")
    assert ids(cleaned()) == "12457"
    click(page, "Doubtful 0")
    expect(page.locator("#no-groups")).to_contain_text("No group is doubtful")
    for tally in ("3 edits", "0 no"):
        press(page, "u", tally)
    press(page, "y", "3 edits")
    assert ids(cleaned()) == "1567"


def test_rows_of_one_text_are_parted_moved_and_chosen_one_by_one(page, review, cleaned):
    review("t.csv")
    click(row_of(page, 4), "Move out", "1 edit")
    expect(texts_of(page.locator(".group").first)).to_have_count(3)
    click(row_of(page, 2), "Keep this one", "2 edits")
    click(page.locator(".group").first, "All the same", "4 edits")
    assert ids(cleaned()) == "24567"
    click(row_of(page, 6), "Move to…")
    click(card_of(page, GAME), "Move here", "5 edits")
    assert ids(cleaned()) == "2457"


def test_a_moved_slider_deletes_nothing_on_its_score(page, review, cleaned):
    review("t.csv")
    page.locator("#cut").fill("0")
    expect(page.locator(".group")).to_have_count(1)
    assert len(cleaned()) == 6
    assert "--min-score 0.0 --keep one --proven" in page.locator("#command").text_content()


def test_a_confirmation_never_passes_to_the_row_that_takes_its_line(page, review, cleaned, dgot):
    write_table("t.csv", [{"text": PAY, "via": via} for via in ("chat", "mail", "phone")])
    review("t.csv")
    click(row_of(page, 4), "Move out", "1 edit")
    click(page, "All the same", "2 edits")
    assert [row["via"] for row in cleaned()] == ["chat", "phone"]
    review("t.cleaned.csv", flags="")
    expect(page.locator("#idle-count")).to_have_text("1")
    assert [row["via"] for row in cleaned()] == ["chat", "phone"]


@pytest.mark.parametrize("named", ["", "--column text=text", "--on text,via"])
def test_an_output_is_cleaned_as_its_command_would(page, review, cleaned, dgot, rows_of, named):
    dgot("dedupe", "t.csv", *named.split(), "-o", "groups.xlsx")
    dgot("dedupe", "t.csv", *named.split(), "-o", "groups.csv")
    dgot("dedupe", "t.csv", *named.split(), "--keep", "one", "-o", "clean.csv")
    review("groups.xlsx")
    page.locator("#format").select_option("csv")
    expect(page.locator("#command")).to_contain_text("cleaned.csv")
    assert cleaned() == rows_of("clean.csv")
    assert rows_of(saved(page, "All rows")) == rows_of("groups.csv")


@pytest.mark.parametrize("command", ["dedupe t.csv", "match t.csv u.csv"])
def test_a_second_round_goes_on_with_the_first(page, review, dgot, downloaded, command):
    write_table("u.csv", [{"id": "u1", "text": PAY}, {"id": "u2", "text": PARCEL}])
    action = "Reject" if "match" in command else "Move out"
    dgot(*command.split(), "-o", "A.csv")
    review("A.csv", flags="")
    click(page, action, "1 edit")
    dgot(*command.split(), "--corrections", "A.labels.csv", "-o", "B.csv")
    click(page, action, "2 edits")
    both = downloaded()

    review("B.csv", flags="")
    expect(page.locator("#labels")).to_have_text("A.labels.csv")
    expect(page.locator("#notices")).to_be_empty()
    page.locator("#cut").fill("0.51")
    assert downloaded() == both and not Path("B.labels.csv").exists()


def test_changes_by_hand_to_an_output_are_kept(page, review, dgot, downloaded, rows_of):
    dgot("dedupe", "t.csv", "-o", "g.csv")
    review("g.csv", flags="")
    click(card_of(page, GAME), "Merge…")
    click(card_of(page, PARCEL), "Merge here", "1 edit")
    dgot("dedupe", "t.csv", "--corrections", "g.labels.csv", "-o", "g.csv")
    rows = rows_of("g.csv")
    rows[1]["group"], rows[6]["group"] = "9", "1"
    write_table("g.csv", rows)
    review("g.csv", flags="")
    expect(page.locator("#notices")).to_contain_text("changed since the run")
    assert "".join(row["group"] for row in downloaded()) == "1211331"
    click(row_of(page, 6), "Move out", "2 edits")
    assert "".join(row["group"] for row in downloaded()) == "1211341"


def test_an_output_whose_table_has_changed_is_not_cleaned(page, review, dgot):
    dgot("dedupe", "t.csv", "-o", "g.csv")
    Path("t.csv").write_text(Path("t.csv").read_text().replace("phone", "fax"))
    review("g.csv")
    expect(page.locator("#notices")).to_contain_text("no cleaned table")
    expect(page.locator("#downloads button")).to_contain_text(["All rows", "Summary"])


def test_an_edit_that_no_longer_applies_is_called_that(page, review):
    review("t.csv")
    click(card_of(page, GAME), "Merge…")
    click(card_of(page, PARCEL), "Merge here", "1 edit")
    Path("t.csv").write_text(Path("t.csv").read_text().replace("game", "gamer"))
    review("t.csv")
    expect(page.locator("#idle")).to_be_visible()
    visit(page, "answers")
    expect(page.locator("#edits")).to_contain_text("no longer applies")


def test_the_page_says_why_a_workbook_got_a_new_sheet(page, review):
    book = openpyxl.Workbook()
    for row in (["text", "count"], [PAY, 1], [PAY, 1], [GAME, "=SUM(B2:B3)"]):
        book.active.append(row)
    book.save("t.xlsx")
    review("t.xlsx")
    settled(page)
    assert openpyxl.load_workbook(saved(page, "Cleaned table")).sheetnames[0] == "Sheet cleaned"
    expect(page.locator("#told")).to_contain_text("=SUM(B2:B3) points at rows that would go")
