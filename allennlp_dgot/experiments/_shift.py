"""RCA*: how far unlabelled pairs lie from a labelled source (Zhou et al. 2022, section C.4)."""

import logging
import random
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from typing import Optional

from allennlp_dgot._configs import WITHOUT_GRADIENTS, Config, fingerprint, type_of
from allennlp_dgot._files import PathLike, sha256
from allennlp_dgot.errors import InputError
from allennlp_dgot.experiments._budget import BUDGETS
from allennlp_dgot.experiments._model_configs import load_config, with_seed
from allennlp_dgot.inference import Scorer
from allennlp_dgot.inputs import SPLITS, BadRows, Choices, Pair, read_pairs, scan_pairs, write_pairs
from allennlp_dgot.statistics import classification_metrics

logger = logging.getLogger(__name__)

_FEWEST_PAIRS = 8


@dataclass(frozen=True)
class Shift:
    """In points of AUROC on the source's test pairs."""

    rca_star: float
    """The mean of `repeats`; 0 means no shift."""
    deviation: float
    """Their standard deviation, which is the noise of one measurement."""
    standard_error: float
    repeats: list[float]
    source_auroc: float
    """Of the classifier trained on the source. Near 50 it is too weak to measure with."""
    size: int
    classifier: str
    said_paraphrase: dict[str, float] = field(default_factory=dict)
    """The share of the `source`'s and the `target`'s samples that it calls paraphrases."""


def measure_shift(
    source: PathLike,
    target: PathLike,
    *,
    classifier: str = "roberta",
    repeats: int = 3,
    size: int = 1000,
    budget: str = "paper",
    seed: int = 0,
    data: PathLike = "data",
    columns: Optional[Choices] = None,
    source_columns: Optional[Choices] = None,
    device: int = -1,
    work: Optional[PathLike] = None,
) -> Shift:
    """Measure how far a target lies from a source, by RCA* (Zhou et al. 2022).

    A classifier trained on the source labels some target pairs, and a second one learns from those
    labels alone. RCA is the AUROC that the second loses on the source. RCA* subtracts the RCA of as
    many source pairs that the first did not train on.

    Args:
        source: A labelled table, or a folder of prepared splits.
        target: A table of pairs. Its labels are not used.
        classifier: A model's name or config.
        repeats: How many samples and seeds.
        size: The pairs in each sample.
        budget: `cpu` or `paper`.
        seed: The first seed.
        data: The folder with the word vectors, for a classifier that needs them.
        columns: The columns of the target.
        source_columns: The columns of the source.
        device: The number of a GPU, or -1 for the CPU.
        work: A folder that keeps the classifiers, so that a stopped call resumes and another target
            reuses the source's.

    Returns:
        The mean RCA* and its spread over the repeats.

    Raises:
        InputError: A table has too few pairs, or the classifier is unknown.

    Examples:
        >>> from allennlp_dgot.corpora import prepare
        >>> _ = prepare("data", sample=True)
        >>> shift = measure_shift("data/qqp", "pairs.csv", classifier="decatt", repeats=2, size=15)
        >>> -100 <= shift.rca_star <= 100
        True
    """
    if repeats < 2 or size < _FEWEST_PAIRS:
        raise InputError(f"--repeats must be at least 2, and --size at least {_FEWEST_PAIRS}")
    if budget not in BUDGETS:
        raise InputError(f"the budgets are {' and '.join(BUDGETS)}")
    rows = BadRows(target).noted(scan_pairs(target, columns=columns))
    unlabelled = [row for row in rows if isinstance(row, Pair)]
    train, validation, test = _source_splits(source, source_columns, seed)
    asked, size = size, min(size, len(unlabelled), len(train) // 4)
    if size < _FEWEST_PAIRS:
        raise InputError(f"the target needs {_FEWEST_PAIRS} pairs, and the source six times that")
    if size < asked:
        logger.warning("The files allow samples of only %d pairs, which are noisier.", size)
    # Twice the sample, so that repeats draw different pairs.
    held_back, train = train[-2 * size :], train[: -2 * size]
    config = load_config(classifier, "", ["source"])
    if type_of(config["model"]) == "gapx" or type_of(config["trainer"]) in WITHOUT_GRADIENTS:
        raise InputError(
            "the classifier must be one model that learns from labels, such as roberta or decatt"
        )

    test = test[: BUDGETS[budget].test_pairs]
    place = Path(data).resolve(), device
    first_config = with_seed(BUDGETS[budget].limited(config), seed)
    first = _trained(*place, first_config, train, validation, work)
    source_auroc = _auroc(first, test)
    pools = {"source": held_back, "target": unlabelled}
    given: dict[str, list[int]] = {side: [] for side in pools}

    def learned_from(side: str, repeat: int) -> float:
        sample = random.Random(f"{seed} {repeat}").sample(pools[side], size)
        labels = [int(score >= first.threshold) for score in first.score(sample)]
        given[side] += labels
        if len(set(labels)) == 1:
            logger.warning("The classifier gives a whole sample one label: the shift is large.")
        relabelled = [replace(p, label=label) for p, label in zip(sample, labels, strict=True)]
        return _auroc(
            _trained(*place, with_seed(config, seed + repeat), relabelled, [], work), test
        )

    values = []
    for repeat in range(1, repeats + 1):
        values.append(learned_from("source", repeat) - learned_from("target", repeat))
        logger.info("Repeat %d of %d: %.1f", repeat, repeats, values[-1])
    noise, shares = stdev(values), {side: fmean(labels) for side, labels in given.items()}
    error = noise / repeats**0.5
    return Shift(fmean(values), noise, error, values, source_auroc, size, classifier, shares)


def _source_splits(source: PathLike, columns: Optional[Choices], seed: int) -> list[list[Pair]]:
    if Path(source).is_dir():
        splits = [list(read_pairs(Path(source, f"{split}.jsonl"))) for split in SPLITS]
    else:
        pairs = list(read_pairs(source, columns=columns))
        random.Random(seed).shuffle(pairs)
        tenth = min(len(pairs) // 10, 1000)
        splits = [pairs[3 * tenth :], pairs[:tenth], pairs[tenth : 3 * tenth]]
    if any(len({pair.label for pair in split}) < 2 for split in splits):
        raise InputError("the source needs more paraphrases and more other pairs", source)
    return splits


def _trained(
    data: Path,
    device: int,
    config: Config,
    train: Sequence[Pair],
    validation: Sequence[Pair],
    work: Optional[PathLike],
) -> Scorer:
    from allennlp_dgot.experiments._training import TrainedModel

    if not validation:
        config["trainer"] = {k: v for k, v in config["trainer"].items() if k != "patience"}
    splits, vectors = {"train": train, "validation": validation}, data / "vectors.npz"
    rows = [[(p.text1, p.text2, p.label, p.domain) for p in pairs] for pairs in splits.values()]
    key = fingerprint([config, rows, vectors.exists() and sha256(vectors)])[:16]
    with nullcontext(work) if work else TemporaryDirectory() as root:
        folder = Path(root, key).resolve()
        for split, pairs in splits.items():
            write_pairs(path := folder / f"{split}.jsonl", pairs)
            config[f"{split}_data_path"] = str(path) if pairs else None
        return TrainedModel(config, data, folder / "model", device, ()).scorer


def _auroc(scorer: Scorer, test: Sequence[Pair]) -> float:
    labels = [int(pair.label == 1) for pair in test]
    return 100 * classification_metrics(scorer.score(test), labels, 0.5)["auroc"]
