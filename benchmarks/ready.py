"""The ready models' speed, beside sentence-transformers at its defaults and under bfloat16."""

from functools import partial

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

import allennlp_dgot
from allennlp_dgot.inputs import DOMAIN_LETTERS, read_pairs
from benchmarks._measure import race, seconds, show


def _pairs(per_domain: int) -> list[tuple[str, str]]:
    """No text comes twice, since ours would encode it only once."""
    pairs = []
    for domain in DOMAIN_LETTERS.values():
        seen, chosen = set(), []
        for pair in read_pairs(f"data/{domain}/validation.jsonl"):
            if seen.isdisjoint(texts := (pair.text1, pair.text2)):
                seen.update(texts)
                chosen.append(texts)
        pairs += chosen[:per_domain]
    return pairs


def _compare(models: dict[str, float], peer_name: str, peer, pairs: list) -> None:
    """`models` are named with the least ratio that each should reach."""
    rivals = {name: partial(allennlp_dgot.load(name).score, pairs) for name in models}
    times = race({**rivals, "peer": partial(peer, pairs)}, rounds=3)
    rates = {side: len(pairs) / taken for side, taken in times.items()}
    for name, at_least in models.items():
        beside = f"{rates[name]:.1f} and {rates['peer']:.1f} pairs/s"
        show(f"{name} / {peer_name}", rates[name] / rates["peer"], "x", beside, at_least=at_least)
    if torch.cpu._is_avx512_bf16_supported():
        with torch.autocast("cpu", torch.bfloat16):
            show(f"{peer_name}, bfloat16", len(pairs) / seconds(partial(peer, pairs)), "pairs/s")


def run() -> None:
    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")

    def cosines(pairs: list) -> torch.Tensor:
        vectors = encoder.encode([text for pair in pairs for text in pair], convert_to_tensor=True)
        return torch.cosine_similarity(vectors[::2], vectors[1::2])

    pairs = _pairs(200)
    _compare({"fast": 2, "fast@1": 2.5}, "all-MiniLM-L6-v2", cosines, pairs)

    fast = allennlp_dgot.load("fast")
    encoded = fast.encode([text for pair in pairs for text in pair])
    # Any two texts, so that lengths are as mixed as they can be.
    numbers = np.random.default_rng(0).integers(len(encoded), size=(30_000, 2))
    taken = race({"encoded": partial(fast.score_encoded, encoded, numbers)}, rounds=2)["encoded"]
    show("fast, once the texts are encoded", len(numbers) / taken, "pairs/s", at_least=10_000)

    cross_encoder = CrossEncoder("cross-encoder/stsb-roberta-base", device="cpu")
    _compare({"accurate": 0.7}, "stsb-roberta-base", cross_encoder.predict, _pairs(32))
