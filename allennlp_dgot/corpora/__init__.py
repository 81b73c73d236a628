"""Files become pairs of texts, and corpora become splits. Nothing here needs torch or AllenNLP."""

from allennlp_dgot.corpora._columns import Choices
from allennlp_dgot.corpora._edits import EDITED_DOMAIN, edits_of, with_hard_negatives
from allennlp_dgot.corpora._gapx import GAPX_FOLDER
from allennlp_dgot.corpora._pair import (
    DOMAIN_LETTERS,
    MAX_TEXT_CHARACTERS,
    SPLITS,
    Pair,
    tidy,
    write_pairs,
)
from allennlp_dgot.corpora._prepare import prepare
from allennlp_dgot.corpora._records import pair_from_record, stated_id
from allennlp_dgot.corpora._sample import sample_directory
from allennlp_dgot.corpora._scan import Cells, read_pairs, scan_pairs, scan_with_cells
from allennlp_dgot.corpora._tasks import ENTAILMENT, SIMILARITY, Task
from allennlp_dgot.corpora._texts import Text, frame_records, frame_texts, scan_texts
from allennlp_dgot.tables import BadRow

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
