"""Model folders, pinned downloads, and transformers on ONNX Runtime. Nothing here needs torch."""

from allennlp_dgot.inference.runtime._alignment import alignment_fields
from allennlp_dgot.inference.runtime._backend import DEFAULT_LIST_MODEL, FolderBackend, in_order
from allennlp_dgot.inference.runtime._checksums import write_checksums
from allennlp_dgot.inference.runtime._convert import convert, deberta_buckets, is_convertible
from allennlp_dgot.inference.runtime._description import (
    DESCRIPTION,
    ENCODER,
    HEAD,
    RECIPE,
    Description,
    Part,
)
from allennlp_dgot.inference.runtime._encoded import (
    Arrays,
    EncodedTexts,
    Encoding,
    batches_by_length,
)
from allennlp_dgot.inference.runtime._graph import static_graph
from allennlp_dgot.inference.runtime._hub import (
    PACKAGED,
    READY_DIRECTORY,
    from_hub,
    hub_file,
    is_pinned,
    pinned_revision,
)
from allennlp_dgot.inference.runtime._judges import Judging, cosines, shorter_first, unit
from allennlp_dgot.inference.runtime._network import (
    OnnxNetwork,
    equal_length_batches,
    in_threads,
    pretrained_config,
    pretrained_graph,
    pretrained_tokenizer,
    write_network,
)
from allennlp_dgot.inference.runtime._notices import NOTICES, write_notices
from allennlp_dgot.inference.runtime._pretrained_settings import check_pretrained, load_checked
from allennlp_dgot.inference.runtime._shared_table import share_table
from allennlp_dgot.inference.runtime._subwords import SubwordTokenizer, Words
from allennlp_dgot.inference.runtime._triage import Triage

__all__ = [
    "DEFAULT_LIST_MODEL",
    "DESCRIPTION",
    "ENCODER",
    "HEAD",
    "NOTICES",
    "PACKAGED",
    "READY_DIRECTORY",
    "RECIPE",
    "Arrays",
    "Description",
    "EncodedTexts",
    "Encoding",
    "FolderBackend",
    "Judging",
    "OnnxNetwork",
    "Part",
    "SubwordTokenizer",
    "Triage",
    "Words",
    "alignment_fields",
    "batches_by_length",
    "check_pretrained",
    "convert",
    "cosines",
    "deberta_buckets",
    "equal_length_batches",
    "from_hub",
    "hub_file",
    "in_order",
    "in_threads",
    "is_convertible",
    "is_pinned",
    "load_checked",
    "pinned_revision",
    "pretrained_config",
    "pretrained_graph",
    "pretrained_tokenizer",
    "share_table",
    "shorter_first",
    "static_graph",
    "unit",
    "write_checksums",
    "write_network",
    "write_notices",
]
