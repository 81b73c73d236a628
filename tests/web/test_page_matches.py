"""Matching two tables in the browser. The catalogues are model-written."""

import pandas
import pytest
from playwright.sync_api import expect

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


@pytest.mark.parametrize(
    ("command", "field"), [(MATCH, "match_id"), ("dedupe a.csv --against b.csv", "duplicate_of")]
)
def test_any_row_can_be_rejected_and_any_chosen_by_keys(page, opened, agreed, command, field):
    opened(command)
    expect(card(page, 1).locator("ins")).to_have_text(["15.00", "45.00"])
    # The second row has its partner's very title, and the third starts like a formula.
    for count, keys in enumerate(("jj", "j"), 1):
        page.keyboard.type(keys + "n")
        expect(card(page, count)).to_contain_text("unmatched")
        expect(card(page, count)).to_be_focused()
    page.keyboard.type("jc")
    expect(page.locator("#chooser")).to_be_visible()
    page.keyboard.type("/spray 22.00")
    expect(page.locator("#candidate-count")).to_have_text("1 row found")
    page.keyboard.press("Tab")
    page.keyboard.press("1")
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
    page.get_by_role("button", name="Choose").click()
    expect(page.get_by_role("alert")).to_contain_text("The row #a1")
    expect(page.locator("#tally")).not_to_contain_text("edit")
    page.get_by_role("button", name="Take it").click()
    expect(card(page, 1)).to_contain_text("unmatched")
    assert [row["match_id"] for row in agreed(MATCH)] == ["b1", "", "b2", ""]
    [edit] = rows_of("labels.csv")
    assert (edit["edit"], edit["id1"], edit["id2"], edit["label"]) == ("partner", "a0", "b1", "")


def test_a_no_in_the_queue_rejects_a_text_that_starts_like_a_formula(page, opened, agreed):
    opened(MATCH)
    page.get_by_role("link", name="Queue").click()
    for count in range(1, 4):
        expect(page.locator("#question")).to_be_visible()
        page.keyboard.press("n")
        expect(page.locator("#tally")).to_have_text(f"0 yes · {count} no")
    assert [row["match_id"] for row in agreed(MATCH)] == ["", "b1", "", ""]


def test_tied_rows_are_listed_and_told_apart(page, opened, agreed, dgot, review):
    with open("b.csv", "a") as file:
        file.write('b4,"Borg desk lamp, white",15.00\n')
    opened(MATCH)
    page.get_by_role("button", name="Tied 1").click()
    expect(page.locator("#matches .match")).to_have_count(1)
    page.get_by_role("button", name="Other candidates").click()
    page.locator("#candidates .match", has_text="#b4").get_by_role("button").click()
    expect(page.locator("#no-matches")).to_be_visible()
    assert agreed(MATCH)[1]["match_price"] == "15.00"
