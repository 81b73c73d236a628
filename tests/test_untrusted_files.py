"""A model file runs no code and reaches no other file. Each payload here only writes a marker."""

import io
import json
import shutil
import tarfile
from collections import UserDict
from pathlib import Path

import pytest
import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model, load_archive
from sentence_transformers import SentenceTransformer, models

import allennlp_dgot
import allennlp_dgot.plugin
from allennlp_dgot._configs import config_directory
from allennlp_dgot.archives._config import check_config
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference import export
from allennlp_dgot.training.encoder_tuner import EncoderTuner

STORED = Path(__file__).parent / "stored"
PAIR = "A big car stopped.", "The large automobile halted"
SCORE = 0.716009
WRITES_MARKER = "open('marker', 'w').close()\n"
EMBEDDER = "model.backbone.text_field_embedder.token_embedders.tokens"


@pytest.fixture(autouse=True)
def no_marker(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DGOT_TRUST", raising=False)
    yield
    assert not (tmp_path / "marker").exists()


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(STORED / "archive_format1.tar.gz", tmp_path / "run")
    return tmp_path / "run"


def packed(folder, *members, name="model.tar.gz"):
    with tarfile.open(name, "w:gz", compresslevel=1) as archive:
        archive.add(folder, arcname=".")
        for member in members:
            archive.addfile(member, io.BytesIO())
    return name


def member(name, kind=tarfile.REGTYPE, target=""):
    info = tarfile.TarInfo(name)
    info.type, info.linkname = kind, target
    return info


def edit(file, changes):
    settings = json.loads(file.read_text())
    for key, value in changes.items():
        *parents, last = key.split(".")
        place = settings
        for parent in parents:
            place = place[int(parent)] if isinstance(place, list) else place.setdefault(parent, {})
        place[last] = value
    file.write_text(json.dumps(settings))


def assert_refused(model, cause):
    with pytest.raises(InputError, match=cause) as refused:
        allennlp_dgot.load(model)
    assert str(refused.value).endswith(f"set DGOT_TRUST={Path(model).absolute()}")


@pytest.mark.parametrize(
    "extra",
    [
        lambda here: member(f"{here}/marker"),
        lambda here: member(f"{'../' * 20}{here}/marker"),
        lambda here: member("link", tarfile.SYMTYPE, str(here)),
        lambda here: member("pipe", tarfile.FIFOTYPE),
    ],
)
def test_only_plain_files_are_unpacked(folder, tmp_path, extra):
    assert_refused(packed(folder, extra(tmp_path)), "not a plain file")


def test_a_hard_link_is_read_from_the_archive_alone(folder, tmp_path):
    edit(folder / "config.json", {f"{EMBEDDER}.stored_as": "twin.npz"})
    inner = packed(folder, member("twin.npz", tarfile.LNKTYPE, "./word_vectors.npz"))
    assert allennlp_dgot.load(inner).score([PAIR]) == pytest.approx([SCORE], abs=1e-5)
    outer = packed(folder, member("twin.npz", tarfile.LNKTYPE, f"{folder}/word_vectors.npz"))
    with pytest.raises(InputError, match="not a whole model archive"):
        allennlp_dgot.load(outer)


def test_a_refused_archive_leaves_no_temporary_folder(folder, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    (folder / "config.json").write_text("{model: std.extVar('HOME')}")
    assert_refused(packed(folder), "not plain JSON")
    assert list((tmp_path / "temporary").iterdir()) == []


TRANSFORMER = {"type": "pretrained_transformer", "model_name": "FacebookAI/roberta-base"}
REACHING = {
    "model.type": "marks.Model",
    "model.head.link": "marks.Link",
    "vocabulary.type": "marks.Vocabulary",
    "data_loader.batch_sampler": {"type": "os.mkdir", "path": "marker"},
    "evaluation.batch_serializer": {"type": "os.mkdir", "path": "marker"},
    "evaluation.postprocessor_fn_name": "zero_grad",
    "dataset_reader.token_indexers.namespace": "marks.Indexer",
    "model.backbone.attend_feedforward.activations": {"marks.Relu": 1, "type": "relu"},
    "model.regularizer.regexes": [[".*", {"type": "os.mkdir", "path": "marker"}]],
    "model": {"type": "from_archive", "archive_file": "other.tar.gz"},
    "model.backbone": {"_pretrained": {"archive_file": "other.tar.gz", "module_path": "backbone"}},
    "model.precision": {"_pretrained": {"archive_file": "other.tar.gz", "module_path": "head"}},
    f"{EMBEDDER}.stored_as": "../marker",
    f"{EMBEDDER}.serialization_dir": "..",
    EMBEDDER: {**TRANSFORMER, "transformer_kwargs": {"trust_remote_code": True}},
    "dataset_reader.tokenizer": {**TRANSFORMER, "tokenizer_kwargs": {"cache_dir": "marker"}},
    "dataset_reader.token_indexers.tokens": {**TRANSFORMER, "model_name": "run"},
    "model.backbone.text_field_embedder.token_embedders.more": {
        "type": "elmo_token_embedder",
        "options_file": "options.json",
    },
    "validation_dataset_reader": {
        "type": "mrpc",
        "tokenizer": {"type": "spacy", "language": "marks"},
    },
    "validation_data_loader.data_path": "other.csv",
    "dataset_reader.cache_directory": "marker",
}


@pytest.mark.parametrize("key", REACHING)
def test_a_config_reaches_nothing_outside(folder, tmp_path, monkeypatch, key):
    (tmp_path / "marks.py").write_text(WRITES_MARKER)
    monkeypatch.syspath_prepend(tmp_path)
    edit(folder / "config.json", {key: REACHING[key]})
    assert_refused(folder, f"in its config, '{key.removesuffix('.type')}")


def test_a_reader_installs_no_spacy_pipeline(folder, monkeypatch):
    def missing(*_, **__):
        raise OSError

    monkeypatch.setattr("spacy.load", missing)
    monkeypatch.setattr("allennlp.common.util.LOADED_SPACY_MODELS", {})
    monkeypatch.setattr("allennlp.common.util.spacy_download", lambda _: Path("marker").touch())
    edit(folder / "config.json", {"dataset_reader.tokenizer": "spacy"})
    assert_refused(folder, "spacy download en_core_web_sm")


class WritesMarker:
    def __reduce__(self):
        return open, ("marker", "w")


def test_weights_hold_only_tensors_whatever_the_environment_says(folder, monkeypatch):
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    torch.save({"weight": WritesMarker()}, folder / "weights.th")
    assert_refused(packed(folder), "more than tensors")


def test_trusted_weights_may_be_any_pickle(folder, monkeypatch):
    torch.save(UserDict(torch.load(folder / "weights.th")), folder / "weights.th")
    assert_refused(packed(folder), "more than tensors")
    monkeypatch.setenv("DGOT_TRUST", "model.tar.gz")
    assert allennlp_dgot.load("model.tar.gz").score([PAIR]) == pytest.approx([SCORE], abs=1e-5)


def test_an_old_torch_needs_trust(folder, monkeypatch):
    monkeypatch.setattr(torch, "__version__", "1.12.1+cu102")
    assert_refused(folder, "torch 1.12.1")


def test_a_folder_has_no_link_that_leads_out(folder, tmp_path):
    (folder / "vocabulary/.lock").unlink(missing_ok=True)
    (folder / "vocabulary/.lock").symlink_to(tmp_path / "marker")
    assert_refused(folder, "leads out of the folder")


@pytest.mark.parametrize("command", ["evaluate", "predict"])
def test_allennlp_is_guarded_and_takes_the_same_trust(folder, allennlp, monkeypatch, command):
    config = folder / "config.json"
    config.write_text(config.read_text() + " + {note: std.extVar('PATH')}")
    Path("pairs.csv").write_text("text1,text2,label\na car,an automobile,1\n")
    arguments = command, packed(folder), "pairs.csv", "--output-file", "out.json"
    for others in ("", ":", "1", "model.tar", "run"):
        monkeypatch.setenv("DGOT_TRUST", others)
        with pytest.raises(InputError, match="not plain JSON; .* DGOT_TRUST=.*model.tar.gz$"):
            allennlp(*arguments)
    for listed in ("other:model.tar.gz", "."):
        monkeypatch.setenv("DGOT_TRUST", listed)
        assert allennlp_dgot.load("model.tar.gz").score([PAIR]) == pytest.approx([SCORE], abs=1e-5)
    allennlp(*arguments)
    assert {"accuracy", "score"} & json.loads(Path("out.json").read_text()).keys()


def test_a_nested_archive_is_refused_and_trusted_with_the_outer_one(folder, tmp_path, monkeypatch):
    shutil.unpack_archive(STORED / "benchmarks_format1.tar.gz", tmp_path)
    monkeypatch.setenv("DGOT_ENCODERS", str(tmp_path / "encoders"))
    shutil.unpack_archive(STORED / "gapx_format1.tar.gz", outer := tmp_path / "gapx")
    edit(outer / "config.json", {"model.discriminator_archive": packed(folder, name="inner.tgz")})
    assert_refused(packed(outer), "discriminator_archive")
    (folder / "config.json").write_text("// Jsonnet\n" + (folder / "config.json").read_text())
    packed(folder, name=outer / "discriminator.tar.gz")
    assert_refused(packed(outer), "not plain JSON")
    monkeypatch.setenv("DGOT_TRUST", "model.tar.gz")
    stand_in = load_archive("model.tar.gz").model._stand_in
    assert stand_in.score([PAIR]) == pytest.approx([SCORE], abs=1e-5)


def test_a_users_part_takes_any_text_but_not_for_the_library(folder):
    @Model.register("greeting", exist_ok=True)
    class Greeting(Model):
        def __init__(self, vocab: Vocabulary, words: dict[str, list[str]], **kwargs):
            super().__init__(vocab, **kwargs)

    model = {"type": "greeting", "words": {"en": ["good/morning", "a.m."]}}
    check_config({"model": model}, folder)
    with pytest.raises(InputError, match="serialization_dir"):
        check_config({"model": {**model, "serialization_dir": "/"}}, folder)


def test_every_shipped_config_passes(folder, monkeypatch):
    # That would download the settings of each encoder that the package has no pin for.
    monkeypatch.setattr("allennlp_dgot.archives._config.check_pretrained", lambda name: None)
    (folder / "discriminator.tar.gz").touch()
    # The other folds differ only in their paths.
    for file in config_directory().rglob("*[!NQT].jsonnet"):
        check_config(Params.from_file(file).as_dict(quiet=True), folder)


def test_an_ordinary_archive_of_allennlps_own_parts(allennlp):
    Path("texts.jsonl").write_text('{"text": "a b", "label": "x"}\n{"text": "c", "label": "y"}\n')
    Path("vectors.txt").write_text("a 1 0\nb 0 1\n")
    words = {"embedding_dim": 2, "pretrained_file": "vectors.txt", "vocab_namespace": "a_b"}
    config = {
        "dataset_reader": {
            "type": "text_classification_json",
            "tokenizer": "whitespace",
            "token_indexers": {"tokens": {"namespace": "a_b", "end_tokens": ["</s>"]}},
        },
        "train_data_path": "texts.jsonl",
        "model": {
            "type": "basic_classifier",
            "text_field_embedder": {"token_embedders": {"tokens": words}},
            "seq2vec_encoder": {"type": "lstm", "input_size": 2, "hidden_size": 2},
            "feedforward": {
                "input_dim": 2,
                "num_layers": 1,
                "hidden_dims": [2],
                "activations": ["relu"],
            },
            "initializer": {"regexes": [[".*bias", {"type": "zero"}]]},
            "regularizer": {"regexes": [[".*weight", {"type": "l2", "alpha": 0.1}]]},
        },
        "data_loader": {
            "batch_sampler": {"type": "bucket", "batch_size": 2, "sorting_keys": ["tokens"]}
        },
        "trainer": {"optimizer": "adam", "num_epochs": 1, "cuda_device": -1},
    }
    Path("config.json").write_text(json.dumps(config))
    allennlp("train", "config.json", "-s", "run")
    Path("vectors.txt").unlink()
    saved, loaded = torch.load("run/best.th"), load_archive("run/model.tar.gz").model.state_dict()
    torch.testing.assert_close(dict(loaded), dict(saved))
    assert "accuracy" in allennlp("evaluate", "run/model.tar.gz", "texts.jsonl")


def test_a_model_folder_has_no_link_that_leads_out(tmp_path, monkeypatch):
    export("tiny", "model")
    Path("model/encoder").rename("elsewhere")
    Path("model/encoder").symlink_to(tmp_path / "elsewhere")
    assert_refused("model", "leads out of the folder")
    monkeypatch.setenv("DGOT_TRUST", "model")
    assert allennlp_dgot.load("model").score([PAIR]) == allennlp_dgot.load("tiny").score([PAIR])


def test_tuning_opens_no_folder_that_a_model_folder_names(tiny_folder):
    export("tiny", "model")
    outside = str(tiny_folder / "bert-base-uncased")
    edit(Path("model/model.json"), {"parts.encoder.source": outside})
    with pytest.raises(InputError, match=f"outside the model; .* DGOT_TRUST={outside}$"):
        EncoderTuner(allennlp_dgot.load("model").backend)


@pytest.mark.parametrize(
    ("file", "changes"),
    [
        ("modules.json", {"1.type": "marks.Pooling"}),
        ("modules.json", {"1.path": "../elsewhere"}),
        ("sentence_bert_config.json", {"tokenizer_name_or_path": "elsewhere"}),
        ("2_Dense/config.json", {"activation_function": "torch.seed"}),
        ("tokenizer_config.json", {"vocab_file": "../private.txt"}),
        ("tokenizer_config.json", {"vocab_file": "private.txt"}),
    ],
)
def test_a_folder_of_sentence_transformers(tiny_folder, tmp_path, file, changes):
    encoder = models.Transformer(str(tiny_folder / "bert-base-uncased"))
    SentenceTransformer(modules=[encoder, models.Pooling(16), models.Dense(16, 4)]).save("model")
    Path("model/marks.py").write_text(WRITES_MARKER)
    Path("private.txt").write_text("secret")
    assert allennlp_dgot.load("model").score([(PAIR[0], PAIR[0])]) == pytest.approx([1])
    edit(tmp_path / "model" / file, changes)
    assert_refused("model", "could reach outside the model")


def test_a_pretrained_models_own_code_is_not_offered(tiny_folder, monkeypatch):
    from allennlp.common import cached_transformers

    shutil.copytree(tiny_folder / "bert-base-uncased", "model")
    Path("model/marks.py").write_text(WRITES_MARKER)
    own_code = {
        "model_type": "marks",
        "auto_map": {"AutoConfig": "marks.A", "AutoModel": "marks.B"},
    }
    edit(Path("model/config.json"), own_code)
    monkeypatch.setattr("builtins.input", lambda _: "yes")
    with pytest.raises(ValueError, match="trust_remote_code"):
        cached_transformers.get("model", make_copy=False)
