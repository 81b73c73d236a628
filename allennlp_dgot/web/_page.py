"""The review page, and the routes that it calls, on top of the service."""

import hashlib
import logging
import mimetypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, Optional
from urllib.parse import quote

from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Query, Response
from fastapi.staticfiles import StaticFiles

from allennlp_dgot._files import json_text, temporary_folder
from allennlp_dgot.duplicates import Edit
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import Text
from allennlp_dgot.web._columns import ColumnChoice
from allennlp_dgot.web._guard import Access
from allennlp_dgot.web._match_overview import Filter, MatchOverview
from allennlp_dgot.web._match_source import MatchSource, PartnerTaken
from allennlp_dgot.web._overview import Overview
from allennlp_dgot.web._review import Review
from allennlp_dgot.web._service import create_app
from allennlp_dgot.web._source import GroupSource, NumberPair

logger = logging.getLogger(__name__)

# A longer list takes many seconds to compare, so its page opens first.
_COMPARED_FIRST = 3000
_CUTS = [step / 100 for step in range(101)]
_RECORDS_AT_A_TIME = 50
_STALE, _NEEDS_CONSENT = 409, 428

Cut = Annotated[Optional[float], Query(ge=0, le=1)]
Start = Annotated[int, Query(ge=0, le=10**9)]
Search = Annotated[str, Query(max_length=200)]
Format = Literal["csv", "xlsx", "jsonl"]
Number = Annotated[int, Body(ge=0, embed=True)]
Take = Annotated[bool, Body()]


class _Page:
    """What the routes share. Only one request at a time uses the review."""

    overview: Overview
    match_overview: MatchOverview

    def __init__(self, scorer: Scorer, name: str, choice: Optional[ColumnChoice]) -> None:
        self._scorer, self._name, self._choice = scorer, name, choice
        self._lock = threading.Lock()
        self._review: Optional[Review] = None
        self._failure: Optional[str] = None
        self.key: Optional[str] = None

    def start(self, review: Review) -> None:
        source = review.source
        if source.is_slow and len(source.texts) > _COMPARED_FIRST:
            threading.Thread(target=self._compare_in_background, args=[review], daemon=True).start()
        else:
            review.compare(self._scorer)
        if isinstance(source, GroupSource):
            self.overview = Overview(source)
        elif isinstance(source, MatchSource):
            self.match_overview = MatchOverview(source)
        texts = json_text([source.texts, source.item_texts.tolist(), source.counts])
        self._review, self._failure = review, None
        self.key = hashlib.sha256(texts.encode()).hexdigest()[:16]

    def _compare_in_background(self, review: Review) -> None:
        try:
            review.compare(self._scorer)
        except Exception as error:
            self._failure = f"the texts could not be compared: {str(error) or repr(error)}"
            logger.error("%s", self._failure)

    def choose_columns(self, compared: list[int], identifier: Optional[int]) -> None:
        if self._choice is None:
            raise InputError("the columns of this file cannot be chosen")
        with self._lock:
            self.start(self._choice.review(compared, identifier))

    @contextmanager
    def alone(self, version: Optional[str] = None) -> Iterator[Review]:
        """A change names the `version` of the corrections that its page has shown."""
        with self._lock:
            if (review := self._review) is None or review.queue is None:
                raise HTTPException(_STALE, self._failure or "the texts are not compared yet")
            review.refresh()
            if version not in (None, review.version):
                cause = "the corrections were changed elsewhere, perhaps in another tab"
                raise HTTPException(_STALE, f"{cause}, so this was not done; look again")
            try:
                with _without_warnings():
                    yield review
            except PartnerTaken as error:
                raise HTTPException(_NEEDS_CONSENT, error.cause) from None

    @property
    def is_ready(self) -> bool:
        return self._review is not None and self._review.queue is not None

    def opening(self) -> dict[str, Any]:
        """All that the page knows until the texts are compared."""
        choice = self._choice and {"headers": self._choice.headers, "rows": self._choice.rows}
        return {"key": self.key, "name": self._name, "failure": self._failure, "choice": choice}

    def state(self, review: Review, cut: Optional[float], **more: Any) -> Response:
        source, answers = review.source, list(review.answers.values())
        question, contradicted = review.question(cut), review.contradicted()
        return _json(
            **self.opening(),
            version=review.version,
            kind=source.kind,
            model=self._scorer.name,
            has_cut_off=source.has_cut_off,
            deletes=source.deletes,
            compared=source.compared_headers,
            compares_all=source.compares_all,
            id_column=source.settings.get("columns", {}).get("id"),
            notices=source.notices(),
            labels=str(review.path),
            curve=_curve(review),
            question=question and _pair_record(review, question),
            latest=[_pair_record(review, p) | {"label": y} for p, y in _answered(review)[:3]],
            yes=sum(answers),
            no=answers.count(0),
            skipped=sum(label is None for _, label in _answered(review)),
            edits=len(review.edits),
            contradicted=len(contradicted),
            idle=review.idle(),
            can_undo=bool(review.undos),
            **more,
        )

    def file_names(self, review: Review, format: str) -> dict[str, str]:
        stem = Path(self._name.removesuffix(".gz")).stem.lstrip("-")
        words = {output: output.replace("table", "corrected") for output in review.source.outputs}
        return {output: f"{stem}.{word}.{format}" for output, word in words.items()}


def create_review_app(
    review: Optional[Review],
    scorer: Scorer,
    name: str,
    access: Optional[Access] = None,
    choice: Optional[ColumnChoice] = None,
) -> FastAPI:
    """`name` is the file's. Without a `review`, the page starts with the `choice` of columns."""
    page = _Page(scorer, name, choice)
    if review is not None:
        page.start(review)

    def same_texts(of: Optional[str] = None) -> None:
        """A page left open knows texts by their numbers, which another file gives to others."""
        if of not in (None, page.key):
            raise HTTPException(422, "other rows are under review now; load the page again")

    routes = APIRouter(prefix="/review", dependencies=[Depends(same_texts)])
    _add_reading_routes(routes, page)
    _add_changing_routes(routes, page)
    app = create_app(scorer, access=access)
    app.include_router(routes, include_in_schema=False)
    # Windows may have other types on record, and a browser then refuses the page's files.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


def _add_reading_routes(routes: APIRouter, page: _Page) -> None:
    @routes.get("/state")
    def state(cut: Cut = None) -> Response:
        if not page.is_ready:
            return _json(**page.opening())
        with page.alone() as review:
            return page.state(review, cut)

    @routes.get("/groups")
    def groups(
        cut: Cut = None,
        only: Literal["all", "doubtful"] = "all",
        q: Search = "",
        start: Start = 0,
        opened: Annotated[Optional[list[int]], Query(max_length=1000)] = None,
    ) -> Response:
        with page.alone() as review:
            result = review.groups(cut)
            return _json(**page.overview.groups(*result, only != "all", q, start, opened or ()))

    @routes.get("/matches")
    def matches(
        cut: Cut = None, only: Filter = "all", q: Search = "", start: Start = 0
    ) -> Response:
        with page.alone() as review:
            result = review.partners(cut), review.checked(cut)
            return _json(**page.match_overview.matches(*result, only, q, start))

    @routes.get("/candidates")
    def candidates(row: Start, cut: Cut = None, q: Search = "", start: Start = 0) -> Response:
        with page.alone() as review:
            if row >= len(review.matches.first.rows):
                raise InputError("there is no such row")
            return _json(**page.match_overview.candidates(review.partners(cut), row, q, start))

    @routes.get("/answers")
    def answers(cut: Cut = None, start: Start = 0) -> Response:
        """Those that are not obeyed come first."""
        with page.alone() as review:
            contradicted, overruled = review.contradicted(), review.overruled(cut)
            unused = contradicted | overruled
            given = sorted(_answered(review), key=lambda each: each[0] not in unused)
            records = [
                _pair_record(review, pair)
                | {"label": y, "contradicted": pair in contradicted, "overruled": pair in overruled}
                for pair, y in given[start : start + _RECORDS_AT_A_TIME]
            ]
        return _json(answers=records, total=len(given))

    @routes.get("/edits")
    def edits(start: Start = 0) -> Response:
        """Those that no longer apply come first, and then the latest."""
        with page.alone() as review:
            edits = sorted(review.edits, key=lambda edit: (review.source.applies(edit), -edit.step))
            listed = [_edit_record(review, e) for e in edits[start : start + _RECORDS_AT_A_TIME]]
        return _json(edits=listed, total=len(edits))

    @routes.get("/outputs")
    def outputs(cut: Cut = None, format: Format = "csv") -> Response:
        with page.alone() as review:
            names = page.file_names(review, format)
            return _json(names=names, command=review.command(cut, names))

    @routes.get("/download")
    def download(output: Search, cut: Cut = None, format: Format = "csv") -> Response:
        with page.alone() as review, temporary_folder() as folder:
            note = review.write(output, file := Path(folder, f"download.{format}"), cut)
            headers = {"content-disposition": "attachment", "x-note": quote(note)}
            return Response(file.read_bytes(), 200, headers, "application/octet-stream")


def _add_changing_routes(routes: APIRouter, page: _Page) -> None:
    """Each gives the new state."""

    def pair_of(review: Review, one: int, other: int) -> NumberPair:
        if one == other or max(one, other) >= len(review.source.texts):
            raise InputError("an answer is about two of the file's texts")
        return one, other

    @routes.post("/columns")
    def columns(
        compared: Annotated[list[int], Body()], id: Annotated[Optional[int], Body()] = None
    ) -> Response:
        page.choose_columns(compared, id)
        return _json(**page.opening())

    @routes.post("/answer")
    def answer(
        one: Number,
        other: Number,
        label: Annotated[Optional[Literal[0, 1]], Body()] = None,
        take: Take = False,
        cut: Cut = None,
        version: Optional[str] = None,
    ) -> Response:
        with page.alone(version) as review:
            replaced = review.answer(cut, pair_of(review, one, other), label, take)
            return page.state(review, cut, replaced=list(map(asdict, replaced)))

    @routes.post("/forget")
    def forget(
        one: Number, other: Number, cut: Cut = None, version: Optional[str] = None
    ) -> Response:
        with page.alone(version) as review:
            review.forget(pair_of(review, one, other))
            return page.state(review, cut)

    @routes.post("/forget-edit")
    def forget_edit(step: Number, cut: Cut = None, version: Optional[str] = None) -> Response:
        with page.alone(version) as review:
            review.forget_edit(step)
            return page.state(review, cut)

    @routes.post("/edit")
    def edit(
        action: Annotated[str, Body()],
        item: Number,
        other: Annotated[Optional[int], Body()] = None,
        cut: Cut = None,
        version: Optional[str] = None,
    ) -> Response:
        with page.alone(version) as review:
            review.edit(cut, action, item, item if other is None else other)
            return page.state(review, cut)

    @routes.post("/partner")
    def set_partner(
        row: Number,
        partner: Annotated[Optional[int], Body()] = None,
        take: Take = False,
        cut: Cut = None,
        version: Optional[str] = None,
    ) -> Response:
        with page.alone(version) as review:
            review.set_partner(cut, row, partner, take)
            return page.state(review, cut)

    @routes.post("/undo")
    def undo(cut: Cut = None, version: Optional[str] = None) -> Response:
        with page.alone(version) as review:
            undone = review.undo()
            return page.state(review, cut, undone={"action": undone.action, "texts": undone.texts})


def _answered(review: Review) -> list[tuple[NumberPair, Optional[int]]]:
    """Each pair that is answered or skipped, with its label. The latest comes first."""
    rows = sorted(review.labels, key=lambda row: row.turn)[::-1]
    return [(row.pair, row.label) for row in rows if row.pair and row.is_done]


def _pair_record(review: Review, pair: NumberPair) -> dict[str, Any]:
    source, rows = review.source, []
    for number in pair:
        row = source.rows(number)[0]
        facts = {"number": number, "text": row.text, "copies": source.counts[number]}
        rows.append(facts | {"id": row.id, "cells": source.cells(number, row)})
    return {"rows": rows, "score": source.scores_of([pair])[0], "shares": source.shares_of(pair)}


def _edit_record(review: Review, edit: Edit) -> dict[str, Any]:
    source, rows = review.source, []
    for text, name in ((edit.text1, edit.id1), (edit.text2, edit.id2)):
        rows.append({"id": name, "cells": source.cells(0, Text(name or "", text))})
    return {
        "action": edit.action,
        "step": edit.step,
        "rows": rows,
        "idle": not source.applies(edit),
    }


def _curve(review: Review) -> list[dict[str, Any]]:
    """At each step of the slider, and last at the cut-off to start from."""
    queue, cuts = review.queue, [*_CUTS, review.source.min_score]
    assert queue
    return [
        {"cut": cut, "pairs": queue.reaching(cut).sum(), "precision": each and vars(each)}
        for cut, each in zip(cuts, review.precisions(cuts), strict=True)
    ]


@contextmanager
def _without_warnings() -> Iterator[None]:
    """The page names contradictions. The terminal would get them again at every step."""
    logger = logging.getLogger("allennlp_dgot.duplicates")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def _json(**fields: Any) -> Response:
    return Response(json_text(fields), media_type="application/json")
