"""How long the review page's requests take on a list of 100,000 texts.

A stand-in model gives the scores, since they are not what is measured.
python -m benchmarks.review [TEXTS] runs it alone.
"""

import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from fastapi.testclient import TestClient

from allennlp_dgot import Scorer
from allennlp_dgot.inference.runtime import Encoding
from allennlp_dgot.web import Review, create_review_app, open_source
from benchmarks._measure import peak_megabytes, seconds, show

_REPEATS = 9


class _StandIn:
    """A text ends in its number, which leads to a vector near that of its topic."""

    threshold, fingerprints, english, is_separable, rereads = 0.5, ["stand-in"], False, True, None

    def __init__(self, size: int) -> None:
        draw = np.random.default_rng(0)
        self.topics = (size // 2 * draw.random(size) ** 2).astype(int)
        vectors = draw.normal(size=(size, 32))[self.topics] + 0.3 * draw.normal(size=(size, 32))
        self._vectors = (vectors / np.linalg.norm(vectors, axis=1)[:, None]).astype(np.float32)

    def encode(self, texts: list[str]) -> Encoding:
        numbers = [int(text.split()[-1]) for text in texts]
        return Encoding(np.ones(len(texts), int), {}, {"summary": self._vectors[numbers]})

    def compare(self, texts, pairs: np.ndarray, reread_from: float) -> np.ndarray:
        cosines = np.einsum("nd,nd->n", *texts.summaries[pairs.T])
        return 1 / (1 + np.exp(-20 * (cosines - 0.82)))


def run(size: int = 100_000) -> None:
    model = _StandIn(size)
    with TemporaryDirectory() as folder:
        texts = (f"How do I mend fault t{t} in order {n}\n" for n, t in enumerate(model.topics))
        (file := Path(folder, "texts.txt")).write_text("".join(texts))
        start = time.process_time()
        review = Review(open_source(file), Path(folder, "labels.csv"))
        app = create_review_app(review, Scorer(model), file.name)
        show("until the page opens", time.process_time() - start, "s")
        with TestClient(app, "http://localhost/review") as client:
            while not (state := client.get("state").json()).get("curve"):
                assert not state["failure"], state["failure"]
                time.sleep(1)
            _measure(client, state)
    show("memory", peak_megabytes(), "MB")


def _measure(client: TestClient, state: dict) -> None:
    def answer() -> None:
        one, other = (text["number"] for text in state["question"]["rows"])
        label = int(state["question"]["score"] > 0.6)
        pair = {"one": one, "other": other}
        response = client.post("answer", json=pair | {"label": label})
        # An answer that contradicts the others is refused, and its pair is then skipped.
        state.update((response if response.is_success else client.post("answer", json=pair)).json())

    def groups(**query) -> list:
        return client.get("groups", params=query).json()["groups"]

    def timed(work) -> float:
        return 1000 * seconds(work, time.process_time)

    def edit(action: str) -> tuple[float, float]:
        """The time of the edit itself, and of the groups that the page then asks for."""
        first, second = (group["rows"][0]["item"] for group in groups()[:2])
        body = {"action": action, "item": first, "other": second}
        return timed(lambda: client.post("edit", json=body).raise_for_status()), timed(groups)

    for _ in range(300):
        answer()
    pairs = f"{state['curve'][0]['pairs']:,} candidate pairs"
    an_answer = np.median([timed(answer) for _ in range(_REPEATS)])
    show("an answer, after 300 others", an_answer, "ms", pairs)
    show("the groups after answers", timed(groups), "ms")
    for action in ("move out", "move", "merge"):
        own, regrouping = np.median([edit(action) for _ in range(_REPEATS)], axis=0)
        show(f"an edit: {action}", own, "ms", f"{own / an_answer:.1f} times an answer")
        show("  and the groups after it", regrouping, "ms")
    for name, work in {
        "the groups at a new cut-off": partial(groups, cut=0.7),
        "their next screenful": partial(groups, cut=0.7, start=30),
        "the first search": partial(groups, cut=0.7, q="order 77"),
        "a later search": partial(groups, cut=0.7, q="fault t12"),
        "the corrected table": partial(
            client.get, "download", params={"output": "table", "cut": 0.7}
        ),
    }.items():
        show(name, timed(work), "ms")


if __name__ == "__main__":
    run(*map(int, sys.argv[1:]))
