"""Lists of sentences believe the pair model, and `search` lists candidates."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from allennlp_dgot import Index, dedupe, load, search
from allennlp_dgot.duplicates.blocking.candidates import Candidates
from allennlp_dgot.duplicates.scoring.scores import Earlier
from allennlp_dgot.duplicates.scoring.sentences import odds_of_margins, share_of_duplicates
from allennlp_dgot.tables import write_table

# These and the reports are model-written.
REWORDED = [
    ("I want to close my account.", "How can I shut down my account for good?"),
    ("When will my new card arrive?", "How long does it take for my new card to come?"),
    ("Is there a fee for sending money abroad?", "Do you charge for transfers to other countries?"),
    ("The app crashes when I open it.", "The app closes by itself as soon as it starts."),
    ("I forgot my password.", "I cannot remember my password."),
    ("Why was my payment declined?", "Why did my payment get rejected?"),
]
REPORTS = [
    {
        "id": "a",
        "title": "Export is broken",
        "body": "When I save a report as PDF the app freezes.",
    },
    {"id": "b", "title": "Export is broken", "body": "The dates in a CSV file are off by one day."},
    {
        "id": "c",
        "title": "Wrong colours at night",
        "body": "In the dark theme the links are black.",
    },
]
NEW = {"id": "n", "title": "It hangs on saving", "body": "Making a PDF of a report locks it up."}


def test_rewordings_with_few_shared_words_are_grouped(fast):
    groups = [row["group"] for row in dedupe([t for pair in REWORDED for t in pair], fast).groups]
    assert sum(map(int.__eq__, groups[::2], groups[1::2])) >= 4
    assert len(set(groups[::2])) == len(REWORDED)


def test_a_list_full_of_duplicates_does_not_lift_opposites(fast):
    opposites = ["How can I lock my card?", "How do I unlock my card"]
    found = dedupe([*opposites, *(text for pair in REWORDED for text in pair)], fast)
    assert [row["group_size"] for row in found.groups[:2]] == [1, 1]


def test_a_number_beside_an_article_is_no_opposite(fast):
    texts = ["I was charged twice for one order.", "I got charged twice for a single order."]
    assert [row["group"] for row in dedupe(texts, fast).groups] == [1, 1]


@pytest.mark.parametrize(("copies", "is_named"), [(1, True), (10, False)])
def test_tiny_groups_bring_the_advice_of_topics(dgot, caplog, copies, is_named):
    Path("a.txt").write_text("\n".join([*(f"Unit {n}" for n in range(100)), *["Shed"] * copies]))
    with caplog.at_level("INFO"):
        dgot("dedupe", "a.txt")
    assert ("--level topic" in caplog.text) == is_named


def test_the_prior_is_the_share_of_duplicates():
    chance = np.random.default_rng(0)

    def share(true):
        # Normal log-odds with a variance of twice their mean are calibrated at even odds.
        is_same = chance.random(5000) < true
        return share_of_duplicates(chance.normal(np.where(is_same, 2, -2), 2), Earlier())

    for true in (0, 0.4, 1):
        assert share(true) == pytest.approx(true, abs=0.03)


def test_a_pair_that_stands_out_gains_and_one_in_a_crowd_loses():
    # Each text has ten neighbours at a cosine of 0.7, and the first pair is nearer.
    pairs = np.array([(n, (n + step) % 300) for n in range(300) for step in range(1, 6)])
    alike = np.append(0.9, np.full(len(pairs) - 1, 0.7))
    long = Candidates([""] * 300, np.empty((300, 0)), 300, np.empty(0), pairs, is_within=True)
    odds = odds_of_margins(long, alike)
    assert odds[0] > 0 > odds[1:].max()
    assert not odds_of_margins(replace(long, is_within=False), alike).any()


def test_a_pair_scores_less_where_duplicates_are_rare(fast):
    things = "otter heron kettle ladder piano glacier tulip comet violin anchor cactus magnet"
    asks = "Who sells the {}?", "Why is the {} so old?", "Draw a {} for me.", "Is a {} heavy?"
    others = [ask.format(thing) for thing in things.split() for ask in asks]
    alone, among = (dedupe([*REWORDED[5], *more], fast).pairs[0] for more in ([], others))
    assert alone["id1"] in "01" and among["id1"] in "01" and among["score"] < alone["score"]


@pytest.mark.slow
def test_multilingual_groups_translations():
    texts = [
        *("Where is the nearest station?", "Wo ist der nächste Bahnhof?"),
        *("I would like to pay my bill.", "Je voudrais payer ma facture."),
    ]
    assert [row["group"] for row in dedupe(texts, load("multilingual")).groups] == [1, 1, 2, 2]


@pytest.mark.parametrize("where", [("--against", "old.csv"), ("--index", "index")])
def test_search_lists_each_rows_candidates_and_changes_nothing(dgot, where):
    write_table("old.csv", [row | {"owner": f"team {row['id']}"} for row in REPORTS])
    write_table("new.csv", [NEW, REPORTS[2], NEW | {"id": "bad", "title": "", "body": ""}])
    on = "--on", "title:text,body:text"
    dgot("dedupe", "old.csv", *on, "--index", "index")
    assert dgot("search", "new.csv", *where, *on, "-k", 2, "-o", "out.csv")[0] == 0
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert [row["id"] + row["rank"] for row in rows] == ["n1", "n2", "c1", "c2", "bad"]
    assert (rows[0]["match_id"], rows[0]["match_owner"]) == ("a", "team a")
    assert "c" not in (rows[2]["match_id"], rows[3]["match_id"]) and rows[4]["error"]
    assert len(Index.load("index")) == 3


def test_search_puts_a_duplicate_before_a_nearer_opposite(fast):
    bank = ["How do I disable roaming?", "How can I switch roaming on?", "Who won?"]
    found = search(["How do I enable roaming?"], fast, against=bank, k=2)
    assert [row["match_id"] for row in found] == ["1", "0"]


@pytest.mark.parametrize("flags", [[], ["--against", "a.txt", "-k", "0"], ["--index", "none"]])
def test_search_refuses_in_one_line(dgot, flags):
    Path("a.txt").write_text("Hello there\n")
    status, out, errors = dgot("search", "a.txt", *flags)
    assert (status, out, errors.count("\n")) == (1, "", 1)
