"""With DGOT_LITE=1, as in `make lite`, the same source gets only the light dependencies."""

import os

from setuptools import find_packages, setup
from setuptools.config.setupcfg import read_configuration

lite = {}
if os.environ.get("DGOT_LITE"):
    extras = read_configuration("setup.cfg")["options"]["extras_require"]
    lite = {"name": "allennlp_dgot_lite", "install_requires": extras["lite"]}

setup(
    # training_config lies outside the package, and is installed inside it.
    packages=[*find_packages(include=["allennlp_dgot*"]), "allennlp_dgot.training_config"],
    package_dir={
        "allennlp_dgot": "allennlp_dgot",
        "allennlp_dgot.training_config": "training_config",
    },
    **lite,
)
