"""Matching two tables in the browser. The catalogues are model-written."""

import pandas
import pytest
from playwright.sync_api import expect

from allennlp_dgot.inputs import read_pairs
from allennlp_dgot.tables import write_table
from tests.web.browsing import click, press, visit

OURS = {
    "Acme kettle 1.7 litre steel": "29.90",
    "Borg desk lamp, white": "15.00",
    "-Cello bow rosin, dark": "4.50",
    "Garden hose 20 m": "22.00",
}
THEIRS = [
    ("Acme steel kettle, 1.7 litre", "31.90"),
    ("Borg desk lamp, white", "45.00"),
    ("-Dark cello bow rosin", "4.50"),
    ("Watering line with spray gun", "22.00"),
]
MATCH = "match a.csv b.csv --one-to-one"


@pytest.fixture
def opened(dgot, review, page):
    for name, rows in {"a": OURS.items(), "b": THEIRS}.items():
        table = [{"id": f"{name}{n}", "text": t, "price": p} for n, (t, p) in enumerate(rows)]
        pandas.DataFrame(table).to_csv(f"{name}.csv", index=False)

    def open_output(command):
        assert dgot(*command.split(), "-o", "out.csv")[0] == 0
        review("out.csv")
        expect(page.locator("#matches .match")).to_have_count(4)

    return open_output


@pytest.fixture
def agreed(dgot, downloaded, rows_of):
    """The download, which must be what the command gives with the same corrections."""

    def check(command):
        assert dgot(*command.split(), "--corrections", "labels.csv", "-o", "again.csv")[0] == 0
        assert (rows := downloaded()) == rows_of("again.csv")
        return rows

    return check


def card(page, number):
    return page.locator("#matches .match").nth(number)


def refused_and_then_taken(page, act, holder):
    asked, tally = [], page.locator("#tally").inner_text()
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    act()
    assert holder in asked[0] and page.locator("#tally").inner_text() == tally
    page.once("dialog", lambda dialog: dialog.accept())
    act()
    expect(page.locator("#tally")).not_to_have_text(tally)


@pytest.mark.parametrize(
    ("command", "field"), [(MATCH, "match_id"), ("dedupe a.csv --against b.csv", "duplicate_of")]
)
def test_any_row_can_be_rejected_and_any_chosen_by_keys(page, opened, agreed, command, field):
    opened(command)
    expect(card(page, 1).locator("ins")).to_have_text(["15.00", "45.00"])
    # The second row has its partner's very title, and the third starts like a formula.
    for count in (1, 2):
        page.keyboard.press("j")
        press(page, "n", f"{count} edit")
        expect(card(page, count)).to_contain_text("unmatched")
        expect(card(page, count)).to_be_focused()
    page.keyboard.type("jc")
    expect(page.locator("#chooser")).to_be_visible()
    page.keyboard.type("/spray 22.00")
    expect(page.locator("#candidate-count")).to_have_text("1 row found")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Choose")).to_be_focused()
    press(page, "1", "3 edits")
    expect(card(page, 3)).to_contain_text("#b3")
    page.get_by_role("button", name="Unmatched 2").click()
    expect(page.locator("#matches .match")).to_have_count(2)
    rows = agreed(command)
    assert [row[field] for row in rows] == ["b0", "", "", "b3"]
    if field == "duplicate_of":
        assert (rows[1]["group_size"], rows[1]["representative"]) == ("1", "a1")


def test_a_partner_that_is_held_is_taken_only_after_asking(page, opened, agreed, rows_of):
    opened(MATCH)
    card(page, 0).get_by_role("button", name="Other candidates").click()
    page.locator("#partner-search").fill("#b1")
    expect(page.locator("#candidates .match")).to_have_count(1)
    refused_and_then_taken(page, lambda: click(page, "Choose"), "#a1")
    expect(card(page, 1)).to_contain_text("unmatched")
    assert [row["match_id"] for row in agreed(MATCH)] == ["b1", "", "b2", ""]
    [edit] = rows_of("labels.csv")
    assert (edit["edit"], edit["id1"], edit["id2"], edit["label"]) == ("partner", "a0", "b1", "")


def test_a_no_in_the_queue_rejects_a_text_that_starts_like_a_formula(page, opened, agreed):
    opened(MATCH)
    visit(page, "queue")
    for count in range(1, 4):
        expect(page.locator("#question")).to_be_visible()
        press(page, "n", f"0 yes · {count} no")
    assert [row["match_id"] for row in agreed(MATCH)] == ["", "b1", "", ""]


def test_tied_rows_are_listed_and_told_apart(page, opened, agreed, dgot, review):
    with open("b.csv", "a") as file:
        file.write('b4,"Borg desk lamp, white",15.00\n')
    opened(MATCH)
    page.get_by_role("button", name="Tied 1").click()
    expect(page.locator("#matches .match")).to_have_count(1)
    page.get_by_role("button", name="Other candidates").click()
    click(page.locator("#candidates .match", has_text="#b4"), "Choose")
    expect(page.locator("#no-matches")).to_be_visible()
    assert agreed(MATCH)[1]["match_price"] == "15.00"


def test_a_kept_match_is_checked_keeps_its_score_and_is_a_label(page, opened, rows_of):
    opened(MATCH)
    score = card(page, 0).get_by_title("Score").inner_text()
    press(page, "y", "1 yes")
    expect(card(page, 0).locator(".heading > .pill")).to_have_text([score, "checked"])
    [label] = read_pairs("labels.csv")
    assert (label.text1, label.text2, label.label) == (next(iter(OURS)), THEIRS[0][0], 1)


def test_an_answer_takes_back_the_edit_that_says_otherwise(page, opened, agreed):
    opened(MATCH)
    for number in (0, 2):
        click(card(page, number), "Reject", "edit")
    visit(page, "queue")
    while "Acme kettle" not in page.locator("#question-rows").inner_text():
        click(page, "Skip")
    press(page, "y", "1 yes")
    expect(page.locator("#told")).to_contain_text("takes back rejecting the match of “Acme kettle")
    assert [row["match_id"] for row in agreed(MATCH)][:3] == ["b0", "b1", ""]


def test_a_yes_asks_before_it_takes_a_partner(page, opened, agreed):
    write_table("labels.csv", [{"text1": "Garden hose 20 m", "text2": THEIRS[0][0], "label": None}])
    opened(MATCH)
    visit(page, "answers")
    refused_and_then_taken(page, lambda: click(page.locator("#answers"), "Yes"), "#a0")
    assert [row["match_id"] for row in agreed(MATCH)] == ["", "b1", "b2", "b0"]


def test_a_stale_tab_rejects_nothing_unseen(page, opened, agreed):
    opened(MATCH)
    other = page.context.new_page()
    other.goto(page.url)
    click(card(other, 0), "Other candidates")
    click(other.locator("#candidates .match", has_text="#b3"), "Choose", "1 edit")
    click(card(page, 0), "Reject")
    expect(page.get_by_role("alert")).to_contain_text("another tab")
    expect(card(page, 0)).to_contain_text("#b3")
    assert agreed(MATCH)[0]["match_id"] == "b3"


def test_the_queue_says_that_an_answer_covers_the_copies(page, opened, review, dgot):
    for name, title in {"a": "Acme kettle 1.7 litre steel", "b": THEIRS[0][0]}.items():
        write_table(f"{name}.csv", [{"id": f"{name}{n}", "text": title} for n in (0, 1)])
    dgot(*MATCH.split(), "-o", "out.csv")
    review("out.csv", "queue")
    expect(page.locator("#question")).to_contain_text("covers all 4 rows")


def test_the_chooser_shows_errors_and_closes_on_back(page, opened):
    opened(MATCH)
    visit(page, "queue")
    visit(page, "matches")
    page.keyboard.press("c")
    expect(page.locator("#chooser")).to_be_visible()
    page.route("**/review/partner*", lambda route: route.abort())
    click(page, "Choose")
    expect(page.locator("#chooser #problem")).to_be_attached()
    page.go_back()
    expect(page.locator("#chooser")).to_be_hidden()
    expect(page.locator("main #problem")).to_be_attached()


def test_a_changed_second_table_is_called_that(page, opened, review):
    opened(MATCH)
    write_table("b.csv", [{"id": "b0", "text": "A teapot"}])
    review("out.csv")
    expect(page.locator("#notices")).to_contain_text("b.csv with this text")
