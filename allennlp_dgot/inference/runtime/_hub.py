"""From a pretrained model's name to its files: a folder, the hub's local cache, or a download."""

import logging
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Optional, TypeVar

from allennlp_dgot.errors import InputError

logger = logging.getLogger(__name__)

READY_DIRECTORY = Path(__file__).parents[2] / "ready"
PACKAGED = "allennlp_dgot/"
"""Begins the name of a network that ships in the package."""

_FOLDER_VARIABLE = "DGOT_ENCODERS"
_PINS = """
FacebookAI/roberta-base e2da8e2f811d1448a5b465c236feacd80ffbac7b
MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli 6f5cf0a2b59cabb106aca4c287eed12e357e90eb
cross-encoder/nli-MiniLM2-L6-H768 b95119ce93d3e065de6214e38cd4a97b0f2f2c6d
cross-encoder/nli-deberta-v3-base 6c749ce3425cd33b46d187e45b92bbf96ee12ec7
cross-encoder/nli-deberta-v3-xsmall a150876415327c80daeff35ca6f68f5ed8cf5c24
cross-encoder/stsb-roberta-base d576534b67143e2c70ee9966d7fdbf5835728d13
facebook/bart-base aadd2ab0ae0c8268c7c9693540e9904811f36177
google-bert/bert-base-uncased 86b5e0934494bd15c9632b12f734a8a67f723594
ibm-granite/granite-embedding-small-english-r2 2ab6fa8ea2d674564defd37171ae19079b864b33
sentence-transformers/all-MiniLM-L6-v2 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
sentence-transformers/all-mpnet-base-v2 e8c3b32edf5434bc2275fc9bab85f82640a19130
sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 e8f8c211226b894fcb81acc59f3b34ba3efd5f42
"""
_REVISIONS = dict(map(str.split, _PINS.strip().splitlines()))
# transformers raises the last where a model's config is in the cache and its weights are not.
_NOT_FOUND = (OSError, ValueError, TypeError, AttributeError)
_DAMAGE = ("SafetensorError", "JSONDecodeError", "UnicodeDecodeError")
_CONNECT = f"connect to huggingface.co once, or set {_FOLDER_VARIABLE} to a folder that holds it"
# By the name of an error's class or of its cause, since those classes move between versions.
_CAUSES = {
    "GatedRepoError": "it is gated; accept its terms on huggingface.co, and set HF_TOKEN",
    "RevisionNotFoundError": "huggingface.co has no such revision; check what follows the @",
    "RepositoryNotFoundError": "huggingface.co has no public model of this name; check it",
    "LocalEntryNotFoundError": f"it is not cached, and cannot be fetched; {_CONNECT}",
}

Loaded = TypeVar("Loaded")


def pinned_revision(name: str) -> Optional[str]:
    """What follows the @ in `name`, or else the commit that the shipped configs were made with."""
    repository, _, revision = name.partition("@")
    return revision or _REVISIONS.get(repository)


def is_vetted(name: str) -> bool:
    """Whether `name` is one of the hub's models that this package names itself, at its commit."""
    repository = name.partition("@")[0]
    is_ours = repository in _REVISIONS and pinned_revision(name) == _REVISIONS[repository]
    return is_ours and not os.path.isdir(name)


def is_pinned(name: str) -> bool:
    """Whether `name` always means the same files: a network of the package, or a hub's commit."""
    if name.startswith(PACKAGED):
        return name.removeprefix(PACKAGED) in os.listdir(READY_DIRECTORY / "networks")
    is_hub_name = re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name.partition("@")[0])
    is_commit = re.fullmatch("[0-9a-f]{40}", pinned_revision(name) or "")
    return bool(is_hub_name and is_commit) and not os.path.isdir(name)


def _local_folder(name: str) -> Optional[Path]:
    if name.startswith(PACKAGED):
        return READY_DIRECTORY / "networks" / name.removeprefix(PACKAGED)
    if os.path.isdir(name):
        return Path(name)
    root, repository = os.environ.get(_FOLDER_VARIABLE), name.partition("@")[0]
    if not root:
        return None
    short_name = repository.rpartition("/")[2]
    for folder in (Path(root, repository), Path(root, short_name)):
        if folder.is_dir():
            return folder
    raise InputError(
        f"{_FOLDER_VARIABLE} names this folder, but it has no {short_name}; put the files of "
        f"huggingface.co/{repository} there",
        root,
    )


@cache
def _announce(repository: str) -> None:
    logger.info("Fetching %s from huggingface.co", repository)


def from_hub(name: str, load: Callable[..., Loaded]) -> Loaded:
    """`load(source, **options)` of the hub's libraries, which asks only for what is not cached."""
    folder = _local_folder(name)
    source, options = name.partition("@")[0], {"revision": pinned_revision(name)}
    try:
        if folder:
            return load(str(folder))
        try:
            return load(source, local_files_only=True, **options)
        except InputError:
            raise
        except Exception as error:
            if type(error).__name__ in _DAMAGE:
                logger.warning("A cached file of %s is damaged; fetching it again.", name)
                return load(source, force_download=True, **options)
            if not isinstance(error, _NOT_FOUND):
                raise
            _announce(source)
            return load(source, **options)
    except InputError:
        raise
    except Exception as error:  # The hub's libraries have no common class of errors.
        raise InputError(
            f"cannot load {folder or source}: {_cause(error, bool(folder))}"
        ) from error


def _cause(error: BaseException, is_local: bool) -> str:
    for kind in (type(each).__name__ for each in (error, error.__cause__)):
        if kind in _CAUSES:
            return _CAUSES[kind]
    said = str(error).strip().partition("\n")[0][:160].rstrip(".")
    return f"{said}; copy the model's files there again" if is_local else f"{said}; {_CONNECT}"


def hub_file(name: str, file: str, read: Callable[[Path], Loaded]) -> Loaded:
    """`read` of one of a pretrained model's files."""

    def load(source: str, **options: Any) -> Loaded:
        if not options:
            return read(Path(source, file))
        from huggingface_hub import hf_hub_download

        return read(Path(hf_hub_download(source, file, **options)))

    return from_hub(name, load)
