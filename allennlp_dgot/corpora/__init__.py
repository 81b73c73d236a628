"""The papers' corpora: downloads and splits. Nothing here needs torch or AllenNLP."""

from allennlp_dgot.corpora._edits import EDITED_DOMAIN, edits_of, with_hard_negatives
from allennlp_dgot.corpora._gapx import GAPX_FOLDER
from allennlp_dgot.corpora._prepare import prepare
from allennlp_dgot.corpora._sample import sample_directory

__all__ = [
    "EDITED_DOMAIN",
    "GAPX_FOLDER",
    "edits_of",
    "prepare",
    "sample_directory",
    "with_hard_negatives",
]
