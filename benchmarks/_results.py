"""A place for small results, and the choice of a benchmark's parts."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from allennlp_dgot._files import write_json

RESULTS = Path("results/ready")


def record(name: str, key: str, figures: dict) -> None:
    """Print the figures, and keep them under `key` in results/ready/NAME.json."""
    path = RESULTS / f"{name}.json"
    rounded = json.loads(json.dumps(figures), parse_float=lambda text: round(float(text), 4))
    earlier = json.loads(path.read_text()) if path.exists() else {"format_version": 1}
    write_json(path, {**earlier, key: rounded})
    print(name, key, json.dumps({k: v for k, v in rounded.items() if k != "sets"}), flush=True)


def parse_with_parts(parser: argparse.ArgumentParser, parts: Sequence[str]) -> argparse.Namespace:
    """The command line, whose last arguments are some of `parts`. None stands for all."""
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no part {', '.join(sorted(unknown))}")
    arguments.parts = arguments.parts or parts
    return arguments
