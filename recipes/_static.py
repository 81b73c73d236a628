"""The network of `tiny`: one vector for each subword, distilled from the encoder of `fast`.

Each subword starts as the encoder's vector of that subword alone, weighted down by its frequency
(Arora et al. 2017). Ridge regression then fits the sum of a text's vectors to the encoder's vector.
"""

import json
import logging
from pathlib import Path
from random import Random

import numpy as np
from scipy import sparse

from allennlp_dgot.inference.runtime import (
    READY_DIRECTORY,
    OnnxNetwork,
    SubwordTokenizer,
    pretrained_config,
    pretrained_graph,
    pretrained_tokenizer,
    static_graph,
    unit,
    write_network,
)
from allennlp_dgot.text import plain_form
from recipes._pairs import mean_states, source_files

logger = logging.getLogger(__name__)

_SOURCE = "allennlp_dgot/all-MiniLM-L6-v2"
# In 8 bits the table then takes 8 MB.
_WIDTH = 256
_MOST_SUBWORDS = 256
_TEXTS, _HELD_OUT = 150_000, 3000
# The frequency at which a subword counts half, as in Arora et al.
_COMMON = 1e-3
# The fit keeps the penalty that does best on the held-out texts.
_PENALTIES = (0.1, 0.3, 1.0)
_ITERATIONS = 40


def write_static(pool: Path, ready: Path = READY_DIRECTORY) -> None:
    texts = _texts(pool)
    tokenizer = SubwordTokenizer(pretrained_tokenizer(_SOURCE), _MOST_SUBWORDS)
    network = OnnxNetwork(pretrained_graph(_SOURCE, classifier=False, int8=True))
    config = pretrained_config(_SOURCE)
    targets = unit(mean_states(list(map(plain_form, texts)), _MOST_SUBWORDS))
    counts = _counts([each.ids for each in tokenizer(texts)], config["vocab_size"])

    [[start, end]] = (each.ids for each in tokenizer([""]))
    alone = network.run([([start, n, end], [0, 0, 0]) for n in range(config["vocab_size"])])
    vectors = unit(np.stack([states.mean(axis=0) for states in alone]))
    frequencies = np.asarray((counts > 0).sum(axis=0)).ravel() / counts.nnz
    vectors = (vectors - vectors.mean(axis=0)) * (_COMMON / (_COMMON + frequencies))[:, None]

    # The axes are not centred, so that cosines stay on the encoder's scale.
    axes = np.linalg.eigh(targets.T @ targets)[1][:, -_WIDTH:]
    table = _fitted(counts, targets @ axes, (vectors @ axes).astype(np.float32))
    config |= {"hidden_size": _WIDTH, "num_hidden_layers": 0, "num_attention_heads": 1}
    write_network(
        ready / "networks/static", config, pretrained_tokenizer(_SOURCE), static_graph(table)
    )


def _texts(pool: Path) -> list[str]:
    lines = (line for path in source_files(pool) for line in path.read_bytes().splitlines())
    rows = map(json.loads, lines)
    texts = sorted({row[key] for row in rows for key in ("text", "text1", "text2") if key in row})
    return Random(0).sample(texts, min(len(texts), _TEXTS))


def _counts(texts: list[list[int]], subwords: int) -> sparse.csr_matrix:
    """How often each text has each subword, over the root of its length."""
    lengths = np.array([len(ids) for ids in texts])
    weights = (lengths**-0.5).repeat(lengths).astype(np.float32)
    places = np.arange(len(texts)).repeat(lengths), np.concatenate(texts)
    return sparse.csr_matrix((weights, places), (len(texts), subwords))


def _fitted(counts: sparse.csr_matrix, targets: np.ndarray, prior: np.ndarray) -> np.ndarray:
    sums = counts @ prior
    prior = prior * ((sums * targets).sum() / (sums * sums).sum())
    train, residuals = counts[_HELD_OUT:], (targets - counts @ prior)[_HELD_OUT:]
    tables = [prior + _ridge(train, residuals, penalty) for penalty in _PENALTIES]
    fits = [(unit(counts[:_HELD_OUT] @ t) * targets[:_HELD_OUT]).sum(axis=1).mean() for t in tables]
    logger.info("Mean cosines with the encoder on held-out texts: %s", np.round(fits, 4))
    return tables[int(np.argmax(fits))]


def _ridge(inputs: sparse.csr_matrix, targets: np.ndarray, penalty: float) -> np.ndarray:
    """By conjugate gradients with Jacobi's preconditioner, for all columns at once."""
    transposed = inputs.T.tocsr()
    diagonal = np.asarray(transposed.power(2).sum(axis=1)) + penalty
    residual = transposed @ targets
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = (residual * direction).sum(axis=0)
    for _ in range(_ITERATIONS):
        product = transposed @ (inputs @ direction) + penalty * direction
        step = size / (direction * product).sum(axis=0)
        solution += step * direction
        residual -= step * product
        size, earlier = (residual**2 / diagonal).sum(axis=0), size
        direction = residual / diagonal + size / earlier * direction
    return solution
