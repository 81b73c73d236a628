"""The notices that travel with other people's weights."""

import shutil
from pathlib import Path

from allennlp_dgot.inference.runtime._hub import READY_DIRECTORY

NOTICES = ("NOTICE.txt", "LICENSE.txt")


def write_notices(folder: Path) -> None:
    """Copy the package's notices into a folder that is exported."""
    for name in NOTICES:
        shutil.copyfile(READY_DIRECTORY / name, folder / name)
