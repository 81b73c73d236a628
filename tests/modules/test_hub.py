"""Fetching a pretrained model, from a server on the loopback address that stands in for the hub."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from allennlp_dgot.errors import InputError
from allennlp_dgot.modules._pretrained import load_pretrained

NAME = "someone/roberta-base"


@pytest.fixture
def requests(tiny_folder, monkeypatch):
    """The paths that the server was asked for."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            file = tiny_folder / "roberta-base" / self.path.rpartition("/")[2]
            content = file.read_bytes() if file.exists() else b""
            self.send_response(200 if content else 404)
            if not content:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

        do_HEAD = do_GET

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr("huggingface_hub.file_download.HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("DGOT_ENCODERS", raising=False)
    assert huggingface_hub.hf_hub_url(NAME, "config.json").startswith(address)
    yield asked
    server.shutdown()
    server.server_close()


def test_a_first_use_fetches_the_weights_after_the_config_and_a_second_nothing(requests, tmp_path):
    config = load_pretrained("AutoConfig", NAME, cache_dir=tmp_path)
    model = load_pretrained("AutoModel", NAME, cache_dir=tmp_path)
    assert model.config.hidden_size == config.hidden_size
    assert any(path.endswith("model.safetensors") for path in requests)
    requests.clear()
    load_pretrained("AutoModel", NAME, cache_dir=tmp_path)
    assert not requests


def test_weights_that_are_missing_offline_give_the_remedy(requests, tmp_path, monkeypatch):
    load_pretrained("AutoConfig", NAME, cache_dir=tmp_path)
    monkeypatch.setattr("transformers.utils.hub._is_offline_mode", True)
    with pytest.raises(InputError, match="connect to huggingface.co once"):
        load_pretrained("AutoModel", NAME, cache_dir=tmp_path)
