"""`make ready`: make the ready models from a folder of pairs. Each finished step is kept."""

import argparse
import logging
from pathlib import Path

from recipes._models import RECIPES, Sources


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recipes", description=__doc__)
    parser.add_argument("pool", type=Path, help="JSON Lines of pairs, and texts_*.jsonl of texts")
    parser.add_argument(
        "--scores",
        type=Path,
        default="results/ready/teachers",
        help="the folder that keeps the teachers' logits",
    )
    parser.add_argument(
        "--parser", default="en_core_web_lg", help="a spaCy pipeline, or its folder"
    )
    parser.add_argument("--only", choices=RECIPES, help="the default is fast and accurate")
    arguments = parser.parse_args()
    if not any(arguments.pool.glob("*.jsonl")):
        parser.error(f"{arguments.pool} holds no .jsonl file")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("recipes").setLevel(logging.INFO)

    sources = Sources(arguments.pool, arguments.scores, arguments.parser)
    for name in [arguments.only] if arguments.only else ["fast", "accurate"]:
        RECIPES[name](sources)


if __name__ == "__main__":
    main()
