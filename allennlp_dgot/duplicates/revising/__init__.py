"""Reading a list or an output back, and making its result again under a user's corrections.

This is the pipeline's side of `dgot review`. It serves the commands and the page, and is no public
interface.
"""

from allennlp_dgot.duplicates._list import TextList
from allennlp_dgot.duplicates.deleting.judges import SURE
from allennlp_dgot.duplicates.deleting.selection import Outcome
from allennlp_dgot.duplicates.editing.corrections import Corrections, correction_rows, lacks_a_text
from allennlp_dgot.duplicates.editing.edits import (
    CONFIRM,
    EDIT_COLUMNS,
    KEEP,
    MERGE,
    MOVE,
    MOVE_OUT,
    NO_PARTNER,
    PART,
    PARTNER,
    Partner,
)
from allennlp_dgot.duplicates.editing.names import names_of
from allennlp_dgot.duplicates.grouping.clustering import first_of_groups
from allennlp_dgot.duplicates.revising._groups import ListRevision
from allennlp_dgot.duplicates.revising._indexed import IndexRevision
from allennlp_dgot.duplicates.revising._matches import MatchRevision
from allennlp_dgot.duplicates.revising._open import open_revision
from allennlp_dgot.duplicates.revising._outputs import command_of
from allennlp_dgot.duplicates.revising._pairs import PairGroups
from allennlp_dgot.duplicates.revising._revision import Given, Revision, ScoredPairs
from allennlp_dgot.duplicates.revising._settings import settings_of
from allennlp_dgot.duplicates.revising._writing import (
    CLEANED,
    REMOVED,
    SUMMARY,
    TABLE,
    write_output,
)

__all__ = [
    "CLEANED",
    "CONFIRM",
    "EDIT_COLUMNS",
    "KEEP",
    "PART",
    "REMOVED",
    "SUMMARY",
    "TABLE",
    "Outcome",
    "write_output",
    "MERGE",
    "MOVE",
    "MOVE_OUT",
    "NO_PARTNER",
    "PARTNER",
    "SURE",
    "Corrections",
    "Given",
    "IndexRevision",
    "ListRevision",
    "MatchRevision",
    "PairGroups",
    "Partner",
    "Revision",
    "ScoredPairs",
    "TextList",
    "command_of",
    "correction_rows",
    "first_of_groups",
    "lacks_a_text",
    "names_of",
    "open_revision",
    "settings_of",
]
