"""`make ready`: make the ready models from a folder of pairs. Each finished step is kept."""

import argparse
import logging
from pathlib import Path

from recipes._models import CURRENT, EARLIER, Sources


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
    parser.add_argument(
        "--only",
        choices=[*CURRENT, *EARLIER],
        help=f"make this model; the default is {' and '.join(CURRENT)}",
    )
    arguments = parser.parse_args()
    if not any(arguments.pool.glob("*.jsonl")):
        parser.error(f"{arguments.pool} holds no .jsonl file")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("recipes").setLevel(logging.INFO)

    # Earlier releases kept the logits in one file, and this flag named it.
    sources = Sources(arguments.pool, arguments.scores.with_suffix(""), arguments.parser)
    for name in [arguments.only] if arguments.only else CURRENT:
        (CURRENT | EARLIER)[name](sources)


if __name__ == "__main__":
    main()
