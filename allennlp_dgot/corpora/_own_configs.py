"""The training configs that stand beside a user's own corpora."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Optional

from allennlp_dgot._configs import config_directory
from allennlp_dgot._files import read_versioned, sha256, write_json, write_text
from allennlp_dgot.corpora._output import FORMAT_VERSION, MANIFEST, remove_if_empty, staging

CONFIGS_FOLDER = "configs"

_DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_HEADS = {"": "classifier", "_cosine": "cosine", "_ot": "transport"}
# Each model's library, and the call that makes its config.
_ON_WORD_VECTORS = {
    "decatt": ("decatt", "baseline(heldout=null)"),
    "decatt_ot": ("decatt", "with_transport(heldout=null)"),
    "bimpm": ("bimpm_models", "baseline(heldout=null)"),
    "bimpm_ot": ("bimpm_models", "with_tap(heldout=null, tap='split')"),
}
_CONFIG = """// Trains on {shown}.
local models = import 'lib/{library}.libsonnet';
local on_domains = import 'lib/own.libsonnet';

models.{call}
+ on_domains(std.thisFile, {sources})
"""


def write_own_configs(
    out: Path, domains: Sequence[str], encoder: Optional[str], has_vectors: bool
) -> None:
    """For each model one config with each domain held out, and one that trains on them all.

    Without `domains`, those of an earlier run are removed.
    """
    folder = out / CONFIGS_FOLDER
    if not domains and not (folder / MANIFEST).exists():
        return
    models = {**_on_encoder(encoder), **(_ON_WORD_VECTORS if has_vectors else {})}
    texts = dict(_config_texts(models, domains)) if domains else {}
    with staging(folder, texts, (), may_remove=True) as staged:
        for name, text in texts.items():
            write_text(staged / name, text)
        checksums = {name: sha256(staged / name) for name in texts}
        manifest = {"format_version": FORMAT_VERSION, "models": list(models), "configs": checksums}
        write_json(staged / MANIFEST, manifest)
    if not domains:
        (folder / MANIFEST).unlink()
        remove_if_empty(folder)


def own_models(data: Path) -> dict[str, Path]:
    """By name, a config of each model that `write_own_configs` wrote for the folder `data`."""
    folder = data / CONFIGS_FOLDER
    if not (folder / MANIFEST).exists():
        return {}

    def paths(models: list[str], configs: dict[str, str]) -> dict[str, Path]:
        return {name: folder / f"{name}.jsonnet" for name in models}

    remedy = "run `dgot prepare` again"
    return read_versioned(folder / MANIFEST, FORMAT_VERSION, paths, "list of configs", remedy)


def _on_encoder(encoder: Optional[str]) -> dict[str, tuple[str, str]]:
    """The models are named after the encoder, so that one report can hold several."""
    if encoder is None:
        name, encoder = "minilm", _DEFAULT_ENCODER
    else:
        encoder = str(Path(encoder).resolve()) if Path(encoder).is_dir() else encoder
        words = re.findall("[a-z0-9]+", Path(encoder.partition("@")[0]).name.lower())
        name = "-".join(words) or "encoder"
    arguments = f"heldout=null, encoder={json.dumps(encoder, ensure_ascii=False)}"
    return {name + ending: ("encoder", f"{head}({arguments})") for ending, head in _HEADS.items()}


def _config_texts(
    models: dict[str, tuple[str, str]], domains: Sequence[str]
) -> Iterator[tuple[str, str]]:
    folds = {f"_heldout_{name}": [other for other in domains if other != name] for name in domains}
    for model, (library, call) in models.items():
        for ending, sources in {"": domains, **folds}.items():
            if sources:
                names = {"shown": ", ".join(sources), "sources": json.dumps(sources)}
                yield (
                    f"{model}{ending}.jsonnet",
                    _CONFIG.format(library=library, call=call, **names),
                )
    yield from _libraries(["own", *(library for library, _ in models.values())]).items()


def _libraries(names: Sequence[str]) -> dict[str, str]:
    """The text of these libraries, and of all that they import."""
    texts = {}
    for name in names:
        path = f"lib/{name}.libsonnet"
        texts[path] = (config_directory() / path).read_text(encoding="utf-8")
        texts.update(_libraries(re.findall(r"import '(\w+)\.libsonnet'", texts[path])))
    return texts
