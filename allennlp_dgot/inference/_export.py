"""Writing a model to be used elsewhere."""

import os
from pathlib import Path

from allennlp_dgot._files import PathLike, check_outputs, replacing
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference._load import ModelLike, load
from allennlp_dgot.inference._open import READY_MODELS, is_model_folder, open_backend

_ARCHIVE_ENDINGS = (".gz", ".tgz", ".tar")


def export(name: ModelLike, out: PathLike) -> None:
    """Write a model folder, which needs no download and runs without torch.

    Args:
        name: A ready model, a model folder, or an archive with the transport or the cosine head on
            a transformer.
        out: The folder. If it ends in .tar.gz, a ready model is written as an archive for `allennlp
            evaluate` and `allennlp predict` instead.

    Raises:
        InputError: The model cannot be exported, or `out` holds something else.

    Examples:
        >>> export("tiny", "offline")
        >>> Path("offline/model.json").exists()
        True
    """
    if os.fspath(out).lower().endswith(_ARCHIVE_ENDINGS):
        if name not in READY_MODELS:
            raise InputError("only a ready model can be written as an archive; name a folder", out)
        check_outputs([out], [])
        open_backend(str(name), on_torch=True).write_archive(out)  # type: ignore[attr-defined]
        return
    target = Path(out)
    if target.exists() and (target.is_file() or any(target.iterdir())):
        what = "a model" if is_model_folder(target) else "something else"
        raise InputError(f"{what} is here already; remove it, or name a new folder", out)
    with replacing(out) as staged:
        staged.mkdir()
        backend = load(name).backend
        if not hasattr(backend, "export"):
            raise InputError("only a ready model, a model folder or an archive can be exported")
        backend.export(staged)
