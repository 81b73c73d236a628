"""Editing groups in the browser."""

import threading
from collections import defaultdict

import pandas
import pytest
from playwright.sync_api import expect

from allennlp_dgot.duplicates._run import Run
from allennlp_dgot.duplicates.revising import Revision
from allennlp_dgot.tables import write_table
from allennlp_dgot.web import _page
from tests.web.browsing import card_of, click, settled, texts_of, visit

PASSWORD, PARCEL = "How do I reset my password?", "Where is my parcel?"


def groups_of(rows):
    groups = defaultdict(set)
    for row in rows:
        groups[row["group"]].add(row["text"])
    return set(map(frozenset, groups.values()))


def group_of(text, rows):
    return next(group for group in groups_of(rows) if text in group)


@pytest.fixture
def output(dgot, questions, rows_of):
    """The rows of groups.csv. At this cut-off the groups are large, and held by weak links."""
    questions.write_text("\n".join(dict.fromkeys(questions.read_text().splitlines())))
    assert dgot("dedupe", questions, "--min-score", 0.03, "-o", "groups.csv")[0] == 0
    return rows_of("groups.csv")


@pytest.mark.parametrize("is_output", [False, True])
def test_texts_that_are_moved_out_go_alone(page, review, downloaded, output, questions, is_output):
    review("groups.csv" if is_output else questions, flags="--min-score 0.03")
    group = group_of("How do I reset my password?", output)
    card, moved = page.locator(".group").first, set()
    page.locator("#search").fill("password")
    expect(page.locator("#found")).to_be_visible()
    assert len(group) > 5
    for count in (1, 2, 3):
        moved.add(card.locator(".text").first.inner_text())
        click(card, "Move out", f"{count} edit")
    expected = groups_of(output) - {group} | {group - moved} | {frozenset([t]) for t in moved}
    assert groups_of(downloaded()) == expected


def test_a_merge_is_one_edit_that_lasts(page, review, downloaded, output, questions, dgot, rows_of):
    session = review("groups.csv")
    first, second = page.locator(".group").nth(0), page.locator(".group").nth(1)
    heads = [card.locator(".text").first.inner_text() for card in (first, second)]
    both = group_of(heads[0], output) | group_of(heads[1], output)
    click(first, "Merge…")
    click(second, "Merge here", "1 edit")
    head = first.locator(".text").first.inner_text()
    click(first, "Move out", "2 edit")
    assert [row["label"] for row in rows_of(session.path)] == ["", ""]
    assert both - {head} in groups_of(rows := downloaded())
    dgot("dedupe", questions, "--min-score", 0.03, "--corrections", session.path, "-o", "again.csv")
    assert rows == rows_of("again.csv")

    visit(page, "answers")
    expect(page.locator("#edits .pill")).to_have_text(["move out", "merge"])
    page.locator("#edits").get_by_role("button", name="Remove").first.dblclick()
    expect(page.locator("#edits .pill")).to_have_text(["merge"])
    assert both in groups_of(downloaded())

    session.answer(None, tuple(map(session.source.number, heads)), None)
    page.reload()
    click(page.locator("#answers"), "No", "1 no")
    expect(page.locator("#told")).to_contain_text("takes back merging the groups")
    assert heads[1] not in group_of(heads[0], downloaded())


def test_a_text_moves_to_another_group(page, review, downloaded, output):
    review("groups.csv")
    row = page.locator(".group").first.locator("tbody tr").nth(2)
    text = row.locator(".text").inner_text()
    target = page.locator(".group").nth(1).locator(".text").first.inner_text()
    click(row, "Move to…")
    click(card_of(page, target), "Move here", "1 edit")
    rows = downloaded()
    assert group_of(text, rows) == group_of(target, output) | {text}
    assert group_of(text, output) - {text} in groups_of(rows)


def test_an_index_shows_earlier_rows_and_the_files_own(page, review, downloaded, dgot):
    later = ["How can I reset my password?", PARCEL, "Where's my parcel, please?"]
    for name, texts in {"first": [PASSWORD], "later": later}.items():
        write_table("week.csv", [{"id": f"{name}{n}", "text": t} for n, t in enumerate(texts)])
        assert dgot("dedupe", "week.csv", "--index", "index", "-o", "groups.csv")[0] == 0
    review("groups.csv")
    expect(card_of(page, PARCEL).locator(".text")).to_have_count(2)
    expect(card := card_of(page, PASSWORD)).to_contain_text("1 in the index already")
    expect(card.get_by_role("button", name="Move out")).to_have_count(1)
    click(card, "Move out", "1 edit")
    row, *others = downloaded()
    assert (row["group_size"], row["representative"]) == ("1", "later0")
    assert row["duplicate_of"] == row["score"] == "" and row["group"] != others[0]["group"] != "1"


def test_the_users_own_columns_are_kept_searched_and_shown(page, review, downloaded):
    texts = [PASSWORD, "How can I reset my password?", PARCEL, "", "N/A"]
    own = {"group": [1, 2, 2, 3, 3], "line": list("ABCDE"), "error": ["E17", "", "E40", "", ""]}
    pandas.DataFrame({"id": [50, 5, 500, 6, 7], "text": texts, **own}).to_csv("t.csv", index=False)
    review("t.csv")
    expect(page.locator("#notices p")).to_contain_text(["line 5", "placeholder", "“group” is read"])
    for query, text in {"e40": PARCEL, "#50": PASSWORD}.items():
        page.locator("#search").fill(query)
        expect(page.locator(".group tr", has_text=text)).to_be_visible()
        expect(page.locator("#found")).to_have_text("1 row found, in 1 group")
    expect(page.locator(".group th")).to_have_text(["text", "group", "line", "error"])
    page.locator("#cut").fill("0.5")
    expect(texts_of(page)).to_have_count(2)
    rows = downloaded()
    assert rows[0]["group"] == rows[1]["group"]
    for name, cells in own.items():
        assert [row[f"input_{name}"] for row in rows] == list(map(str, cells))


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("flag", ["--min-score 0.7", "--level topic"])
def test_the_cut_off_is_the_files_own_or_is_not_shown(page, review, questions, dgot, flag):
    errors = dgot("dedupe", questions, *flag.split(), "-o", "groups.csv")[2]
    session = review("groups.csv")
    expect(page.locator("#cut-value")).to_have_text(f"{session.source.min_score:.2f}")
    assert session.source.min_score == 0.7 or "topic" in flag, errors
    assert (session.groups(session.source.min_score)[0] == session.groups(None)[0]).all()
    questions.with_name("groups.csv.dgot").unlink()
    review("groups.csv")
    expect(page.locator("#cut-value")).to_have_text("the file's")
    expect(page.locator("#notices")).to_contain_text("other settings")


@pytest.fixture
def held(monkeypatch):
    """Holds back a method of the pipeline, until the event that it gives is set."""

    def hold(owner, name):
        release, method = threading.Event(), getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: release.wait(30) and method(*given))
        return release

    return hold


def test_nothing_is_done_before_the_groups_are_known(
    page, review, questions, downloaded, held, monkeypatch
):
    review(questions)
    page.locator("#cut").fill("1")
    expect(page.locator("#shared")).to_have_text("1")
    remembered = page.evaluate("({...localStorage})")

    monkeypatch.setattr(_page, "_COMPARED_FIRST", 2)
    release = held(Revision, "compare")
    review(questions)
    # A real restart has the same port, and so the same storage.
    page.evaluate("(kept) => Object.assign(localStorage, kept)", remembered)
    expect(page.locator("#comparing")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(1)
    release.set()
    assert len({row["group"] for row in downloaded()}) == 59
    expect(page.locator("#comparing")).to_be_hidden()


def test_the_slider_shows_that_work_goes_on_and_no_key_counts_meanwhile(
    page, review, questions, held
):
    session = review(questions)
    release = held(Run, "result")
    page.locator("#cut").fill("0.05")
    expect(page.locator("#working")).to_be_visible()
    page.keyboard.press("y")
    release.set()
    settled(page)
    expect(page.locator("#working")).to_be_hidden()
    assert not session.edits


def test_an_error_goes_with_its_cause(page, review, questions):
    session = review(questions)
    page.route("**/review/**", lambda route: route.abort())
    page.keyboard.press("d")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/review/**")
    expect(page.locator("#problem")).to_be_hidden()

    session.path.write_text("text1,text2,label\na,b,maybe\n")
    click(page, "Move out")
    expect(page.get_by_role("alert")).to_contain_text(" labels.csv, line 2")
    session.path.write_text("text1,text2,label\na,b,yes\n")
    expect(page.locator("#problem")).to_be_hidden()


def test_an_undo_during_a_move_leaves_every_other_group_to_pick(page, review, output):
    review("groups.csv")
    first, second = page.locator(".group").nth(0), page.locator(".group").nth(1)
    former, target = (texts_of(card).first.inner_text() for card in (second, first))
    moved = texts_of(second).last.inner_text()
    click(second.locator("tr").last, "Move to…")
    click(card_of(page, target), "Move here", "1 edit")
    page.locator("#search").fill(moved)
    click(page.locator(".group tr", has_text=moved), "Move to…")
    page.locator("#search").fill("")
    click(page, "Undo")
    expect(card_of(page, former).get_by_role("button", name="Move here")).to_have_count(0)
    expect(card_of(page, target).get_by_role("button", name="Move here")).to_have_count(1)


def test_a_double_click_moves_one_row_and_the_place_stays(page, review):
    write_table(
        "pairs.csv", [{"text1": "hub", "text2": f"text {n}", "score": 1} for n in range(90)]
    )
    session = review("pairs.csv")
    page.get_by_role("button", name="Show 83 more").click()
    row, following = (
        page.locator(".group").first.locator("tr", has_text=f"text {n}") for n in (70, 71)
    )
    row.hover()
    settled(page)
    top = row.bounding_box()["y"]
    row.get_by_role("button", name="Move out").dblclick(delay=150)
    expect(following.get_by_role("button", name="Move out")).to_be_focused()
    expect(page.locator(".group").first.locator(".text")).to_have_count(90)
    assert following.bounding_box()["y"] == pytest.approx(top, abs=2)
    assert [edit.text1 for edit in session.edits] == ["text 70"]


def test_scored_pairs_open_under_the_users_headers(page, review, downloaded, dgot):
    write_table("pairs.csv", [{"Old": PASSWORD, "New": "How can I reset my password?"}])
    dgot("score", "pairs.csv", "--column", "text1=Old", "--column", "text2=New", "-o", "out.csv")
    review("out.csv")
    click(page.locator(".group"), "Move out", "1 edit")
    assert [(row["Old"], row["paraphrase"]) for row in downloaded()] == [(PASSWORD, "False")]
    with open("out.csv", "rb") as scored, open("alone.csv", "wb") as copy:
        copy.write(scored.read())
    assert "text1" in dgot("review", "alone.csv", "--export", "check.csv")[2]


def test_texts_keep_their_lines_and_their_emoji(page, review):
    family, flag = "👨‍👩‍👧", "🇳🇴"
    pair = {"text1": f"{'a' * 296} {family} end", "text2": f"Ship to {flag}\nsoon", "score": 0.9}
    write_table("pairs.xlsx", [pair])
    review("pairs.xlsx")
    expect(page.locator("#format")).to_have_value("xlsx")
    expect(page.locator(".group .text")).to_have_count(2)
    assert page.locator(".group .text").all_inner_texts() == [f"{'a' * 296} …", pair["text2"]]
    visit(page, "queue")
    expect(page.locator("#alignment .word", has_text=flag)).to_have_count(1)
    expect(page.locator("#alignment")).to_have_class("long wrapped")


def test_the_tools_are_near_and_hide_no_group_on_a_phone(page, review, questions):
    review(questions)
    expect(page.locator("#cut")).to_be_enabled()
    for _ in range(6):
        page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Cleaned table")).to_be_focused()
    page.set_viewport_size({"width": 360, "height": 640})
    expect(page.locator(".group").first).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("button", name="Tools").click()
    expect(page.locator("#cut")).to_be_in_viewport()
