"""What the config of an archive may say. Anything that is not known to be harmless is refused.

A config reaches code, files and addresses only through text. So numbers and the names of
registered parts pass, and any other text must stand under one of the keys below. The walk follows
the constructors' annotations, as AllenNLP's `from_params` does, but builds nothing.
"""

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from inspect import signature
from itertools import cycle
from pathlib import Path
from typing import Any, Optional, Union, get_args, get_origin

from allennlp.common import Lazy, Params, Registrable
from allennlp.common.from_params import infer_params
from allennlp.common.params import remove_keys_from_params
from allennlp.data import DataLoader, DatasetReader, Vocabulary
from allennlp.evaluation import Evaluator
from allennlp.models import Model

from allennlp_dgot._trust import is_inner_path, refusal
from allennlp_dgot.inference.runtime import PACKAGED, check_pretrained, is_pinned

# The sections that `load_archive` and `allennlp evaluate` build. The others serve only training.
_SECTIONS = {
    "model": Model,
    "dataset_reader": DatasetReader,
    "validation_dataset_reader": DatasetReader,
    "data_loader": DataLoader,
    "validation_data_loader": DataLoader,
    "evaluation": Evaluator,
}
# The packages whose parts the keys below were read from. Any other part is the user's own code.
_LIBRARIES = ("allennlp", "allennlp_models", "allennlp_dgot", "torch")

# In every part of those packages, the text under these keys is a token, a label, a column or one
# of a few choices. A key that holds "namespace" counts too.
_TEXT_KEYS = frozenset(
    """
    activation against allow_singletons allowed_arguments answering_abilities approximate
    arg_name_mapping average backward_combination batch_weight_key bos_eos_tokens byte_encoding
    coding_scheme columns combination convert_to_coding_scheme copy_token dataset_field_name
    default_value delimiter domain domain_identifier end_symbol end_tokens feature_labels
    feature_name forward_combination fusion_method granularity head ignore_classes index_to_label
    instance_format judge label label_encoding label_key measure mode no_answer_token nonlinearity
    pooling positional_encoding positive_label precision projection_location regexes reinit_modules
    rule scheme skip_when_all_empty sorting_keys source_prefix special_tokens start_method
    start_symbol start_tokens strict_judge sub_module sub_token_mode tag_label tap text_key
    tied_source_embedder_key token_delimiter tuning verification_tokens weight_strategy
    word_tag_delimiter
    """.split()  # noqa: SIM905
)
# AllenNLP hands these on to transformers, which also takes paths and `trust_remote_code` there.
_TRANSFORMERS_OPTIONS = frozenset(
    """
    add_prefix_space additional_special_tokens attention_probs_dropout_prob do_basic_tokenize
    do_lower_case gradient_checkpointing hidden_dropout_prob max_len model_max_length never_split
    num_hidden_layers output_attentions output_hidden_states strip_accents use_fast
    """.split()  # noqa: SIM905
)
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(@\w[\w.-]*)?")


class _Refused(Exception):
    """Says which setting is not known to be harmless."""


def check_config(config: dict[str, Any], folder: Path) -> None:
    """Raise `InputError` unless `config`, of the archive that lies in `folder`, is harmless."""
    params = Params(config)
    # AllenNLP drops the files that training began with in the same way, and never opens them.
    remove_keys_from_params(params["model"])
    config = params.as_dict(quiet=True)
    walk = _Walk(folder)
    try:
        for section, base in _SECTIONS.items():
            walk.value(config.get(section), base, section, takes_text=False)
        # Of the vocabulary's settings, only its type and two tokens are read.
        vocabulary = config.get("vocabulary")
        if isinstance(vocabulary, dict):
            _registered(Vocabulary, vocabulary.get("type"), "vocabulary")
    except _Refused as error:
        raise refusal(f"in its config, {error}", folder) from None


class _Walk:
    def __init__(self, folder: Path) -> None:
        # The keys that name something outside the config, each with what it may name.
        self._may_name: dict[str, Callable[[Any], bool]] = {
            "model_name": _is_hub_model,
            "bert_model": _is_hub_model,
            "bert_model_name": _is_hub_model,
            "pretrained_model": _is_hub_model,
            "transformer_model": _is_hub_model,
            "transformer_model_name": _is_hub_model,
            "tokenizer_kwargs": _are_transformers_options,
            "transformer_kwargs": _are_transformers_options,
            "language": _is_spacy_pipeline,
            "stored_as": is_inner_path,
            # GAPX opens the copy in the archive, where there is one, and not this path.
            "discriminator_archive": lambda _: (folder / "discriminator.tar.gz").is_file(),
        }

    def value(self, value: Any, annotation: Any, key: str, takes_text: bool) -> None:
        """`key` is the value's place in the config, for the message."""
        if value is None or isinstance(value, (bool, int, float)):
            return
        origin, inner = get_origin(annotation), get_args(annotation)
        if origin in (Union, Lazy):
            # AllenNLP tries one alternative after another, so all that could apply must pass.
            fitting = [each for each in inner if _could_take(each, value)]
            for alternative in fitting or [Any]:
                self.value(value, alternative, key, takes_text)
        elif not _could_take(annotation, value):
            raise _unknown(key, value)
        elif hasattr(annotation, "from_params"):
            self._part({"type": value} if isinstance(value, str) else value, annotation, key)
        elif isinstance(value, list):
            # A tuple has an annotation for each place, and a list one for all.
            for place, (item, kind) in enumerate(zip(value, cycle(inner or [Any]))):
                self.value(item, kind, f"{key}.{place}", takes_text)
        elif isinstance(value, dict):
            kind = inner[-1] if inner else Any
            # `_pretrained` opens another archive, and `type` would be a part that nothing checks.
            if value.keys() & {"_pretrained", "type"} or (kind is Any and not takes_text):
                raise _unknown(key, value)
            for name, item in value.items():
                self.value(item, kind, f"{key}.{name}", takes_text)
        elif not takes_text:
            raise _unknown(key, value)

    def _part(self, settings: dict[str, Any], base: Any, key: str) -> None:
        settings = dict(settings)
        if "_pretrained" in settings:
            raise _unknown(f"{key}._pretrained", settings["_pretrained"])
        kind, method = base, None
        if base in Registrable._registry:
            kind, method = _registered(base, settings.pop("type", None), key)
        method = method or "__init__"
        parameters = infer_params(kind, getattr(kind, method))
        # A part's folder is for AllenNLP to give.
        parameters.pop("serialization_dir", None)
        own = _own_parameters(kind, method)
        for name, value in settings.items():
            place = f"{key}.{name}"
            if name not in parameters:
                raise _unknown(place, value)
            if name in self._may_name:
                if value is not None and not self._may_name[name](value):
                    raise _unknown(place, value)
                continue
            takes_text = name in own or name in _TEXT_KEYS or "namespace" in name
            self.value(value, parameters[name].annotation, place, takes_text)


def _unknown(key: str, value: Any) -> _Refused:
    return _Refused(f"{key!r:.100} is {value!r:.80}, which could reach outside the archive")


def _could_take(annotation: Any, value: Any) -> bool:
    """Whether a text, a list or an object is of the shape that `annotation` asks for."""
    origin = get_origin(annotation)
    if origin is Lazy or hasattr(annotation, "from_params"):
        return isinstance(value, (str, dict))
    if isinstance(origin, type) and issubclass(origin, Iterable):
        return isinstance(value, dict if issubclass(origin, Mapping) else list)
    return annotation not in (bool, int, float, type(None))


def _registered(base: Any, name: Any, key: str) -> tuple[type, Optional[str]]:
    """As `resolve_class_name`, but a dotted name imports nothing and must be a subclass."""
    name = str(name or base.default_implementation)
    if name in Registrable._registry[base]:
        return Registrable._registry[base][name]
    module, _, attribute = name.rpartition(".")
    kind = getattr(sys.modules.get(module), "__dict__", {}).get(attribute)
    if isinstance(kind, type) and issubclass(kind, base):
        return kind, None
    raise _Refused(
        f"{key!r:.100} has the type {name!r:.80}, which is no {base.__name__} that is known here; "
        "give its package to --include-package"
    )


def _own_parameters(kind: type, method: str) -> set[str]:
    """Those that the user's own code declares. What it does with their text is its own affair."""
    names: set[str] = set()
    for each in kind.__mro__:
        if method in vars(each) and each.__module__.partition(".")[0] not in _LIBRARIES:
            names.update(signature(getattr(each, method)).parameters)
    return names


def _is_hub_model(name: Any) -> bool:
    """A network of this package, or a model on huggingface.co that brings no code."""
    if not isinstance(name, str):
        return False
    if name.startswith(PACKAGED):
        return is_pinned(name)
    # The loaders prefer a path of this name, with or without its revision.
    is_path = os.path.lexists(name) or os.path.lexists(name.partition("@")[0])
    if is_path or not _HUB_NAME.fullmatch(name):
        return False
    check_pretrained(name)
    return True


def _are_transformers_options(options: Any) -> bool:
    return isinstance(options, dict) and options.keys() <= _TRANSFORMERS_OPTIONS


def _is_spacy_pipeline(name: Any) -> bool:
    """spaCy would import any other package of that name, open a path, or call pip."""
    from spacy.util import get_installed_models

    # A user's own part may well take a language's code under this key.
    is_code = re.fullmatch("(blank:)?[a-z]{2}", str(name)) and not os.path.lexists(name)
    return bool(is_code) or name in get_installed_models()
