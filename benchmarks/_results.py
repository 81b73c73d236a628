"""A place for small results."""

import json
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
