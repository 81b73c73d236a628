"""Making the splits, the vector table and their manifest."""

import logging
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike, sha256, write_json
from allennlp_dgot.corpora import _catalogue
from allennlp_dgot.corpora._download import fetch, rejected
from allennlp_dgot.corpora._draw import Sizes, Splits, content_id, draw, draw_disjoint, sentences
from allennlp_dgot.corpora._gapx import prepare_gapx
from allennlp_dgot.corpora._output import (
    DOMAIN_NAME,
    FORMAT_VERSION,
    MANIFEST,
    VECTORS,
    split_file,
    staging,
)
from allennlp_dgot.corpora._sample import sample_directory, write_toy_vectors
from allennlp_dgot.corpora._sources import Gathered, from_folder, from_publisher, from_table
from allennlp_dgot.errors import InputError
from allennlp_dgot.inputs import DOMAIN_LETTERS, SPLITS, Choices, Pair, abridged, write_pairs
from allennlp_dgot.tables import check_encoding

logger = logging.getLogger(__name__)

# Fewer pairs of a class would leave none for the validation split.
_MIN_PAIRS_PER_CLASS = 8


def prepare(
    out: PathLike = "data",
    *,
    source: Optional[PathLike] = None,
    vectors: Union[PathLike, bool] = True,
    seed: int = 0,
    sample: bool = False,
    disjoint: bool = False,
    add: Optional[Mapping[str, PathLike]] = None,
    columns: Optional[Choices] = None,
    encoding: Optional[str] = None,
) -> dict[str, Any]:
    """Draw each domain's splits, and write them with the word vectors and a manifest.

    Args:
        out: The folder. GAPX's splits go to its subfolder `gapx`.
        source: A folder that holds the four corpora. Without one they are downloaded.
        vectors: A GloVe or word2vec text file, a spaCy pipeline, an earlier `vectors.npz`, False
            for none, or True for the default: GloVe 840B, or toy vectors with `sample`.
        seed: The draw. 0 gives the standard splits.
        sample: Scale the splits to the corpora's size, and make the packaged sample the default
            source.
        disjoint: Put no sentence in two splits.
        add: More domains, as a mapping from names to tables of labelled pairs.
        columns: The columns of the added tables.
        encoding: The encoding of the added tables.

    Returns:
        The manifest.

    Raises:
        InputError: A corpus is missing or cannot be read, or `out` cannot be written.

    Examples:
        >>> sorted(prepare("data", sample=True)["corpora"])
        ['mrpc', 'parade', 'pit2015', 'qqp']
    """
    tables = {name: Path(path) for name, path in (add or {}).items()}
    _check_names(tables)
    check_encoding(encoding)
    if (columns or encoding) and not tables:
        raise InputError("--column and --encoding apply to an added table; give --add NAME=FILE")
    folder = Path(source) if source is not None else sample_directory() if sample else None
    if folder is not None and not folder.is_dir():
        raise InputError("there is no such folder; give --from the folder of the corpora", folder)
    domains = [*(corpus.name for corpus in _catalogue.CATALOGUE), *tables]
    files = [split_file(domain, split) for domain in domains for split in SPLITS]
    if vectors is not False:
        files.append(VECTORS)

    with staging(Path(out), files, tables.values()) as staged:
        entries, corpora = {}, {}
        # The user's own tables come first: a mistake there should not wait for a download.
        for name, path in tables.items():
            gathered = from_table(name, path, columns, encoding)
            entries[name] = _prepare_domain(name, gathered, None, seed, disjoint, staged)
        for corpus in _catalogue.CATALOGUE:
            logger.info("Drawing the splits of %s", corpus.name)
            gathered = from_folder(corpus, folder, not sample) if folder else from_publisher(corpus)
            corpora[corpus.name] = gathered
            sizes = None if sample else corpus.sizes
            entries[corpus.name] = _prepare_domain(
                corpus.name, gathered, sizes, seed, disjoint, staged
            )
        manifest = {
            "format_version": FORMAT_VERSION,
            "seed": seed,
            "sample": sample,
            "disjoint": disjoint,
            "corpora": {domain: entries[domain] for domain in domains},
            "vectors": _prepare_vectors(vectors, sample, staged / VECTORS),
        }
        write_json(staged / MANIFEST, manifest)
        prepare_gapx(Path(out), corpora, folder, seed)
    return manifest


def _check_names(tables: Mapping[str, Path]) -> None:
    taken = {name.lower() for name in (*DOMAIN_LETTERS, *DOMAIN_LETTERS.values())}
    for name in tables:
        if not DOMAIN_NAME.fullmatch(name):
            raise InputError(f"{abridged(name)} cannot name a domain; use letters, digits, - and _")
        if name.lower() in taken:
            raise InputError(f"{name} already names a domain; choose another name")
        taken.add(name.lower())


def _sizes_for(name: str, gathered: Gathered, pairs: list[Pair], fixed: Optional[Sizes]) -> Sizes:
    """`fixed`, or else the paper's balanced sizes, scaled down if the rarer class needs it."""
    have = Counter(pair.label for pair in pairs)
    need = [sum(size[label] for size in (fixed or {}).values()) for label in (0, 1)]
    need = [count or _MIN_PAIRS_PER_CLASS for count in need]
    if have[0] < need[0] or have[1] < need[1]:
        raise InputError(
            f"{name} has {have[1]:,} distinct paraphrases and {have[0]:,} other pairs, and needs "
            f"{need[1]:,} and {need[0]:,}; "
            + ("give the whole corpus, or scale the splits with --sample" if fixed else "add more"),
            gathered.origin,
        )
    if fixed:
        return fixed
    full = {split: size[0] for split, size in _catalogue.BALANCED_SIZES.items()}
    total = min(have[0], have[1], sum(full.values()))
    counts = {split: full[split] * total // sum(full.values()) for split in SPLITS[1:]}
    counts["train"] = total - sum(counts.values())
    if name not in DOMAIN_LETTERS.values() and 2 * total < len(pairs):
        logger.warning(
            "%s: keeping %s of %s distinct pairs. Every domain's splits are balanced and at most "
            "QQP's size, so that accuracies compare, and this one has %s paraphrases and %s other "
            "pairs. `dgot evaluate` and `dgot adapt` use all of a table.",
            name,
            *(f"{count:,}" for count in (2 * total, len(pairs), have[1], have[0])),
        )
    return {split: (counts[split], counts[split]) for split in SPLITS}


def _prepare_domain(
    name: str, gathered: Gathered, sizes: Optional[Sizes], seed: int, disjoint: bool, staged: Path
) -> dict[str, Any]:
    pairs, left_out = gathered.distinct
    sizes = _sizes_for(name, gathered, pairs, sizes)
    method = draw_disjoint if disjoint else draw
    if name in DOMAIN_LETTERS.values():
        splits = method(pairs, sizes, seed)
    else:
        # A user's ids may be line numbers, and the draw must not depend on the order of rows.
        original = {content_id(pair): pair for pair in pairs}
        drawn = method([replace(pair, id=key) for key, pair in original.items()], sizes, seed)
        splits = {split: [original[pair.id] for pair in drawn[split]] for split in SPLITS}
    entries = {}
    for split in SPLITS:
        path = staged / split_file(name, split)
        write_pairs(path, splits[split])
        labels = Counter(pair.label for pair in splits[split])
        if not (labels[0] and labels[1]):
            raise InputError(
                f"the pairs of {name} share too many sentences for a {split} split of their own; "
                "leave out --disjoint",
                gathered.origin,
            )
        short_by = sum(sizes[split]) - labels.total()
        if short_by:
            logger.warning("%s: the disjoint %s split is %d pairs short", name, split, short_by)
        entries[split] = {
            "pairs": labels.total(),
            "paraphrases": labels[1],
            "short_by": short_by,
            "sha256": sha256(path),
        }
    return {
        "sources": gathered.checksums,
        "usable_pairs": len(pairs),
        "skipped": {**{key: gathered.skipped[key] for key in ("debatable", "empty")}, **left_out},
        "splits": entries,
        **_sharing(splits),
    }


def _sharing(splits: Splits) -> dict[str, dict[str, int]]:
    seen = {split: {s for pair in splits[split] for s in sentences(pair)} for split in SPLITS}
    return {
        "shared_sentences": {
            f"{one}_{other}": len(seen[one] & seen[other]) for one, other in combinations(SPLITS, 2)
        },
        "pairs_with_a_train_sentence": {
            split: sum(not seen["train"].isdisjoint(sentences(pair)) for pair in splits[split])
            for split in SPLITS[1:]
        },
    }


def _prepare_vectors(
    source: Union[PathLike, bool], sample: bool, destination: Path
) -> Optional[dict[str, Any]]:
    if source is False:
        return None
    from allennlp_dgot.corpora.vectors import VectorTable, convert

    if source is True:
        return write_toy_vectors(destination) if sample else _prepare_glove(destination)
    logger.info("Converting the word vectors")
    if Path(source).suffix == ".npz" and Path(source).is_file():
        return VectorTable.load(source).save(destination)
    return convert(source, destination)


def _prepare_glove(destination: Path) -> dict[str, Any]:
    from allennlp_dgot.corpora.vectors import convert

    glove, remedy = _catalogue.GLOVE, "give --vectors FILE_OR_SPACY_PIPELINE, or --no-vectors"
    cached = fetch(glove, remedy)
    try:
        description = convert(cached, destination, name=glove.name.removesuffix(".txt.gz"))
    except InputError as error:
        raise rejected(glove, cached, error.cause, remedy) from error
    rows, dimensions = description["rows"], description["dimensions"]
    if (rows, dimensions) != _catalogue.GLOVE_SHAPE:
        raise rejected(glove, cached, f"it has {rows:,} rows of {dimensions} numbers", remedy)
    return description
