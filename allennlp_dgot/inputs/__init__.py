"""A user's table, frame or list becomes `Pair` and `Text` records."""

from allennlp_dgot.inputs._columns import Choices, is_unnamed, no_such_column, respelled, simplified
from allennlp_dgot.inputs._folders import files_in, record_outputs
from allennlp_dgot.inputs._joined import joined_cells, split_cells
from allennlp_dgot.inputs._many import named_paths, read_as_one, share_a_path
from allennlp_dgot.inputs._pair import (
    DEFAULT_DOMAIN,
    DOMAIN_LETTERS,
    MAX_TEXT_CHARACTERS,
    SPLIT_WORDS,
    SPLITS,
    Pair,
    abridged,
    as_number,
    parse_label,
    split_named,
    write_pairs,
)
from allennlp_dgot.inputs._records import pair_from_record, stated_id
from allennlp_dgot.inputs._rows import BadRows, as_pair, as_pairs, with_cells
from allennlp_dgot.inputs._scan import (
    Cells,
    holds_pairs,
    read_pairs,
    scan_pairs,
    scan_with_cells,
    usable_pairs,
)
from allennlp_dgot.inputs._tasks import ENTAILMENT, SIMILARITY, Task
from allennlp_dgot.inputs._texts import (
    LongText,
    Text,
    frame_records,
    frame_texts,
    is_dataset,
    record_texts,
    scan_texts,
)
from allennlp_dgot.tables import BadRow

__all__ = [
    "DEFAULT_DOMAIN",
    "DOMAIN_LETTERS",
    "ENTAILMENT",
    "MAX_TEXT_CHARACTERS",
    "SIMILARITY",
    "SPLITS",
    "SPLIT_WORDS",
    "BadRow",
    "BadRows",
    "Cells",
    "Choices",
    "LongText",
    "Pair",
    "Task",
    "Text",
    "abridged",
    "as_number",
    "as_pair",
    "as_pairs",
    "files_in",
    "frame_records",
    "frame_texts",
    "holds_pairs",
    "is_dataset",
    "is_unnamed",
    "joined_cells",
    "named_paths",
    "no_such_column",
    "pair_from_record",
    "parse_label",
    "read_as_one",
    "read_pairs",
    "record_outputs",
    "record_texts",
    "respelled",
    "scan_pairs",
    "scan_texts",
    "scan_with_cells",
    "share_a_path",
    "simplified",
    "split_cells",
    "split_named",
    "stated_id",
    "usable_pairs",
    "with_cells",
    "write_pairs",
]
