"""Making the splits, the vector table and their manifest."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, Optional, Union

from allennlp_dgot._files import PathLike, sha256, write_json
from allennlp_dgot.corpora import _catalogue
from allennlp_dgot.corpora._draw import Sizes, Splits, content_id, draw, draw_disjoint, sentences
from allennlp_dgot.corpora._gapx import GAPX_FOLDER, staged_gapx
from allennlp_dgot.corpora._output import (
    DOMAIN_NAME,
    FORMAT_VERSION,
    MANIFEST,
    VECTORS,
    refuse_sample_over_corpora,
    split_file,
    staging,
)
from allennlp_dgot.corpora._own import input_files, own_splits
from allennlp_dgot.corpora._own_configs import CONFIGS_FOLDER, write_own_configs
from allennlp_dgot.corpora._sample import sample_directory
from allennlp_dgot.corpora._sources import (
    Gathered,
    from_folder,
    from_publisher,
    from_table,
    is_in_folder,
)
from allennlp_dgot.corpora._vector_choice import prepare_vectors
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
    own: Optional[Mapping[str, PathLike]] = None,
    encoder: Optional[str] = None,
) -> dict[str, Any]:
    """Draw each domain's splits, and write them with the word vectors and a manifest.

    Args:
        out: The folder. GAPX's splits go to its subfolder `gapx`.
        source: A folder that holds the four corpora. Without one they are downloaded, unless `own`
            is given.
        vectors: A GloVe or word2vec text file, a spaCy pipeline, an earlier `vectors.npz`, `glove`
            to download GloVe 840B, False for none, or True for the default. That is GloVe, toy
            vectors with `sample`, and none for `own` corpora alone.
        seed: The draw. 0 gives the standard splits.
        sample: Scale the splits to the corpora's size, and make the packaged sample the default
            source.
        disjoint: Put no sentence in two splits.
        add: More domains, as a mapping from names to tables of labelled pairs. Their splits are
            balanced, as the paper's are.
        columns: The columns of the tables of `add` and `own`.
        encoding: Their encoding.
        own: Domains that are kept whole, as a mapping from names to tables, or to folders with
            train, validation and test files. A train file's copies of the other two files' pairs
            are left out. The configs go to the subfolder `configs`.
        encoder: The pretrained encoder of those configs. The default is all-MiniLM-L6-v2.

    Returns:
        The manifest.

    Raises:
        InputError: A corpus is missing or cannot be read, `out` cannot be written, or it holds
            splits or vectors that this call would not make. If only GloVe's download fails, the
            splits are written first.

    Examples:
        >>> sorted(prepare("data", sample=True)["corpora"])
        ['mrpc', 'parade', 'pit2015', 'qqp']
    """
    added = {name: Path(path) for name, path in (add or {}).items()}
    owned = {name: Path(path) for name, path in (own or {}).items()}
    _check_names([*added, *owned])
    check_encoding(encoding)
    if (columns or encoding) and not (added or owned):
        raise InputError("--column and --encoding apply to your own tables; give --add or --own")
    if encoder is not None and not (encoder and owned):
        raise InputError("--encoder needs a model's name, and applies to the configs of --own")
    folder = Path(source) if source is not None else sample_directory() if sample else None
    if sample:
        refuse_sample_over_corpora(Path(out))
    published = _published_corpora(folder, bool(added), bool(owned))
    if vectors is True and owned and not published:
        vectors = False
    domains = [*(corpus.name for corpus in published), *added, *owned]
    files = [split_file(domain, split) for domain in domains for split in SPLITS]
    if vectors is not False:
        files.append(VECTORS)
    inputs = [*added.values(), *(file for path in owned.values() for file in input_files(path))]

    with staging(Path(out), files, inputs) as staged:
        entries, corpora = {}, {}
        # The user's own tables come first: a mistake there should not wait for a download.
        for name, path in owned.items():
            gathered, splits = own_splits(name, path, columns, encoding, seed, disjoint)
            repeated = len(gathered.pairs) - sum(map(len, splits.values()))
            left_out = {"repeated": repeated, "contradictory": 0}
            entries[name] = _written(name, gathered, splits, staged, left_out)
        for name, path in added.items():
            gathered = from_table(name, path, columns, encoding)
            entries[name] = _prepare_domain(name, gathered, None, seed, disjoint, staged)
        for corpus in published:
            logger.info("Drawing the splits of %s", corpus.name)
            gathered = from_folder(corpus, folder, not sample) if folder else from_publisher(corpus)
            corpora[corpus.name] = gathered
            sizes = None if sample else corpus.sizes
            entries[corpus.name] = _prepare_domain(
                corpus.name, gathered, sizes, seed, disjoint, staged
            )
        table, failure = prepare_vectors(vectors, sample, staged / VECTORS, Path(out, VECTORS))
        manifest = {
            "format_version": FORMAT_VERSION,
            "seed": seed,
            "sample": sample,
            "disjoint": disjoint,
            "corpora": {domain: entries[domain] for domain in domains},
            "vectors": table,
        }
        write_json(staged / MANIFEST, manifest)
        # Either subfolder may refuse the run, and then neither must have changed.
        has_gapx = {"qqp", "pit2015"} <= corpora.keys()
        with staged_gapx(Path(out), corpora, folder, seed) if has_gapx else nullcontext():
            write_own_configs(Path(out), domains if owned else [], encoder, table is not None)
    if failure is not None:
        raise failure
    return manifest


def _check_names(names: Iterable[str]) -> None:
    taken = {name.lower() for name in (*DOMAIN_LETTERS, *DOMAIN_LETTERS.values())}
    for name in names:
        if not DOMAIN_NAME.fullmatch(name):
            raise InputError(f"{abridged(name)} cannot name a domain; use letters, digits, - and _")
        if name.lower() in (GAPX_FOLDER, CONFIGS_FOLDER):
            raise InputError(f"{name} names another folder of the output; choose another name")
        if name.lower() in taken:
            raise InputError(f"{name} already names a domain; choose another name")
        taken.add(name.lower())


def _published_corpora(folder: Optional[Path], adds: bool, owns: bool) -> list[_catalogue.Corpus]:
    """All four, unless the user has domains of their own and does not give these."""
    if folder is None:
        return [] if owns else list(_catalogue.CATALOGUE)
    if not folder.is_dir():
        raise InputError("there is no such folder; give --from the folder of the corpora", folder)
    if not (adds or owns):
        return list(_catalogue.CATALOGUE)
    present = [corpus for corpus in _catalogue.CATALOGUE if is_in_folder(corpus, folder)]
    if absent := [corpus.name for corpus in _catalogue.CATALOGUE if corpus not in present]:
        logger.warning("%s has no files of %s; going on without.", folder, ", ".join(absent))
    return present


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
    short_by = {split: sum(sizes[split]) - len(splits[split]) for split in SPLITS}
    for split, missing in short_by.items():
        if len({pair.label for pair in splits[split]}) < 2:
            raise InputError(
                f"the pairs of {name} share too many sentences for a {split} split of their own; "
                "leave out --disjoint",
                gathered.origin,
            )
        if missing:
            logger.warning("%s: the disjoint %s split is %d pairs short", name, split, missing)
    return _written(name, gathered, splits, staged, left_out, short_by)


def _written(
    name: str,
    gathered: Gathered,
    splits: Splits,
    staged: Path,
    left_out: dict[str, int],
    short_by: Optional[dict[str, int]] = None,
) -> dict[str, Any]:
    """Write a domain's splits, and return its entry in the manifest."""
    entries = {}
    for split in SPLITS:
        write_pairs(path := staged / split_file(name, split), splits[split])
        entries[split] = {
            "pairs": len(splits[split]),
            "paraphrases": sum(pair.label == 1 for pair in splits[split]),
            "short_by": short_by[split] if short_by else 0,
            "sha256": sha256(path),
        }
    return {
        "sources": gathered.checksums,
        "usable_pairs": len(gathered.pairs) - sum(left_out.values()),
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
