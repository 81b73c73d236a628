"""Both sides of the races on torch: Sinkhorn, and the stock models that `allennlp train` meets."""

from collections.abc import Callable, Iterator
from typing import Any

import torch

_EPSILON, _ITERATIONS, _BATCH = 0.1, 50, 64
# A frozen table of random values trains as quickly as one of real vectors.
_EMBEDDING = {"type": "embedding", "embedding_dim": 300, "trainable": False}


def stock_config(name: str) -> dict[str, Any]:
    """Our config `name`, with allennlp-models' model of the same sizes in the place of ours."""
    from allennlp.common import Params

    config = Params.from_file(f"training_config/{name}_heldout_C.jsonnet").as_dict(quiet=True)
    backbone, classifier = config["model"]["backbone"], config["model"]["head"]["classifier"]
    if name == "bimpm":
        stock = {**backbone, "classifier_feedforward": classifier}
        stock["text_field_embedder"]["token_embedders"]["tokens"] = _EMBEDDING
    else:
        embedding = {**_EMBEDDING, "projection_dim": backbone["projection_dim"]}
        stock = {
            "type": "decomposable_attention",
            "text_field_embedder": {"token_embedders": {"tokens": embedding}},
            "attend_feedforward": backbone["attend_feedforward"],
            "matrix_attention": {"type": "dot_product"},
            "compare_feedforward": backbone["compare_feedforward"],
            "aggregate_feedforward": classifier,
        }
    config["dataset_reader"]["token_indexers"]["tokens"] = {"type": "single_id"}
    del config["trainer"]["callbacks"], config["include_in_archive"]
    return {**config, "model": stock}


def _ours(cost: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    from allennlp_dgot.ot import sinkhorn

    return sinkhorn(cost, a, b, epsilon=_EPSILON, max_iterations=_ITERATIONS, tolerance=0).cost


def _pot(cost: torch.Tensor, a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    """Its scaling method, which is quicker than its log-domain one."""
    import ot

    options = {"method": "sinkhorn", "max_iter": _ITERATIONS, "tol": 0, "grad": "autodiff"}
    return ot.solve_batch(cost, _EPSILON, a, b, **options).value_linear


def sinkhorn(side: str, size: str) -> Iterator[Callable[[], Any]]:
    """Forward and backward, on cosine distances between random vectors, with softmax weights."""
    torch.manual_seed(0)
    solve = {"ours": _ours, "pot": _pot}[side]
    one, other = torch.nn.functional.normalize(torch.randn(2, _BATCH, int(size), 16), dim=3)
    weights = torch.randn(2, _BATCH, int(size)).softmax(2)
    problems = [each.clone().requires_grad_() for each in (1 - one @ other.mT, *weights)]
    # The first call loads the compiled kernel.
    solve(*problems)
    yield lambda: torch.autograd.grad(solve(*problems).sum(), problems)
