"""With DGOT_LITE=1, as in `make lite`, the same source gets only the light dependencies."""

import os
from pathlib import Path

from setuptools import find_packages, setup

LITE_NAME = "allennlp_dgot_lite"


def is_lite() -> bool:
    """A source package remembers in its metadata which of the two it was built as."""
    if (metadata := Path("PKG-INFO")).exists():
        return f"\nName: {LITE_NAME}\n" in metadata.read_text(encoding="utf-8")
    return bool(os.environ.get("DGOT_LITE"))


def lite_settings() -> dict:
    lines = Path("lite/requirements.txt").read_text(encoding="utf-8").splitlines()
    return {"name": LITE_NAME, "install_requires": [line for line in lines if line[0] != "#"]}


setup(
    # training_config lies outside the package, and is installed inside it.
    packages=[*find_packages(include=["allennlp_dgot*"]), "allennlp_dgot.training_config"],
    package_dir={
        "allennlp_dgot": "allennlp_dgot",
        "allennlp_dgot.training_config": "training_config",
    },
    **(lite_settings() if is_lite() else {}),
)
