"""A list of messages as one text.

Rows with equal texts may be deleted, so all that a message holds goes into its line.
"""

import json
from collections.abc import Mapping
from typing import Any, Optional

# As OpenAI, Anthropic, ShareGPT and Gemini name them.
_ROLE_KEYS = ("role", "from", "speaker", "author")
_CONTENT_KEYS = ("content", "value", "text", "parts")
_TEXT_PARTS = ("text", "input_text", "output_text")


def as_list(cell: Any) -> Optional[list[Any]]:
    """The items of a list, or of the array that pandas makes of one. None for any other cell."""
    return list(cell) if isinstance(cell, (list, tuple)) or getattr(cell, "ndim", 0) > 0 else None


def is_chat(cell: Any) -> bool:
    messages = as_list(cell)
    return messages is not None and all(isinstance(message, Mapping) for message in messages)


def chat_text(messages: Any) -> str:
    """One line a message. What is neither its role nor plain words follows as JSON.

    >>> print(chat_text([{"role": "user", "content": "Hi"}, {"from": "gpt", "value": "?", "n": 1}]))
    user: Hi
    gpt: ? {"n": 1}
    """
    return "\n".join(map(_line, _without_nulls(messages)))


def _line(message: Any) -> str:
    if not isinstance(message, dict):
        return _part(message)
    rest, pieces = dict(message), []
    if role := next((key for key in _ROLE_KEYS if isinstance(rest.get(key), str)), None):
        pieces.append(f"{rest.pop(role)}:")
        if content := next((key for key in _CONTENT_KEYS if key in rest), None):
            parts = rest.pop(content)
            pieces += map(_part, parts if isinstance(parts, list) else [parts])
    if rest:
        pieces.append(_part(rest))
    return " ".join(pieces)


def _part(part: Any) -> str:
    is_words = isinstance(part, dict) and part.keys() - {"type"} == {"text"}
    if is_words and part.get("type", "text") in _TEXT_PARTS:
        part = part["text"]
    if isinstance(part, str):
        return part
    return json.dumps(part, ensure_ascii=False, sort_keys=True, default=str)


def _without_nulls(value: Any) -> Any:
    """In plain lists and dicts. Parquet gives each message a null for every other one's keys."""
    if isinstance(value, Mapping):
        return {str(key): _without_nulls(own) for key, own in value.items() if own is not None}
    items = as_list(value)
    return value if items is None else [_without_nulls(item) for item in items]
