import gzip
import io
import zipfile

import numpy as np
import pytest

from allennlp_dgot.corpora.vectors import VectorTable, _sources, convert, word_key
from allennlp_dgot.errors import InputError

ENTRIES = {
    "the": [0.5, -1, 2],
    ". . .": [1, 0, 0.25],
    "at name@domain.com": [3, 2, 1],
    "1.5": [0, 1, 0],
    "a\u00a0b": [4, 4, 4],
    "café": [-2, 0.125, 8],
}
GLOVE = "".join(f"{word} {' '.join(map(str, values))}\n" for word, values in ENTRIES.items())


def zipped(**files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def load(tmp_path, content):
    (tmp_path / "toy.txt").write_bytes(content)
    convert(tmp_path / "toy.txt", tmp_path / "table.npz")
    return VectorTable.load(tmp_path / "table.npz")


def rows_of(table, words):
    return table.find(np.array([word_key(word) for word in words]))


@pytest.mark.parametrize(
    "content",
    [
        GLOVE.encode(),
        ("6 3\n" + GLOVE.replace("\n", " \n")).encode(),
        (GLOVE + "\n\n").replace("\n", "\r\n").encode("utf-8-sig"),
        GLOVE.encode("utf-16"),
        gzip.compress(GLOVE.encode()),
        zipped(glove=GLOVE),
    ],
    ids=["glove", "word2vec", "windows", "utf16", "gzip", "zip"],
)
def test_every_form_gives_the_same_table(tmp_path, content):
    table = load(tmp_path, content)
    assert table.name == "toy"
    assert table.vectors.dtype == np.float16
    assert table.vectors[rows_of(table, ENTRIES)].tolist() == list(ENTRIES.values())
    assert rows_of(table, ["absent"]).tolist() == [-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no word vectors"),
        (b"a 1 2\nb 1\n", "line 2: expected a word and 2 numbers"),
        (b"a 1 2\nb 0.1 0.2 0.3\n", "line 2: expected a word and 2 numbers"),
        (b"a 1 2\n\nb 1 x\n", "line 3: expected"),
        (b"a 1 nan\n", "line 1: a value is not a number"),
        (b"a 1 1e9\n", "line 1: a value is not a number"),
        (b"just some prose\n", "line 1: expected"),
        (b"1 2\nword \x00\x00\x80?\xcd\xccL>\n", "binary format"),
        (b"a" * 2_000_000, "line 1: longer than"),
        (gzip.compress(GLOVE.encode())[:-20], "damaged"),
        (zipped(one=GLOVE, two=GLOVE), "holds 2 files"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named_and_writes_nothing(tmp_path, content, message):
    with pytest.raises(InputError, match=f"toy.txt.*{message}"):
        load(tmp_path, content)
    assert not (tmp_path / "table.npz").exists()


@pytest.mark.parametrize(("limit", "value"), [("_MAX_ROWS", 2), ("_MAX_BYTES", 2 * 3 * 2)])
def test_the_first_rows_are_kept(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(_sources, limit, value)
    assert rows_of(load(tmp_path, GLOVE.encode()), ENTRIES).tolist() == [0, 1, -1, -1, -1, -1]


def test_a_spacy_pipeline(tmp_path):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.to_disk(tmp_path / "empty")
    pipeline.vocab.set_vector("cat", np.array([1, 2], dtype=np.float32))
    pipeline.vocab.vectors.add(pipeline.vocab.strings.add("Cat"), row=0)
    pipeline.to_disk(tmp_path / "pipeline")
    convert(tmp_path / "pipeline", tmp_path / "table.npz")
    table = VectorTable.load(tmp_path / "table.npz")
    assert table.vectors[rows_of(table, ["cat", "Cat"])].tolist() == [[1, 2], [1, 2]]
    with pytest.raises(InputError, match="has no word vectors"):
        convert(tmp_path / "empty", tmp_path / "table.npz")
    with pytest.raises(InputError, match="neither a word-vector file nor"):
        convert(tmp_path / "missing", tmp_path / "table.npz")


def test_a_foreign_or_newer_table_is_refused(tmp_path):
    (tmp_path / "text.npz").write_text(GLOVE, encoding="utf-8")
    with pytest.raises(InputError, match="not a vector table"):
        VectorTable.load(tmp_path / "text.npz")
    np.savez(tmp_path / "new.npz", format_version=2)
    with pytest.raises(InputError, match="format 2 needs a newer"):
        VectorTable.load(tmp_path / "new.npz")
