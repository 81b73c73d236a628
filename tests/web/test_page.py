"""The page itself, in headless Chromium."""

import json
import re

from playwright.sync_api import expect

from allennlp_dgot import explain
from allennlp_dgot.inference import _page
from allennlp_dgot.tables import write_table
from tests.web.browsing import click, press, saved, texts_of, visit


def test_the_queue_works_by_keyboard_and_outlives_a_kill(page, started, questions, rows_of):
    token = "0123456789abcdef"
    # On the edge of a band, so that the first pair asked about counts towards the precision.
    command = "review", questions, "--min-score", "0.5"
    server, address = started(*command, DGOT_TOKEN=token)
    page.goto(address)
    assert token not in page.url
    visit(page, "queue")
    expect(page.locator("#alignment path").first).to_be_attached()
    first = page.locator(".sentence").all_text_contents()
    press(page, "y", "1 yes · 0 no")
    expect(page.locator("#precision")).to_have_text("100%")
    expect(page.locator("#precision-note")).to_contain_text("95% interval")
    press(page, "n", "1 yes · 1 no")
    press(page, "s", "1 yes · 1 no · 1 skipped")
    fourth = page.locator(".sentence").all_text_contents()
    press(page, "y", "2 yes · 1 no · 1 skipped")
    press(page, "u", "1 yes · 1 no · 1 skipped")
    expect(page.locator(".sentence")).to_have_text(fourth)

    server.kill()
    server.wait()
    page.keyboard.press("n")
    expect(page.get_by_role("alert")).to_contain_text("nothing more is saved")
    rows = rows_of(questions.with_name("questions.labels.csv"))
    assert [row["label"] for row in rows] == ["1", "0", ""]
    assert [rows[0]["text1"], rows[0]["text2"]] == first
    page.goto(started(*command)[1] + "#queue")
    expect(page.locator("#tally")).to_have_text("1 yes · 1 no · 1 skipped")
    expect(page.locator(".sentence")).to_have_text(fourth)


def test_differing_words_are_marked(page, review, tmp_path):
    pair = {"text1": "How do I buy a café?", "text2": "How do I purchase a café in Norway?"}
    write_table(file := tmp_path / "pair.csv", [pair])
    review(file, "queue")
    marked = page.locator("#alignment :is(.differs, .unmatched).word")
    expect(marked).to_have_text(["buy", "purchase", "in", "Norway"])
    expect(page.locator(".sentence")).to_have_text(list(pair.values()))
    press(page, "n", "0 yes · 1 no")
    expect(page.locator("#no-question")).to_be_visible()


def test_the_overview_searches_cuts_moves_merges_and_downloads(page, review, questions, rows_of):
    review(questions)
    groups = page.locator(".group")
    expect(page.locator("#rows")).to_have_text("60")
    counts = page.locator(".group .heading > :first-child").all_text_contents()
    sizes = [int(count.split()[0]) for count in counts]
    assert sizes == sorted(sizes, reverse=True) and sizes[0] > 2
    page.locator("#cut").fill("1")
    expect(page.locator("#shared")).to_have_text("1")
    page.reload()
    expect(page.locator("#cut-value")).to_have_text("1.00")
    click(page, "Reset")

    page.keyboard.press("/")
    page.keyboard.type("student DISCOUNT")
    expect(groups).to_have_count(1)
    expect(groups.locator("mark")).to_have_count(4)
    click(groups.locator("tr").last, "Move out")
    expect(groups).to_have_count(2)
    click(groups, "Merge…")
    page.locator("#search").fill("speak")
    expect(groups).to_have_count(1)
    click(page, "Merge here", "2 edits")
    expect(texts_of(groups)).to_have_count(2)

    path = saved(page, "All rows")
    assert path == "downloaded.questions.corrected.csv"
    *_, offer, discount, person = (row["group"] for row in rows_of(path))
    assert offer == person != discount


def test_texts_stay_text(page, review, tmp_path):
    texts = ['<img src=x onerror="window.ran=1"> pay', "</script><b>pay</b> &amp; [a-z"]
    file = tmp_path / "<u>list.jsonl"
    file.write_text(
        "".join(json.dumps({"id": f"<i>{n}", "text": t}) + "\n" for n, t in enumerate(texts))
    )
    review(file, "queue")
    expect(page.locator("#alignment .word").first).to_be_visible()
    expect(page.locator(".sentence")).to_have_text(texts)
    press(page, "y", "1 yes · 0 no")
    for view in ("answers", "groups"):
        visit(page, view)
        expect(page.locator(f"#{view} .text")).to_have_text(texts)
    page.locator("#search").fill("[a-z")
    expect(page.locator("mark")).to_have_text("[a-z")
    assert page.locator("main img, main script, .text b, i, u").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_large_result_is_shown_a_screenful_at_a_time(page, review, tmp_path):
    rows = [
        {"text1": f"hub {n % 2 and n}", "text2": f"text {n}", "score": 0.9} for n in range(4000)
    ]
    write_table(file := tmp_path / "scored.csv", rows)
    review(file)
    expect(page.locator(".group")).to_have_count(30)
    page.get_by_role("button", name="Show 1,993 more").click()
    expect(page.locator(".group").first.locator(".text")).to_have_count(108)
    page.locator("#more-groups").click()
    expect(page.locator(".group")).to_have_count(60)

    def brightness():
        return int(
            page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0]
        )

    light = brightness()
    page.emulate_media(color_scheme="dark")
    assert brightness() < 50 < 200 < light
    page.locator("#theme").click()
    assert brightness() == light


def test_each_columns_share_of_a_score_is_shown(page, review, tmp_path):
    rows = [
        {"name": "Ines Varga", "phone": "0131 496 0721", "town": "Leith"},
        {"name": "Inés Varga", "phone": "0131 496 0155", "town": ""},
    ]
    write_table(file := tmp_path / "people.csv", rows)
    review(file, "queue", "--on name,phone:exact,town --min-score 0")
    shown = [r"name: \d+% for", r"phone: \d+% against", "town: no say"]
    expect(page.locator("#question .shares li")).to_have_text(list(map(re.compile, shown)))
    expect(page.locator("#question th")).to_have_text(["name", "phone", "town"])
    visit(page, "groups")
    expect(page.locator(".group th")).to_have_text(["name", "phone", "town"])
    expect(page.locator(".group ins")).to_have_text(
        ["Ines", "0721", "Leith", "Inés", "0155", "empty"]
    )
    page.get_by_title("Score with the first row").last.click()
    expect(page.locator(".group .shares li:visible")).to_have_text(list(map(re.compile, shown)))


def test_late_answers_count_and_changes_are_named(page, review, questions, rows_of):
    session = review(questions, "queue")
    expect(page.locator("#alignment .word").first).to_be_visible()
    page.locator("#format").focus()
    press(page, "s", "0 yes · 0 no · 1 skipped")
    page.locator("#recent").get_by_role("button", name="Yes").click()
    expect(page.locator("#tally")).to_have_text("1 yes · 0 no")
    assert float(rows_of(session.path)[0]["weight"]) >= 1

    second = page.context.new_page()
    second.goto(page.url)
    expect(second.locator(".sentence")).to_have_text(page.locator(".sentence").all_text_contents())
    text = second.locator(".sentence").first.text_content()
    press(second, "y", "2 yes · 0 no")
    press(page, "n", "2 yes · 0 no")
    expect(page.get_by_role("alert")).to_contain_text("in another tab, so this was not done")
    visit(page, "groups")
    press(page, "u", "1 yes · 0 no")
    expect(page.locator("#toast")).to_contain_text(f"Undone: your yes to “{text}”")


def test_an_explanation_reads_on_a_phone(page, dgot, tmp_path):
    words = " ".join(f"word{number}" for number in range(150))
    assert dgot("explain", words, f"{words} more", "-o", "why.html")[0] == 0
    page.set_viewport_size({"width": 360, "height": 640})
    page.set_content((tmp_path / "why.html").read_text(encoding="utf-8"))
    assert page.locator("svg text").first.bounding_box()["height"] > 11
    assert page.locator(".words").bounding_box()["height"] < 640
    expect(page.locator("dt").first).to_have_text("transport")


def test_the_glossary_has_every_term_of_the_default_model(fast):
    explanation = explain("Pay 5 euros", "Do not pay 6 euros", fast)
    assert explanation.terms.keys() <= _page._TERMS.keys() and "detail" in explanation.terms


def test_one_long_word_does_not_widen_a_report(page, dgot, tmp_path):
    pairs = [("x" * 400, "A cat", 1), ("A dog", "A dog!", 0)]
    write_table("pairs.csv", [{"text1": a, "text2": b, "label": y} for a, b, y in pairs])
    assert dgot("evaluate", "pairs.csv", "-o", "report.html")[0] == 0
    assert dgot("explain", "x" * 400, "A cat", "-o", "why.html")[0] == 0
    for name in ("report.html", "why.html"):
        page.set_content((tmp_path / name).read_text(encoding="utf-8"))
        assert "x" * 400 in page.content()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
