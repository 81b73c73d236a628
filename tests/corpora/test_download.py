"""Downloads, from a server on the loopback address that stands in for the publishers."""

import gzip
import json
import re
import shutil
import threading
import zipfile
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import cached_path
import pytest

from allennlp_dgot._files import sha256
from allennlp_dgot.corpora import _catalogue, prepare, sample_directory
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import read_pairs


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Serve the sample under the published file names, and point the whole catalogue at it."""
    served = tmp_path / "served"
    served.mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    server.folder = served
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def local(download):
        url = f"http://127.0.0.1:{server.server_port}/{download.name}"
        return replace(download, url=url, sha256=download.sha256 and sha256(served / download.name))

    def scaled(corpus):
        files = [sample_directory() / corpus.name / part.names[0] for part in corpus.parts]
        for path in files:
            if corpus.name == "pit2015":
                with zipfile.ZipFile(served / corpus.downloads[0].name, "a") as archive:
                    archive.write(path, f"release/data/{path.name}")
            else:
                shutil.copyfile(path, served / path.name)
        counts = [len(list(read_pairs(path))) for path in files]
        return replace(
            corpus,
            parts=tuple(replace(p, pairs=n) for p, n in zip(corpus.parts, counts, strict=True)),
            downloads=tuple(map(local, corpus.downloads)),
            sizes={"train": (31, 31), "validation": (6, 6), "test": (7, 7)},
        )

    vectors = b"a 1 0\n. . 0 1\n"
    (served / _catalogue.GLOVE[0].name).write_bytes(gzip.compress(vectors))
    with zipfile.ZipFile(served / _catalogue.GLOVE[1].name, "w") as archive:
        archive.writestr("glove.840B.300d.txt", vectors)
    monkeypatch.setattr(_catalogue, "CATALOGUE", tuple(map(scaled, _catalogue.CATALOGUE)))
    monkeypatch.setattr(_catalogue, "GLOVE", tuple(map(local, _catalogue.GLOVE)))
    monkeypatch.setattr(_catalogue, "GLOVE_SHAPE", (2, 2))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("urllib3.util.retry.Retry.sleep", lambda *_: None)
    users_cache = cached_path.get_cache_dir()
    cached_path.set_cache_dir(tmp_path / "cache")
    yield server
    cached_path.set_cache_dir(users_cache)
    stop(server)


def stop(server):
    server.shutdown()
    server.server_close()


def test_downloads_give_the_splits_of_local_files_and_are_cached(publisher, tmp_path, capsys):
    manifest = prepare(tmp_path / "downloaded")
    assert capsys.readouterr().out == ""
    assert manifest["corpora"] == prepare(tmp_path / "local", sample=True)["corpora"]
    assert manifest["vectors"]["name"] == "glove.840B.300d"
    stop(publisher)
    assert prepare(tmp_path / "offline") == manifest


def test_every_download_is_encrypted_and_pinned():
    of_corpora = (each for corpus in _catalogue.CATALOGUE for each in corpus.downloads)
    for download in (*of_corpora, *_catalogue.GLOVE[1:]):
        assert download.url.startswith("https://")
        assert download.sha256 or re.search("/[0-9a-f]{40}/", download.url)


def test_offline(publisher, tmp_path):
    stop(publisher)
    with pytest.raises(InputError, match="msr_paraphrase_train.txt: .*offline.*--from DIR"):
        prepare(tmp_path / "data")
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("content", [None, b"a 1 0\n"])
def test_glove_comes_from_the_second_source_if_the_first_fails(publisher, tmp_path, content):
    first = publisher.folder / _catalogue.GLOVE[0].name
    expected = prepare(tmp_path / "local", sample=True, vectors=first)["vectors"]
    first.write_bytes(content) if content else first.unlink()
    assert prepare(tmp_path / "data")["vectors"] == expected


def test_the_splits_and_earlier_vectors_outlast_a_failure_of_glove(publisher, tmp_path):
    stop(publisher)
    toy = prepare(tmp_path / "again", sample=True)["vectors"]
    for out, vectors in ((tmp_path / "new", None), (tmp_path / "again", toy)):
        with pytest.raises(InputError, match="glove.*offline.*--vectors.*splits are written"):
            prepare(out, source=sample_directory())
        assert json.loads((out / "manifest.json").read_text())["vectors"] == vectors
        assert (out / "vectors.npz").exists() == bool(vectors)
        assert len(list(read_pairs(out / "qqp/train.jsonl"))) == 62


def test_a_file_that_is_gone(publisher, tmp_path):
    (publisher.folder / "PARADE_test.txt").unlink()
    with pytest.raises(InputError, match="PARADE_test.txt: .*no longer has it"):
        prepare(tmp_path / "data")


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("msr_paraphrase_test.txt", b"<html>Sign in</html>", "checksum"),
        ("SemEval-PIT2015-github.zip", b"<html>Sign in</html>", "not a zip"),
        ("glove.840B.300d.zip", b"a 1 0\n", "checksum"),
    ],
)
def test_a_wrong_download_is_refused_and_not_kept(publisher, tmp_path, name, content, message):
    (publisher.folder / _catalogue.GLOVE[0].name).unlink()
    path = publisher.folder / name
    right = path.read_bytes()
    path.write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: the download is wrong.*{message}"):
        prepare(tmp_path / "data")
    path.write_bytes(right)
    assert prepare(tmp_path / "data")["vectors"]["rows"] == 2


def test_rows_are_counted_where_no_checksum_is_known(publisher, tmp_path):
    with zipfile.ZipFile(publisher.folder / "SemEval-PIT2015-github.zip", "w") as archive:
        for name in ("train.data", "dev.data", "test.data"):
            archive.write(sample_directory() / "pit2015/dev.data", name)
    with pytest.raises(InputError, match="train.data has 16 usable pairs, not the published 56"):
        prepare(tmp_path / "data")
