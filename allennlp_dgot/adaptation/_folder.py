"""Starting the folder of an adapted model."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from allennlp_dgot._files import PathLike, check_writable, replacing
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import ADAPTED, BASE, DOMAIN, AdaptedBackend, Scorer
from allennlp_dgot.inference.runtime import FolderBackend

logger = logging.getLogger(__name__)


@contextmanager
def new_folder(out: PathLike, start: Scorer) -> Iterator[tuple[Path, FolderBackend]]:
    """A folder with a copy of the model, which replaces `out` if the block succeeds."""
    with replacing(out) as staged:
        (staged / BASE).mkdir(parents=True)
        start.backend.export(staged / BASE)  # type: ignore[attr-defined]
        yield staged, FolderBackend(staged / BASE)


def check_folder(out: PathLike) -> None:
    if os.path.lexists(out) and not (
        os.path.isdir(out)
        and set(os.listdir(out)) in (set(), {ADAPTED, BASE}, {ADAPTED, BASE, DOMAIN})
    ):
        raise InputError("this holds other things than an adapted model; name a new folder", out)
    check_writable(Path(out).resolve().parent, out)


def unadapted(scorer: Scorer) -> Scorer:
    """An adapted model may have seen these labels, which would flatter every estimate."""
    if isinstance(scorer.backend, AdaptedBackend):
        report = scorer.backend.learned.report
        if report.get("changed") == "encoder":
            raise InputError(
                f"the encoder of {scorer.name} is tuned already; give all your labels, with "
                f"--model {report['model']}"
            )
        logger.warning("%s is adapted already; this replaces what it learned.", scorer.name)
        return Scorer(scorer.backend.base, report["model"])
    if not hasattr(scorer.backend, "export"):
        raise InputError(
            f"only a ready model, a model folder or an archive can be adapted, and {scorer.name} "
            "is none; `dgot calibrate` fits its threshold"
        )
    return scorer
