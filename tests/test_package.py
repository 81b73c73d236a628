import subprocess
import sys
from pathlib import Path

import pytest

from allennlp_dgot.commands import main

ROOT = Path(__file__).parents[1]


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)


def test_imports_keep_their_contracts():
    result = python("from importlinter.cli import lint_imports; exit(lint_imports(no_cache=True))")
    assert result.returncode == 0 and "3 kept" in result.stdout, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("from allennlp_dgot import commands; commands._build_parser()", "numpy torch allennlp"),
        (
            "from allennlp_dgot import corpora, experiments, inference",
            "torch allennlp",
        ),
        ("import allennlp_dgot.ot", "allennlp numba"),
    ],
)
def test_light_parts_stay_light(code, heavy):
    result = python(f"{code}; import sys; print(*sys.modules)")
    assert result.returncode == 0, result.stderr
    assert set(result.stdout.split()).isdisjoint(heavy.split())


def test_include_package_needs_only_what_python_3_10_installs():
    later = [
        "faiss",
        "fastapi",
        "onnx",
        "onnxruntime",
        "starlette",
        "uvicorn",
        "dask",
        "pyarrow",
    ]
    result = python(
        f"import sys; sys.modules.update(dict.fromkeys({later}))\n"
        "import allennlp_dgot.compat\n"
        "from allennlp.common.util import import_module_and_submodules\n"
        "import_module_and_submodules('allennlp_dgot')"
    )
    assert result.returncode == 0, result.stderr


def test_dgot_prints_the_command_that_installs_allennlp():
    hide = "import sys; sys.modules['allennlp'] = None"
    result = python(f"{hide}; from allennlp_dgot.commands import main; sys.exit(main(['demo']))")
    command = "pip install --no-deps allennlp==2.10.1 allennlp-models==2.10.1"
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert command in result.stderr
    assert command in (ROOT / "README.md").read_text(encoding="utf-8")


def test_dgot_configs_spares_an_edited_file(tmp_path, capsys):
    assert main(["configs", "--out", str(tmp_path)]) == 0
    edited = tmp_path / "lib/experiment.libsonnet"
    shipped = edited.read_text()
    edited.write_text("{}")
    assert main(["configs", "--out", str(tmp_path)]) == 1
    assert "--force" in capsys.readouterr().err
    assert edited.read_text() == "{}"
    assert main(["configs", "--out", str(tmp_path), "--force"]) == 0
    assert edited.read_text() == shipped
