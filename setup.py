"""With DGOT_LITE=1, as in `make lite`, the same source gets only the light dependencies."""

import os

from setuptools import find_packages, setup

LITE = {
    "name": "allennlp_dgot_lite",
    "install_requires": [
        "anyascii",
        "chardet>=7.8",
        "faiss-cpu",
        "fastapi",
        "filelock",
        "huggingface_hub",
        "lap",
        "loky",
        "matplotlib",
        "more-itertools",
        "numpy",
        "onnx",
        "onnxruntime",
        "openpyxl",
        "python-calamine",
        "python-dateutil",
        "rapidfuzz>=3",
        "safetensors",
        # 1.0 gives no offsets, which lead from subwords to words.
        # 0.23.1 and 0.23.2 drop most of what overflows a window, and so cut long texts.
        "tokenizers>=0.19,<1,!=0.23.1,!=0.23.2",
        "tqdm",
        "uvicorn",
    ],
}

setup(
    # training_config lies outside the package, and is installed inside it.
    packages=[*find_packages(include=["allennlp_dgot*"]), "allennlp_dgot.training_config"],
    package_dir={
        "allennlp_dgot": "allennlp_dgot",
        "allennlp_dgot.training_config": "training_config",
    },
    **(LITE if os.environ.get("DGOT_LITE") else {}),
)
