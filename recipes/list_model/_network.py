"""Fitting one stage of the row model."""

from collections.abc import Sequence

import numpy as np
import torch

from allennlp_dgot.duplicates.scoring.row_model import Network
from recipes.list_model._examples import Sample

_MEMBERS, _TESTS, _WAYS = 6, 4, 2
_STEPS, _BATCH_SIZE, _LEARNING_RATE, _PENALTY = 1000, 1024, 0.05, 1.5e-4
# The probability may only rise with features that begin so, and only fall with those below. That
# keeps the network from learning the quirks of the few tables that it sees.
_RISING = (
    *("total", "without_best", "against", "most_against", "of_", "alike", "first_column", "odds"),
    *("second_column", "agreeing", "spelling", "contained", "shared_", "title", "share", "both"),
    *("not_relatives", "few_relatives", "ceiling"),
)
_FALLING = (
    *("worst_column", "differ", "other_", "less_", "more_", "exclusive", "opposed", "contrast"),
    *("slips_to_words", "slope", "beside_over_above", "fewer_unshared", "usual_", "series_"),
)


def _sign(name: str) -> int:
    name = name.removeprefix("new_")
    return name.startswith(_RISING) - name.startswith(_FALLING)


def fitted_network(samples: Sequence[Sample]) -> Network:
    """By Adam on the cross-entropy, at seed 0. Pairs are drawn as often as they weigh."""
    names = list(samples[0].features)
    columns = [np.concatenate([each.features[name] for each in samples]) for name in names]
    table = np.stack(columns, axis=1, dtype=np.float32)
    chances = np.concatenate([each.weights for each in samples])
    chances /= chances.sum()
    scales = (chances @ table**2 + 1e-4) ** 0.5
    table = np.arcsinh(table / scales)
    means = chances @ table
    spreads = (chances @ (table - means) ** 2) ** 0.5 + 1e-3
    inputs = torch.tensor((table - means) / spreads, dtype=torch.float32)
    labels = torch.tensor(np.concatenate([each.labels for each in samples]), dtype=torch.float32)

    torch.manual_seed(0)
    signs = torch.tensor(list(map(_sign, names))).view(-1, 1, 1, 1)
    start = 0.15 * torch.randn(len(names), _MEMBERS, _TESTS, _WAYS)
    weights = torch.where(signs == 0, start, start.abs() * signs).requires_grad_()
    biases = torch.zeros(weights.shape[1:], requires_grad=True)
    optimizer = torch.optim.Adam([weights, biases], _LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, _STEPS)
    for batch in np.random.default_rng(0).choice(len(table), (_STEPS, _BATCH_SIZE), p=chances):
        ways = torch.tensordot(inputs[batch], weights, 1) + biases
        odds = -(-ways.logsumexp(dim=3)).logsumexp(dim=2)
        wanted = labels[batch, None].expand_as(odds)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(odds, wanted)
        optimizer.zero_grad()
        (loss + _PENALTY * weights.square().sum() / _MEMBERS).backward()
        optimizer.step()
        schedule.step()
        weights.data[weights.data * signs < 0] = 0

    plain = weights.detach().numpy() / spreads[:, None, None, None]
    shifted = biases.detach().numpy() - np.tensordot(means, plain, 1)
    return Network(names, *(each.astype(np.float32) for each in (scales, plain, shifted)))
