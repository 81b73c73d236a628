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

from allennlp_dgot.web import Access, address_of, listen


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
