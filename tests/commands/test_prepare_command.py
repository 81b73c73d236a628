import json

import pytest

from allennlp_dgot.commands import main


def test_every_option_reaches_the_manifest(tmp_path, capsys):
    rows = "".join(f"left {n};right {n};{n % 2}\n" for n in range(72))
    (tmp_path / "mine.csv").write_text("Old;Новый;label\n" + rows, encoding="cp1251")
    (tmp_path / "tiny.txt").write_text("left 1 0\nright 0 1\n")
    status = main(
        ["prepare", "--sample", "--disjoint", "--seed", "3", "--out", str(tmp_path / "data")]
        + ["--vectors", str(tmp_path / "tiny.txt"), "--add", f"mine={tmp_path / 'mine.csv'}"]
        + ["--column", "text1=Old", "--column", "text2=Новый", "--encoding", "cp1251"]
    )
    manifest = json.loads((tmp_path / "data/manifest.json").read_text())
    assert (status, manifest["seed"], manifest["disjoint"]) == (0, 3, True)
    printed = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "mine 50 10 12 none" in printed and "vectors: tiny, 2 rows of 2" in printed


def test_it_says_why_pairs_of_an_added_table_are_left_out(tmp_path, capsys, caplog):
    rows = "".join(f"left {n},right {n},{int(n < 20)}\n" for n in range(100))
    (tmp_path / "mine.csv").write_text("text1,text2,label\n" + rows)
    out, add = tmp_path / "data", f"mine={tmp_path / 'mine.csv'}"
    assert main(["prepare", "--sample", "--no-vectors", "--out", str(out), "--add", add]) == 0
    assert "mine: keeping 40 of 100" in caplog.text and "20 paraphrases and 80" in caplog.text
    assert "60 beyond the splits' sizes and balance" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--add", "mine.csv"], "write --add NAME=FILE"),
        (["--add", "a=x", "--add", "a=y"], "once for each name"),
        (["--add", "a=absent.csv"], "absent.csv: there is no such file"),
        (["--column", "text1=Old"], "give --add"),
        (["--encoding", "cp1251"], "give --add"),
        (["--add", "a=x", "--encoding", "klingon"], "'klingon' is not a known encoding"),
        (["--from", "absent"], "absent: there is no such folder"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, capsys, arguments, message):
    assert main(["prepare", "--sample", "--out", str(tmp_path / "data"), *arguments]) == 1
    printed = capsys.readouterr()
    assert printed.out == "" and message in printed.err and printed.err.count("\n") == 1
