"""What the cross-encoder of `fast@4` is taught, and what is kept from it."""

import json

import pytest

from recipes._lessons import Lesson, smoothed
from recipes.graded import _grades, graded_lessons


@pytest.fixture
def pool(tmp_path, monkeypatch):
    monkeypatch.setattr(_grades, "graded_pairs", lambda grades, folder: [])
    rows = [
        {"text1": f"Room {n}", "text2": f"Hall {n}", "grade": n % 4, "domain": domain}
        for n, domain in enumerate(["issue_titles"] * 200 + ["tweets"] * 10)
    ]
    (tmp_path / "graded_neighbours.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path


def test_no_held_out_pair_is_taught_from_any_source(pool):
    graded, held_out = _grades.divided_grades(pool)
    assert {pair.domain for pair in graded} == {"texts_issue_titles"} and len(held_out) > 20
    repeats = [Lesson(pair.text2, pair.text1, sameness=smoothed(0)) for pair in held_out]
    lessons = graded_lessons(pool, repeats, repeats)
    taught = {frozenset(lesson.texts) for lesson in lessons}
    assert taught.isdisjoint(frozenset((pair.text1, pair.text2)) for pair in held_out)


def test_a_grade_gives_both_targets_also_amid_shared_sentences(pool):
    lessons = graded_lessons(pool, [], [])
    assert any(lesson.text1.count("Room") > 1 for lesson in lessons)
    for lesson in lessons:
        grade = int(lesson.text2.split("Hall ")[1].split(".")[0]) % 4
        assert (lesson.same_matter > 0.5, lesson.sameness > 0.5) == (grade >= 2, grade == 3)
