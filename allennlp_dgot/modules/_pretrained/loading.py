"""transformers' models and tokenizers by name, at their pinned revisions."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from allennlp.common.checks import ConfigurationError

from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import (
    PACKAGED,
    SubwordTokenizer,
    from_hub,
    pretrained_tokenizer,
)

_OLDEST_TRANSFORMERS = (4, 40)
_POOLING = "1_Pooling/config.json"


def load_pretrained(auto_class: str, name: str, **options: Any) -> Any:
    """`transformers.AUTO_CLASS.from_pretrained`, which asks the hub only for what is not cached."""
    import transformers

    if tuple(map(int, transformers.__version__.split(".")[:2])) < _OLDEST_TRANSFORMERS:
        raise InputError(
            f"transformers {transformers.__version__}, which AllenNLP pins on Python 3.10, cannot "
            "load today's models; install allennlp_dgot on Python 3.11"
        )
    verbosity = transformers.logging.get_verbosity()
    # It would warn of each pooler and output layer that is left unused.
    transformers.logging.set_verbosity_error()
    try:
        load = getattr(transformers, auto_class).from_pretrained
        return from_hub(name, partial(load, trust_remote_code=False, **options))
    finally:
        transformers.logging.set_verbosity(verbosity)


def load_tokenizer(name: str, max_pieces: int, whole_texts: bool = False) -> SubwordTokenizer:
    if name.startswith(PACKAGED):
        return SubwordTokenizer(pretrained_tokenizer(name), max_pieces, whole_texts)
    tokenizer = load_pretrained("AutoTokenizer", name)
    if not tokenizer.is_fast:
        raise ConfigurationError(f"{name} has no tokenizer.json, which word alignment needs")
    if not 8 <= max_pieces <= (limit := tokenizer.model_max_length):
        raise ConfigurationError(f"max_pieces must lie in [8, {limit}], not {max_pieces}")
    return SubwordTokenizer(tokenizer.backend_tokenizer.to_str(), max_pieces, whole_texts)


def pools_by_first_subword(name: str) -> bool:
    """Whether the model's sentence-transformers settings say so. Many models have none."""

    def read(source: str, **options: Any) -> dict[str, Any]:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        path = Path(source, _POOLING)
        if options:
            # The cache remembers that a file does not exist, so this works offline as well.
            known = try_to_load_from_cache(source, _POOLING, revision=options["revision"])
            if known is not None and not isinstance(known, str):
                return {}
            try:
                path = Path(hf_hub_download(source, _POOLING, **options))
            except EntryNotFoundError as error:
                # A mirror's plain 404 comes as the cause of an error that otherwise means offline.
                response = getattr(error.__cause__, "response", None)
                is_absent = getattr(response, "status_code", None) == 404
                if isinstance(error, LocalEntryNotFoundError) and not is_absent:
                    raise
                return {}
        return json.loads(path.read_bytes()) if path.exists() else {}

    settings = from_hub(name, read)
    return bool(settings.get("pooling_mode_cls_token")) or settings.get("pooling_mode") == "cls"


def raw_texts(batch: Any) -> list[str]:
    if not isinstance(batch, list):
        raise ConfigurationError(
            "A transformer tokenizes for itself; set raw_text in dataset_reader."
        )
    return batch
