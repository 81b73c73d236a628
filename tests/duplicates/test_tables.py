"""Tables whose rows have much in common, or many gaps. Everything in them is invented."""

import json
import random
from datetime import date, timedelta

import pytest

from allennlp_dgot import Index, dedupe, evaluate_groups, match
from allennlp_dgot.tables import write_table


def word(chance):
    return "".join(
        chance.choice("bdfgklmnprstv") + chance.choice("aeiou") for _ in range(3)
    ).title()


def day(chance):
    return str(date(1950, 1, 1) + timedelta(chance.randrange(20_000)))


def groups_of(found):
    members = {}
    for place, row in enumerate(found.groups):
        members.setdefault(row["group"], []).append(place)
    return [own for own in members.values() if len(own) > 1]


def payments(payees=15, months=12):
    chance = random.Random(0)
    standing = [
        {
            "payee": f"{word(chance)} {word(chance)} Ltd",
            "account": f"GB{chance.randrange(10**7)}",
            "amount": f"{chance.uniform(20, 900):.2f}",
        }
        for _ in range(payees)
    ]
    return [
        order | {"paid": f"2025-{month + 1:02}-03", "number": f"P{7000 + month * payees + place}"}
        for month in range(months)
        for place, order in enumerate(standing)
    ]


@pytest.mark.parametrize("marks", [["paid", "number"], ["paid"], ["number"]])
@pytest.mark.parametrize("months", [2, 12])
def test_a_series_of_payments_is_no_group_but_one_entered_twice_is(marks, months):
    rows = payments(months=months)
    rows.append(rows[4] | {"payee": rows[4]["payee"].replace("Ltd", "Limited")})
    found = dedupe(rows, on=["payee", "account", "amount", *marks])
    assert groups_of(found) == [[4, len(rows) - 1]]
    assert all(each.if_different < 1 for each in found.weights if each.header in marks)


def test_later_payments_are_not_in_the_bank_or_the_index(fast):
    rows = payments()
    earlier, later, on = rows[:90], rows[90:], list(rows[0])
    assert not any(row["duplicate_of"] for row in dedupe(later, against=earlier, on=on).groups)
    [[nearest]] = Index.build(earlier, fast, on=on).search(later[:1], 1)
    assert nearest.score < 0.5


def test_the_few_rows_that_two_ledgers_do_not_share_stay_unmatched():
    rows = payments(40)
    ours, theirs = rows[:-40] + rows[-3:], rows[:-40] + rows[-6:-3]
    ours.append(rows[-10] | {"paid": "2026-01-03", "number": "P9001"})
    theirs.append(rows[-10])
    found = match(ours, theirs, on=list(rows[0]), one_to_one=True)
    assert [row["match_id"] is None for row in found.rows] == [False] * 440 + [True] * 4


def test_sizes_of_one_product_stay_apart():
    chance = random.Random(1)
    rows = [
        {"product": product, "maker": maker, "size": size, "price": price}
        for product, maker, price in (
            (f"{word(chance)} walking boot", word(chance), f"{n + 40}.95") for n in range(30)
        )
        for size in range(38, 44)
    ]
    assert groups_of(dedupe(rows, on=list(rows[0]))) == []


def test_two_times_of_one_day_are_two_events():
    times = ["2026-05-04 07:10", "2026-05-04 18:25", "4 May 2026 6:25 pm", "2026-05-06 09:00"]
    rows = [{"when": when, "shop": "City Trams", "paid": "3.10"} for when in times]
    found = dedupe(rows, on="when,shop,paid")
    assert groups_of(found) == [[1, 2]] and found.weights[0].kind == "time"
    assert len(found.kept) == 3
    assert groups_of(dedupe(rows[:3], on="when:date,shop,paid")) == [[0, 1, 2]]


def contacts(count, chance):
    firsts, towns = ([word(chance) for _ in range(size)] for size in (80, 25))
    return [
        {
            "first": chance.choice(firsts),
            "last": word(chance),
            "born": day(chance),
            "town": chance.choice(towns),
            "phone": f"0161 496 {chance.randrange(1000):04}",
            "entity": number,
        }
        for number in range(count)
    ]


ON = "first,last,born,town,phone"


def test_strangers_do_not_meet_by_the_prefix_of_their_numbers():
    assert groups_of(dedupe(contacts(60, random.Random(2)), on=ON)) == []


def test_names_in_each_others_columns_meet():
    rows = contacts(50, random.Random(3))
    rows += [row | {"first": row["last"], "last": row["first"], "phone": ""} for row in rows[:5]]
    assert groups_of(dedupe(rows, on="first,last,town,phone")) == [[n, 50 + n] for n in range(5)]


def test_the_default_is_near_the_best_cut_off_in_a_table_full_of_slips_and_gaps():
    chance = random.Random(4)

    def spoiled(cell):
        lot, at = chance.random(), len(cell) - 1
        return "" if lot < 0.2 else cell[:at] + "1a"[cell[at].isalpha()] if lot < 0.4 else cell

    rows = [
        person | {header: spoiled(person[header]) for header in ON.split(",")}
        for person in contacts(200, chance)
        for _ in range(chance.choice([1, 2, 4, 6]))
    ]
    found = dedupe(rows, on=ON)
    usual, *others = (evaluate_groups(found.cut(c).groups, "entity").f1 for c in (0.5, 0.3, 0.1))
    assert usual > max(0.95, max(others) - 0.02)


@pytest.mark.parametrize(
    ("kind", "same", "others"),
    [
        (
            "phone",
            ["+44 20 7946 0321", "020 7946 0321", "0044 (0)20 7946-0321"],
            ["020 7946 0312", "+1 207 946 0321", "020 7946 0321 ext. 12"],
        ),
        ("phone", ["1-303-555-0171", "(303) 555 0171", "303.555.0171"], ["303-555-0117"]),
        (
            "email",
            ["Oda.Brill@example.org", "mailto:oda.brill@example.org", "O <oda.brill@example.org>"],
            ["oda.brill2@example.org", "oda.brill@example.com"],
        ),
        (
            "url",
            ["https://example.org/a?x=1&y=2", "www.Example.org/a/?y=2&x=1&utm_source=z#top"],
            ["https://example.org/A?x=1&y=2", "https://example.org/a?x=2&y=2", "example.org/a"],
        ),
    ],
)
def test_addresses_alone_are_the_same_or_not(fast, kind, same, others):
    texts, wanted = same + others, [list(range(len(same)))]
    assert groups_of(dedupe(texts, fast)) == wanted
    assert groups_of(dedupe([{"to": text} for text in texts], on=f"to:{kind}")) == wanted
    [[best]] = Index.build([same[0], *others], fast).search(same[1:2], 1)
    assert best.text == same[0] and best.score > 0.99


def test_a_title_with_a_body_and_a_category_is_judged_by_its_meaning(fast):
    rows = [
        ("I cannot sign in to my account", "The site says that my password is wrong.", "login"),
        ("Unable to log in to my account", "It keeps refusing the password that I type.", "login"),
        ("Where is my parcel?", "It was due on Monday and has not come.", "post"),
        ("", "The invoice for March has the wrong address on it.", "post"),
        ("How do I close my account?", "I no longer use the service at all.", "login"),
    ]
    rows = [dict(zip(("title", "body", "team"), row, strict=True)) for row in rows]
    for on in ("title,body", "body,title,team"):
        assert groups_of(dedupe(rows, fast, on=on)) == [[0, 1]]


def test_the_command_says_what_it_learned_of_each_column(dgot, caplog):
    caplog.set_level("INFO")
    write_table("paid.csv", payments())
    write_table("again.csv", payments())
    for command in (["dedupe"], ["match", "again.csv"]):
        caplog.clear()
        dgot(*command, "paid.csv", "--on", "payee,paid")
        [line] = (line for line in caplog.messages if line.startswith("  paid (date): multiplied "))
        assert float(line.rpartition("divided by ")[2].replace(",", "")) > 1


def test_the_bank_may_have_another_header(dgot):
    write_table("new.csv", [{"asked": "Oak table", "note": "x"}])
    write_table("bank.csv", [{"note": "Pine shelf", "known": "oak table"}])
    flags = "--column", "text=asked", "--against", "bank.csv", "--against-column", "text=known"
    out = dgot("dedupe", "new.csv", "--level", "exact", *flags)[1]
    assert json.loads(out)["duplicate_of"] is not None


CELLS = {
    "name": ["Oda Brill", "brill oda", "Oda", "Ines Varga Ltd of Leith", "???", "東京"],
    "text": ["How do I get a refund?", "How can I get a refund?", "Where is my parcel?"],
    "number": ["1", "2", "1.5", "1e99", "many"],
    "time": ["2026-05-04 07:10", "2026-05-04T07:10:00+02:00", "2026-05-04", "0001-01-01", "soon"],
    "phone": ["+44 20 7946 0321", "020 7946 0321", "+999 1", "+800 1234 5678", "ask"],
    "email": ["a@example.org", "<a@example.org", "A <>", "@"],
    "url": ["example.org/a", "http://[bad", "http://example.org:port/", "//"],
    "exact": ["A", "a", "B"],
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(60))
def test_any_small_table_gets_scores_between_0_and_1(fast, seed):
    chance = random.Random(seed)
    kinds = chance.choices(list(CELLS), k=chance.randint(1, 4))
    pools = [chance.sample([*CELLS[kind], ""], chance.randint(1, 3)) for kind in kinds]
    pools[0].append(CELLS[kinds[0]][0])
    rows = [dict(zip("abcd", map(chance.choice, pools), strict=False)) for _ in range(seed % 9 + 1)]
    rows.append(rows[0] | {"a": pools[0][-1]})
    on = [f"{header}:{kind}" for header, kind in zip("abcd", kinds, strict=False)]
    scores = [pair["score"] for pair in dedupe(rows, fast, on=on).iter_pairs(0)]
    matched = match(rows[-1:], rows, fast, on=on, one_to_one=True).rows
    assert all(0 <= score <= 1 for score in scores) and matched[0]["score"] == 1
