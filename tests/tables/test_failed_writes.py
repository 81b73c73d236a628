"""A disk that is full, and a run that is killed while it writes."""

import errno
import gc
import io
import os
import random
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import pytest

from allennlp_dgot import _files
from allennlp_dgot._files import check_outputs, replacing, temporary_folder
from allennlp_dgot.errors import InputError
from allennlp_dgot.tables import FORMATS, _spool, read_table, rereadable, write_table

# Python prints such an error as a second traceback.
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")

ROWS = [{"id": n, "text": random.Random(n).randbytes(100).hex()} for n in range(300)]
WRITER = """
import sys
from allennlp_dgot._files import replacing, temporary_folder
with replacing(sys.argv[1]) as staged, temporary_folder() as folder:
    if not sys.argv[1].endswith(".csv"):
        staged.mkdir()
        staged /= "weights"
    staged.write_text("theirs")
    (folder / "rows").write_text("private")
    print("writing", flush=True)
    input()
"""


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """That of the output, and the temporary one."""
    out, temporary = tmp_path / "out", tmp_path / "temporary"
    out.mkdir()
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    return out, temporary


@contextmanager
def failing_past(size):
    """No file can grow past this size in the block, which must fail for that reason."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    failure = {}
    try:
        with pytest.raises(OSError) as caught:
            yield failure
        failure.update(place=caught.value.filename, cause=caught.value.strerror)
        del caught
        gc.collect()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("ending", [*FORMATS, "csv.gz"])
def test_a_full_disk_names_the_output_and_leaves_the_old_one(folders, ending):
    out, temporary = folders
    (path := out / f"a.{ending}").write_text("old")
    # A sheet of three rows fits in the temporary folder, and its whole workbook is too large.
    with failing_past(3000) as failure:
        write_table(path, ROWS[:3] if ending == "xlsx" else ROWS)
    assert failure["place"] == str(path) and failure["cause"].endswith("write to another disk")
    assert (os.listdir(out), os.listdir(temporary), path.read_text()) == ([path.name], [], "old")


@pytest.mark.parametrize("size", [0, 9000, 60_000])
@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_a_full_temporary_folder_is_not_blamed_on_the_output(folders, monkeypatch, ending, size):
    out, temporary = folders
    if ending != "xlsx":
        monkeypatch.setattr(_spool, "_BYTES_IN_MEMORY", 1000)
    with failing_past(size) as failure:
        write_table(out / f"a.{ending}", ROWS)
    assert failure["place"] == str(temporary) and "TMPDIR" in failure["cause"]
    assert os.listdir(out) == os.listdir(temporary) == []


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_a_full_temporary_folder_is_not_blamed_on_the_input(folders, monkeypatch, ending):
    out, temporary = folders
    write_table(path := out / f"a.{ending}", ROWS[:3])
    with failing_past(100) as of_a_file:
        list(read_table(path))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    with failing_past(100) as of_a_pipe, rereadable("-"):
        pass
    assert of_a_file["place"] == of_a_pipe["place"] == str(temporary)
    assert os.listdir(temporary) == []


def test_a_copy_that_does_not_fit_names_the_output_and_not_its_source(tmp_path):
    with pytest.raises(OSError) as caught, replacing(tmp_path / "model") as staged:
        raise OSError(errno.ENOSPC, "No space", "source", None, str(staged / "weights"))
    assert caught.value.filename == str(tmp_path / "model")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="only Linux has this device")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("words", ["dedupe --level=exact --lines", "explain --model=tiny"])
def test_a_full_standard_output_gives_one_line(tmp_path, monkeypatch, words, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    (tmp_path / "a.csv").write_text("text1,text2\nIt rains.,Rain falls.\n")
    command = [sys.executable, "-m", "allennlp_dgot", *words.split(), tmp_path / "a.csv"]
    with open("/dev/full", "wb") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "Error" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith("dgot: standard output: No space left")


@pytest.mark.parametrize("name", ["a.csv", "model"])
@pytest.mark.parametrize("is_killed", [True, False])
def test_a_later_run_clears_what_only_a_killed_one_left(folders, name, is_killed):
    out, temporary = folders
    (out / ".1a2b3c4d.own.csv").touch()
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", WRITER, out / name], **pipes) as writer:
        assert writer.stdout.readline().strip() == b"writing"
        if is_killed:
            writer.kill()
            writer.wait()
        write_table(out / "b.xlsx", ROWS[:1])
        if not is_killed:
            assert [file.read_text() for file in temporary.glob("*/rows")] == ["private"]
            writer.communicate(b"\n")
            assert writer.returncode == 0
    assert set(os.listdir(out)) == {".1a2b3c4d.own.csv", "b.xlsx", *[name] * (not is_killed)}
    assert os.listdir(temporary) == []


def test_the_room_of_a_killed_run_is_freed_before_any_work(tmp_path):
    for name in (".1a2b3c4d-dgot.lock", ".1a2b3c4d.a.csv"):
        (tmp_path / name).touch()
    check_outputs([tmp_path / "a.csv"], [])
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("has_locks", [True, False])
def test_two_writers_in_one_process_leave_each_other_alone(tmp_path, monkeypatch, has_locks):
    def refuse(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    if not has_locks:
        monkeypatch.setattr(_files, "_lock", refuse)
    with replacing(tmp_path / "a") as temporary:
        temporary.write_text("first")
        write_table(tmp_path / "b.csv", ROWS[:1])
    assert sorted(os.listdir(tmp_path)) == ["a", "b.csv"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
def test_a_temporary_folder_is_private(folders):
    with temporary_folder() as folder:
        assert folder.stat().st_mode & 0o777 == 0o700


def test_xlsx_holds_a_cell_up_to_excels_count_of_units(tmp_path):
    longest = "😀" * 16_383 + "a"
    write_table(path := tmp_path / "a.xlsx", [{"text": longest}])
    assert next(read_table(path)).cells == {"text": longest}
    with pytest.raises(InputError, match="line 2: a cell is too long for xlsx"):
        write_table(path, [{"text": longest + "a"}])


def test_xlsx_refuses_more_columns_than_excel_opens(tmp_path):
    with pytest.raises(InputError, match="16,384 columns"):
        write_table(tmp_path / "a.xlsx", [dict.fromkeys(map(str, range(16_385)), 1)])
    assert os.listdir(tmp_path) == []
