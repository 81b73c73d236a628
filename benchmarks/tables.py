"""`dedupe` and `match` on tables of several columns, and Splink beside them on the first three.

Each table is scored by the fits that left its family out, which
`python -m recipes.list_model` writes. Splink must be installed for `splink` and
`speed`. It gets a comparison and rules for each column by one recipe, and no labels.
"""

import argparse
import csv
import random
import string
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import allennlp_dgot
from allennlp_dgot.tables import write_table
from benchmarks._results import parse_with_parts, record
from benchmarks.dedupe_speed import measured_process

PEOPLE = "given_name,surname,street_number,address_1,address_2,suburb,postcode,state,date_of_birth"
# For each table its family and its columns.
TABLES = {
    "people": ("people", PEOPLE),
    "childcare_sites": ("childcare", "Site name,Address,Zip,Phone"),
    "settlements": ("settlements", "name,longtitude,latitude"),
    "citations": ("papers", "author,title,venue,year,pages"),
    "restaurants": ("restaurants", "name,address,city,cuisine"),
    "dblp_acm": ("papers", "title,authors,venue,year"),
    "abt_buy": ("abt-buy", "title,description,price"),
    "walmart_amazon": ("walmart-amazon", "title,modelno,price,shipweight,brand,dimensions"),
    "questions_english": ("stack exchange", "title,body"),
}
# The column that seems to tell most by itself. The other columns were not tried alone.
SINGLE_COLUMNS = {
    "childcare_sites": "Address",
    "settlements": "name",
    "citations": "title",
    "restaurants": "name",
    "dblp_acm": "title",
    "abt_buy": "title",
    "walmart_amazon": "title",
    "questions_english": "title",
}
_GENERATED = 100_000


def _figures(*arguments, **options) -> dict:
    found = allennlp_dgot.evaluate_groups(*arguments, **options)
    return {key: getattr(found, key) for key in ("precision", "recall", "f1")}


def ours(shared: Path, fits: Path, name: str, on: str) -> dict:
    family, scorer = TABLES[name][0], allennlp_dgot.load("fast")
    scorer.backend.list_model = fits / f"lists without {family}.json"
    models = {
        "ROW_MODEL": fits / f"rows without {family}.json",
        "DEFAULT_LIST_MODEL": scorer.backend.list_model,
    }
    paths = sorted(shared.glob(f"lists/{name}_[ab].csv"))
    with patch.multiple("allennlp_dgot.duplicates.scoring.row_scores", **models):
        if paths:
            found = allennlp_dgot.match(*paths, scorer, on=on, one_to_one=True)
            return _figures(found.rows, "entity", second=paths[1])
        found = allennlp_dgot.dedupe(shared / f"lists/{name}.csv", scorer, on=on)
        return _figures(found.groups, "entity")


def splink(path: str, on: str, out: str) -> None:
    """Jaro-Winkler levels with term frequencies for every column, and two rounds of EM."""
    import pandas
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on
    from splink.comparison_library import JaroWinklerAtThresholds

    table = pandas.read_csv(path, dtype=str)
    frame = table[on.split(",")].apply(lambda cells: cells.str.lower().str.strip())
    frame.columns = names = [f"c{number}" for number in range(frame.shape[1])]
    telling = sorted(names, key=lambda name: -frame[name].nunique())
    # Rules on two columns keep a long table quick, and rules on one keep the recall of a short one.
    rules = list(combinations(telling[:6], 2)) if len(names) > 4 else [(name,) for name in names]
    comparisons = [JaroWinklerAtThresholds(name, [0.95, 0.88, 0.7]) for name in names]
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=[each.configure(term_frequency_adjustments=True) for each in comparisons],
        blocking_rules_to_generate_predictions=[block_on(*rule) for rule in rules],
    )
    database = DuckDBAPI()
    linker = Linker(database.register(frame.assign(unique_id=table["id"])), settings)
    strict = [block_on(*rule) for rule in combinations(telling[:4], min(3, len(names) - 1))]
    linker.training.estimate_probability_two_random_records_match(strict, recall=0.7)
    linker.training.estimate_u_using_random_sampling(1e6, seed=0)
    for name in telling[:2]:
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(name))
    pairs = linker.inference.predict(threshold_match_probability=0.5)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, 0.5)
    groups = clusters.as_pandas_dataframe().set_index("unique_id")["cluster_id"]
    table.assign(group=table["id"].map(groups)).to_csv(out, index=False)


def side_by_side(path: Path, on: str) -> dict:
    """Time, memory and figures of a whole process on each side."""
    commands = {
        "ours": ["-m", "allennlp_dgot", "dedupe", path, "--on", on, "-o"],
        "splink": ["-c", "import sys, benchmarks.tables as t; t.splink(*sys.argv[1:])", path, on],
    }
    figures = {}
    with TemporaryDirectory() as folder:
        for side, command in commands.items():
            cost, _ = measured_process(*command, out := Path(folder, f"{side}.csv"))
            figures[side] = cost | _figures(out, "entity")
    return figures


def generated_people(shared: Path, size: int) -> list[dict]:
    """FEBRL's values drawn column by column. Two in five have copies, with slips and gaps."""
    with open(shared / "lists/people.csv", encoding="utf-8", newline="") as file:
        source = list(csv.DictReader(file))
    chance, rows, headers = random.Random(0), [], PEOPLE.split(",")

    def noisy(cell: str) -> str:
        if not cell or (lot := chance.random()) > 0.2:
            return cell
        at, letters = chance.randrange(len(cell)), string.digits if cell.isdigit() else "aeinrst"
        return "" if lot < 0.05 else cell[:at] + chance.choice(letters) + cell[at + 1 :]

    while len(rows) < size:
        person = {header: chance.choice(source)[header] for header in headers}
        born = date(1920, 1, 1) + timedelta(chance.randrange(30_000))
        person["date_of_birth"] = born.strftime("%Y%m%d")
        copies = [
            {k: noisy(v) for k, v in person.items()} for _ in range(chance.choice([0, 0, 0, 1, 2]))
        ]
        entity = len(rows)
        rows += [row | {"entity": entity} for row in [person, *copies]]
    chance.shuffle(rows)
    return [{"id": number} | row for number, row in enumerate(rows[:size])]


def main() -> None:
    parts = [*TABLES, "single", "splink", "speed"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tables", description=__doc__)
    add = parser.add_argument
    add("shared", type=Path, help="the folder with lists/")
    add("--fits", type=Path, default=Path("runs/list_model"), help="default: %(default)s")
    arguments = parse_with_parts(parser, parts)
    shared, fits = arguments.shared, arguments.fits
    for part in arguments.parts:
        if part in TABLES:
            record("tables", part, ours(shared, fits, part, TABLES[part][1]))
        for name, column in SINGLE_COLUMNS.items() if part == "single" else ():
            record("tables", f"{name} on {column}", ours(shared, fits, name, column))
        for name in list(TABLES)[:3] if part == "splink" else ():
            figures = side_by_side(shared / f"lists/{name}.csv", TABLES[name][1])
            record("tables", f"splink {name}", figures)
        if part == "speed":
            with TemporaryDirectory() as folder:
                write_table(
                    path := Path(folder, "people.csv"), generated_people(shared, _GENERATED)
                )
                record("tables", "splink generated people", side_by_side(path, PEOPLE))


if __name__ == "__main__":
    main()
