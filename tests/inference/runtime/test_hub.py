"""Fetching a pretrained model, from a server on the loopback address that stands in for the hub."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from allennlp_dgot._configs import config_directory
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference.runtime import (
    pinned_revision,
    pretrained_config,
    pretrained_graph,
    pretrained_tokenizer,
)
from allennlp_dgot.modules._pretrained import load_pretrained

NAME = "someone/roberta-base"


@pytest.fixture
def requests(tiny_folder, monkeypatch, tmp_path):
    """The paths that the server was asked for."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            file = tiny_folder / "roberta-base" / self.path.rpartition("/")[2]
            content = file.read_bytes() if file.exists() else b""
            refusal = {"gated": "GatedRepo", "absent": "RepoNotFound"}.get(self.path.split("/")[1])
            content = b"" if refusal else content
            self.send_response(200 if content else 403 if refusal == "GatedRepo" else 404)
            if not content:
                self.send_header("X-Error-Code", refusal or "EntryNotFound")
            self.send_header("X-Repo-Commit", self.path.split("/")[4].replace("main", "0" * 40))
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
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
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


def test_a_shipped_name_is_fetched_at_its_pin_and_converted_once(requests, monkeypatch):
    name = "FacebookAI/roberta-base"
    graph = pretrained_graph(name, classifier=False, int8=True)
    assert {path.split("/")[4] for path in requests} == {pinned_revision(name)}
    requests.clear()
    monkeypatch.setattr("allennlp_dgot.inference.runtime._network.convert", None)
    assert pretrained_graph(name, classifier=False, int8=True) == graph and not requests


def test_every_name_in_a_shipped_config_is_pinned():
    texts = "".join(path.read_text() for path in config_directory().rglob("*sonnet"))
    names = set(re.findall(r"'((?!data/|runs/|lib/|allennlp_dgot/)[\w-]+/[\w.-]+)'", texts))
    assert len(names) > 8 and [name for name in names if not pinned_revision(name)] == []


def test_cut_off_weights_are_fetched_again(requests, tmp_path):
    graph = pretrained_graph(NAME, classifier=False, int8=True)
    [weights] = tmp_path.glob("hub/*/snapshots/*/model.safetensors")
    weights.write_bytes(weights.read_bytes()[:1000])
    for converted in weights.parent.glob("*.onnx"):
        converted.unlink()
    assert pretrained_graph(NAME, classifier=False, int8=True) == graph


@pytest.mark.parametrize(
    ("name", "cause"), [("gated/model", "accept its terms"), ("absent/model", "no public model")]
)
def test_a_refusal_gives_its_own_cause(requests, name, cause):
    with pytest.raises(InputError, match=cause):
        pretrained_config(name)


@pytest.mark.parametrize("file", ["tokenizer.json", "config.json", "*.onnx"])
@pytest.mark.parametrize("kept", [0, 100])
def test_other_cut_files_are_fetched_or_made_again(requests, tmp_path, file, kept):
    def loaded():
        return pretrained_tokenizer(NAME), pretrained_graph(NAME, classifier=False, int8=True)

    whole = loaded()
    [cached] = tmp_path.glob(f"hub/*/snapshots/*/{file}")
    cached.write_bytes(cached.read_bytes()[:kept])
    assert loaded() == whole
