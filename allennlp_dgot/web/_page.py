"""The review page, and the routes that it calls, on top of the service."""

import hashlib
import logging
import mimetypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, Optional

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Response
from fastapi.staticfiles import StaticFiles

from allennlp_dgot._files import json_text
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.tables import write_table
from allennlp_dgot.web._guard import Access
from allennlp_dgot.web._match_overview import Filter, MatchOverview
from allennlp_dgot.web._match_source import MatchSource, PartnerTaken
from allennlp_dgot.web._overview import Overview
from allennlp_dgot.web._review import Review
from allennlp_dgot.web._service import create_app
from allennlp_dgot.web._source import NumberPair, ordered

logger = logging.getLogger(__name__)

# A longer list takes many seconds to compare, so its page opens first.
_COMPARED_FIRST = 3000
_CUTS = [step / 100 for step in range(101)]
_RECORDS_AT_A_TIME = 50

Cut = Annotated[Optional[float], Query(ge=0, le=1)]
Start = Annotated[int, Query(ge=0, le=10**9)]
Search = Annotated[str, Query(max_length=200)]


class _Page:
    """What the routes share. Only one request at a time uses the review."""

    def __init__(self, review: Review, scorer: Scorer, name: str) -> None:
        self.review, self.overview = review, Overview(review.source)
        self._scorer, self._name, self._lock = scorer, name, threading.Lock()
        texts = [review.source.texts, review.source.counts]
        self.key = hashlib.sha256(json_text(texts).encode()).hexdigest()[:16]
        self.failure: Optional[str] = None
        self.is_compared = threading.Event()

    def start_comparing(self) -> None:
        source = self.review.source
        if source.is_slow and len(source.texts) > _COMPARED_FIRST:
            threading.Thread(target=self._compare_in_background, daemon=True).start()
        else:
            self.review.compare(self._scorer)
            self.is_compared.set()

    def _compare_in_background(self) -> None:
        try:
            self.review.compare(self._scorer)
        except Exception as error:
            self.failure = f"The texts could not be compared: {str(error) or repr(error)}"
            logger.error("%s", self.failure)
        self.is_compared.set()

    @contextmanager
    def alone(self) -> Iterator[None]:
        with self._lock:
            self.review.refresh()
            try:
                yield
            except PartnerTaken as error:
                raise HTTPException(409, error.cause) from None

    def state(self, cut: Optional[float], **more: Any) -> Response:
        review, source = self.review, self.review.source
        is_ready, answers = review.queue is not None, list(review.answers.values())
        question, contradicted = review.question(cut), review.contradicted()
        latest = self.answered()[:3]
        return _json(
            key=self.key,
            name=self._name,
            kind=source.kind,
            model=self._scorer.name,
            has_groups=source.has_groups,
            has_cut_off=source.has_cut_off,
            notices=source.notices(),
            labels=str(review.path),
            failure=self.failure,
            curve=self._curve() if is_ready else None,
            question=question and self.pair_record(question),
            latest=[
                self.pair_record(p) | {"label": y, "contradicted": p in contradicted}
                for p, y in latest
            ],
            yes=sum(answers),
            no=answers.count(0),
            skipped=sum(
                bool(row.pair) and row.label is None and row.is_done for row in review.labels
            ),
            edits=len(review.edits),
            contradicted=len(contradicted),
            can_undo=bool(review.undos),
            **more,
        )

    def answered(self) -> list[tuple[NumberPair, Optional[int]]]:
        """Each pair that is answered or skipped, with its label. The latest comes first."""
        rows = sorted(self.review.labels, key=lambda row: row.turn)[::-1]
        return [(row.pair, row.label) for row in rows if row.pair and row.is_done]

    def pair_record(self, pair: NumberPair) -> dict[str, Any]:
        source = self.review.source
        texts, [score] = list(map(self.overview.text, pair)), source.scores_of([pair])
        return {"texts": texts, "score": score, "shares": source.shares_of(pair)}

    def _curve(self) -> list[dict[str, Any]]:
        """At each step of the slider, and last at the cut-off to start from."""
        queue, cuts = self.review.queue, [*_CUTS, self.review.source.min_score]
        assert queue
        return [
            {"cut": cut, "pairs": queue.reaching(cut).sum(), "precision": each and vars(each)}
            for cut, each in zip(cuts, self.review.precisions(cuts), strict=True)
        ]


def create_review_app(
    review: Review, scorer: Scorer, name: str, access: Optional[Access] = None
) -> FastAPI:
    """`name` is the file's, for the page's title."""
    page = _Page(review, scorer, name)
    page.start_comparing()

    def same_texts(of: Optional[str] = None) -> None:
        """A page left open knows texts by their numbers, which another file gives to others."""
        if of not in (None, page.key):
            raise HTTPException(409, "another file is under review now; load the page again")

    routes = APIRouter(prefix="/review", dependencies=[Depends(same_texts)])
    _add_reading_routes(routes, page)
    _add_changing_routes(routes, page)
    if isinstance(review.source, MatchSource):
        _add_matching_routes(routes, page, review.source)
    app = create_app(scorer, access=access)
    app.include_router(routes, include_in_schema=False)
    # Windows may have other types on record, and a browser then refuses the page's files.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _add_reading_routes(routes: APIRouter, page: _Page) -> None:
    review, overview = page.review, page.overview

    @routes.get("/state")
    def state(cut: Cut = None) -> Response:
        with page.alone():
            return page.state(cut)

    @routes.get("/groups")
    def groups(
        cut: Cut = None,
        q: Search = "",
        start: Start = 0,
        opened: Annotated[Optional[list[int]], Query(max_length=1000)] = None,
    ) -> Response:
        with page.alone():
            return _json(**overview.groups(review.heads(cut), q, start, opened or ()))

    @routes.get("/members")
    def members(head: Start, cut: Cut = None, q: Search = "", start: Start = 0) -> Response:
        with page.alone():
            return _json(**overview.more_members(review.heads(cut), head, q, start))

    @routes.get("/answers")
    def answers(cut: Cut = None, start: Start = 0) -> Response:
        """Those that are not obeyed come first."""
        with page.alone():
            contradicted, overruled = review.contradicted(), review.overruled(cut)
            given = sorted(
                page.answered(), key=lambda each: each[0] not in contradicted | overruled
            )
            records = [
                page.pair_record(pair)
                | {"label": y, "contradicted": pair in contradicted, "overruled": pair in overruled}
                for pair, y in given[start : start + _RECORDS_AT_A_TIME]
            ]
        return _json(answers=records, total=len(given))

    @routes.get("/edits")
    def edits(start: Start = 0) -> Response:
        with page.alone():
            latest_first = review.edits[::-1]
        listed = latest_first[start : start + _RECORDS_AT_A_TIME]
        return _json(edits=list(map(asdict, listed)), total=len(latest_first))

    @routes.get("/table")
    def table(cut: Cut = None, format: Literal["csv", "xlsx", "jsonl"] = "csv") -> Response:
        page.is_compared.wait()
        if page.failure and not review.source.has_groups:
            raise HTTPException(409, page.failure)
        with page.alone():
            # As in the commands, only a workbook repeats the text under the user's header.
            rows = review.table(cut, own_headers=format == "xlsx")
        with TemporaryDirectory() as folder:
            write_table(file := Path(folder, f"corrected.{format}"), rows)
            headers = {"content-disposition": "attachment"}
            return Response(file.read_bytes(), 200, headers, "application/octet-stream")


def _add_changing_routes(routes: APIRouter, page: _Page) -> None:
    """Each gives the new state."""
    review = page.review
    Number = Annotated[int, Body(ge=0, lt=len(review.source.texts), embed=True)]

    @routes.post("/answer")
    def answer(
        one: Number,
        other: Number,
        label: Annotated[Optional[Literal[0, 1]], Body()] = None,
        cut: Cut = None,
    ) -> Response:
        if one == other:
            raise InputError("an answer is about two texts")
        with page.alone():
            earlier = review.answers.get(ordered(one, other))
            review.answer(cut, (one, other), label)
            return page.state(cut, replaced=None if earlier == label else earlier)

    @routes.post("/forget")
    def forget(one: Number, other: Number, cut: Cut = None) -> Response:
        with page.alone():
            review.forget((one, other))
            return page.state(cut)

    @routes.post("/forget-edit")
    def forget_edit(step: Annotated[int, Body(embed=True)], cut: Cut = None) -> Response:
        with page.alone():
            review.forget_edit(step)
            return page.state(cut)

    @routes.post("/move-out")
    def move_out(text: Number, cut: Cut = None) -> Response:
        with page.alone():
            review.move_out(cut, text)
            return page.state(cut)

    @routes.post("/move")
    def move(text: Number, into: Number, cut: Cut = None) -> Response:
        with page.alone():
            review.move(cut, text, into)
            return page.state(cut)

    @routes.post("/merge")
    def merge(text: Number, into: Number, cut: Cut = None) -> Response:
        with page.alone():
            review.merge(cut, text, into)
            return page.state(cut)

    @routes.post("/undo")
    def undo(cut: Cut = None) -> Response:
        with page.alone():
            undone = review.undo()
            return page.state(cut, undone={"action": undone.action, "texts": undone.texts})


def _add_matching_routes(routes: APIRouter, page: _Page, source: MatchSource) -> None:
    review, overview, size = page.review, MatchOverview(source), len(source.first.rows)

    @routes.get("/matches")
    def matches(
        cut: Cut = None, only: Filter = "all", q: Search = "", start: Start = 0
    ) -> Response:
        with page.alone():
            return _json(**overview.matches(review.partners(cut), only, q, start))

    @routes.get("/candidates")
    def candidates(
        row: Annotated[int, Query(ge=0, lt=size)], cut: Cut = None, q: Search = "", start: Start = 0
    ) -> Response:
        with page.alone():
            return _json(**overview.candidates(review.partners(cut), row, q, start))

    @routes.post("/partner")
    def set_partner(
        row: Annotated[int, Body()],
        partner: Annotated[Optional[int], Body()] = None,
        take: Annotated[bool, Body()] = False,
        cut: Cut = None,
    ) -> Response:
        with page.alone():
            review.set_partner(cut, row, partner, take)
            return page.state(cut)


def _json(**fields: Any) -> Response:
    return Response(json_text(fields), media_type="application/json")
