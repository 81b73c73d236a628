"""Fuzz one reader with atheris: any input must give rows or an `InputError`.

    python fuzz/readers.py {delimited,json,lines,xlsx} [SECONDS]

An input may take 10 seconds and the process 2 GB. A failing one is saved as crash-*, timeout-* or
oom-* in the current folder; give that file in place of SECONDS to run it again.
"""

import gzip
import io
import logging
import sys
import tempfile
import zipfile
from pathlib import Path

import atheris
import openpyxl

with atheris.instrument_imports(include=["allennlp_dgot"]):
    from allennlp_dgot.errors import InputError
    from allennlp_dgot.inputs import scan_pairs, scan_texts
    from allennlp_dgot.tables import write_table

SHEET = "xl/worksheets/sheet1.xml"


def workbook_parts() -> dict[str, bytes]:
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "text", "text1", "text2"], [7, "#N/A", 1e17, 45000], [0.5, "a", True, "b"]):
        workbook.active.append(row)
    workbook.active["A2"].number_format = "000"
    workbook.active["D2"].number_format = "d/m/yy"
    workbook.save(content)
    with zipfile.ZipFile(content) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


PARTS = workbook_parts()
TABLE = 'Title\n\nid,text,text1,text2,label\n1,"a, ""b""\nc",é,d,1\n,e,f,g,-1\n'
OBJECT = '{"id": 1, "text": "a", "text1": "é", "text2": [null], "label": true}'
SEEDS = {
    "delimited": [TABLE.encode(), TABLE.replace(",", "\t").encode(), b",note\n0,a\n"],
    "json": [(form % (OBJECT, OBJECT)).encode() for form in ("%s\n%s", '{"data": [%s,\n%s]}')],
    "lines": [TABLE.encode("utf-16"), TABLE.encode("cp1252"), gzip.compress(TABLE.encode())],
    "xlsx": [PARTS[SHEET]],
}


def check(reader: str, folder: Path, data: bytes) -> None:
    path = folder / ("input.csv" if reader == "delimited" else "input")
    if reader == "xlsx":
        # The sheet is what varies, since a changed zip file would fail at its checksum.
        with zipfile.ZipFile(path, "w") as archive:
            for name, part in {**PARTS, SHEET: data}.items():
                archive.writestr(name, part)
    else:
        path.write_bytes(data)
    scans = [
        scan_texts(path),
        scan_texts(path, lines=True) if reader == "lines" else scan_pairs(path),
    ]
    for scan in scans:
        try:
            rows = list(scan)
        except InputError as error:
            assert "\n" not in str(error)
        else:
            assert rows and all(row.id for row in rows)
            write_table(folder / "output.csv", (getattr(row, "cells", {}) for row in rows))


def main(reader: str, seconds: str = "600") -> None:
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(SEEDS[reader]):
            (corpus / str(number)).write_bytes(seed)
        inputs = [f"-max_total_time={seconds}", str(corpus)] if seconds.isdecimal() else [seconds]
        options = [sys.argv[0], "-timeout=10", "-rss_limit_mb=2048", *inputs]
        atheris.Setup(options, lambda data: check(reader, Path(scratch), data))
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
