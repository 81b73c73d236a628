"""`make ready`: fit the ready models on all four domains, and write them into the package."""

import sys
from pathlib import Path

from allennlp_dgot.corpora import DOMAIN_LETTERS
from allennlp_dgot.experiments._data import PreparedData, fingerprint
from allennlp_dgot.experiments._model_configs import load_config
from allennlp_dgot.inference._ready import READY_DIRECTORY, READY_MODELS, write_ready
from allennlp_dgot.inference._strangeness import PROFILE, Profile


def fit_ready(data: PreparedData, work: Path, out: Path = READY_DIRECTORY) -> None:
    from allennlp_dgot._cache import cached_outputs
    from allennlp_dgot.experiments._training import TrainedModel

    domains = list(DOMAIN_LETTERS.values())

    def texts(split: str) -> list[str]:
        pairs = (pair for domain in domains for pair in data.pairs(domain, split))
        return sorted({text for pair in pairs for text in (pair.text1, pair.text2)})

    Profile.fit(texts("train"), texts("validation")).save(out / PROFILE.name)
    for name in READY_MODELS:
        config = load_config(name, "none", domains)
        folder = work / "training" / fingerprint([config, data.checksums])[:16]
        with cached_outputs(work / "outputs.sqlite"):
            trained = TrainedModel(config, data.directory, folder, -1, ())
        write_ready(out / f"{name}.json", config, trained.scorer.model, data.manifest_sha256)


if __name__ == "__main__":
    fit_ready(PreparedData.open(sys.argv[1]), Path(sys.argv[2]))
