import csv
import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from allennlp_dgot import web
from allennlp_dgot.web import Access, address_of, listen
from tests.web.browsing import saved, settled

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=30_000)


@pytest.fixture
def questions(tmp_path):
    """Sixty model-written support questions."""
    return Path(shutil.copy(Path(__file__).with_name("questions.txt"), tmp_path))


@pytest.fixture
def rows_of():
    def read(path):
        with open(path, newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture
def serving():
    """Runs an app on a free loopback port of this process, and gives its address."""
    with ExitStack() as stack:

        def serve(app):
            listener = stack.enter_context(listen(Access(), 0))
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
            thread = threading.Thread(target=server.run, args=[[listener]])
            address = address_of(listener)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return address

        yield serve


@pytest.fixture
def started():
    """Starts the real command on a free port. Gives the process and the address that it prints."""
    with ExitStack() as stack:

        def start(*arguments, **variables):
            command = [sys.executable, "-m", "allennlp_dgot", *map(str, arguments), "--port", "0"]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = subprocess.Popen(command, env=os.environ | variables, **pipes)
            stack.enter_context(process)
            stack.callback(process.kill)
            line = process.stdout.readline()
            assert line, process.stderr.read()
            return process, line.split()[-1]

        yield start


@pytest.fixture(scope="module")
def browser():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    if not found:
        (pytest.fail if os.environ.get("DGOT_NEEDS_BROWSER") else pytest.skip)(
            "no chromium on PATH"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=OFFLINE)


@pytest.fixture
def page(browser):
    """A test fails if its page raises an error, breaks its own policy or asks another host."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
        yield page
    assert not faults


@pytest.fixture
def review(page, serving, dgot, monkeypatch):
    """Runs `dgot review` in this process, and opens its page. Gives the review, if one is open."""
    apps, create = [], web.create_review_app

    def created(review, *others):
        apps.append((review, create(review, *others)))

    monkeypatch.setattr(web, "create_review_app", created, raising=False)
    monkeypatch.setattr(web, "run_app", lambda *_: None, raising=False)

    def show(file, view="", flags="--labels labels.csv"):
        status, _, errors = dgot("review", file, "--port", 0, "--no-browser", *flags.split())
        assert status == 0, errors
        review, app = apps.pop()
        page.goto(f"{serving(app)}#{view}")
        if review is not None and review.queue is not None:
            settled(page)
        return review

    return show


@pytest.fixture
def downloaded(page, rows_of):
    def download(name="All rows, corrected"):
        return rows_of(saved(page, name))

    return download
