"""Random edits and answers on each kind of file."""

import random
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pandas
import pytest

from allennlp_dgot.tables import write_table
from tests.web.session import Session

QUESTIONS = Path(__file__).with_name("questions.txt").read_text().splitlines()
ODD = ["@support where is my parcel?", "-where is my parcel", "=1+1", "N/A", "N/A", ""]
CUSTOMERS = Path(__file__).parents[1] / "duplicates/customers.csv"
COLUMNS = "--on name,street,town,phone,born"
ROUNDS, STEPS = 2, 16


@pytest.fixture(autouse=True)
def tables(dgot):
    def write(name, texts):
        rows = [{"id": f"{name}{n}", "text": text, "line": n} for n, text in enumerate(texts)]
        # As a spreadsheet saves it, with no apostrophe before a formula.
        pandas.DataFrame(rows).to_csv(f"{name}.csv", index=False)

    write("list", QUESTIONS[:30] + ODD + QUESTIONS[:2] * 3)
    write("a", QUESTIONS[:30:2] + ODD + QUESTIONS[:1] * 2)
    write("b", QUESTIONS[1:30:2] + QUESTIONS[:1] * 2)
    shutil.copy(CUSTOMERS, "customers.csv")


def answer_at_random(session, chance):
    """An answer that is accepted counts."""
    review = session.review
    if pair := review.question(None):
        session.answer(chance.choice([1, 1, 0, None]))
        assert pair not in review.overruled(None) and not review.contradicted()


def edit_groups(session, chance):
    """Make one edit, and check that the groups are those which it asked for."""
    source, (heads, outcome) = session.review.source, session.review.groups(None)
    free = [n for n, text in enumerate(source.item_texts) if text >= 0 and not source.is_fixed(n)]
    (item, other), groups = chance.sample(free, 2), heads.tolist()
    action = chance.choice(
        ["move out", "move", "merge"] + ["confirm", "keep", "dissolve"] * source.deletes
    )
    members = [n for n in free if groups[n] == groups[item]]
    if action == "dissolve":
        item = next(n for n in members if n not in outcome.removed and n not in outcome.reasons)
    if not session.send("edit", action=action, item=item, other=other).is_success:
        if action in ("move", "merge"):
            are_indexed = source.is_fixed(groups[item]) and source.is_fixed(groups[other])
            assert groups[item] == groups[other] or are_indexed
        else:
            is_settled = action == "dissolve" and not outcome.reasons.keys() & members
            assert groups.count(groups[item]) == 1 or is_settled
        return
    heads, after = session.review.groups(None)
    if action == "merge":
        groups = [groups[other] if group == groups[item] else group for group in groups]
    elif action in ("move", "move out"):
        groups[item] = groups[other] if action == "move" else -1
    elif action == "dissolve":
        for row in members:
            keeper = outcome.removed[row].place if row in outcome.removed else row
            groups[row] = -1 - keeper if keeper in outcome.reasons else groups[row]
        assert not after.reasons.keys() & members
    elif action == "confirm":
        assert len(set(members) - after.removed.keys()) == 1
    else:
        assert item not in after.removed and item not in after.reasons
    assert partition(heads.tolist()) == partition(groups)


def partition(groups):
    return [groups.index(group) for group in groups]


def edit_partners(session, chance, one_to_one):
    def partners():
        return {row: partner.place for row, partner in session.review.partners(None).items()}

    source, expected, answers = session.review.source, partners(), dict(session.review.answers)
    row = chance.choice([at for at, text in enumerate(source.first.of_row) if text >= 0])
    if row in expected and chance.random() < 0.4:
        assert session.send("partner", row=row).is_success
        del expected[row]
    else:
        partner = chance.randrange(len(source.second.rows))
        holders = [at for at, own in expected.items() if own == partner and at != row]
        if one_to_one and holders:
            assert session.send("partner", row=row, partner=partner).status_code == 428
            del expected[holders[0]]
        assert session.send("partner", row=row, partner=partner, take=True).is_success
        expected[row] = partner
    assert partners().get(row) == expected.get(row)
    # To keep a partner gives a yes, and to leave it takes one back. An answer may move other rows.
    assert partners() == expected or session.review.answers != answers


def step_at_random(session, chance, one_to_one):
    if (lot := chance.random()) < 0.35:
        answer_at_random(session, chance)
    elif lot < 0.42:
        session.send("undo")
    elif session.review.source.kind == "matches":
        edit_partners(session, chance, one_to_one)
    else:
        edit_groups(session, chance)
    if one_to_one:
        used = Counter(partner.place for partner in session.review.partners(None).values())
        assert max(used.values()) == 1


@pytest.mark.parametrize(
    ("command", "reviewed", "labels"),
    [
        ("dedupe list.csv", "list.csv", "labels.csv"),
        ("dedupe list.csv", "out.csv", "labels.xlsx"),
        ("dedupe list.csv --min-score 0.2", "out.jsonl", "labels.jsonl"),
        ("dedupe list.csv --level topic", "out.xlsx", "labels.csv"),
        ("dedupe list.csv --level near", "out.csv", "labels.csv"),
        (f"dedupe customers.csv {COLUMNS}", "out.csv", "labels.csv"),
        ("dedupe a.csv --index index", "out.csv", "labels.csv"),
        ("dedupe a.csv --against b.csv", "out.csv", "labels.csv"),
        ("match a.csv b.csv", "out.xlsx", "labels.csv"),
        ("match a.csv b.csv --one-to-one", "out.csv", "labels.xlsx"),
        (f"match customers.csv customers.csv {COLUMNS} --one-to-one", "out.csv", "labels.csv"),
    ],
)
def test_an_edit_changes_only_its_rows_and_the_command_agrees(
    dgot, fast, tmp_path, rows_of, command, reviewed, labels
):
    if "--index" in command:
        dgot("dedupe", "b.csv", "--index", "index")
    if reviewed.startswith("out"):
        assert dgot(*command.split(), "-o", reviewed)[0] == 0
    chance, one_to_one = random.Random(0), "--one-to-one" in command
    # An index applies all edits anew at each run, to groups that have them already.
    for number in range(1 if "--index" in command else ROUNDS):
        session = Session(tmp_path / reviewed, fast, tmp_path / labels)
        assert "--index" in command or session.get("state")["has_cut_off"]
        for _ in range(STEPS):
            step_at_random(session, chance, one_to_one)
        reviewed = f"round{number}.csv"
        assert dgot(*command.split(), "--corrections", labels, "-o", reviewed)[0] == 0
        for ours, theirs in zip(session.table(), rows_of(reviewed), strict=True):
            # On a second run an index holds the file's own rows, which changes their scores.
            fields = (
                ["id", "group", "group_size", "representative"] if "--index" in command else theirs
            )
            assert list(ours) == list(theirs)
            assert {key: ours[key] for key in fields} == {key: theirs[key] for key in fields}
        # The corrections grow after the run that names them.
        step_at_random(session, chance, one_to_one)
    assert len(session.review.edits) > 3
    if "--index" not in command:
        outputs = session.get("outputs")
        assert dgot(*shlex.split(outputs["command"])[1:])[0] == 0
        for output, name in outputs["names"].items():
            if name in outputs["command"]:
                assert Path(name).read_bytes() == session.download(output).content


def test_an_edit_of_scored_pairs_decides_only_the_pairs_that_it_parts_or_joins(fast, tmp_path):
    chance = random.Random(0)
    pairs = [(*chance.sample(QUESTIONS[:10], 2), chance.random() ** 3) for _ in range(25)]
    write_table("pairs.csv", [{"text1": a, "text2": b, "score": s} for a, b, s in pairs])
    session = Session(tmp_path / "pairs.csv", fast, min_score=0.5)

    def together():
        return [other in session.group_of(one) for one, other, _ in pairs]

    before = together()
    for _ in range(ROUNDS * STEPS):
        edit_groups(session, chance)
    for row, was, now in zip(session.table(), before, together(), strict=True):
        assert row["paraphrase"] == str(now if was != now else float(row["score"]) >= 0.5)
    assert before != together()


@pytest.mark.parametrize("flags", ["", "--index index"])
def test_corrections_that_an_output_shows_are_not_applied_to_it_again(
    dgot, fast, tmp_path, rows_of, flags
):
    session, chance = Session(tmp_path / "list.csv", fast), random.Random(1)
    for _ in range(3 * STEPS):
        step_at_random(session, chance, False)
    dgot("dedupe", "list.csv", *flags.split(), "--corrections", "labels.csv", "-o", "out.csv")
    rows = rows_of("out.csv")
    next(row for row in rows if int(row["group_size"]) > 1)["group"] = "999"
    write_table("out.csv", rows)
    again = Session(tmp_path / "out.csv", fast)
    assert not again.get("state")["has_cut_off"]
    ours, theirs = ([row["group"] for row in table] for table in (again.table(), rows))
    assert partition(ours) == partition(theirs)


def test_a_row_that_moves_on_takes_no_yes_with_it(fast, tmp_path):
    texts = ["Order 1 is late", "Who won the game?", "A blue vase", "Trains to Leeds"]
    write_table("few.csv", [{"text": text} for text in texts])
    session = Session(tmp_path / "few.csv", fast)
    session.edit("move", texts[1], texts[0])
    session.edit("move", texts[1], texts[2])
    kept = [row["text"] for row in session.table("cleaned", cut=0)]
    assert session.group_of(texts[0], cut=0) == set(texts) and len(kept) == 3
