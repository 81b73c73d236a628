import csv
import json
import random
import shutil

import numpy as np
import pytest

from allennlp_dgot._files import sha256
from allennlp_dgot.corpora import prepare, sample_directory
from allennlp_dgot.corpora.vectors import VectorTable, word_key
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import DOMAIN_LETTERS, SPLITS, read_pairs


@pytest.fixture
def raw(tmp_path):
    return shutil.copytree(sample_directory(), tmp_path / "raw")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "data"


def small(out, **options):
    return prepare(out, **{"sample": True, "vectors": False, **options})


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def splits(folder, domain):
    return {split: list(read_pairs(folder / domain / f"{split}.jsonl")) for split in SPLITS}


def sentences(pairs):
    return {text for pair in pairs for text in (pair.text1, pair.text2)}


def edit(path, change):
    lines = path.read_text(encoding="utf-8").splitlines()
    path.write_text("\n".join(change(lines)) + "\n", encoding="utf-8")


def table(path, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([("text1", "text2", "label"), *rows])
    return path


def lone_pairs(count):
    return [(f"left {n}", f"right {n}", n % 2) for n in range(count)]


def test_the_manifest_describes_the_files(out):
    manifest = prepare(out, sample=True)
    assert manifest == json.loads((out / "manifest.json").read_text())
    assert list(manifest["corpora"]) == list(DOMAIN_LETTERS.values())
    assert (manifest["format_version"], manifest["seed"], manifest["disjoint"]) == (1, 0, False)
    assert manifest["vectors"] == VectorTable.describe(out / "vectors.npz")
    assert manifest["corpora"]["pit2015"]["skipped"]["debatable"] == 2
    for name, corpus in manifest["corpora"].items():
        drawn = splits(out, name)
        assert len({pair.id for split in SPLITS for pair in drawn[split]}) == 88
        for split, size in zip(SPLITS, (62, 12, 14), strict=True):
            assert len(drawn[split]) == size == 2 * sum(pair.label for pair in drawn[split])
            assert corpus["splits"][split] == {
                "pairs": size,
                "paraphrases": size // 2,
                "short_by": 0,
                "sha256": sha256(out / name / f"{split}.jsonl"),
            }
        train = sentences(drawn["train"])
        assert corpus["shared_sentences"]["train_test"] == len(train & sentences(drawn["test"])) > 0
        leaking = sum(bool(train & sentences([pair])) for pair in drawn["test"])
        assert corpus["pairs_with_a_train_sentence"]["test"] == leaking
        for file, checksum in corpus["sources"].items():
            assert checksum == sha256(sample_directory() / name / file)


def test_the_same_input_gives_the_same_bytes_and_the_seed_matters(tmp_path, raw):
    small(tmp_path / "a")
    small(tmp_path / "b", source=raw)
    small(tmp_path / "c", seed=1)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert splits(tmp_path / "a", "qqp")["test"] != splits(tmp_path / "c", "qqp")["test"]


@pytest.mark.parametrize("disjoint", [False, True])
def test_order_and_edition_do_not_change_the_draw(tmp_path, raw, disjoint):
    def shuffled(lines):
        return [lines[0], *random.Random(0).sample(lines[1:], len(lines) - 1)]

    beyond = [f'{150_000 + n}\t1\t2\t"two\nlines {n}"\tb\t{n % 2}' for n in range(30)]
    edit(raw / "qqp/quora_duplicate_questions.tsv", lambda lines: shuffled(lines) + beyond)
    edit(raw / "parade/PARADE_train.txt", shuffled)
    edit(raw / "mrpc/msr_paraphrase_train.txt", lambda ls: [s.replace(".", " .") for s in ls])
    votes = raw / "pit2015/train.data"
    rows = [f"{pair.text1},{pair.text2},{pair.label}" for pair in read_pairs(votes)]
    (raw / "pit2015/train.csv").write_text("\n".join(shuffled(["Q1,Q2,result", *rows])))
    votes.unlink()

    small(tmp_path / "a", disjoint=disjoint)
    small(tmp_path / "b", disjoint=disjoint, source=raw)
    for name in ("pit2015", "qqp", "parade"):
        assert contents(tmp_path / "a" / name) == contents(tmp_path / "b" / name)
    plain, tokenised = (splits(tmp_path / run, "mrpc") for run in "ab")
    assert plain != tokenised
    assert all([p.id for p in plain[s]] == [p.id for p in tokenised[s]] for s in SPLITS)


def test_changing_one_corpus_changes_no_other_file(tmp_path, raw):
    edit(raw / "parade/PARADE_train.txt", lambda ls: [ls[0], *(f"{s} zebra" for s in ls[9:])])
    before = prepare(tmp_path / "a", sample=True)
    after = prepare(tmp_path / "b", sample=True, source=raw)
    assert before["corpora"].pop("parade")["splits"] != after["corpora"].pop("parade")["splits"]
    assert before == after


def test_disjoint_splits_share_no_sentence(out, tmp_path, caplog):
    chains = [(f"s{n // 5}-{n % 5}", f"s{n // 5}-{n % 5 + 1}", n % 2) for n in range(100)]
    mixed = table(tmp_path / "mixed.csv", chains + lone_pairs(44))
    corpora = small(out, disjoint=True, add={"mixed": mixed})["corpora"]
    for name in corpora:
        train, validation, test = map(sentences, splits(out, name).values())
        assert not (train & validation or train & test or validation & test)
    assert [split["pairs"] for split in corpora["mixed"]["splits"].values()] == [100, 20, 24]
    # The sample's pairs come in linked fours, which cannot make 14.
    assert corpora["qqp"]["splits"]["test"]["short_by"] == 2
    assert "qqp: the disjoint test split is 2 pairs short" in caplog.text


def test_pairs_that_cannot_be_kept_apart_are_refused(out, tmp_path):
    star = table(tmp_path / "star.csv", [("hub", f"spoke {n}", n % 2) for n in range(40)])
    with pytest.raises(InputError, match="share too many sentences"):
        small(out, disjoint=True, add={"star": star})


def test_an_added_domain(out, tmp_path):
    extra = [("RIGHT  0", "left 0", 0), ("x", "y", 0), ("y", "x", 1), ("", "z", 1)]
    rows = lone_pairs(72)
    entry = small(out, add={"legal": table(tmp_path / "a.csv", rows + extra)})["corpora"]["legal"]
    assert entry["skipped"] == {"debatable": 0, "empty": 1, "repeated": 1, "contradictory": 2}
    assert [split["pairs"] for split in entry["splits"].values()] == [50, 10, 12]

    def test_texts(ordered):
        small(out, add={"legal": table(tmp_path / "b.csv", ordered)})
        return [(pair.text1, pair.domain) for pair in splits(out, "legal")["test"]]

    assert test_texts(rows) == test_texts(rows[::-1])
    assert test_texts(rows)[0][1] == "legal"


@pytest.mark.parametrize(
    "name, rows, message",
    [
        ("../up", 40, "cannot name a domain"),
        ("QQP", 40, "already names"),
        ("c", 40, "already names"),
        ("few", 15, "7 distinct paraphrases and 8 other pairs, and needs 8 and 8"),
    ],
)
def test_wrong_additions_leave_nothing(out, tmp_path, name, rows, message):
    with pytest.raises(InputError, match=message):
        small(out, add={name: table(tmp_path / "a.csv", lone_pairs(rows))})
    assert not out.exists()


def test_an_id_given_to_two_pairs_is_refused(out, tmp_path):
    path = table(tmp_path / "a.csv", lone_pairs(40))
    with pytest.raises(InputError, match="line 4: another pair, on line 2, has the id '0'"):
        small(out, add={"mine": path}, columns={"id": "3", "label": "3"})


def test_wrong_sources(out, raw, caplog):
    with pytest.raises(InputError, match="needs 3,303 and 1,873.*--sample"):
        prepare(out, source=raw, vectors=False)
    assert "64 usable pairs, not the published 4,076" in caplog.text
    (raw / "pit2015/dev.data").unlink()
    with pytest.raises(InputError, match="dev.data is missing"):
        small(out, source=raw)
    with pytest.raises(InputError, match="no such folder"):
        small(out, source=raw / "absent")


def test_a_failure_leaves_the_earlier_data_whole(out, tmp_path):
    prepare(out, sample=True)
    before = contents(out)
    (tmp_path / "vectors.txt").write_text("a 1 2\nb 1\n")
    with pytest.raises(InputError, match="line 2"):
        small(out, seed=5, vectors=tmp_path / "vectors.txt")
    assert contents(out) == before


def test_what_only_an_earlier_run_made_stays_until_its_user_deletes_it(out, tmp_path):
    prepare(out, sample=True, add={"old": table(tmp_path / "a.csv", lone_pairs(40))})
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    with pytest.raises(InputError, match="holds old, vectors.npz from an earlier run"):
        small(out)
    assert contents(out) == before
    shutil.rmtree(out / "old")
    (out / "vectors.npz").unlink()
    assert small(out)["vectors"] is None
    kept = {"manifest.json", "notes.txt", "gapx", *DOMAIN_LETTERS.values()}
    assert {path.name for path in out.iterdir()} == kept


def test_the_sample_does_not_replace_the_full_splits(out):
    (out / "manifest.json").write_text(json.dumps({**small(out), "sample": False}))
    before = contents(out)
    with pytest.raises(InputError, match="which the sample would replace"):
        small(out, seed=1)
    assert contents(out) == before


def test_the_splits_of_paws_outlive_its_files(out, raw, tmp_path):
    (raw / "paws_wiki").mkdir()
    rows = "".join(f"{n}\t{a}\t{b}\t{label}\n" for n, (a, b, label) in enumerate(lone_pairs(40)))
    for name in ("dev", "test"):
        (raw / f"paws_wiki/{name}.tsv").write_text("id\tsentence1\tsentence2\tlabel\n" + rows)
    own = {"faq": table(tmp_path / "a.csv", lone_pairs(40))}
    small(out, source=raw, own=own)
    before = contents(out)
    with pytest.raises(InputError, match="holds paws from an earlier run"):
        small(out, own=own, encoder="owner/other")
    assert contents(out) == before


def test_a_users_files_are_never_destroyed(out, tmp_path):
    small(out, add={"old": table(tmp_path / "a.csv", lone_pairs(40))})
    with pytest.raises(InputError, match="input would be overwritten"):
        small(out, add={"new": out / "old/train.jsonl"})
    edit(out / "old/test.jsonl", lambda lines: lines[1:])
    with pytest.raises(InputError, match="holds old from an earlier run"):
        small(out)
    for manifest, message in [
        ('{"name": "app"}', "not a manifest"),
        ('{"format_version": 2}', "newer"),
    ]:
        (out / "manifest.json").write_text(manifest)
        with pytest.raises(InputError, match=message):
            small(out)
    with pytest.raises(InputError, match="this is a file"):
        small(tmp_path / "a.csv")


def test_toy_vectors_put_synonyms_together_and_can_be_reused(out):
    description = prepare(out, sample=True)["vectors"]
    assert small(out, seed=1, vectors=out / "vectors.npz")["vectors"] == description
    toy = VectorTable.load(out / "vectors.npz")
    rows = toy.find(np.array([word_key(word) for word in ("movie", "Film", "earthquake")]))
    movie, film, earthquake = toy.vectors[rows].astype(float)
    assert toy.dimensions == 32 and rows.min() >= 0
    assert movie @ film > 0.75 and movie @ earthquake < 0.5


def test_paws_is_read_from_the_hubs_parquet_files(tmp_path):
    pandas = pytest.importorskip("pandas")
    folder = shutil.copytree(sample_directory(), tmp_path / "corpora")
    for edition in ("labeled_final", "labeled_swap"):
        (folder / "paws_wiki" / edition).mkdir(parents=True)
    files = {"labeled_final/validation": 8, "labeled_final/test": 5, "labeled_swap/train": 3}
    for name, count in files.items():
        rows = [(n, f"{name} {n}", f"other {n}", n % 2) for n in range(count)]
        frame = pandas.DataFrame(rows, columns=["id", "sentence1", "sentence2", "label"])
        frame.to_parquet(folder / f"paws_wiki/{name}-00000-of-00001.parquet")
    prepare(tmp_path / "data", source=folder, sample=True, vectors=False)
    splits = [tmp_path / f"data/gapx/paws/{split}.jsonl" for split in SPLITS]
    assert [len(list(read_pairs(path))) for path in splits] == [6, 2, 5]
