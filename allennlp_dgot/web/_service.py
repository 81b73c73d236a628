"""The app: score and explain with a model, and search and change an index."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import asdict
from functools import cache, lru_cache, partial
from typing import Any, Optional

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError

from allennlp_dgot import __version__
from allennlp_dgot.duplicates import Index
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import Explanation, Scorer
from allennlp_dgot.inputs import Pair, as_pair
from allennlp_dgot.web import _schemas as schemas
from allennlp_dgot.web._batcher import Batcher, Overloaded, Work
from allennlp_dgot.web._guard import Access, Guard, refusal

_REFUSALS = {
    400: "The body cannot be read.",
    401: "The token is missing or wrong.",
    403: "The Host or Origin is not allowed.",
    408: "The body took too long to arrive.",
    413: "The request is past a limit.",
    422: "The request cannot be used.",
    503: "Too much is waiting; nothing was done, so try again.",
    507: "The disk refused a write.",
}
# In characters. With `fast` on two cores, each of these batches takes about half a second.
_BATCH_OF_PAIRS, _BATCH_OF_AN_INDEX = 16_000, 2000
# The shortest pair, or the shortest query, takes as long as so many characters do.
_COST_OF_A_PAIR, _COST_OF_A_QUERY = 50, 100
_MOST_FOR_A_SHORT_REQUEST = 2000


def create_app(
    scorer: Scorer, index: Optional[Index] = None, access: Optional[Access] = None
) -> FastAPI:
    """Make the HTTP service, to run in a server of your own.

    Args:
        scorer: The loaded model.
        index: The index of the routes that search, add and remove.
        access: Who may ask. By default it answers to loopback names only.

    Returns:
        An ASGI app.

    Examples:
        >>> from fastapi.testclient import TestClient
        >>> from allennlp_dgot import load
        >>> with TestClient(create_app(load("fast")), "http://localhost") as client:
        ...     client.post("/score", json={"pairs": [["Hello", "Hello"]]}).json()["results"]
        [{'score': 1.0, 'paraphrase': True}]
    """
    access = access or Access()
    app = FastAPI(
        title="dgot",
        version=__version__,
        # The stock pages load their scripts from the network.
        docs_url=None,
        redoc_url=None,
        responses={
            status: {"model": schemas.Refusal, "description": meaning}
            for status, meaning in _REFUSALS.items()
        },
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(
            (RequestValidationError, InputError, Overloaded, OSError), _refuse
        ),
    )
    app.add_middleware(Guard, access=access)
    # One long pair takes seconds, so short requests run beside the others where the model allows.
    short = long = small_searches = of_index = Batcher(_BATCH_OF_PAIRS, _COST_OF_A_PAIR)
    if getattr(scorer.backend, "is_thread_safe", False):
        long = Batcher(_BATCH_OF_PAIRS, _COST_OF_A_PAIR)
        small_searches = Batcher(_BATCH_OF_AN_INDEX, _COST_OF_A_QUERY)
        of_index = Batcher(_BATCH_OF_AN_INDEX, _COST_OF_A_QUERY)

    async def of_pairs(request: Request, work: Work, given: Sequence[Any]) -> Sequence[Any]:
        pairs = _pairs(map(vars, given))
        batcher = short if short.cost(pairs) <= _MOST_FOR_A_SHORT_REQUEST else long
        return await _while_connected(request, batcher.run(work, pairs))

    def explained(pairs: list[Pair]) -> list[Explanation]:
        return [
            Explanation.of((pair.text1, pair.text2), prediction, scorer.threshold)
            for pair, prediction in zip(pairs, scorer.predict(pairs), strict=True)
        ]

    @app.post("/score", response_model=schemas.Scores)
    async def score(body: schemas.ScoreRequest, request: Request) -> Any:
        """For each pair a score in [0, 1], and whether that reaches the model's threshold."""
        scores = await of_pairs(request, scorer.score, body.pairs)
        return {"results": [{"score": s, "paraphrase": s >= scorer.threshold} for s in scores]}

    @app.post("/explain", response_model=schemas.Alignments)
    async def explain(body: schemas.ExplainRequest, request: Request) -> Any:
        """For each pair its score, its words' weights, and the links between matched words."""
        found = await of_pairs(request, explained, body.pairs)
        return {"results": [{**asdict(each), "paraphrase": each.paraphrase} for each in found]}

    @app.get("/health")
    def health() -> schemas.Health:
        """Answers at once, however much waits for the model."""
        size = None if index is None else len(index)
        return schemas.Health(
            version=__version__, model=scorer.name, threshold=scorer.threshold, indexed=size
        )

    if index is not None:
        _add_index_routes(app, index, of_index, small_searches)
    else:
        for route in ("/search", "/lookup", "/add", "/remove"):
            app.add_route(route, _no_index, ["POST"])
    if access.token:
        _declare_token(app)
    return app


def _add_index_routes(
    app: FastAPI, index: Index, batcher: Batcher, small_searches: Batcher
) -> None:
    # Requests share a batch if their work is the same function.
    @lru_cache(maxsize=256)
    def searching(method: Callable[..., Any], options: str) -> Work:
        return partial(method, **json.loads(options))

    async def found(
        request: Request, method: Callable[..., Any], body: schemas.LookupRequest
    ) -> Any:
        work = searching(method, body.model_dump_json(exclude={"texts"}))
        items = _items(index, body.texts)
        is_small = batcher.cost(items) * getattr(body, "k", 1) <= _MOST_FOR_A_SHORT_REQUEST
        results = (small_searches if is_small else batcher).run(work, items)
        return {"results": await _while_connected(request, results)}

    def add_unnamed(items: list[tuple[Any, Any]]) -> Sequence[Any]:
        return index.add(*zip(*items, strict=True))

    # Only requests that agree in these options may share a batch.
    @cache
    def adding_named(has_metadata: bool, replace: bool) -> Work:
        def add_named(items: list[tuple[str, Any, Any]]) -> Sequence[Any]:
            if len(named := {name: text for name, text, _ in items}) < len(items):
                raise InputError("an id comes twice; give each text its own")
            metadata = [own for *_, own in items] if has_metadata else None
            return index.add(named, metadata, replace=replace)

        return add_named

    def remove_each(requests: list[list[str]]) -> list[int]:
        return list(map(index.remove, requests))

    @app.post("/search", response_model=schemas.Matches)
    async def search(body: schemas.SearchRequest, request: Request) -> Any:
        """For each text its best matches in the index, best first."""
        return await found(request, index.search, body)

    @app.post("/lookup", response_model=schemas.Hits)
    async def lookup(body: schemas.LookupRequest, request: Request) -> Any:
        """For each text one match that the model has checked and accepted, or null."""
        return await found(request, index.lookup, body)

    @app.post("/add", response_model=schemas.Entries)
    async def add(body: schemas.AddRequest) -> Any:
        """Add texts, each to the group of its duplicates. They are on disk before the answer."""
        texts = _items(index, body.texts)
        metadata = [{}] * len(texts) if body.metadata is None else body.metadata
        for name, given in (("ids", body.ids), ("metadata", metadata)):
            if given is not None and len(given) != len(texts):
                cause = f"there are {len(texts)} texts and {len(given)} {name}; give one each"
                raise InputError(cause)
        if body.ids is None:
            if body.replace:
                raise InputError("replace finds a text by its id; give ids too")
            unnamed = list(zip(texts, metadata, strict=True))
            return {"results": await batcher.run(add_unnamed, unnamed, whole=True)}
        named = list(zip(map(str, body.ids), texts, metadata, strict=True))
        work = adding_named(body.metadata is not None, body.replace)
        return {"results": await batcher.run(work, named, whole=True)}

    @app.post("/remove", response_model=schemas.Removed)
    async def remove(body: schemas.RemoveRequest) -> Any:
        """Remove texts by their ids. That is on disk before the answer."""
        [count] = await batcher.run(remove_each, [list(map(str, body.ids))], whole=True)
        return {"removed": count}


async def _while_connected(request: Request, work: Awaitable[Any]) -> Any:
    """The result of `work`, which is dropped if the client goes away first."""
    # The body has been read, so the only message that can still come is that of a lost connection.
    task, gone = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([task, gone], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise HTTPException(408, "the client has gone")
        return task.result()
    finally:
        task.cancel()
        gone.cancel()


def _pairs(pairs: Iterable[Any]) -> list[Pair]:
    """Checked before they wait, so that a bad one costs its batch nothing."""
    return [as_pair(pair, place) for place, pair in enumerate(pairs, 1)]


def _items(index: Index, items: list[Any]) -> list[Any]:
    """Texts, or the rows of an index of several columns. They too are checked before they wait."""
    headers = index.columns
    for place, item in enumerate(items, 1):
        if isinstance(item, dict) != bool(headers):
            wanted = f"an object with the keys {', '.join(headers)}" if headers else "a text"
            raise InputError(f"this index takes {wanted}", line=place)
        if headers and all(item.get(header) in (None, "") for header in headers):
            raise InputError(f"the row has none of {', '.join(headers)}", line=place)
    return [dict.fromkeys(headers) | row for row in items] if headers else _texts(items)


def _texts(texts: list[str]) -> list[str]:
    try:
        return [pair.text1 for pair in _pairs((text, text) for text in texts)]
    except InputError as error:
        raise InputError(error.cause.replace("text1", "the text"), line=error.line) from None


async def _no_index(request: Request) -> Response:
    return refusal(404, "there is no index; start `dgot serve` with --index DIR")


async def _refuse(request: Request, error: Exception) -> Response:
    """Every refusal is one line, which does not repeat the request."""
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:100]
        is_past_limit = first["type"] in ("too_long", "string_too_long", "less_than_equal")
        return refusal(413 if is_past_limit else 422, f"{place}: {first['msg']}")
    if isinstance(error, InputError):
        is_item = error.path is None and error.line is not None
        return refusal(422, f"item {error.line}: {error.cause}" if is_item else str(error))
    if isinstance(error, OSError):
        return refusal(507, f"this could not be saved: {error}")
    return refusal(503, "too many requests are waiting; try again", retry_after="1")


def _declare_token(app: FastAPI) -> None:
    """The guard checks it, so FastAPI does not know of it."""
    stock = app.openapi

    def with_token() -> dict[str, Any]:
        document = stock()
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return {**document, "security": [{"token": []}]}

    app.openapi = with_token  # type: ignore[method-assign]
