"""Rows of relatives agree in nearly every column. The people here are invented."""

import random
from datetime import date, timedelta

import pytest

from allennlp_dgot import dedupe, evaluate_groups

GIVEN = ["Anna", "Tomas", "Priya", "Callum", "Wei", "Margit", "Yusuf", "Nora", "Felix", "Omar"]
FORMS = {
    "one column": lambda given, family: {"name": f"{given} {family}"},
    "lower case": lambda given, family: {"name": f"{given} {family}".lower()},
    "middle initial": lambda given, family: {"name": f"{given} J. {family}"},
    "surname first": lambda given, family: {"name": f"{family}, {given}"},
    "two columns": lambda given, family: {"first": given, "last": family},
}


def households(form, first_family=None):
    """Sixty homes of one to three people. Every third person has a second row, with a slip."""
    chance, rows = random.Random(0), []

    def word():
        return "".join(chance.choices("abdegiklmnoprstuv", k=7)).title()

    for home in range(60):
        family = word()
        shared = {"street": f"{home + 1} {word()} Road", "phone": str(chance.randrange(10**9))}
        members = [
            (given, str(date(1950, 1, 1) + timedelta(chance.randrange(20_000))))
            for given in chance.sample(GIVEN, home % 3 + 1)
        ]
        for given, born in first_family if home == 0 and first_family else members:
            row = FORMS[form](given, family) | shared | {"born": born, "entity": len(rows)}
            rows.append(row)
            if home and chance.random() < 1 / 3:
                rows.append(row | {"street": row["street"].replace("Road", "Rd")})
    return rows, [header for header in rows[0] if header != "entity"]


@pytest.mark.parametrize("left_out", [None, "born"])
@pytest.mark.parametrize("form", FORMS)
def test_the_members_of_a_household_stay_apart(form, left_out):
    rows, on = households(form)
    on = [header for header in on if header != left_out]
    found = evaluate_groups(dedupe(rows, on=on).groups, "entity")
    # By chance two relatives here have birth dates that are one digit apart, and are grouped.
    assert found.precision >= 0.94 and found.recall >= 0.95


@pytest.mark.parametrize(
    "family",
    [
        [("Lena", "1990-05-04"), ("Victor", "1990-05-04")],
        [("Paul", "1961-02-11"), ("Paula", "1963-09-30")],
        [("Paul", "1961-02-11"), ("Paul", "1993-09-30")],
        [("Paul", "1961-02-11"), ("", "1993-09-30")],
    ],
    ids=["twins", "names a letter apart", "father and son", "no first name"],
)
def test_no_relative_is_deleted(family):
    rows, on = households("two columns", family)
    copies = [row | {"street": row["street"].upper(), "phone": ""} for row in rows[2:32]]
    assert dedupe(rows + copies, on=on).kept == rows


@pytest.mark.parametrize(("other", "size"), [("Bob", 2), ("R.", 2), ("Ines", 1)])
def test_a_short_form_is_the_same_name_and_a_spouse_is_not(other, size):
    home = {"last": "Doyle", "street": "221 Harbour Road", "phone": "01631 555 380"}
    rows = [{"first": first} | home for first in ("Robert", other)]
    rows += [{"first": "Wen", "last": "Zhao", "street": "2 Cedar Court", "phone": "01382 555 207"}]
    assert dedupe(rows, on=list(rows[0])).groups[0]["group_size"] == size
