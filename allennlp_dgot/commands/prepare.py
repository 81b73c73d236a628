"""Make the splits of the paper's four corpora or of your own, and the word-vector table.

Writes OUT/DOMAIN/{train,validation,test}.jsonl, OUT/vectors.npz and OUT/manifest.json, and GAPX's
splits in OUT/gapx. Without --from or --sample, the corpora are downloaded from their publishers.
With --own they are not, and OUT/configs gets a training config for each model and held-out domain.
"""

import argparse
from pathlib import Path
from typing import Any

from allennlp_dgot.commands._arguments import assignments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="source",
        metavar="DIR",
        help="a folder with the corpora, in mrpc/, pit2015/, qqp/ and parade/",
    )
    parser.add_argument(
        "--own",
        action="extend",
        nargs="+",
        default=[],
        metavar="NAME=PATH",
        help="your own domains, each a table of labelled pairs or a folder with train, validation "
        "and test files; they are neither balanced nor cut to a size",
    )
    parser.add_argument(
        "--encoder",
        metavar="NAME",
        help="for the configs of --own: a model on huggingface.co, or its folder "
        "(default: all-MiniLM-L6-v2)",
    )
    parser.add_argument("--out", default="data", metavar="DIR", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: %(default)s")
    vectors = parser.add_mutually_exclusive_group()
    vectors.add_argument(
        "--vectors",
        default=True,
        metavar="FILE_OR_SPACY_PIPELINE",
        help="a GloVe or word2vec text file, a spaCy pipeline, an earlier vectors.npz, or glove to "
        "download GloVe 840B (default: glove, but none for --own alone)",
    )
    vectors.add_argument(
        "--no-vectors", action="store_true", help="make the splits only, without vectors.npz"
    )
    parser.add_argument(
        "--sample",
        action="store_true",
        help="use the small model-written sample (or a copy given with --from), with splits "
        "scaled to it and toy word vectors",
    )
    parser.add_argument(
        "--disjoint", action="store_true", help="let no sentence appear in two splits"
    )
    parser.add_argument(
        "--add",
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="one more domain with balanced splits, from a table of pairs; may be repeated",
    )
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="KEY=NAME",
        help="the column of your tables that holds text1, text2, label or id",
    )
    parser.add_argument(
        "--encoding", metavar="NAME", help="of your tables, if not Unicode or Windows-1252"
    )


def _print_summary(manifest: dict[str, Any], out: str) -> None:
    width = max(len("domain"), *map(len, manifest["corpora"]))
    print(f"{'domain':{width}}  train  validation   test  skipped")
    for name, corpus in manifest["corpora"].items():
        train, validation, test = (split["pairs"] for split in corpus["splits"].values())
        spare = corpus["usable_pairs"] - train - validation - test
        counts = {**corpus["skipped"], "beyond the splits' sizes and balance": spare}
        skipped = ", ".join(f"{count} {why}" for why, count in counts.items() if count)
        print(f"{name:{width}}  {train:5}  {validation:10}  {test:5}  {skipped or 'none'}")
    if manifest["vectors"]:
        print("vectors: {name}, {rows:,} rows of {dimensions}".format(**manifest["vectors"]))
    print(f"Written to {out}")


def run(arguments: argparse.Namespace) -> None:
    from allennlp_dgot.corpora import CONFIGS_FOLDER, own_models, prepare

    manifest = prepare(
        arguments.out,
        source=arguments.source,
        vectors=False if arguments.no_vectors else arguments.vectors,
        seed=arguments.seed,
        sample=arguments.sample,
        disjoint=arguments.disjoint,
        add=assignments(arguments.add, "--add NAME=FILE", need_value=True),
        columns=assignments(arguments.column, "--column KEY=NAME", need_value=False),
        encoding=arguments.encoding,
        own=assignments(arguments.own, "--own NAME=PATH", need_value=True),
        encoder=arguments.encoder,
    )
    _print_summary(manifest, arguments.out)
    if models := own_models(Path(arguments.out)):
        print(f"Configs of {', '.join(models)} are in {Path(arguments.out, CONFIGS_FOLDER)}")
