"""From a model's name to its files: a folder, the hub's local cache, or a download."""

import logging
import os
from pathlib import Path
from typing import Any

from allennlp_dgot.errors import InputError

logger = logging.getLogger(__name__)

_FOLDER_VARIABLE = "DGOT_ENCODERS"
_OLDEST_TRANSFORMERS = (4, 40)
# transformers raises the last where a model's config is in the cache and its weights are not.
_NOT_FOUND = (OSError, ValueError, TypeError, AttributeError)


def _locate(name: str) -> str:
    root = os.environ.get(_FOLDER_VARIABLE)
    if not root or os.path.isdir(name):
        return name
    short_name = name.rpartition("/")[2]
    for folder in (Path(root, name), Path(root, short_name)):
        if folder.is_dir():
            return str(folder)
    raise InputError(
        f"{_FOLDER_VARIABLE} names this folder, but it has no {short_name}; put the files of "
        f"huggingface.co/{name} there",
        root,
    )


def load_pretrained(auto_class: str, name: str, **options: Any) -> Any:
    """`transformers.AUTO_CLASS.from_pretrained`, which asks the hub only for what is not cached."""
    import transformers

    if tuple(map(int, transformers.__version__.split(".")[:2])) < _OLDEST_TRANSFORMERS:
        raise InputError(
            f"transformers {transformers.__version__}, which AllenNLP pins on Python 3.10, cannot "
            "load today's models; install allennlp_dgot on Python 3.11"
        )
    source, load = _locate(name), getattr(transformers, auto_class).from_pretrained
    verbosity = transformers.logging.get_verbosity()
    # It would warn of each pooler and output layer that is left unused.
    transformers.logging.set_verbosity_error()
    try:
        try:
            return load(source, local_files_only=True, **options)
        except _NOT_FOUND:
            if os.path.isdir(source):
                raise
            logger.info("Fetching %s from huggingface.co", name)
            return load(source, **options)
    except _NOT_FOUND as error:
        cause = str(error).strip().partition("\n")[0][:160]
        raise InputError(
            f"cannot load {source} ({cause}); connect to huggingface.co once, or set "
            f"{_FOLDER_VARIABLE} to a folder that holds the model"
        ) from error
    finally:
        transformers.logging.set_verbosity(verbosity)
