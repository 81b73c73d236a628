"""Every row that a standard writer saves is read, or counted in a message."""

import csv
import random
import re

import openpyxl
import pandas
import pytest

from allennlp_dgot.inputs import scan_pairs, scan_texts
from allennlp_dgot.tables import BadRow

PIECES = [
    *("text", "id", "Question", "text1", "text2", "label", "id,text", '{"text": "a"}'),
    *("\n", "\n", "\n\n", '"', '""', ",", ", ", ";", "\t", "|", " ", "é", "word"),
]
HEADERS = [
    ["text"],
    ["id", "text"],
    ["Message", "note"],
    ["text1", "text2"],
    ["text1", "n", "text2"],
]


def with_csv(path, header, rows, **options):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, **options).writerows([header, *rows])


def with_pandas(path, header, rows, **options):
    pandas.DataFrame(rows, columns=header).to_csv(path, **options)


def with_openpyxl(path, header, rows):
    workbook = openpyxl.Workbook()
    for row in (header, *rows):
        workbook.active.append(row)
    workbook.save(path)


@pytest.mark.parametrize(
    "name, write, options, tables",
    [
        ("a.csv", with_csv, {}, 150),
        ("a.csv", with_csv, {"delimiter": ";", "quoting": csv.QUOTE_ALL}, 100),
        ("a.tsv", with_csv, {"delimiter": "\t"}, 150),
        ("a.csv", with_pandas, {}, 50),
        ("a.csv", with_pandas, {"index": False, "encoding": "utf-16"}, 50),
        ("a.xlsx", with_openpyxl, {}, 40),
    ],
)
def test_every_row_is_read_or_counted(tmp_path, caplog, name, write, options, tables):
    for seed in range(tables):
        draw = random.Random(seed)
        header = draw.choice(HEADERS)
        rows = [
            ["".join(draw.choices(PIECES, k=draw.randrange(6))) for _ in header]
            for _ in range(draw.randrange(6))
        ]
        rows.insert(draw.randrange(len(rows) + 1), header)
        rows.append(["last"] * len(header))
        write(tmp_path / name, header, rows, **options)
        caplog.clear()
        is_pairs = "text1" in header
        found = list((scan_pairs if is_pairs else scan_texts)(tmp_path / name))

        counted = sum(map(int, re.findall(r"(\d+) rows? (?:above|without|repeat)", caplog.text)))
        assert len(found) + counted == len(rows), seed
        places = [n for n, column in enumerate(header) if column not in ("id", "note", "n")]
        repeats = len(header) > 1 and (write, options) != (with_pandas, {})
        expected = [[r[n].strip() for n in places] for r in rows if not (repeats and r == header)]
        good = (row for row in found if not isinstance(row, BadRow))
        texts = [[row.text1, row.text2] if is_pairs else [row.text] for row in good]
        assert texts == list(filter(all, expected)), seed
