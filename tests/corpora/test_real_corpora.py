"""The published files, which are not part of the project: these tests skip without them."""

import hashlib
from pathlib import Path

import pytest

from allennlp_dgot.corpora import prepare
from allennlp_dgot.inputs import SPLITS, Pair, read_pairs, scan_pairs

SHARED = Path(__file__).resolve().parents[3] / "shared"
pytestmark = pytest.mark.skipif(
    not (SHARED / "corpora").is_dir(), reason="the real corpora are not in ../shared"
)


@pytest.mark.parametrize(
    "name, corpus, pairs, paraphrases",
    [
        ("mrpc/msr_paraphrase_train.txt", "mrpc", 4076, 2753),
        ("mrpc/msr_paraphrase_test.txt", "mrpc", 1725, 1147),
        ("pit2015/train.csv", "pit2015", 11530, 3996),
        ("pit2015/dev.data", "pit2015", 4142, 1470),
        ("pit2015/test.data", "pit2015", 838, 175),
        ("qqp/quora_duplicate_questions.tsv", "qqp", 149999, 55859),
        ("parade/PARADE_train.txt", "parade", 7550, 3504),
        ("parade/PARADE_validation.txt", "parade", 1275, 624),
        ("parade/PARADE_test.txt", "parade", 1357, 650),
        ("paws_wiki/dev.tsv", "paws", 8000, 3539),
        ("paws_wiki/test.tsv", "paws", 8000, 3536),
        ("paws_qqp/dev_and_test.tsv", "paws", 677, 191),
        ("wmt17/wmt17-to-english.tgz", "wmt17", 3861, 1902),
    ],
)
def test_published_counts(name, corpus, pairs, paraphrases):
    labels = [p.label for p in read_pairs(SHARED / "corpora" / name) if p.domain == corpus]
    assert (len(labels), sum(labels)) == (pairs, paraphrases)


@pytest.mark.parametrize(
    "name, rows",
    [
        ("mrpc_glue_dev.tsv", 200),
        ("mrpc_glue_test_unlabelled.tsv", 200),
        ("mrpc_senteval_tokenized.txt", 200),
        ("paws_qqp_bytes_literals.tsv", 200),
        ("qqp_bimpm_partition.tsv", 200),
        ("qqp_glue_dev.tsv", 9),
        ("qqp_glue_train.tsv", 32),
        ("qqp_kaggle_style.csv", 200),
    ],
)
def test_every_row_of_the_other_layouts(name, rows):
    path = SHARED / "layouts" / name
    pairs = list(scan_pairs(path, corpus=name.partition("_")[0]))
    assert len(pairs) == rows and all(isinstance(pair, Pair) for pair in pairs)
    assert {pair.label for pair in pairs} == ({None} if "unlabelled" in name else {0, 1})
    assert list(scan_pairs(path)) == pairs


@pytest.mark.parametrize(
    "layout, original, same_text",
    [
        ("mrpc_senteval_tokenized.txt", "mrpc/msr_paraphrase_test.txt", False),
        ("paws_qqp_bytes_literals.tsv", "paws_qqp/dev_and_test.tsv", True),
        ("qqp_kaggle_style.csv", "qqp/quora_duplicate_questions.tsv", True),
    ],
)
def test_editions_agree(layout, original, same_text):
    editions = (read_pairs(SHARED / "layouts" / layout), read_pairs(SHARED / "corpora" / original))
    for one, other in zip(*editions, strict=False):
        assert (one.id, one.label) == (other.id, other.label)
        assert not same_text or (one.text1, one.text2) == (other.text1, other.text2)


def test_the_standard_splits_never_change(tmp_path, caplog):
    corpora = prepare(tmp_path, source=SHARED / "corpora", vectors=False)["corpora"]
    assert "not the standard" not in caplog.text
    for name, corpus in corpora.items():
        sizes = [(split["pairs"], split["paraphrases"]) for split in corpus["splits"].values()]
        news = [(4076, 2753), (500, 250), (600, 300)]
        assert sizes == (news if name == "mrpc" else [(5000, 2500), (1000, 500), (1200, 600)])
    files = [tmp_path / name / f"{split}.jsonl" for name in corpora for split in SPLITS]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    assert digest == "193f82827272ffe0215c61ddca3e010a981559d2d8848d2403a4a6a6224ea0b2"
