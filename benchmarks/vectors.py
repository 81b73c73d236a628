"""The frozen vector table, against keeping the same rows in an `Embedding` among the weights."""

import tempfile
from functools import partial
from pathlib import Path

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model

from allennlp_dgot.corpora.vectors import VectorTable
from allennlp_dgot.modules.embedders import WordVectorEmbedder
from benchmarks._measure import race, show
from benchmarks._training import build, load_config

TABLE = "data/vectors.npz"


def run() -> None:
    weights = build(Model, load_config("decatt_ot")["model"], vocab=Vocabulary()).state_dict()
    table = torch.from_numpy(VectorTable.load(TABLE).vectors).float()
    with tempfile.TemporaryDirectory() as folder:
        ours, stock = Path(folder, "ours.th"), Path(folder, "stock.th")
        torch.save(weights, ours)
        torch.save({**weights, "embedding.weight": table}, stock)
        beside = f"against {stock.stat().st_size / 1e6:.0f} MB with the table"
        show("decatt_ot's weights in a checkpoint", ours.stat().st_size / 1e6, "MB", beside)
        rivals = {"ours": partial(WordVectorEmbedder, TABLE), "stock": partial(torch.load, stock)}
        times = race(rivals, rounds=3)
    beside = f"against {times['stock']:.2f} s from a checkpoint"
    show(f"loading {len(table):,} vectors", times["ours"], "s", beside)
