"""The rows of the table: each feature through each interface, on a small and a large input."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Optional

from benchmarks.speed.files import CALLS
from benchmarks.speed.sides import FOLDER, PEERS_PYTHON, Side, call, program, script

PEOPLE = "given_name,surname,street_number,address_1,address_2,suburb,postcode,state,date_of_birth"

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_ROBERTA = "cross-encoder/stsb-roberta-base"
_OUT = FOLDER / "ours.csv"
# The smallest of the usual cross-encoders, which has half the layers of our reader.
_SMALL_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_dgot = partial(program, "allennlp_dgot")
_peers_script = partial(script, python=PEERS_PYTHON)
_each = partial(call, calls=CALLS)


@dataclass(frozen=True)
class Race:
    feature: str
    interface: str
    input: str
    ours: Side
    peer: Optional[Side] = None

    @property
    def name(self) -> str:
        peer = f" / {self.peer.name}" if self.peer else ""
        return f"{self.feature} / {self.interface} / {self.input}{peer}"


def _file(stem: str, size: object = "") -> str:
    return f"{FOLDER}/{stem}{size}.csv"


def _scoring() -> Iterator[Race]:
    one, many = _file("pairs", 1), _file("pairs", 1000)
    for text, path in (("1 pair", one), ("1,000 pairs", many)):
        peer = script("peers:cosines", _MINILM, path).named("MiniLM")
        yield Race("score", "command", text, _dgot("score", path, "-o", _OUT), peer)
    for model, function, name, peer_name in (
        ("fast", "peers:cosines", _MINILM, "MiniLM"),
        ("fast", "peers:cross_encoded", _ROBERTA, "RoBERTa"),
        ("accurate", "peers:cross_encoded", _ROBERTA, "RoBERTa"),
        ("multilingual", "peers:cosines", _MULTILINGUAL, "its encoder"),
        ("tiny", "peers:cosines", _MINILM, "MiniLM"),
    ):
        feature = f"score, {model}"
        ours = _each("ours:scorer", "score", model, many, "singly")
        peer = _each(function, name, many, "singly").named(peer_name)
        yield Race(feature, "Python", "1 pair", ours, peer)
        ours = call("ours:scorer", "score", model, many)
        peer = call(function, name, many).named(peer_name)
        yield Race(feature, "Python", "1,000 pairs", ours, peer)
        if model in ("fast", "accurate"):
            ours, peer = ours.without_vnni(), peer.without_vnni()
            yield Race(feature, "Python", "1,000 pairs, no VNNI", ours, peer)
    ours = call("ours:scorer", "score", "fast", _file("long_pair"))
    yield Race("score", "Python", "1 pair of 20,000 characters each", ours)
    ours = _each("ours:served", "/score", many, "singly")
    peer = _each("ours:scorer", "score", "fast", many, "singly").named("our Python call")
    yield Race("score", "HTTP", "1 pair", ours, peer)
    bulk = call("ours:scorer", "score", "fast", many).named("our Python call")
    ours = call("ours:served_to_many", many)
    yield Race("score", "HTTP", "1,000 pairs, singly from 16 clients", ours, bulk)
    # A worker is sent 2,048 pairs at a time, so a shorter file would keep only one busy.
    most = _file("pairs", 8000)
    ours, peer = call("ours:on_dask", most, _OUT), call("ours:score_file", most, _OUT)
    yield Race("score", "Dask, 2 workers", "8,000 pairs", ours, peer.named("our Python call"))


def _explaining() -> Iterator[Race]:
    one, many, name = _file("pairs", 1), _file("pairs", 100), "MiniLM and POT"
    for text, path in (("1 pair", one), ("100 pairs", many)):
        ours = _dgot("explain", path, "--limit", 100, "-o", FOLDER / "ours.html")
        yield Race("explain", "command", text, ours, script("peers:alignments", path).named(name))
    for text, side, how in (("1 pair", _each, ["singly"]), ("100 pairs", call, [])):
        peer = side("peers:alignments", many, *how).named(name)
        yield Race(
            "explain", "Python", text, side("ours:scorer", "predict", "fast", many, *how), peer
        )
        yield Race("explain", "HTTP", text, side("ours:served", "/explain", many, *how), peer)


def _labels() -> Iterator[Race]:
    for size in (100, 1500):
        path, text = _file("labels", size), f"{size:,} labels"
        peer = script("peers:evaluation", path).named("MiniLM's evaluator")
        yield Race("evaluate", "command", text, _dgot("evaluate", path), peer)
        ours = _dgot("calibrate", path, "-o", FOLDER / "calibration.json")
        yield Race("calibrate", "command", text, ours, peer)
        peer = script("peers:regression", path).named("MiniLM and scikit-learn")
        yield Race("adapt", "command", text, _dgot("adapt", path, "-o", FOLDER / "adapted"), peer)
        ours = _dgot("adapt", path, "--no-labels", "-o", FOLDER / "adapted")
        yield Race("adapt --no-labels", "command", f"{size:,} pairs", ours)


def _lists() -> Iterator[Race]:
    def dedupe(feature: str, size: int, peer: Side, *flags: str) -> Race:
        ours = _dgot("dedupe", _file("texts", size), *flags, "-o", _OUT)
        return Race(feature, "command", f"{size:,} texts", ours, peer)

    mining, path = "paraphrase_mining", _file("texts", 1000)
    peer = call("peers:mining", path).named(mining)
    yield Race("dedupe", "Python", "1,000 texts", call("ours:dedupe", path), peer)
    for size in (1000, 100_000):
        yield dedupe("dedupe", size, script("peers:mining", _file("texts", size)).named(mining))
    for size in (1000, 10_000):
        peer = script("peers:mining", _file("texts", size)).named(mining)
        yield dedupe("dedupe --keep one", size, peer, "--keep", "one")
        peer = script("peers:communities", _file("texts", size)).named("community_detection")
        yield dedupe("dedupe --level topic", size, peer, "--level", "topic")
    for flags, function, name in (
        ("--model tiny", "peers:semhash", "semhash"),
        ("--level near", "peers:minhash", "datasketch"),
        ("--level exact", "peers:exact", "pandas"),
    ):
        for size in (10_000, 1_000_000):
            peer = _peers_script(function, _file("texts", size)).named(name)
            yield dedupe(f"dedupe {flags}", size, peer, *flags.split())


def _tables() -> Iterator[Race]:
    for size in (5000, 100_000):
        path = _file("people", size)
        ours = _dgot("dedupe", path, "--on", PEOPLE, "-o", _OUT)
        peer = _peers_script("peers:splink", path, PEOPLE).named("Splink")
        yield Race("dedupe --on", "command", f"{size:,} people", ours, peer)
    for name, text in (("basketball_team", "166 names in 928"), ("amphibian", "1,161 in 3,663")):
        tables = _file(name, "_b"), _file(name, "_a")
        ours = _dgot("match", *tables, "--on", "title", "--one-to-one", "-o", _OUT)
        yield Race("match", "command", text, ours, script("peers:tf_idf", *tables).named("TF-IDF"))


def _searching() -> Iterator[Race]:
    name, queries = "MiniLM and a reranker", _file("queries", 1000)
    for asked, size in ((10, 1700), (1000, 20_000)):
        new, stored = _file("queries", asked), _file("stored", size)
        ours = _dgot("search", new, "--against", stored, "-o", _OUT)
        peer = script("peers:search", _SMALL_RERANKER, stored, new).named(name)
        yield Race("search", "command", f"{asked:,} texts in {size:,}", ours, peer)
    for method in ("search", "lookup", "add"):
        for size in (1700, 20_000):
            folder, text = FOLDER / f"index{size}", f"1 text in {size:,}"
            rest = _file("stored", size), queries, "singly"
            ours = _each("ours:index", method, folder, queries)
            peer = _each("peers:search", _SMALL_RERANKER, *rest).named(name)
            yield Race(f"index: {method}", "Python", text, ours, peer)
            if method != "add" and size == 1700:
                equal = _each("peers:search", _ROBERTA, *rest).named("MiniLM and RoBERTa")
                yield Race(f"index: {method}", "Python", text, ours, equal)
            if method == "search":
                ours = _each("ours:served_index", "/search", folder, queries)
                yield Race("index: search", "HTTP", text, ours, peer)


def _reviewing() -> Iterator[Race]:
    for size, model in ((1000, "fast"), (100_000, "tiny")):
        path, text = _file("texts", size), f"{size:,} texts, {model}"
        yield Race("review: first question", "page", text, call("ours:page_opening", path, model))
        ours = call("ours:page_opening", path, model, "/review/groups")
        yield Race("review: first groups", "page", text, ours)
        yield Race("review: an answer", "page", text, call("ours:page_answer", path, model))


def _research() -> Iterator[Race]:
    def allennlp(*arguments: object) -> Side:
        return program("allennlp", *arguments, "--include-package", "allennlp_dgot")

    def train(config: object, folder: str, overrides: dict) -> Side:
        return allennlp("train", config, "-s", FOLDER / folder, "-f", "-o", json.dumps(overrides))

    short = {"dataset_reader.pairs_per_file": 500, "trainer.num_epochs": 1}
    for name, text, overrides in (
        ("bimpm", "1,500 pairs, 1 epoch", short),
        ("decatt", "1,500 pairs, 1 epoch", short),
        ("decatt", "the main job", {}),
    ):
        ours = train(f"training_config/{name}_ot_heldout_C.jsonnet", "ours", overrides)
        peer = train(FOLDER / f"stock_{name}.json", "stock", overrides).named("the stock model")
        yield Race(f"train {name}_ot", "allennlp", text, ours, peer)
    # These read the archives of the last training.
    for command, *flags in (["evaluate"], ["predict", "--use-dataset-reader", "--silent"]):
        ours, peer = (
            allennlp(command, FOLDER / folder / "model.tar.gz", "data/parade/test.jsonl", *flags)
            for folder in ("ours", "stock")
        )
        peer = peer.named("the stock model")
        yield Race(f"{command} decatt_ot", "allennlp", "1,200 pairs", ours, peer)
    ours = train("training_config/minilm_ot_heldout_C.jsonnet", "minilm", short)
    yield Race("train minilm_ot", "allennlp", "1,500 pairs, 1 epoch", ours)
    ours = _dgot("report", "results/table3", "--out", FOLDER / "report")
    yield Race("report", "command", "results/table3", ours)
    for size in (24, 128):
        ours, peer = (call("training:sinkhorn", side, size) for side in ("ours", "pot"))
        yield Race("sinkhorn", "Python", f"64 of {size} x {size}", ours, peer.named("POT"))


def races() -> list[Race]:
    parts = _scoring, _explaining, _labels, _lists, _tables, _searching, _reviewing, _research
    return [race for part in parts for race in part()]
