"""Writes the benchmark's inputs once. Every draw has the seed 0."""

import compileall
import csv
import json
import shutil
import string
import subprocess
import sys
import sysconfig
from datetime import date, timedelta
from itertools import count, islice
from pathlib import Path
from random import Random

from more_itertools import chunked

import allennlp_dgot
from allennlp_dgot.inputs import DOMAIN_LETTERS, read_pairs
from allennlp_dgot.text import tidy
from benchmarks.speed.files import write
from benchmarks.speed.races import PEOPLE
from benchmarks.speed.sides import FOLDER, PEERS_PYTHON

_PAIR_HEADERS = "text1", "text2", "label"
_QUERIES = 1000
_DISTIL = (
    "from model2vec.distill import distill; import sys; "
    "distill('sentence-transformers/all-MiniLM-L6-v2').save_pretrained(sys.argv[1])"
)


def held_out_pairs() -> list[tuple[str, str, int]]:
    """The four corpora's test pairs in turn. No text comes twice, since ours would gain by that."""
    seen: set[str] = set()
    by_domain = []
    for domain in DOMAIN_LETTERS.values():
        by_domain.append([])
        for pair in read_pairs(f"data/{domain}/test.jsonl"):
            if seen.isdisjoint(texts := (pair.text1, pair.text2)):
                seen.update(texts)
                by_domain[-1].append((*texts, pair.label))
    return [pair for turn in zip(*by_domain, strict=False) for pair in turn]


def question_texts(corpus: Path, size: int) -> list[str]:
    """QQP's distinct questions, and past their number the halves of two of them joined."""
    texts = dict.fromkeys(tidy(t) for pair in read_pairs(corpus) for t in (pair.text1, pair.text2))
    words = [text.split() for text in texts]
    for step in count(7, 7):
        if len(texts) >= size:
            break
        for one, other in zip(words, words[step:], strict=False):
            texts[" ".join(one[: len(one) // 2] + other[len(other) // 2 :])] = None
    return list(islice(texts, size))


def generated_people(source: Path, size: int) -> list[list[str]]:
    """FEBRL's values drawn column by column. Two in five have copies, with slips and gaps."""
    with open(source, encoding="utf-8", newline="") as file:
        real = list(csv.DictReader(file))
    chance, rows = Random(0), []

    def noisy(cell: str) -> str:
        if not cell or (lot := chance.random()) > 0.2:
            return cell
        at, letters = chance.randrange(len(cell)), string.digits if cell.isdigit() else "aeinrst"
        return "" if lot < 0.05 else cell[:at] + chance.choice(letters) + cell[at + 1 :]

    while len(rows) < size:
        person = {header: chance.choice(real)[header] for header in PEOPLE.split(",")}
        born = date(1920, 1, 1) + timedelta(chance.randrange(30_000))
        person["date_of_birth"] = born.strftime("%Y%m%d")
        copies = [list(map(noisy, person.values())) for _ in range(chance.choice([0, 0, 0, 1, 2]))]
        entity = str(len(rows))
        rows += [[*cells, entity] for cells in [person.values(), *copies]]
    chance.shuffle(rows)
    return [[str(number), *row] for number, row in enumerate(rows[:size])]


def _write_pairs(data: Path) -> None:
    pairs = held_out_pairs()
    for size in (1, 100, 1000):
        assert len(pairs) >= size
        write(FOLDER / f"pairs{size}.csv", _PAIR_HEADERS, pairs[:size])
    labelled = list(read_pairs(data / "domains/glosses.jsonl"))
    for size in (100, 1500):
        rows = [(pair.text1, pair.text2, pair.label) for pair in labelled[:size]]
        write(FOLDER / f"labels{size}.csv", _PAIR_HEADERS, rows)
    news = [pair for pair in read_pairs("data/mrpc/test.jsonl") if pair.label]
    one, other = (" ".join(getattr(pair, side) for pair in news) for side in ("text1", "text2"))
    write(FOLDER / "long_pair.csv", _PAIR_HEADERS, [(one[:20_000], other[:20_000], 1)])


def _write_lists(data: Path) -> None:
    texts = question_texts(data / "corpora/qqp/quora_duplicate_questions.tsv", 1_000_000)
    for size in (1000, 10_000, 100_000, 1_000_000):
        write(FOLDER / f"texts{size}.csv", ["text"], zip(texts[:size]))
    write(FOLDER / "pairs8000.csv", _PAIR_HEADERS[:2], chunked(texts[:16_000], 2))
    # The corpus has each question beside its partner, so a query's partner is among the stored.
    queries, stored = texts[1 : 2 * _QUERIES : 2], texts[: 2 * _QUERIES : 2] + texts[2 * _QUERIES :]
    for size in (10, _QUERIES):
        write(FOLDER / f"queries{size}.csv", ["text"], zip(queries[:size]))
    for size in (1700, 20_000):
        write(FOLDER / f"stored{size}.csv", ["text"], zip(stored[:size]))
        allennlp_dgot.Index.build(stored[:size]).save(FOLDER / f"index{size}", replace=True)


def _write_tables(data: Path) -> None:
    shutil.copyfile(people := data / "lists/people.csv", FOLDER / "people5000.csv")
    headers = ["id", *PEOPLE.split(","), "entity"]
    write(FOLDER / "people100000.csv", headers, generated_people(people, 100_000))
    for name in ("basketball_team", "amphibian"):
        for side in "ab":
            source = data / f"lists/names/{name}_{side}.csv"
            shutil.copyfile(source, FOLDER / source.name)


def _write_configs() -> None:
    from benchmarks.speed.training import stock_config

    for name in ("decatt", "bimpm"):
        (FOLDER / f"stock_{name}.json").write_text(json.dumps(stock_config(name)))


def main(data: Path) -> None:
    # `make install` leaves most modules without bytecode, and no side must pay for compiling them.
    for modules in (sysconfig.get_path("purelib"), *allennlp_dgot.__path__):
        compileall.compile_dir(modules, quiet=2, workers=0)
    if (done := FOLDER / "done").exists():
        return
    FOLDER.mkdir(parents=True, exist_ok=True)
    _write_pairs(data)
    _write_lists(data)
    _write_tables(data)
    _write_configs()
    # semhash gets a table from the encoder that `tiny` comes from, so that only the tools differ.
    subprocess.run([PEERS_PYTHON, "-c", _DISTIL, FOLDER / "model2vec"], check=True)
    done.touch()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
