import json
import threading

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allennlp_dgot.duplicates.grouping.clustering import components
from allennlp_dgot.duplicates.grouping.regroup import regroup
from allennlp_dgot.duplicates.revising import Corrections, Revision
from allennlp_dgot.tables import write_table
from allennlp_dgot.web import _page, _saved
from tests.web.session import Session

COLUMNS = ["id1", "id2", "text1", "text2", "label", "score", "weight"]
EDIT_HEADER = "text1,text2,label,edit,step,format_version"
FEW = [
    "How do I pay?",
    "How can I pay?",
    "What is the way to pay?",
    "Where is my parcel?",
    "Where's my parcel, please?",
    "Who won the game?",
    "How do I pay?",
]
PAY, CAN_PAY, WAY, PARCEL, PACKAGE, GAME = FEW[:6]


@pytest.fixture
def few(tmp_path):
    write_table(
        file := tmp_path / "few.csv", [{"text": t, "team": f"t{n}"} for n, t in enumerate(FEW)]
    )
    return file


def test_answers_are_on_disk_at_once_and_resume(few, fast, rows_of):
    session = Session(few, fast)
    asked = []
    for label in (1, 0, None):
        asked.append(session.question())
        session.answer(label)
        assert [[row["text1"], row["text2"]] for row in rows_of(session.labels)] == asked
    rows = rows_of(session.labels)
    assert list(rows[0]) == COLUMNS and [row["label"] for row in rows] == ["1", "0", ""]
    assert [float(row["weight"]) >= 1 for row in rows] == [True, True, False]
    again = Session(few, fast)
    assert again.question() == session.question() not in asked
    assert again.get("state")["curve"] == session.get("state")["curve"]
    for _ in asked:
        session.post("undo")
    assert not session.labels.exists() and session.question() == again.question() == asked[0]


def test_a_finished_queue_gives_the_exact_precision(few, fast, rows_of):
    session = Session(few, fast)
    session.post("answer", 0, one=WAY, other=PAY)
    while pair := session.question():
        assert set(pair) != {WAY, PAY}
        session.answer(int(set(pair) == {PAY, CAN_PAY}))
    rows = rows_of(session.labels)
    assert len(rows) == 15 and {row["weight"] for row in rows} == {"1.0"}
    accepted = [int(row["label"]) for row in rows if float(row["score"]) >= 0.5]
    found = session.get("state")["curve"][50]["precision"]
    assert [found["low"], found["high"]] == pytest.approx([np.mean(accepted)] * 2)


def test_moves_and_merges_give_the_table_that_dedupe_gives(few, fast, dgot, rows_of):
    session = Session(few, fast)
    assert session.group_of(PAY) == {PAY, CAN_PAY, WAY} and session.group_of(PAY, cut=1) == {PAY}
    session.edit("move out", CAN_PAY)
    session.edit("merge", GAME, PARCEL)
    assert session.group_of(WAY) == {PAY, WAY}
    assert session.group_of(GAME) == {GAME, PARCEL, PACKAGE}
    assert {row["weight"] for row in rows_of(session.labels)} == {"0.0"}
    assert dgot("dedupe", few, "--corrections", session.labels, "-o", "groups.csv")[0] == 0
    assert session.table() == rows_of("groups.csv")
    state = session.edit("merge", CAN_PAY, WAY)
    assert session.group_of(PAY) == {PAY, CAN_PAY, WAY} and not state["contradicted"]


def test_an_edit_is_one_record_and_no_answer(questions, fast, dgot, rows_of):
    session = Session(questions, fast)
    while len({*session.review.answers.values()}) < 2 or len(session.review.answers) < 20:
        session.answer(int(session.get("state")["question"]["score"] > 0.5))

    def figures():
        assert dgot("calibrate", session.labels, "-o", "calibration.json")[0] == 0
        status, report, _ = dgot("evaluate", session.labels)
        assert status == 0
        return report.splitlines()[:5], json.loads(
            questions.with_name("calibration.json").read_text()
        )["threshold"]

    before, rows = figures(), rows_of(session.labels)
    first, second, *_ = (
        group["rows"][0]["cells"]["text"] for group in session.get("groups")["groups"]
    )
    session.edit("merge", first, second)
    session.edit("move out", "How can I reset my password?")
    added = rows_of(session.labels)[len(rows) :]
    assert [(row["edit"], row["label"]) for row in added] == [("merge", ""), ("move out", "")]
    assert figures() == before


def test_edits_are_read_as_a_spreadsheet_user_may_retype_them(few, fast, dgot, rows_of):
    header = "Text 1,Text 2,Label,Edit,Step,Format Version"
    few.with_name("labels.csv").write_text(f"{header}\n{GAME},{PAY},, Move,1.0,2\n")
    assert GAME in (session := Session(few, fast)).group_of(PAY)
    dgot("dedupe", few, "--corrections", session.labels, "-o", "groups.csv")
    assert session.table() == rows_of("groups.csv")


def test_a_record_of_settings_never_loads_an_archive(few, dgot):
    dgot("dedupe", few, "--min-score", 0.7, "-o", "groups.csv")
    record = few.with_name("groups.csv.dgot")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"model_path": "few.csv"}))
    assert "give it with --model" in dgot("review", "groups.csv", "--export", "check.csv")[2]
    assert dgot("review", "groups.csv", "--export", "check.csv", "--model", "fast")[0] == 0
    record.write_text('{"format_version": 1, "command": "dedupe", "min_score": "high"}')
    assert "delete it" in dgot("review", "groups.csv", "--export", "check.csv")[2]
    dgot("dedupe", few, "-o", "groups.csv")
    assert json.loads(record.read_text()) == {
        "format_version": 2,
        "command": "dedupe",
        "files": ["few.csv"],
    }


def test_matches_open_without_their_second_table(few, fast, dgot):
    write_table("b.csv", [{"text": PAY}, {"text": PARCEL}, {"text": "Who is there?"}])
    dgot("match", few, "b.csv", "-o", file := few.with_name("matches.csv"))
    assert Session(file, fast).get("candidates", row=0, q="there")["total"] == 1
    few.with_name("b.csv").rename("moved.csv")
    session = Session(file, fast)
    assert "--against" in session.get("state")["notices"][0]
    assert session.get("candidates", row=0, q="there")["total"] == 0
    assert session.send("partner", row=5, partner=1).is_success
    assert session.table()[5]["match_text"] == PARCEL
    assert Session(file, fast, against="moved.csv").table() == session.table()


def test_contradictions_are_listed_first(few, fast):
    answers = (PAY, WAY, 1), (WAY, GAME, 1), (PAY, GAME, 0), (PARCEL, PACKAGE, 1)
    write_table(
        few.with_name("labels.csv"),
        [dict(zip(COLUMNS[2:], each, strict=False)) for each in answers],
    )
    session = Session(few, fast)
    state, listed = session.get("state"), session.get("answers")["answers"]
    assert state["contradicted"] == 3 and [a["contradicted"] for a in listed] == [True] * 3 + [
        False
    ]
    assert session.post("forget", one=WAY, other=GAME)["contradicted"] == 0
    refusal = session.send("answer", one=session.number(WAY), other=session.number(GAME), label=1)
    assert "contradicts your answers" in refusal.text and session.get("state")["yes"] == 2


def test_the_output_of_dedupe_keeps_its_groups_until_the_cut_off_moves(few, fast, dgot, rows_of):
    dgot("dedupe", few, "--min-score", 0, "-o", file := few.with_name("groups.csv"))
    session = Session(file, fast)
    assert len(session.group_of(PAY)) == 6 and session.table() == rows_of(file)
    assert session.group_of(PAY, cut=0.5) == {PAY, CAN_PAY, WAY}
    session.edit("move out", WAY)
    assert [group["size"] > 4 for group in session.get("groups")["groups"]] == [True, False]
    assert session.group_of(WAY) == {WAY}


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx"])
def test_the_output_of_score_is_corrected_row_by_row(fast, dgot, tmp_path, ending):
    pairs = [(PAY, CAN_PAY), (PAY, GAME), (PARCEL, PACKAGE), (PAY, "")]
    write_table("pairs.csv", [{"question1": a, "question2": b, "note": "x"} for a, b in pairs])
    dgot("score", "pairs.csv", "-o", file := tmp_path / f"scored.{ending}")
    session = Session(file, fast)
    assert [row["paraphrase"] for row in session.table()] == ["True", "False", "True", ""]
    session.post("answer", 1, one=PAY, other=GAME)
    session.edit("move out", PACKAGE)
    assert session.group_of(PAY) == {PAY, CAN_PAY, GAME}
    table = session.table()
    assert [row["paraphrase"] for row in table] == ["True", "True", "False", ""]
    assert table[3]["error"] and {row["note"] for row in table} == {"x"}
    assert [row["paraphrase"] for row in session.table(cut=1)] == ["False", "True", "False", ""]


@pytest.mark.parametrize(
    ("command", "column"),
    [("match a.csv b.csv", "match_id"), ("dedupe a.csv --against b.csv", "duplicate_of")],
)
def test_matches_are_refused_and_reassigned(fast, dgot, tmp_path, command, column):
    write_table(
        "a.csv",
        [
            {"id": f"a{n}", "text": t, "match_day": n}
            for n, t in enumerate([CAN_PAY, PACKAGE, GAME])
        ],
    )
    write_table("b.csv", [{"id": f"b{n}", "text": t} for n, t in enumerate([PAY, PARCEL])])
    assert dgot(*command.split(), "-o", file := tmp_path / "matches.csv")[0] == 0
    session = Session(file, fast)
    assert [row[column] for row in session.table()] == ["b0", "b1", ""]
    session.post("answer", 0, one=PACKAGE, other=PARCEL)
    session.send("partner", row=2, partner=0)
    assert [row[column] for row in session.table()] == ["b0", "", "b0"]
    assert [row[column] for row in session.table(cut=1)] == ["", "", "b0"]
    assert [row["match_day"] for row in session.table(cut=1)] == ["0", "1", "2"]
    again = dgot(*command.split(), "--corrections", session.labels)[1]
    assert [json.loads(line)[column] for line in again.splitlines()] == ["b0", None, "b0"]


def test_a_partly_filled_sheet_reads_back(questions, fast, dgot):
    assert dgot("review", questions, "--export", "check.xlsx", "--limit", 60)[0] == 0
    sheet = (workbook := openpyxl.load_workbook(file := questions.with_name("check.xlsx"))).active
    header, *rows = sheet.values
    assert list(header) == COLUMNS and len(rows) == 60 and {row[4] for row in rows} == {None}
    assert sheet.data_validations.dataValidation[0].formula1 == '"yes,no"'
    for line, row in enumerate(rows[:40], 2):
        sheet.cell(line, 5, "Yes" if row[5] > 0.7 else "no")
    workbook.save(file)
    assert "may hold work" in dgot("review", questions, "--export", file)[2]
    assert dgot("calibrate", file, "-o", "calibration.json")[0] == 0
    session = Session(questions, fast, file)
    assert session.question() == list(rows[40][2:4])
    state = session.answer(1)
    assert state["yes"] + state["no"] == 41 and state["skipped"] == 0
    _, *saved = openpyxl.load_workbook(file).active.values
    assert len(saved) == 60
    assert sum(row[6] for row in saved if row[4]) == pytest.approx(state["curve"][0]["pairs"], 1e-4)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
def test_texts_that_look_like_formulas_stay_text_and_resume(tmp_path, fast, ending):
    texts = ["=SUM(A1) is wrong", "- the sum\n_x0041_ is wrong"]
    write_table(file := tmp_path / "odd.jsonl", [{"text": text} for text in texts])
    Session(file, fast, labels := tmp_path / f"labels.{ending}").answer(1)
    again = Session(file, fast, labels)
    assert again.question() is None and again.group_of(texts[0]) == set(texts)
    assert again.table()[0]["text"] == f"'{texts[0]}"
    if ending == "xlsx":
        assert openpyxl.load_workbook(labels).active["C2"].data_type == "s"


def test_others_rows_and_columns_are_kept(few, fast, rows_of):
    session = Session(few, fast)
    session.labels.write_text("text1,text2,label\n")
    assert session.get("state")["yes"] == 0
    session.labels.write_text(f"Text 1,TEXT2,Label,by\nA,B,yes,Ann\n{GAME},{PAY},yes,Bo\n")
    assert session.get("state")["yes"] == 1 and GAME in session.group_of(PAY)
    session.answer(0)
    assert [(row["label"], row["by"]) for row in rows_of(session.labels)] == [
        ("1", "Ann"),
        ("1", "Bo"),
        ("0", ""),
    ]


def test_an_answer_that_is_not_saved_is_not_counted(few, fast, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    session = Session(few, fast)
    monkeypatch.setattr(_saved, "write_labels", full)
    response = session.client.post("/review/answer", json={"one": 0, "other": 1, "label": 1})
    assert response.status_code == 507 and session.get("state")["yes"] == 0


def test_a_stale_or_foreign_page_changes_nothing(few, fast):
    session, body = Session(few, fast), {"one": 0, "other": 1, "label": 1}
    post = session.client.post
    assert post("/review/answer?of=another", json=body).status_code == 422
    assert (
        post("/review/answer", json=body, headers={"origin": "http://a.example"}).status_code == 403
    )
    for wrong in ({"other": 6}, {"other": 0}, {"one": -1}, {"label": 2}):
        assert post("/review/answer", json=body | wrong).status_code == 422
    assert post("/review/undo").status_code == 422 and not session.labels.exists()


def test_a_long_list_opens_before_it_is_compared(few, fast, dgot, monkeypatch):
    dgot("dedupe", few, "-o", file := few.with_name("groups.csv"))
    release, threads = threading.Event(), []

    compare = Revision.compare

    def held(*arguments):
        threads.append(threading.current_thread())
        release.wait(60)
        return compare(*arguments)

    monkeypatch.setattr(_page, "_COMPARED_FIRST", 2)
    monkeypatch.setattr(Revision, "compare", held)
    session = Session(file, fast)
    assert "curve" not in session.get("state")
    assert session.send("edit", action="move out", item=2).status_code == 409
    release.set()
    threads[0].join()
    assert session.question() and session.group_of(PAY) == {PAY, CAN_PAY, WAY}


@pytest.mark.parametrize(
    ("arguments", "labels", "words"),
    [
        ("missing.csv --export c.xlsx", "", "no such file"),
        ("few.csv --export few.csv", "", "overwrite"),
        ("few.csv --labels few.csv --port 0", "", "overwrite"),
        ("few.csv --export c.doc", "", "cannot write"),
        ("few.csv --export c.xlsx --port 1", "", "no page"),
        ("few.csv --export c.xlsx --limit 0", "", "--limit"),
        ("few.csv --limit 5", "", "--export"),
        ("few.csv --export c.xlsx --min-score 2", "", "between 0 and 1"),
        ("- --export c.xlsx", "", "--labels"),
        ("few.labels.csv --export c.xlsx --level topic", "text1,text2\na,b", "for a list"),
        ("few.csv --export c.xlsx --one-to-one", "", "--against"),
        ("few.csv --export c.xlsx --against missing.csv", "", "no such file"),
        ("few.csv --export c.xlsx", "text1,text2,label\na,b,maybe", "line 2"),
        ("few.csv --export c.xlsx", f"{EDIT_HEADER}\na,b,,fly,1,2", "line 2: the edit 'fly'"),
        ("few.csv --export c.xlsx", f"{EDIT_HEADER}\na,b,,merge,1,4", "needs a newer"),
        ("few.csv --export c.xlsx", f"{EDIT_HEADER}\na,b,1,merge,1,2", "takes no label"),
        ("few.csv --export c.xlsx", "text1,text2,label,weight\na,b,1,-1", "line 2: the weight"),
        ("few.csv --export c.xlsx", "question1,question2,label\na,b,1", "text1, text2 and label"),
    ],
)
def test_mistakes_get_one_line(few, dgot, arguments, labels, words):
    few.with_name("few.labels.csv").write_text(labels)
    status, _, errors = dgot("review", *arguments.split())
    assert status == 1 and words in errors and errors.count("\n") == 1


numbers = st.integers(0, 7)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.tuples(numbers, numbers)),
    st.dictionaries(st.tuples(numbers, numbers), st.integers(0, 1)),
)
def test_a_files_groups_obey_every_answer_that_can_be_obeyed(links, answers):
    records = [{"text1": f"t{a}", "text2": f"t{b}", "label": y} for (a, b), y in answers.items()]
    stated = components(8, links)
    heads = regroup(stated, {f"t{number}": number for number in range(8)}, Corrections(records))
    assert all(stated[a] == stated[b] for a, b in links)
    classes = components(8, [pair for pair, label in answers.items() if label])
    if all(label or classes[one] != classes[other] for (one, other), label in answers.items()):
        for (one, other), label in answers.items():
            assert (heads[one] == heads[other]) == label
    assert answers or (heads == stated).all()
