"""Running a tutorial: its files are written, and the commands of its console blocks are run."""

import io
import logging
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from allennlp_dgot.commands import main

PAGES = sorted((Path(__file__).parents[1] / "docs/tutorials").glob("*.md"))
_BLOCK = re.compile(r'(?ms)^```(\w+)(?: title="(.+?)")?\n(.*?)^```')


def with_real_output(page: str) -> str:
    """The page with the output that its commands give now. They run in the current folder."""

    def block(found: re.Match) -> str:
        language, file, content = found.groups()
        if file:
            Path(file).write_text(content, encoding="utf-8")
        if language != "console":
            return found[0]
        commands = re.findall(r"(?m)^\$ (.+)", content)
        return "```console\n" + "".join(f"$ {each}\n{_run(each)}" for each in commands) + "```"

    sys.path.insert(0, str(Path.cwd()))
    try:
        return _BLOCK.sub(block, page)
    finally:
        sys.path.pop(0)


def _run(command: str) -> str:
    """A command of ours runs in this process, since each start of AllenNLP takes many seconds."""
    command, _, file = command.partition(" > ")
    program, *arguments = shlex.split(command)
    if program == "cat":
        return Path(arguments[0]).read_text(encoding="utf-8")
    if program == "head":
        count, name = arguments
        lines = Path(name).read_text(encoding="utf-8").splitlines(keepends=True)
        return "".join(lines[: -int(count)])
    if program == "grep":
        _, after, wanted, name = arguments
        lines = Path(name).read_text(encoding="utf-8").splitlines(keepends=True)
        start = next(number for number, line in enumerate(lines) if wanted in line)
        return "".join(lines[start : start + int(after) + 1])
    if program == "allennlp":
        # It takes over the logging of its process. Its progress bars are not shown.
        command_line = [sys.executable, "-m", "allennlp", *arguments]
        Path(file).write_bytes(subprocess.run(command_line, capture_output=True, check=True).stdout)
        return ""
    shown, redirected = io.StringIO(), io.StringIO()
    logger, handler = logging.getLogger("allennlp_dgot"), logging.StreamHandler(shown)
    # A download is announced only the first time, so a page must not depend on that line.
    handler.addFilter(lambda record: not record.getMessage().startswith("Fetching "))
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with (
            redirect_stdout(redirected if file else shown),
            redirect_stderr(io.StringIO()) as errors,
        ):
            status = main(arguments)
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
    if status:
        raise RuntimeError(f"{command}: {errors.getvalue()}")
    if file:
        Path(file).write_text(redirected.getvalue(), encoding="utf-8")
    return shown.getvalue()
