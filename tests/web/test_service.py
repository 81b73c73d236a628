import asyncio
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, suppress
from functools import partialmethod
from http.client import HTTPConnection, HTTPException
from itertools import count
from urllib.parse import urlsplit

import pytest
import uvicorn
from fastapi.testclient import TestClient

from allennlp_dgot.duplicates import Index
from allennlp_dgot.errors import InputError
from allennlp_dgot.web import (
    Access,
    _batcher,
    _connections,
    _guard,
    _server,
    address_of,
    create_app,
    listen,
    run_app,
)

PAIRS = [["How do I pay?", "How can I pay?"], ["Who won the game?", "Where is my parcel?"]]
BANK = {"pay": "How do I pay?", "parcel": "Where is my parcel?"}
TOKEN = "0123456789abcdef"


def client_of(*arguments, **options):
    return TestClient(create_app(*arguments, **options), "http://localhost:8000")


@pytest.fixture(scope="module")
def client(fast):
    with client_of(fast, Index.build(BANK, fast)) as client:
        yield client


def post(address, route, body):
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=120)) as connection:
        connection.request("POST", route, json.dumps(body))
        response = connection.getresponse()
        return response.status, json.load(response)


def test_scores_are_the_librarys(client, fast):
    results = client.post("/score", json={"pairs": PAIRS}).json()["results"]
    assert [each["score"] for each in results] == pytest.approx(fast.score(PAIRS))
    assert [each["paraphrase"] for each in results] == [True, False]
    alone = json.dumps(dict(zip(("text1", "text2"), PAIRS[0], strict=True)))
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert client.post("/score", content=alone, headers=form).json()["results"][0]["paraphrase"]


def test_explain_links_words_and_marks_the_others(client):
    body = {"pairs": [["How do I buy a car?", "How do I buy a car in Norway?"]]}
    [found] = client.post("/explain", json=body).json()["results"]
    words1, words2 = ([word["text"] for word in found[key]] for key in ("words1", "words2"))
    assert ("car", "car") in {(words1[k["index1"]], words2[k["index2"]]) for k in found["links"]}
    assert found["words2"][words2.index("Norway")]["unmatched"]


def test_an_index_is_searched_and_changed(client):
    def best(text):
        [[match]] = client.post("/search", json={"texts": [text], "k": 1}).json()["results"]
        return match

    pay = best("How can I pay?")
    assert (pay["id"], pay["text"]) == ("pay", BANK["pay"]) and pay["score"] > 0.5
    body = {"texts": ["How can I pay?", "Is the shop open?"], "ids": ["again", 7]}
    again, shop = client.post("/add", json=body).json()["results"]
    assert again == {"id": "again", "group": pay["group"]} and shop["group"] != pay["group"]
    [own] = client.post("/add", json={"texts": ["Who won the game?"]}).json()["results"]
    assert best("Is the shop open?")["id"] == "7" and client.get("/health").json()["indexed"] == 5
    assert client.post("/remove", json={"ids": ["again", 7, own["id"]]}).json() == {"removed": 3}
    assert client.get("/health").json()["indexed"] == 2


def test_openapi_describes_the_routes_and_no_page_needs_the_network(client, fast):
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) == {"/score", "/explain", "/search", "/lookup", "/add", "/remove", "/health"}
    assert {"200", "413", "503"} <= set(paths["/score"]["post"]["responses"])
    assert {client.get(path).status_code for path in ("/", "/docs", "/redoc")} == {404}
    refused = client_of(fast).post("/search", json={"texts": ["x"]})
    assert refused.status_code == 404 and "--index" in refused.json()["detail"]


@pytest.mark.parametrize(
    ("route", "body", "status", "words"),
    [
        ("score", {"pairs": [["a", "b"]] * 1001}, 413, "1000"),
        ("explain", {"pairs": [["a", "b"]] * 101}, 413, "100"),
        ("score", {"pairs": [["a" * 20_001, "b"]]}, 413, "20000"),
        ("add", {"texts": ["a" * 10_000] * 101}, 413, "1,000,000 bytes"),
        ("search", {"texts": ["a"], "k": 101}, 413, "100"),
        ("search", {"texts": ["a"], "k": 0}, 422, "k"),
        ("score", {"pairs": [["a", "b"], ["a", " "]]}, 422, "item 2: text2 is empty"),
        ("score", {"pairs": [["a", None]]}, 422, "pairs.0.text2"),
        ("score", {"pairs": []}, 422, "at least 1"),
        ("score", {"pairs": PAIRS, "model": "accurate"}, 422, "model"),
        ("score", {"pairs": [["\ud800", "b"]]}, 422, "unicode"),
        ("score", [1], 422, "body"),
        ("add", {"texts": ["a", "b"], "ids": [1]}, 422, "one each"),
        ("add", {"texts": ["a", "b"], "ids": [1, "1"]}, 422, "twice"),
        ("add", {"texts": ["a", ""]}, 422, "item 2: the text is empty"),
    ],
)
def test_a_bad_request_gets_one_short_line(client, route, body, status, words):
    response = client.post(f"/{route}", content=json.dumps(body))
    assert response.status_code == status
    assert words in response.json()["detail"] and len(response.text) < 200
    assert client.get("/health").json()["indexed"] == 2


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe\x00", b"[" * 100_000])
def test_what_is_not_json_is_refused(client, body):
    assert client.post("/score", content=body).status_code in (400, 422)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "127.0.0.1:9"}, 200),
        ({"host": "[::1]:8000"}, 200),
        ({"origin": "http://localhost:8000"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"host": "localhost:8000@other.example"}, 403),
        ({"host": ""}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://localhost:8001"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    assert client.get("/health", headers=headers).status_code == status


def test_another_address_needs_the_token(fast):
    client = client_of(fast, access=Access("0.0.0.0", TOKEN, ["dgot.example"]))

    def status(token, host="dgot.example"):
        headers = {"host": host, "authorization": f"Bearer {token}"}
        return client.get("/health", headers=headers).status_code

    assert (status(TOKEN), status(TOKEN, "192.0.2.1:8000")) == (200, 200)
    assert (status(""), status(TOKEN[:-1]), status(TOKEN, "other.example")) == (401, 401, 403)
    assert client.get("/?token=wrong").status_code == client.get("/health").status_code == 401
    assert "HttpOnly" in client.get(f"/?token={TOKEN}").history[0].headers["set-cookie"]
    assert client.get("/openapi.json").json()["security"] == [{"token": []}]


def test_the_command_refuses_before_it_listens(dgot, monkeypatch):
    monkeypatch.delenv("DGOT_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, words in (
            (["--host", "0.0.0.0"], "DGOT_TOKEN"),
            (["--port", taken.getsockname()[1]], "another --host or --port"),
            (["--port", 70_000], "another --host or --port"),
            (["--port", 0, "--index", "nowhere"], "nowhere"),
        ):
            status, _, errors = dgot("serve", *arguments)
            assert status == 1 and words in errors and errors.count("\n") == 1
    monkeypatch.setenv("DGOT_TOKEN", "short")
    assert "16 or more" in dgot("serve")[2]


def test_a_large_or_stalled_body_is_not_waited_for(fast, serving, monkeypatch):
    address = urlsplit(serving(create_app(fast)))

    def status(header, body=b""):
        with socket.create_connection((address.hostname, address.port), 60) as connection:
            connection.sendall(
                b"POST /score HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n" % header + body
            )
            return int(connection.recv(100).split()[1])

    assert status(b"Content-Length: 999999999999") == 413
    assert status(b"Transfer-Encoding: chunked", b"fffffff\r\n" + b" " * 1_000_001) == 413
    monkeypatch.setattr(_guard, "_BODY_SECONDS", 0.01)
    assert status(b"Content-Length: 5") == 408


def test_waiting_requests_share_a_batch_and_a_bad_one_fails_alone():
    batches = []

    def doubled(items):
        batches.append(items)
        if "bad" in items:
            raise InputError("bad")
        return [item * 2 for item in items]

    async def ask(*requests):
        batcher = _batcher.Batcher(100)
        asked = (batcher.run(doubled, items) for items in requests)
        return await asyncio.gather(*asked, return_exceptions=True)

    assert asyncio.run(ask([1], [2, 3], [4])) == [[2], [4, 6], [8]] and batches == [[1, 2, 3, 4]]
    first, bad, last = asyncio.run(ask([1], ["bad"], [4]))
    assert (first, type(bad), last) == ([2], InputError, [8])


def test_a_large_request_gives_way_between_its_slices():
    batches, batcher = [], _batcher.Batcher(2)

    def noted(items):
        batches.append("".join(items))
        return items

    async def ask():
        large = asyncio.gather(batcher.run(noted, "aaaaaa"), batcher.run(noted, "bbbb", whole=True))
        await asyncio.sleep(0)
        return await batcher.run(noted, "c"), *await large

    assert asyncio.run(ask()) == (["c"], ["a"] * 6, ["b"] * 4)
    assert [batch for batch in batches if batch != "c"] == ["aa", "bbbb", "aa", "aa"]
    assert batches.index("c") <= 1


def test_many_tiny_queries_hold_up_no_other_search(fast, serving, monkeypatch):
    index, entered, release = (
        Index.build(["How do I pay?"], fast),
        threading.Event(),
        threading.Event(),
    )
    sizes = []

    def held(texts, **_):
        sizes.append(len(texts))
        if len(texts) > 1:
            entered.set()
            assert release.wait(60)
        return [None] * len(texts)

    monkeypatch.setattr(index, "lookup", held)
    address = serving(create_app(fast, index))
    with ThreadPoolExecutor(1) as client:
        many = client.submit(post, address, "/lookup", {"texts": ["abc"] * 660})
        assert entered.wait(60)
        assert post(address, "/lookup", {"texts": ["How can I pay?"]})[0] == 200
        release.set()
        assert many.result()[0] == 200
    assert sizes[1] == 1 and max(sizes) < 25


def test_a_long_request_holds_up_no_short_one_and_ends_with_its_client(fast, serving, monkeypatch):
    entered, release, long_batches = threading.Event(), threading.Event(), []

    def held(pairs):
        if len(pairs[0].text1) > 1000:
            long_batches.append(pairs[0].text2)
            entered.set()
            release.wait(60)
        return [0.5] * len(pairs)

    monkeypatch.setattr(fast, "score", held)
    address = serving(create_app(fast))
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request("POST", "/score", json.dumps({"pairs": [["a" * 20_000, "left"]] * 40}))
    assert entered.wait(60)
    connection.close()
    assert post(address, "/score", {"pairs": PAIRS})[0] == 200
    release.set()
    assert post(address, "/score", {"pairs": [["a" * 20_000, "stayed"]] * 3})[0] == 200
    assert long_batches == ["left"] + ["stayed"] * 3


def test_idle_connections_give_way_and_time_out(fast, monkeypatch):
    servers = []
    for module in (_server, _connections):
        monkeypatch.setattr(module, "MAX_CONNECTIONS", 5)
    monkeypatch.setattr(uvicorn.Server, "main_loop", partialmethod(serve_until_told, servers))
    with listen(Access(), 0) as listener, ExitStack() as stack:
        place, address = listener.getsockname(), address_of(listener)
        (thread := threading.Thread(target=run_app, args=[create_app(fast), listener])).start()
        try:
            idle = [stack.enter_context(socket.create_connection(place, 60)) for _ in range(8)]
            assert post(address, "/score", {"pairs": PAIRS})[0] == 200
            assert idle[0].recv(1) == b""
            for unfinished in (socket.create_connection(place, 60) for _ in range(8)):
                start = b"POST /score HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"
                stack.enter_context(unfinished).sendall(start)
            assert post(address, "/score", {"pairs": PAIRS})[0] == 200
            monkeypatch.setattr(_connections, "_HEADER_SECONDS", 0.05)
            slow = stack.enter_context(socket.create_connection(place, 60))
            slow.sendall(b"POST /score HTTP/1.1\r\n")
            assert slow.recv(1) == b""
        finally:
            stack.close()
            servers[0].should_exit = True
            thread.join()


async def serve_until_told(server, servers):
    servers.append(server)
    while not server.should_exit:
        await asyncio.sleep(0.01)


def test_overload_gets_503_while_health_answers(fast, monkeypatch):
    entered, release = threading.Event(), threading.Event()

    def held(pairs):
        entered.set()
        release.wait(60)
        return [0.5] * len(pairs)

    monkeypatch.setattr(fast, "score", held)
    monkeypatch.setattr(_batcher, "MAX_WAITING_REQUESTS", 2)
    with client_of(fast) as client, ThreadPoolExecutor(4) as pool:
        asked = [pool.submit(client.post, "/score", json={"pairs": PAIRS})]
        assert entered.wait(60)
        asked += [pool.submit(client.post, "/score", json={"pairs": PAIRS}) for _ in range(3)]
        refused = next(as_completed(asked)).result()
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert client.get("/health").status_code == 200
        release.set()
        assert sorted(each.result().status_code for each in asked) == [200, 200, 200, 503]


def test_a_kill_loses_no_acknowledged_write(fast, started, tmp_path):
    Index.build(BANK, fast).save(tmp_path / "index")
    server, address = started("serve", "--index", tmp_path / "index")
    assert post(address, "/remove", {"ids": ["parcel"]})[0] == 200
    acknowledged, numbers = {}, count()

    def add_until_killed(client):
        with suppress(OSError, HTTPException, json.JSONDecodeError):
            for number in numbers:
                body = {"texts": [f"Where is order {number}?"]}
                status, answer = post(
                    address, "/add", body | {"ids": [f"n{number}"]} if client % 2 else body
                )
                assert status == 200, answer
                acknowledged[answer["results"][0]["id"]] = body["texts"][0]
                if len(acknowledged) >= 24:
                    server.kill()

    with ThreadPoolExecutor(6) as clients:
        list(clients.map(add_until_killed, range(6)))
    server.wait()
    index = Index.load(tmp_path / "index")
    found = {match.id: match.text for match in index.search(["Where is my order?"], 100)[0]}
    assert len(acknowledged) >= 24 and acknowledged.items() <= found.items()
    assert "parcel" not in found


def test_metadata_is_stored_filtered_on_and_looked_up(fast):
    client = TestClient(create_app(fast, Index.build([], fast)), "http://localhost")

    def post(route, **body):
        return client.post(route, json=body).json()

    metadata = [{"app": "mail", "answer": "Ask IT."}, {"app": "crm"}]
    post("/add", texts=["How do I enable roaming?"] * 2, ids=["a", "b"], metadata=metadata)
    asked = ["How can I enable roaming?", "How do I disable roaming?"]
    hit, miss = post("/lookup", texts=asked, where={"app": "mail"})["results"]
    assert (hit["id"], hit["metadata"], miss) == ("a", metadata[0], None)
    found = post("/search", texts=asked, where={"app": ["crm"]}, min_score=0.5)["results"]
    assert [[match["id"] for match in each] for each in found] == [["b"], []]
    post("/add", texts=["How do I enable roaming?"], ids=["a"])
    assert post("/lookup", texts=asked, where={"app": "mail"})["results"][0] == hit
    assert "another text" in post("/add", texts=asked[1:], ids=["a"])["detail"]
    post("/add", texts=asked[1:], ids=["a"], metadata=metadata[:1], replace=True)
    assert post("/lookup", texts=asked, where={"app": "mail"})["results"][1]["id"] == "a"
    assert "2 texts and 1 metadata" in post("/add", texts=asked, metadata=[{}])["detail"]
    assert "item 1: this index takes a text" in post("/search", texts=[{"a": "b"}])["detail"]


def test_an_index_of_columns_takes_objects(fast):
    index = Index.build([], fast, on=["name:name", "born:date"])
    client = TestClient(create_app(fast, index), "http://localhost")
    row = {"name": "Ines Varga", "born": "1984-03-17", "desk": 4}
    client.post("/add", json={"texts": [row, {"name": "Bo Li"}]}).raise_for_status()
    asked = [{"name": "INES VARGA", "born": "17 March 1984"}]
    [hit] = client.post("/lookup", json={"texts": asked}).json()["results"]
    assert hit["metadata"] == row
    assert client.post("/lookup", json={"texts": ["Ines"]}).status_code == 422
