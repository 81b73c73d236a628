"""From the user's choice of word vectors to the table of a prepared folder."""

import logging
from pathlib import Path
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike
from allennlp_dgot.corpora import _catalogue
from allennlp_dgot.corpora._download import fetch, rejected
from allennlp_dgot.corpora._sample import write_toy_vectors
from allennlp_dgot.errors import InputError

logger = logging.getLogger(__name__)

_REMEDY = "give --vectors FILE_OR_SPACY_PIPELINE, or --no-vectors. The splits are written"


def prepare_vectors(
    source: Union[PathLike, bool], sample: bool, destination: Path, earlier: Path
) -> tuple[Optional[dict[str, Any]], Optional[InputError]]:
    """The description of the table that is written, and the error if GloVe could not be had.

    That error is for the caller to raise once the splits are safe. An `earlier` table then stays.
    """
    if source is False:
        return None, None
    from allennlp_dgot.corpora.vectors import VectorTable, convert

    if source is True and sample:
        return write_toy_vectors(destination), None
    if source is not True and (source != "glove" or Path("glove").is_file()):
        logger.info("Converting the word vectors")
        if Path(source).suffix == ".npz" and Path(source).is_file():
            return VectorTable.load(source).save(destination), None
        return convert(source, destination), None
    for download in _catalogue.GLOVE:
        try:
            return _glove_from(download, destination), None
        except InputError as error:
            failure = error
            if download is not _catalogue.GLOVE[-1]:
                logger.warning("%s did not give GloVe; trying another source.", download.url)
    destination.unlink(missing_ok=True)
    return VectorTable.load(earlier).save(destination) if earlier.exists() else None, failure


def _glove_from(download: _catalogue.Download, destination: Path) -> dict[str, Any]:
    from allennlp_dgot.corpora.vectors import convert

    cached = fetch(download, _REMEDY)
    try:
        description = convert(cached, destination, name=_catalogue.GLOVE_NAME)
    except InputError as error:
        raise rejected(download, cached, error.cause, _REMEDY) from error
    rows, dimensions = description["rows"], description["dimensions"]
    if (rows, dimensions) != _catalogue.GLOVE_SHAPE:
        raise rejected(download, cached, f"it has {rows:,} rows of {dimensions} numbers", _REMEDY)
    return description
