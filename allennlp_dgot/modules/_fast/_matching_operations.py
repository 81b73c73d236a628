"""The compiled parts of BiMPM's matching as differentiable torch operations."""

from functools import partial
from typing import Any, Optional

import numpy
import torch
from torch.autograd.function import once_differentiable

from allennlp_dgot.modules._fast import _matching_kernel, _products_kernel
from allennlp_dgot.modules._fast._matching_kernel import Choices, Pooled
from allennlp_dgot.ot.compiled.jit import as_array, share_work
from allennlp_dgot.ot.compiled.matrices import LANES


def _by_column(squares: torch.Tensor) -> numpy.ndarray:
    return as_array(torch.nn.functional.pad(squares.t(), (0, -len(squares) % LANES)))


class PairwiseMatching(torch.autograd.Function):
    """Returns the four fields of `Pooled`; they are 0 where the other text is empty."""

    @staticmethod
    def forward(
        ctx: Any,
        tokens: torch.Tensor,
        scales: torch.Tensor,
        squares: torch.Tensor,
        bounds: numpy.ndarray,
    ) -> tuple[torch.Tensor, ...]:
        pooled = tuple(like.new_zeros(like.shape) for like in (scales, scales, tokens, tokens))
        choices = [like.new_empty(like.shape) for like in (scales, tokens)]
        share_work(
            _matching_kernel.forward,
            len(bounds) // 2,
            partial(_matching_kernel.allocate, bounds, tokens.size(1), len(squares)),
            bounds,
            as_array(tokens),
            as_array(scales),
            _by_column(squares),
            Pooled(*map(as_array, pooled)),
            Choices(*map(as_array, choices)),
        )
        ctx.save_for_backward(tokens, scales, squares, *choices)
        ctx.bounds = bounds
        return pooled

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *upstream: torch.Tensor) -> tuple[Optional[torch.Tensor], ...]:
        tokens, scales, squares, *choices = ctx.saved_tensors
        pairs = len(ctx.bounds) // 2
        shapes = tokens.shape, scales.shape, (pairs, *squares.shape)
        grad_tokens, grad_log_scales, grad_squares = grads = list(map(tokens.new_zeros, shapes))
        share_work(
            _matching_kernel.backward,
            pairs,
            partial(_matching_kernel.allocate, ctx.bounds, tokens.size(1), len(squares)),
            ctx.bounds,
            as_array(tokens),
            as_array(scales),
            _by_column(squares),
            as_array(squares),
            Pooled(*map(as_array, upstream)),
            Choices(*map(as_array, choices)),
            *map(as_array, grads),
        )
        return grad_tokens, grad_log_scales / scales, grad_squares.sum(0), None


class WeightedProducts(torch.autograd.Function):
    """`stack([x * y, x * x, y * y], dim=1) @ squares.T`. Shape: (rows, 3, perspectives)"""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, y: torch.Tensor, squares: torch.Tensor) -> torch.Tensor:
        sums = x.new_empty(len(x), 3, len(squares))
        ctx.blocks = -(-len(x) // _products_kernel.BLOCK)
        allocate = partial(_products_kernel.allocate, x.size(1))
        arrays = as_array(x), as_array(y), _by_column(squares), as_array(sums.flatten(0, 1))
        share_work(_products_kernel.forward, ctx.blocks, allocate, *arrays)
        ctx.save_for_backward(x, y, squares)
        return sums

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_sums: torch.Tensor) -> tuple[torch.Tensor, ...]:
        x, y, squares = ctx.saved_tensors
        grads = [x.new_empty(shape) for shape in (x.shape, y.shape, (ctx.blocks, *squares.shape))]
        allocate = partial(_products_kernel.allocate, x.size(1))
        arrays = map(as_array, (x, y, squares, grad_sums.flatten(0, 1), *grads))
        share_work(_products_kernel.backward, ctx.blocks, allocate, *arrays)
        return grads[0], grads[1], grads[2].sum(0)
