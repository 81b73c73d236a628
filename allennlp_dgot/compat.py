"""Every patch of another library. Importing this module applies them.

Four let AllenNLP 2.10.1 run on current torch and transformers, and change nothing in its own
environment. Three make the `allennlp` command treat a user's files, mistakes and GPUs as `dgot`
does. The rest check an archive before it is opened.
"""

import functools
import inspect
import logging
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Optional

import numpy as np
import torch
from allennlp.commands import predict
from allennlp.common import cached_transformers
from allennlp.common.file_utils import cached_path
from allennlp.models import archival
from allennlp.modules.token_embedders import PretrainedTransformerEmbedder
from allennlp.nn import util
from allennlp.predictors import Predictor
from allennlp.training import Checkpointer, GradientDescentTrainer
from allennlp.training.learning_rate_schedulers import ReduceOnPlateauLearningRateScheduler
from transformers import dynamic_module_utils

from allennlp_dgot import archives
from allennlp_dgot._files import check_outputs, replacing
from allennlp_dgot.errors import InputError

logger = logging.getLogger(__name__)

_PredictManager = predict._PredictManager
_excepthook = sys.excepthook
_get_tokenizer = cached_transformers.get_tokenizer
_load_checkpoint = Checkpointer.load_checkpoint
_make_trainer = GradientDescentTrainer.from_partial_objects.__func__
_ReduceLROnPlateau = torch.optim.lr_scheduler.ReduceLROnPlateau


@functools.wraps(_get_tokenizer)
def _get_tokenizer_without_special_tokens(model_name: str, **kwargs: Any) -> Any:
    # transformers used to ignore this argument and now refuses it.
    kwargs.pop("add_special_tokens", None)
    return _get_tokenizer(model_name, **kwargs)


# `wraps` keeps the signature that FromParams reads.
@functools.wraps(ReduceOnPlateauLearningRateScheduler.__init__)
def _init_without_verbose(self: Any, optimizer: Any, *args: Any, **kwargs: Any) -> None:
    bound = inspect.signature(_init_without_verbose).bind(self, optimizer, *args, **kwargs)
    options = {
        key: value for key, value in bound.arguments.items() if key not in ("self", "verbose")
    }
    super(ReduceOnPlateauLearningRateScheduler, self).__init__(_ReduceLROnPlateau(**options))


def _load_checkpoint_with_numbers(self: Checkpointer) -> Any:
    # The cosine schedulers leave numpy's floats in a checkpoint, and torch now loads only the
    # types that it is told of. These hold a number and nothing else.
    scalar: Any = np.float64(0).__reduce__()[0]
    kinds = (type(np.dtype(kind)) for kind in (np.float32, np.float64, np.int64, np.bool_))
    with torch.serialization.safe_globals([scalar, np.dtype, *kinds]):
        return _load_checkpoint(self)


@functools.wraps(_make_trainer)
def _make_trainer_on_cpu(cls: type, *args: Any, **kwargs: Any) -> Any:
    # AllenNLP would take GPU 0 unasked, even where its driver is too old. Others' models keep that.
    bound = inspect.signature(_make_trainer).bind(cls, *args, **kwargs)
    modules = (kind.__module__ for kind in type(bound.arguments["model"]).__mro__)
    is_ours = any(module.startswith("allennlp_dgot.") for module in modules)
    if is_ours and bound.arguments.get("cuda_device") is None:
        bound.arguments["cuda_device"] = -1
    return _make_trainer(*bound.args, **bound.kwargs)


def _load_without_position_ids(
    self: torch.nn.Module, state_dict: dict[str, Any], prefix: str, *args: Any
) -> None:
    # Old transformers saved this constant with the weights.
    key = "transformer_model.embeddings.position_ids"
    if prefix + key in state_dict and key not in self.state_dict():
        del state_dict[prefix + key]
    torch.nn.Module._load_from_state_dict(self, state_dict, prefix, *args)


@dataclass
class _PairManager:
    """`allennlp predict` for the paraphrase predictor.

    AllenNLP's loop hides line numbers from a predictor, decodes by the locale and stops at the
    first bad line. It has no hook, so its manager is replaced, for this predictor alone.
    """

    predictor: Any
    input_file: str
    output_file: Optional[str]
    batch_size: int
    print_to_console: bool
    has_dataset_reader: bool = False
    multitask_head: Optional[str] = None

    def run(self) -> None:
        path = str(cached_path(self.input_file)) if "://" in self.input_file else self.input_file
        check_outputs([self.output_file], [path])
        errors, output = 0, None
        with ExitStack() as stack:
            if self.output_file:
                temporary = stack.enter_context(replacing(self.output_file))
                output = stack.enter_context(open(temporary, "w", encoding="utf-8"))
            for answer in self.predictor.predict_file(path, max(1, self.batch_size)):
                errors += "error" in answer
                line = self.predictor.dump_line(answer)
                if self.print_to_console:
                    print("prediction: ", line, flush=True)
                if output:
                    output.write(line)
        if errors:
            logger.warning("%s: %d rows got an error record", path, errors)


def _predict_manager(predictor: Predictor, *args: Any, **kwargs: Any) -> Any:
    is_registered = "paraphrase" in Predictor.list_available()
    is_ours = is_registered and isinstance(predictor, Predictor.resolve_class_name("paraphrase")[0])
    return (_PairManager if is_ours else _PredictManager)(predictor, *args, **kwargs)


def _show_in_one_line(kind: type[BaseException], error: BaseException, traceback: Any) -> None:
    if isinstance(error, InputError):
        print(f"allennlp: {error}", file=sys.stderr)
    else:
        _excepthook(kind, error, traceback)


def _log_in_one_line(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], InputError):
        record.msg, record.args, record.exc_info = str(record.exc_info[1]), (), None
    return True


if "allennlp.__main__" in {getattr(sys.modules["__main__"].__spec__, "name", None), *sys.modules}:
    sys.excepthook = _show_in_one_line
    # `allennlp train` replaces the hook with one that logs.
    logging.getLogger().addFilter(_log_in_one_line)
predict._PredictManager = _predict_manager
cached_transformers.get_tokenizer = _get_tokenizer_without_special_tokens
PretrainedTransformerEmbedder._load_from_state_dict = _load_without_position_ids
if "verbose" not in inspect.signature(_ReduceLROnPlateau).parameters:
    ReduceOnPlateauLearningRateScheduler.__init__ = _init_without_verbose
if hasattr(torch.serialization, "safe_globals"):
    Checkpointer.load_checkpoint = _load_checkpoint_with_numbers
GradientDescentTrainer.from_partial_objects = classmethod(_make_trainer_on_cpu)
# Other modules hold `load_archive` under their own names, so its steps are replaced and not itself.
archival.cached_path = archives.checked_path
archival.extracted_archive = archives.extracted_archive
archival._load_dataset_readers = archives.load_dataset_readers
util.read_state_dict = archives.read_state_dict
# AllenNLP leaves `trust_remote_code` open, and transformers would then offer to run a model's code.
dynamic_module_utils.TIME_OUT_REMOTE_CODE = 0
