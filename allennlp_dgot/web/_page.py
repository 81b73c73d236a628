"""The review page, and the routes that it calls, on top of the service."""

import hashlib
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, Optional

import numpy as np
from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Response
from fastapi.staticfiles import StaticFiles

from allennlp_dgot._files import json_text
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.tables import write_table
from allennlp_dgot.web._guard import Access
from allennlp_dgot.web._overview import Overview
from allennlp_dgot.web._review import Review
from allennlp_dgot.web._service import create_app

logger = logging.getLogger(__name__)

# A longer list takes many seconds to compare, so its page opens first.
_COMPARED_FIRST = 3000
_CUTS = [step / 100 for step in range(101)]
_ANSWERS_AT_A_TIME = 50

Cut = Annotated[Optional[float], Query(ge=0, le=1)]
Start = Annotated[int, Query(ge=0, le=10**9)]
Search = Annotated[str, Query(max_length=200)]


def create_review_app(
    review: Review, scorer: Scorer, name: str, access: Optional[Access] = None
) -> FastAPI:
    """`name` is the file's, for the page's title."""
    source, overview, lock = review.source, Overview(review.source), threading.Lock()
    key = hashlib.sha256(json_text(source.texts).encode()).hexdigest()[:16]
    failures: list[str] = []
    Number = Annotated[int, Body(ge=0, lt=len(source.texts), embed=True)]

    def compare() -> None:
        try:
            review.compare(scorer)
        except Exception as error:
            failures.append(f"The texts could not be compared: {str(error) or repr(error)}")
            logger.error("%s", failures[-1])

    if source.kind == "list" and len(source.texts) > _COMPARED_FIRST:
        threading.Thread(target=compare, daemon=True).start()
    else:
        review.compare(scorer)

    def same_texts(of: Optional[str] = None) -> None:
        """A page left open knows texts by their numbers, which another file gives to others."""
        if of not in (None, key):
            raise HTTPException(409, "another file is under review now; load the page again")

    @contextmanager
    def alone() -> Iterator[None]:
        with lock:
            review.refresh()
            yield

    routes = APIRouter(prefix="/review", dependencies=[Depends(same_texts)])

    def pair_record(pair: tuple[int, int]) -> dict[str, Any]:
        texts, [score] = list(map(overview.text, pair)), source.scores_of([pair])
        return {"texts": texts, "score": score, "shares": source.shares_of(pair)}

    def answer_records(part: slice, torn_first: bool = False) -> dict[str, Any]:
        """The latest first."""
        torn = review.contradicted()
        given = [(row.pair, row.label) for row in review.labels[::-1] if row.pair and row.is_done]
        given.sort(key=lambda item: torn_first and item[0] not in torn)
        shown = [pair_record(p) | {"label": y, "contradicted": p in torn} for p, y in given[part]]
        return {"answers": shown, "total": len(given)}

    @routes.get("/state")
    def state(cut: Cut = None) -> Response:
        with alone():
            is_ready, answers = review.queue is not None, list(review.answers.values())
            question = review.question(cut)
            return _json(
                key=key,
                name=name,
                kind=source.kind,
                model=scorer.name,
                has_groups=source.has_groups,
                labels=str(review.path),
                failure=failures[0] if failures else None,
                curve=_curve(review) if is_ready else None,
                question=question and pair_record(question),
                latest=answer_records(slice(3))["answers"],
                yes=sum(answers),
                no=answers.count(0),
                skipped=sum(row.label is None and row.is_done for row in review.labels),
                contradicted=len(review.contradicted()),
                can_undo=bool(review.undos),
            )

    @routes.get("/groups")
    def groups(cut: Cut = None, q: Search = "", start: Start = 0) -> Response:
        with alone():
            return _json(**overview.groups(review.heads(cut), q, start))

    @routes.get("/members")
    def members(head: Start, cut: Cut = None, q: Search = "", start: Start = 0) -> Response:
        with alone():
            return _json(**overview.more_members(review.heads(cut), head, q, start))

    @routes.get("/answers")
    def answers(start: Start = 0) -> Response:
        with alone():
            return _json(**answer_records(slice(start, start + _ANSWERS_AT_A_TIME), True))

    @routes.get("/table")
    def table(cut: Cut = None, format: Literal["csv", "xlsx", "jsonl"] = "csv") -> Response:
        with alone():
            rows = review.table(cut)
        with TemporaryDirectory() as folder:
            write_table(file := Path(folder, f"corrected.{format}"), rows)
            headers = {"content-disposition": "attachment"}
            return Response(file.read_bytes(), 200, headers, "application/octet-stream")

    @routes.post("/answer")
    def answer(
        one: Number,
        other: Number,
        label: Annotated[Optional[Literal[0, 1]], Body()] = None,
        cut: Cut = None,
    ) -> Response:
        if one == other:
            raise InputError("an answer is about two texts")
        with alone():
            review.answer(cut, (one, other), label)
        return state(cut)

    @routes.post("/forget")
    def forget(one: Number, other: Number, cut: Cut = None) -> Response:
        with alone():
            review.forget((one, other))
        return state(cut)

    @routes.post("/move-out")
    def move_out(text: Number, cut: Cut = None) -> Response:
        with alone():
            review.move_out(cut, text)
        return state(cut)

    @routes.post("/merge")
    def merge(text: Number, into: Number, cut: Cut = None) -> Response:
        with alone():
            review.merge(cut, text, into)
        return state(cut)

    @routes.post("/undo")
    def undo(cut: Cut = None) -> Response:
        with alone():
            review.undo()
        return state(cut)

    app = create_app(scorer, access=access)
    app.include_router(routes, include_in_schema=False)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _curve(review: Review) -> list[dict[str, Any]]:
    """At each step of the slider, and last at the cut-off to start from."""
    assert review.queue
    cuts = [*_CUTS, review.source.min_score]
    return [
        {"cut": cut, "pairs": np.sum(review.queue.reaching(cut)), "precision": each and vars(each)}
        for cut, each in zip(cuts, review.precisions(cuts), strict=True)
    ]


def _json(**fields: Any) -> Response:
    return Response(json_text(fields), media_type="application/json")
