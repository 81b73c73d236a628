"""What a user might write in place of each feature. Every library runs at its defaults."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from benchmarks import _table_peers
from benchmarks.speed.files import CALLS, columns, pairs_of, requests_of, texts_of, write
from benchmarks.speed.sides import FOLDER

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
# Our reader reads 3.4 pairs for one of the benchmark's queries, on average.
_RERANKED = 3
_OUT = FOLDER / "peer.csv"

Work = Iterator[Callable[[], Any]]


def _encoder(name: str = _MINILM) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, device="cpu")


def _cross_encoder(name: str) -> Any:
    from sentence_transformers import CrossEncoder

    return CrossEncoder(name, device="cpu")


def _sides(encoder: Any, pairs: Sequence[Sequence[str]], **options: Any) -> tuple[Any, Any]:
    encoded = encoder.encode([text for pair in pairs for text in pair], **options)
    return encoded[::2], encoded[1::2]


def _cosines(encoder: Any, pairs: Sequence[Sequence[str]]) -> Any:
    return encoder.similarity_pairwise(*_sides(encoder, pairs)).numpy()


def cosines(name: str, path: str, one_at_a_time: str = "") -> Work:
    encoder, requests = _encoder(name), requests_of(path, one_at_a_time)
    yield lambda: [_cosines(encoder, pairs) for pairs in requests]


def cross_encoded(name: str, path: str, one_at_a_time: str = "") -> Work:
    model, requests = _cross_encoder(name), requests_of(path, one_at_a_time)
    yield lambda: list(map(model.predict, requests))


def alignments(path: str, one_at_a_time: str = "") -> Work:
    """Optimal transport between the subwords' states."""
    import ot

    def plans(pairs: Sequence[Sequence[str]]) -> list:
        states = zip(*_sides(encoder, pairs, output_value="token_embeddings"), strict=True)
        return [ot.solve_sample(a.numpy(), b.numpy(), metric="cosine").plan for a, b in states]

    encoder, requests = _encoder(), requests_of(path, one_at_a_time)
    yield lambda: list(map(plans, requests))


def evaluation(path: str) -> Work:
    """This also finds the best threshold."""
    from sentence_transformers.evaluation import BinaryClassificationEvaluator

    first, second, labels = zip(*columns(path, "text1", "text2", "label"), strict=True)
    evaluator = BinaryClassificationEvaluator(list(first), list(second), list(map(int, labels)))
    yield lambda: evaluator(_encoder())


def regression(path: str) -> Work:
    """A cross-validated logistic regression on the two texts' vectors."""
    import numpy as np
    from sklearn.linear_model import LogisticRegressionCV

    one, other = _sides(_encoder(), pairs_of(path))
    features = np.hstack([abs(one - other), one * other])
    yield lambda: LogisticRegressionCV().fit(features, np.ravel(columns(path, "label")))


def mining(path: str) -> Work:
    from sentence_transformers.util import paraphrase_mining

    encoder, texts = _encoder(), texts_of(path)
    yield lambda: paraphrase_mining(encoder, texts, top_k=20)


def communities(path: str) -> Work:
    from sentence_transformers.util import community_detection

    yield lambda: community_detection(_encoder().encode(texts_of(path), convert_to_tensor=True))


def search(name: str, stored: str, queries: str, one_at_a_time: str = "") -> Work:
    """Each query's nearest texts, of which a cross-encoder then reads the first few."""
    from sentence_transformers.util import semantic_search

    def best(asked: list[str]) -> Any:
        hits = semantic_search(encoder.encode(asked, convert_to_tensor=True), vectors)
        found = zip(asked, hits, strict=True)
        read = [(q, texts[hit["corpus_id"]]) for q, own in found for hit in own[:_RERANKED]]
        return reranker.predict(read)

    encoder, reranker, texts = _encoder(), _cross_encoder(name), texts_of(stored)
    vectors, unasked = encoder.encode(texts, convert_to_tensor=True), iter(texts_of(queries))
    if one_at_a_time:
        yield lambda: [best([query]) for query in islice(unasked, CALLS)]
    else:
        yield lambda: best(texts_of(queries))


def semhash(path: str, threshold: str = "0.9") -> Work:
    from model2vec import StaticModel
    from semhash import SemHash

    def group() -> None:
        removed = index.self_deduplicate(threshold=float(threshold)).filtered
        kept = {each.record: each.duplicate_of for each in removed}
        write(_OUT, ["text", "group"], ((text, kept.get(text, text)) for text in texts))

    texts, table = texts_of(path), StaticModel.from_pretrained(str(FOLDER / "model2vec"))
    index = SemHash.from_records(texts, model=table)
    yield group


def minhash(path: str) -> Work:
    """The settings of datasketch's own example, at the usual threshold, with our shingles."""
    from datasketch import MinHash, MinHashLSH

    def shingles(text: str) -> set[bytes]:
        plain = " ".join(text.lower().split())
        return {plain[at : at + 4].encode() for at in range(max(1, len(plain) - 3))}

    def group() -> None:
        index, groups, texts = MinHashLSH(threshold=0.8, num_perm=128), [], texts_of(path)
        for number, signature in enumerate(MinHash.generator(map(shingles, texts), num_perm=128)):
            groups.append(min((groups[other] for other in index.query(signature)), default=number))
            index.insert(number, signature, check_duplication=False)
        write(_OUT, ["text", "group"], zip(texts, groups, strict=True))

    yield group


def exact(path: str) -> Work:
    import pandas

    frame = pandas.read_csv(path, dtype=str, keep_default_na=False)
    keys = frame["text"].str.normalize("NFKC").str.casefold().str.split().str.join(" ")
    yield lambda: frame.assign(group=keys.factorize()[0]).to_csv(_OUT, index=False)


def splink(path: str, on: str) -> Work:
    yield lambda: _table_peers.splink(path, on, str(_OUT))


def tf_idf(first: str, second: str) -> Work:
    titles = ([title for (title,) in columns(path, "title")] for path in (first, second))
    yield lambda: write(_OUT, ["a", "b"], _table_peers.assigned_by_tf_idf(*titles))
