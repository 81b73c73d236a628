"""The shipped configs and examples, and what a config says without AllenNLP reading it."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from allennlp_dgot._files import PathLike, replacing
from allennlp_dgot.errors import InputError

Config = dict[str, Any]
WITHOUT_GRADIENTS = ("threshold_only", "fit_terms")
"""The trainers that take no gradient steps, and so draw nothing at random."""


def type_of(block: Any) -> Any:
    """The registered name in a block, which AllenNLP also lets stand for the whole block."""
    return block.get("type") if isinstance(block, dict) else block


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def config_directory() -> Path:
    """Inside the package when installed; beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "training_config"
    return installed if installed.is_dir() else package.parent / "training_config"


def write_configs(out: PathLike, overwrite: bool = False) -> int:
    """Copy the configs to `out` and return their number."""
    return _copy_files(config_directory(), "*sonnet", out, overwrite)


def write_examples(out: PathLike, overwrite: bool = False, corpora: bool = False) -> int:
    """Copy the tutorials' tables, or else their `corpora`, to `out` and return their number."""
    # The second pattern takes .csv and .xlsx, and leaves out the README.
    pattern = "*.tsv" if corpora else "*.[cx]*"
    return _copy_files(Path(__file__).with_name("examples"), pattern, out, overwrite)


def _copy_files(root: Path, pattern: str, out: PathLike, overwrite: bool) -> int:
    targets = {path: Path(out, path.relative_to(root)) for path in sorted(root.rglob(pattern))}
    for source, target in targets.items():
        if not overwrite and target.exists() and target.read_bytes() != source.read_bytes():
            raise InputError("differs from the shipped file; --force overwrites it", target)
    for source, target in targets.items():
        with replacing(target) as temporary:
            shutil.copyfile(source, temporary)
    return len(targets)
