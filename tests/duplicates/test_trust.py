"""Floors on the quality of groups, and the promises that hold whatever the list model says."""

import csv
import json
import random
import shutil
from itertools import combinations, product
from pathlib import Path

import pytest

import allennlp_dgot
from allennlp_dgot import Index, dedupe, match
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import export

SAME = [
    ("How do I renew my parking permit?", "How can I renew my parking permit?"),
    ("Café Størvik, 14 Quay Street", "Cafe Storvik, 14 Quay St"),
    ("Sparkling water 1.5 litres", "Sparkling water 1500ml"),
]
DIFFERENT = [
    ("Melatonin tablets 2.5 mg", "Melatonin tablets 25 mg"),
    ("Unit C, 8 Dock Road, Leith", "Unit D, 8 Dock Road, Leith"),
    ("Linen shirt, white, size S", "Linen shirt, white, size XL"),
    ("How do I enable roaming?", "How do I disable roaming?"),
    ("The invoice was paid", "The invoice was not paid"),
    ("Flights from Oslo to Lisbon", "Flights from Lisbon to Oslo"),
    ("What is the capital of Peru?", "What is the capital of Chile?"),
]
ASKS = "How do", "How can", "How could", "How should"
FOOTER = "This note was sent by the help desk of Quayside Housing. Replies are read on weekdays."
MAILS = [
    "The boiler makes a loud noise.",
    "Somebody has parked in my space.",
    "I have lost my key to the cellar.",
    "I lost my cellar key.",
    "When is the rent due in May?",
    "The lift is stuck again.",
]


def labelled_lists():
    lists = {}
    for line in Path(__file__).with_name("lists.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            entities = lists[line.strip("[]")] = {}
        elif line and not line.startswith("#"):
            entities.update(dict.fromkeys(line.split(" | "), line))
    return lists


def unrelated(count):
    """Distinct sentences that have nothing to do with the pairs above."""
    animals = "otter heron badger lynx gecko bison crane moose viper finch llama trout"
    verbs = "paints carries hides sells mends weighs sketches borrows polishes buries counts rolls"
    things = "anvil barrel candle drum easel flute globe harp kettle ladder mirror oar"
    places = "attic harbour meadow quarry tunnel orchard"
    choices = list(product(*map(str.split, (animals, verbs, things, places))))
    chosen = random.Random(0).sample(choices, count)
    return ["The {} {} one {} in the {}".format(*each) for each in chosen]


def linked(groups):
    """The pairs of texts that share a group, from a mapping of texts to their groups."""
    return {pair for pair in combinations(sorted(groups), 2) if groups[pair[0]] == groups[pair[1]]}


def groups_of(found):
    return {row["text"]: row["group"] for row in found.groups}


@pytest.mark.parametrize("name", labelled_lists())
def test_precision_and_recall_have_floors(fast, name):
    entities = labelled_lists()[name]
    found, true = linked(groups_of(dedupe(list(entities), fast))), linked(entities)
    assert len(found & true) >= 0.9 * len(found)
    assert len(found & true) >= 0.8 * len(true)


def verdicts(fast, pairs, others):
    """For each entry point, whether it joins each pair when `others` are in the list too."""
    firsts, seconds = ([pair[side] for pair in pairs] for side in (0, 1))
    old = firsts + others
    groups = groups_of(dedupe(old + seconds, fast))
    index = Index.build(old, fast)
    hits = [best.text if best.score >= 0.5 else None for [best] in index.search(seconds, 1)]
    olds = {hit.text: hit.group for [hit] in index.search(firsts, 1)}
    partners = {
        "against": [row["duplicate_text"] for row in dedupe(seconds, fast, against=old).groups],
        "match": [row["match_text"] for row in match(seconds, old, fast)],
        "one to one": [row["match_text"] for row in match(seconds, old, fast, one_to_one=True)],
        "search": hits,
    }
    return {
        "dedupe": [groups[one] == groups[other] for one, other in pairs],
        "add": [
            olds[one] == new.group for one, new in zip(firsts, index.add(seconds), strict=True)
        ],
        **{name: list(map(str.__eq__, firsts, map(str, own))) for name, own in partners.items()},
    }


@pytest.mark.parametrize("size", [2, 30, 3000])
def test_every_entry_point_gives_the_same_verdicts(fast, size):
    pairs = SAME + DIFFERENT
    for some in [[pair] for pair in pairs] if size == 2 else [pairs]:
        found = verdicts(fast, some, unrelated(size - 2 * len(some)))
        assert found == dict.fromkeys(found, [pair in SAME for pair in some]), some


def test_a_group_of_sixty_is_whole_and_leaves_few_rows(fast):
    forms = product(
        ["", "Hi, ", "Hello! ", "Please: ", "Hey, "],
        ["how do I", "How can I", "how could I"],
        ["?", "", ", thanks", " please"],
    )
    crowd = [f"{start}{ask} renew my parking permit{end}" for start, ask, end in forms]
    found = dedupe(crowd + unrelated(200), fast)
    assert [row["group_size"] for row in found.groups[:60]] == [60] * 60
    assert sum(row["text"] in crowd for row in found.kept) <= 8


def test_a_shared_footer_joins_nothing_and_hides_nothing(fast):
    found = dedupe([f"{mail} {FOOTER}" for mail in MAILS] + [MAILS[0]], fast)
    assert [row["group"] for row in found.groups] == [1, 2, 3, 3, 4, 5, 1]


def test_every_link_of_sentences_is_read_unless_rereads_caps_that(fast, monkeypatch, caplog):
    monkeypatch.setattr("allennlp_dgot.duplicates.scoring.scores._FREE_CHECKS", 0)
    asks = [f"{ask} I {what}?" for what in ("pay my rent", "get a new key") for ask in ASKS]
    read, score = [], fast.score
    monkeypatch.setattr(fast, "score", lambda pairs: read.extend(pairs) or score(pairs))
    found = dedupe([*asks, *SAME[1]], fast)
    assert [row["group"] for row in found.groups] == [1] * 4 + [2] * 4 + [3] * 2
    assert 6 <= len(read) < 12 and SAME[1] not in read
    assert found.unchecked == 0 and "unchecked" not in caplog.text
    assert dedupe(asks, fast, rereads=0.1).unchecked == 5
    assert "5 links are unchecked" in caplog.text


@pytest.fixture
def doubtful(monkeypatch):
    """The judge is sure of nothing."""
    monkeypatch.setattr("allennlp_dgot.duplicates.deleting.deletion.SURELY_THE_SAME", 1.1)


@pytest.mark.parametrize("flags", [[], ["--against", "old.txt"], ["--index", "index"]])
def test_keep_one_keeps_a_doubtful_row_unless_told(dgot, doubtful, flags, caplog):
    caplog.set_level("INFO")
    old, new = SAME[0]
    Path("old.txt").write_text(old)
    Path("in.txt").write_text("\n".join([new, new] if flags else [old, new, new]))
    Path("yes.csv").write_text(f"text1,text2,label\n{old},{new},1\n")

    def removed(*more):
        shutil.rmtree("index", ignore_errors=True)
        dgot("dedupe", "old.txt", "--index", "index")
        command = "dedupe", "in.txt", "--keep", "one", "--removed", "gone.json"
        assert dgot(*command, *flags, *more)[0] == 0
        return len(json.loads(Path("gone.json").read_text())), caplog.text

    count, messages = removed()
    assert count == 1 and "not surely the same: 1" in messages and "--min-score 0.5" in messages
    assert removed("--min-score", "0.5")[0] == 2
    assert removed("--corrections", "yes.csv")[0] == 2


def test_removed_rows_stand_beside_the_kept_ones(dgot):
    one, other = SAME[0]
    Path("in.csv").write_text(
        f"id,text,desk,score\na,{one},1,5\nb,{other},1,7\nc,Hello there,2,5\n"
    )
    flags = "--column", "text=text", "--keep", "one", "--removed", "gone.csv"
    assert dgot("dedupe", "in.csv", *flags)[0] == 0
    [row] = csv.DictReader(Path("gone.csv").read_text().splitlines())
    assert float(row.pop("score")) >= 0.9
    ours = {"id": "b", "text": other, "kept_id": "a", "kept_text": one, "differs_in": "score"}
    assert row == ours | {"input_score": "7", "kept_score": "5"}
    assert "give that too" in dgot("dedupe", "in.csv", "--removed", "gone.csv")[2]


@pytest.mark.parametrize("options", [{}, {"level": "topic"}, {"against": ["N/A"]}, {"index": "i"}])
def test_placeholders_are_warned_of_and_kept(fast, options, caplog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = dedupe(["N/A", "N/A", "n/a", "NULL", "NULL", "Oak table", "Oak table"], fast, **options)
    assert [row["group_size"] for row in found.groups] == [1] * 5 + [2] * 2
    assert len(found.kept) == 6 and "4 rows hold only a placeholder" in caplog.text


def test_match_marks_a_tie(fast):
    second = {"x": "Harbour Bakery", "y": "Harbour Bakery", "z": "Quay Street Garage"}
    rows = match(["Harbour bakery", "Quay St Garage", "Oak table"], second, fast).rows
    assert [row["match_tied"] for row in rows] == [True, False, None]


def test_an_index_groups_alike_whether_rows_come_singly_or_at_once(fast):
    texts = [text for entities in labelled_lists().values() for text in entities]
    random.Random(0).shuffle(texts)
    singly, at_once = Index.build([], fast), Index.build([], fast)
    one = linked({text: singly.add([text])[0].group for text in texts})
    other = linked({t: new.group for t, new in zip(texts, at_once.add(texts), strict=True)})
    assert len(one & other) >= 0.85 * len(one | other) > 15


def test_a_folder_has_its_own_list_model_or_the_default(fast, tmp_path):
    export(fast, folder := tmp_path / "model")
    stored = json.loads((folder / "list_model.json").read_text())
    assert stored["format_version"] == 2 and stored["fingerprint"] != fast.fingerprint
    stored["align"]["calibration"]["within constant"] += 1
    (folder / "list_model.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="list_model.json.*not a whole list model"):
        dedupe(SAME[1], folder)
    (folder / "list_model.json").unlink()
    assert dedupe(SAME[1], folder).pairs == dedupe(SAME[1], fast).pairs
    assert allennlp_dgot.load(folder).fingerprint == fast.fingerprint


def test_a_model_that_cannot_encode_says_whose_vectors_it_uses(caplog):
    model = allennlp_dgot.load("fast")
    model.is_separable, model.name = False, "theirs"
    assert Index.build(SAME[0], model)._store.settings["encoder"] == "fast@4"
    assert "theirs reads both texts together, so its candidates are found with" in caplog.text
    model.name = "multilingual"
    assert Index.build([], model)._store.settings["encoder"] == "multilingual@1"


def test_a_sentence_that_the_model_refuses_is_no_hit(fast):
    faq = Index.build(["Can I return shoes?", "How do I boil an egg?", "Who won the game?"], fast)
    asked = ["Can I return shoes by post?", "Who is there?", "How can I boil an egg?"]
    assert [hit and hit.id for hit in faq.lookup(asked)] == [None, None, "1"]
