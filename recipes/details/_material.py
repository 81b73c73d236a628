"""The model-written phrases and frames, and the filling of their slots."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

Meaning = list[str]
"""Phrases that mean the same."""

_SLOT = re.compile(r"\{([a-z_]+)(\d?)\}")
# The entries of a section are ordered so that those that are easily confused stand side by side.
_SHARE_OF_NEIGHBOURS = 0.6


def _text_of(file: str) -> str:
    text = Path(__file__).with_name(file).read_text(encoding="utf-8")
    return re.sub(r"(?m)^#.*\n", "", text)


@cache
def sections() -> dict[str, list[list[Meaning]]]:
    """The lines of each section of phrases.txt."""
    found = re.findall(r"(?m)^\[(\w+)\]\n([^\[]*)", _text_of("phrases.txt"))
    return {
        name: [[entry.split("/") for entry in line.split("|")] for line in lines.splitlines()]
        for name, lines in found
    }


@cache
def families() -> list[list[Meaning]]:
    """The paragraphs of frames.txt."""
    paragraphs = _text_of("frames.txt").strip().split("\n\n")
    return [[line.split("|") for line in each.splitlines()] for each in paragraphs]


def _time(draw: Random) -> Meaning:
    hour, minute = draw.randint(1, 11), draw.choice(["00", "00", "15", "30", "45"])
    if draw.random() < 0.5:
        return [f"{hour}:{minute} am", f"{hour:02}:{minute}"]
    return [f"{hour}:{minute} pm", f"{hour + 12}:{minute}"]


def _date(draw: Random) -> Meaning:
    [month], day = draw.choice(sections()["month"][0]), draw.randint(1, 28)
    year = draw.choice(["", f" {draw.randint(1990, 2035)}"])
    return [f"{month} {day}{year}", f"{day} {month}{year}"]


def _amount(*units: str) -> Callable[[Random], Meaning]:
    sizes = [1, 1, 2, 2, 3, 5, 10, 15, 20, 25, 50, 100, 150, 200, 250, 500, 1.5, 2.5]
    return lambda draw: [draw.choice(units).format(draw.choice(sizes))]


_VALUES: dict[str, Callable[[Random], Meaning]] = {
    "time": _time,
    "date": _date,
    "year": lambda draw: [str(draw.randint(1950, 2035))],
    "digit": lambda draw: [str(draw.randint(2, 9))],
    "number": lambda draw: [str(draw.randint(2, draw.choice([20, 100, 1000])))],
    "duration": _amount("{} minutes", "{} hours", "{} days", "{} weeks", "{} years"),
    "weight": _amount("{} g", "{} kg", "{} mg", "{} oz", "{} lb"),
    "volume": _amount("{} ml", "{} l", "{} gallons"),
    "length": _amount("{} mm", "{} cm", "{} m", "{} ft", "{} inches"),
    "price": _amount("${}", "€{}", "£{}"),
}


def drawn_meaning(section: str, draw: Random) -> Meaning:
    """An entry of a section, or a value such as a time, with its own slots filled."""
    if section in _VALUES:
        return _VALUES[section](draw)
    return _resolved(draw.choice(draw.choice(sections()[section])), draw)


def _resolved(meaning: Meaning, draw: Random) -> Meaning:
    slots = drawn_slots(" ".join(meaning), draw)
    return [filled(phrase, slots, draw) for phrase in meaning]


def other_meaning(section: str, old: Meaning, draw: Random) -> Meaning:
    """Another entry of the section, and often one that looks much like `old`."""
    line = next((line for line in sections().get(section, []) if old in line), None)
    if line and draw.random() < _SHARE_OF_NEIGHBOURS:
        return _resolved(line[(line.index(old) + draw.choice([-1, 1])) % len(line)], draw)
    while not set(old).isdisjoint(new := drawn_meaning(section, draw)):
        pass
    return new


def drawn_phrase(section: str, draw: Random) -> str:
    return draw.choice(drawn_meaning(section, draw))


def slot_names(frame: str) -> list[str]:
    return sorted({section + number for section, number in _SLOT.findall(frame)})


def drawn_slots(frames: str, draw: Random) -> dict[str, Meaning]:
    """A meaning for each slot. That of `city2` is never that of `city`."""
    slots: dict[str, Meaning] = {}
    for name in slot_names(frames):
        section = name.rstrip("2")
        if section in slots:
            slots[name] = other_meaning(section, slots[section], draw)
        else:
            slots[name] = drawn_meaning(section, draw)
    return slots


def filled(frame: str, slots: dict[str, Meaning], draw: Random) -> str:
    return _SLOT.sub(lambda slot: draw.choice(slots[slot[1] + slot[2]]), frame)


def uncapitalized(text: str) -> str:
    """For a text that no longer starts its sentence. "I" and abbreviations keep their capitals."""
    return text if re.match(r"I\b|.[A-Z]", text) else text[:1].lower() + text[1:]
