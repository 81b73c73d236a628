"""Seeded properties of the whole way from bytes to pairs."""

import csv
import gzip
import io
import json
import types
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import Pair, scan_pairs
from allennlp_dgot.tables import BadRow

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

NAMES = ["id", "text1", "text2", "label"]
texts = st.text("ab1 ,;|\t\n\"'\\{}[]:=é“😀\u2028", min_size=1, max_size=12).map(str.strip)
rows = st.lists(
    st.tuples(
        st.text("0123456789.", min_size=1, max_size=4),
        texts.filter(bool),
        texts.filter(bool),
        st.sampled_from([0, 1, None]),
    ),
    min_size=1,
    max_size=6,
)


def scan(content):
    with mock.patch("sys.stdin", types.SimpleNamespace(buffer=io.BytesIO(content))):
        return list(scan_pairs("-"))


def saved(table, form):
    records = [dict(zip(NAMES, row, strict=True)) for row in table]
    if form == "jsonl":
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    if form == "json":
        return json.dumps(records, indent=len(table) % 3 or None, ensure_ascii=False)
    text = io.StringIO()
    csv.writer(text, delimiter=form, lineterminator="\n").writerows([NAMES, *table])
    return text.getvalue()


forms = st.sampled_from([",", ";", "\t", "jsonl", "json"])


@seeded
@given(
    rows,
    forms,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_what_standard_writers_save_is_read_back(table, form, encoding, end, compress):
    pairs = scan(compress(saved(table, form).replace("\n", end).encode(encoding)))
    assert [(pair.id, pair.text1, pair.text2, pair.label) for pair in pairs] == table


@seeded
@given(st.sampled_from([",", "\t", "jsonl"]), st.integers(0, 4), texts)
def test_a_line_of_junk_costs_no_other_row(form, place, junk):
    table = [(f"row{n}", f"first, {n}", f'second "{n}"', n % 2) for n in range(4)]
    lines = saved(table, form).splitlines()
    lines.insert(place + (form != "jsonl"), junk.replace("\n", " "))
    found = [row for row in scan("\n".join(lines).encode()) if row.id.startswith("row")]
    assert [(pair.id, pair.text1, pair.text2, pair.label) for pair in found] == table


@seeded
@given(rows, forms, st.integers(0, 400), st.integers(0, 20), st.binary(max_size=8))
def test_damage_gives_usable_rows_or_an_input_error(table, form, place, cut, junk):
    content = saved(table, form).encode()
    place %= len(content)
    try:
        scanned = scan(content[:place] + junk + content[place + cut :])
    except InputError as error:
        assert "\n" not in str(error)
        return
    assert scanned and [row.line for row in scanned] == sorted(row.line for row in scanned)
    for row in scanned:
        if isinstance(row, BadRow):
            assert row.error.encode() and "\n" not in row.error
        else:
            assert isinstance(row, Pair) and row.text1.encode() and row.text2.encode()
            assert row.label in (0, 1, None)
