"""Opening an archive so that it runs no code and reaches no other file, unless it is trusted.

`compat` puts these functions in the place of AllenNLP's own.
"""

from allennlp_dgot.archives._opening import (
    checked_path,
    extracted_archive,
    load_dataset_readers,
    read_state_dict,
)

__all__ = ["checked_path", "extracted_archive", "load_dataset_readers", "read_state_dict"]
