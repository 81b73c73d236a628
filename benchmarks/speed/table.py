"""The records of the races, and the manual's table of them."""

import json
from pathlib import Path

from allennlp_dgot._files import write_json
from benchmarks.speed.races import Race, races

HEADERS = [
    *("feature", "through", "input", "time", "memory"),
    *("peer", "its time", "its memory", "times as quick"),
]
_RECORDS = Path(__file__).parents[2] / "results/speed.json"


def records() -> dict:
    return json.loads(_RECORDS.read_text()) if _RECORDS.exists() else {}


def keep(race: Race, record: dict) -> None:
    """Replace the race's record, and drop those of races that the table no longer has."""
    rounded = json.loads(json.dumps(record), parse_float=lambda text: float(f"{float(text):.4g}"))
    known = records() | {race.name: rounded}
    kept = {each.name: known[each.name] for each in races() if each.name in known}
    write_json(_RECORDS, {"format_version": 1, **kept})


def _cells(cost: dict[str, float]) -> list[str]:
    seconds, megabytes = cost["seconds"], cost["megabytes"]
    time = f"{_figure(1000 * seconds)} ms" if seconds < 0.1 else f"{_figure(seconds)} s"
    return [time, f"{megabytes / 1000:.1f} GB"]


def _figure(value: float) -> str:
    return f"{value:.{0 if value >= 9.95 else 1 if value >= 0.995 else 2}f}"


def line(race: Race, record: dict) -> list[str]:
    cells = [race.feature, race.interface, race.input, *_cells(record["ours"])]
    if race.peer is None:
        return [*cells, "", "", "", ""]
    ratio = record["peer"]["seconds"] / record["ours"]["seconds"]
    return [*cells, race.peer.name, *_cells(record["peer"]), _figure(ratio)]


def lines() -> list[list[str]]:
    kept = records()
    return [line(race, kept[race.name]) for race in races() if race.name in kept]
