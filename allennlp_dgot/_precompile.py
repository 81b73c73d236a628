"""`python -m allennlp_dgot._precompile` fills numba's cache, so that no first run waits for it."""

import torch
from allennlp.modules.bimpm_matching import BiMpmMatching

from allennlp_dgot.modules import Packing, match, run_recurrent
from allennlp_dgot.ot import sinkhorn


def main() -> None:
    packing = Packing(torch.ones(2, 2, dtype=torch.bool))
    states = run_recurrent(torch.nn.LSTM(2, 2, batch_first=True), torch.ones(4, 2), packing)
    features = match(BiMpmMatching(2, is_forward=True), states, packing)
    weights = torch.full((1, 2), 0.5)
    sinkhorn(features[None, :2, :2], weights, weights).cost.sum().backward()


if __name__ == "__main__":
    main()
