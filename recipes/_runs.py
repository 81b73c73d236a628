"""Training a config of training_config/ready once."""

import subprocess
import sys
from pathlib import Path

from allennlp_dgot._configs import config_directory

# The configs name this folder.
RUNS = Path("runs/ready")


def trained(name: str) -> Path:
    """`allennlp train` on training_config/ready/NAME.jsonnet, resumed if it was interrupted."""
    folder = RUNS / name
    if not (folder / "model.tar.gz").exists():
        config = config_directory() / "ready" / f"{name}.jsonnet"
        command = ["train", str(config), "-s", str(folder), "--include-package", "allennlp_dgot"]
        mode = "--recover" if any(folder.glob("training_state_*")) else "--force"
        subprocess.run([sys.executable, "-m", "allennlp", *command, mode], check=True)
    return folder
