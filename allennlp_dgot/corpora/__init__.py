"""Downloads and splits of the papers' corpora and a user's own, without torch or AllenNLP."""

from allennlp_dgot.corpora._edits import EDITED_DOMAIN, edits_of, with_hard_negatives
from allennlp_dgot.corpora._gapx import GAPX_FOLDER
from allennlp_dgot.corpora._own_configs import CONFIGS_FOLDER, own_models
from allennlp_dgot.corpora._prepare import prepare
from allennlp_dgot.corpora._sample import sample_directory

__all__ = [
    "CONFIGS_FOLDER",
    "EDITED_DOMAIN",
    "GAPX_FOLDER",
    "edits_of",
    "own_models",
    "prepare",
    "sample_directory",
    "with_hard_negatives",
]
