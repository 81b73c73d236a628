"""Rewrites api.md from the `__all__` and the docstrings of the packages."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

PAGE = Path(__file__).with_name("api.md")
_ROOT = Path(__file__).parents[1]
_INTRODUCTION = "# API reference\n\n`python docs/update_api.py` makes this page from the source."


def _packages() -> list[str]:
    folders = (
        path.parent.relative_to(_ROOT) for path in _ROOT.glob("allennlp_dgot/**/__init__.py")
    )
    return sorted(".".join(folder.parts) for folder in folders if "/_" not in folder.as_posix())


def _is_ours(value: Any) -> bool:
    is_code = inspect.isclass(value) or inspect.isfunction(value)
    return is_code and value.__module__.startswith("allennlp_dgot")


def _signature(value: Any) -> str:
    """Without annotations, whose spelling depends on the versions of Python and the libraries."""
    try:
        signature = inspect.signature(value)
    except ValueError:
        return ""
    kept = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    return re.sub(r"=<.*?>(?=[,)])", "=...", str(inspect.Signature(kept)))


def _docstring(value: Any) -> str:
    text = inspect.cleandoc(value.__doc__ or "")
    if text.startswith(f"{getattr(value, '__name__', '')}("):  # A dataclass writes its own.
        return ""
    text = re.sub(r"(?m)^# (.+)$", r"**\1**", text)
    return re.sub(r"(?m)^>>> .*(?:\n.+)*", "```pycon\n\\g<0>\n```", text)


def _members(cls: type) -> Iterator[str]:
    for name, member in vars(cls).items():
        if isinstance(member, (property, cached_property)):
            call = ""
        elif _is_ours(member := getattr(member, "__func__", member)):
            call = _signature(member).replace("(cls, ", "(")
        else:
            continue
        if not name.startswith("_") and member.__doc__:
            summary = " ".join(_docstring(member).partition("\n\n")[0].split())
            yield f"- `{name}{call}`: {summary}"


def _sections() -> Iterator[str]:
    packages = {name: import_module(name) for name in _packages()}
    exported = {
        name: {key: getattr(package, key) for key in getattr(package, "__all__", ())}
        for name, package in packages.items()
    }
    for name, values in exported.items():
        if not values:
            continue
        yield f"## `{name}`\n\n{_docstring(packages[name])}"
        others = []
        for key, value in values.items():
            # A name is described under the package that defines it, if that exports it.
            homes = [other for other in exported if exported[other].get(key) is value]
            own = [home for home in homes if _is_ours(value) and value.__module__.startswith(home)]
            if not _is_ours(value) or max(own or homes, key=len) != name:
                others.append(f"`{key}`")
                continue
            yield f"### `{key}{_signature(value)}`"
            yield _docstring(value)
            yield "\n".join(_members(value)) if inspect.isclass(value) else ""
        yield f"Also exported: {', '.join(others)}." if others else ""


def reference() -> str:
    return "\n\n".join(filter(None, [_INTRODUCTION, *_sections()])) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
