"""The papers' corpora: downloads and splits. Nothing here needs torch or AllenNLP.

The names that come from `allennlp_dgot.inputs` and `allennlp_dgot.text` were released here.
"""

from allennlp_dgot.corpora._edits import EDITED_DOMAIN, edits_of, with_hard_negatives
from allennlp_dgot.corpora._gapx import GAPX_FOLDER
from allennlp_dgot.corpora._prepare import prepare
from allennlp_dgot.corpora._sample import sample_directory
from allennlp_dgot.inputs import (
    DOMAIN_LETTERS,
    ENTAILMENT,
    MAX_TEXT_CHARACTERS,
    SIMILARITY,
    SPLITS,
    Cells,
    Choices,
    Pair,
    Task,
    Text,
    frame_records,
    frame_texts,
    pair_from_record,
    read_pairs,
    scan_pairs,
    scan_texts,
    scan_with_cells,
    stated_id,
    write_pairs,
)
from allennlp_dgot.tables import BadRow
from allennlp_dgot.text import tidy

__all__ = [
    "DOMAIN_LETTERS",
    "EDITED_DOMAIN",
    "ENTAILMENT",
    "GAPX_FOLDER",
    "MAX_TEXT_CHARACTERS",
    "SIMILARITY",
    "SPLITS",
    "BadRow",
    "Cells",
    "Choices",
    "Pair",
    "Task",
    "Text",
    "edits_of",
    "frame_records",
    "frame_texts",
    "pair_from_record",
    "prepare",
    "read_pairs",
    "sample_directory",
    "scan_pairs",
    "scan_texts",
    "scan_with_cells",
    "stated_id",
    "tidy",
    "with_hard_negatives",
    "write_pairs",
]
