"""What a pretrained model's JSON files may ask of transformers and sentence-transformers.

`trust_remote_code=False` is not enough. sentence-transformers imports whatever `modules.json`
names, a folder's own Python too, and both libraries follow paths that the settings give.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Optional, TypeVar

from allennlp_dgot._trust import check_links, is_inner_path, is_trusted, refusal
from allennlp_dgot.inference.runtime._hub import from_hub, is_vetted

# The modules that import nothing further. Their package differs between releases.
_MODULE = re.compile(r"sentence_transformers(\.\w+)*\.(Transformer|Pooling|Normalize|Dense)")
_ACTIVATION = re.compile(r"torch\.nn\.(modules\.\w+\.)?\w+")
# The other keys of a Transformer module are handed on to transformers, or name another model.
_TRANSFORMER_KEYS = {
    "do_lower_case",
    "max_seq_length",
    "modality_config",
    "module_output_name",
    "transformer_task",
    "unpad_inputs",
}
# These hold a language's tokens, and no settings.
_VOCABULARIES = ("tokenizer.json", "vocab.json", "added_tokens.json")

Loaded = TypeVar("Loaded")


def load_checked(name: str, load: Callable[..., Loaded]) -> Loaded:
    """`from_hub`, after a check of the very settings that `load` will find."""

    def check_and_load(source: str, **options: Any) -> Loaded:
        if options:
            from huggingface_hub import snapshot_download

            folder = Path(snapshot_download(source, allow_patterns="*.json", **options))
        else:
            folder = Path(source)
            check_links(folder)
        if cause := _objection(folder):
            raise refusal(cause, name)
        return load(source, **options)

    return from_hub(name, load if is_vetted(name) or is_trusted(name) else check_and_load)


def check_pretrained(name: str) -> None:
    """Raise `InputError` if loading this folder or hub name could run code or read other files."""
    load_checked(name, lambda *_, **__: None)


def _objection(folder: Path) -> Optional[str]:
    for file in sorted(folder.rglob("*.json")):
        if file.name in _VOCABULARIES or not file.is_file():
            continue
        name = file.relative_to(folder).as_posix()
        # An adapter is loaded on top of whichever model it names.
        if file.name == "adapter_config.json":
            return f"{name!r} names another model"
        settings = json.loads(file.read_bytes())
        if re.fullmatch(r"sentence_.*_config\.json", file.name):
            for key, value in settings.items():
                if value and key not in _TRANSFORMER_KEYS:
                    return f"{name!r} sets {key!r:.60}, which could reach outside the model"
        for key, text in _texts(settings):
            if not _is_harmless(file, key, text):
                return f"{name!r} names {text!r:.80}, which could reach outside the model"
    return None


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Every text in `value`, with the nearest key above it."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, key)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _texts(item, name)


def _is_harmless(file: Path, key: str, text: str) -> bool:
    if file.name == "modules.json" and key == "type":
        return bool(_MODULE.fullmatch(text))
    if file.name == "modules.json" and key == "path":
        return is_inner_path(text)
    if "activation_f" in key and "." in text:
        return bool(_ACTIVATION.fullmatch(text))
    if file.name.startswith("sentence_") and key == "method":
        return text == "forward"
    # Tokenizers and shards name their files under many keys, and published models keep dead paths
    # of their makers' machines there. So a text counts only if it does name a file elsewhere.
    if is_inner_path(text):
        return not (key.endswith("_file") and os.path.isfile(text))
    return not (os.path.isfile(file.parent / text) or os.path.isfile(text))
