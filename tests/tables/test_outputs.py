import errno
import gzip
import io
import json
import math
import os
import stat
from pathlib import Path

import pytest

from allennlp_dgot._files import check_outputs, replacing, write_json
from allennlp_dgot.corpora import prepare
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables import write_table


def test_a_file_in_place_of_the_folder_is_found_first(tmp_path):
    (tmp_path / "file").touch()
    check_outputs([tmp_path / "new/deep/out.csv", os.devnull], [])
    with pytest.raises(InputError, match="out.csv: nothing can be written in .*file"):
        check_outputs([tmp_path / "file/deep/out.csv"], [])
    assert os.listdir(tmp_path) == ["file"]


def test_a_read_only_folder_is_found_first(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    # Permission bits would not stop the superuser.
    monkeypatch.setattr(Path, "touch", refuse)
    with pytest.raises(InputError, match="out.csv: .*Read-only"):
        check_outputs([tmp_path / "out.csv"], [])
    with pytest.raises(InputError, match="data: .*Read-only"):
        prepare(tmp_path / "data", sample=True)


def test_a_failed_write_names_the_file_and_leaves_the_old_one(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(OSError) as caught, replacing(path):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert (caught.value.filename, caught.value.errno) == (str(path), errno.ENOSPC)
    assert os.listdir(tmp_path) == ["out.csv"] and path.read_text() == "old"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    path = tmp_path / ("n" * 250)
    path.touch()
    path.chmod(mode)
    with replacing(path) as temporary:
        temporary.write_text("new")
        assert stat.S_IMODE(temporary.stat().st_mode) == 0o600
    assert (stat.S_IMODE(path.stat().st_mode), path.read_text()) == (mode, "new")


def test_what_is_not_a_number_is_null(tmp_path):
    record = {"auc": math.nan, "range": [-math.inf, 0.1], "text": "NaN"}
    write_json(tmp_path / "a.json", record)
    write_table(tmp_path / "b.jsonl", [record])
    for path in tmp_path.iterdir():
        assert json.loads(path.read_text()) == {"auc": None, "range": [None, 0.1], "text": "NaN"}


def test_a_gzip_header_holds_no_name_and_no_time(tmp_path):
    write_table(tmp_path / "a.csv.gz", [{"a": "é"}])
    content = (tmp_path / "a.csv.gz").read_bytes()
    assert content[3:8] == bytes(5) and gzip.decompress(content).decode() == "a\r\né\r\n"


def test_standard_output_as_on_windows_and_in_a_notebook(monkeypatch):
    windows = io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n")
    notebook = io.StringIO()
    for stream in (windows, notebook):
        monkeypatch.setattr("sys.stdout", stream)
        write_table(None, [{"a": "я\nb"}], "csv")
    assert windows.buffer.getvalue().decode() == notebook.getvalue() == 'a\r\n"я\nb"\r\n'


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    def write(name, fails=False):
        with replacing(tmp_path / "model") as folder:
            folder.mkdir()
            (folder / name).touch()
            if fails:
                raise OSError(errno.ENOSPC, "No space left on device", str(folder / name))

    write("first")
    write("second")
    with pytest.raises(OSError, match="another disk: '.*/model'"):
        write("third", fails=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["model", "second"]
