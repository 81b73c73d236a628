"""The `dgot` command.

Each public module of this package is one subcommand. Its docstring is the help text, and it has
`add_arguments(parser)` and `run(arguments)`, which may return an exit status. Modules import what
they need inside `run`, so that `dgot --help` answers at once.
"""

import argparse
import gc
import importlib
import io
import logging
import os
import pkgutil
import signal
import sys
from collections.abc import Sequence
from typing import Optional

from allennlp_dgot import __version__
from allennlp_dgot._files import STANDARD_OUTPUT, deleting_at_the_end, errors_naming
from allennlp_dgot.errors import InputError, needing_full_install


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="dgot", description="Paraphrase identification in unseen domains."
    )
    parser.add_argument("--version", action="version", version=f"dgot {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(__path__):
        if found.name.startswith("_"):
            continue
        module = importlib.import_module(f"{__name__}.{found.name}")
        description = module.__doc__ or ""
        subparser = subparsers.add_parser(
            found.name,
            help=description.partition("\n")[0],
            description=description,
            conflict_handler="resolve",
        )
        module.add_arguments(subparser)
        subparser.add_argument(
            "--include-package",
            action="append",
            default=[],
            metavar="NAME",
            help="a package that registers parts of your model",
        )
        subparser.set_defaults(_run=module.run)
    return parser


def _show_messages() -> None:
    logger = logging.getLogger("allennlp_dgot")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(logging.INFO)
    logger.propagate = False


def _import_packages(names: Sequence[str]) -> None:
    for name in names:
        from allennlp.common.util import import_module_and_submodules

        try:
            import_module_and_submodules(name)
        except ModuleNotFoundError as error:
            raise InputError(f"--include-package {name}: {error}; install it") from error


def _fail(message: object) -> int:
    print(f"dgot: {message}", file=sys.stderr)
    return 1


class _StandardOutput(io.TextIOWrapper):
    """It names itself in its errors, as when the shell has sent it to a disk that is full."""

    def write(self, text: str) -> int:
        with errors_naming(STANDARD_OUTPUT):
            return super().write(text)

    def flush(self) -> None:
        with errors_naming(STANDARD_OUTPUT):
            super().flush()


def _drop_standard_output() -> None:
    """Python would try again at its exit to write what is left, and print the same error."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(argv: Optional[Sequence[str]] = None) -> int:
    """Run one subcommand and return its exit status."""
    arguments = _build_parser().parse_args(argv)
    try:
        with needing_full_install(), deleting_at_the_end():
            _import_packages(arguments.include_package)
            status = arguments._run(arguments) or 0
            sys.stdout.flush()
            return status
    except InputError as error:
        return _fail(error)
    except BrokenPipeError:
        # The reader has left, as `head` does.
        _drop_standard_output()
        return 141
    except OSError as error:
        if error.filename == STANDARD_OUTPUT:
            _drop_standard_output()
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error)
    except KeyboardInterrupt:
        _fail("interrupted")
        return 130


def _console() -> int:
    """The installed command: `main`, with the settings that belong to a whole process."""
    _show_messages()
    sys.stdout = _StandardOutput(sys.stdout.buffer, line_buffering=True)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    # Unwinding on SIGTERM lets half-written outputs be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A long table is millions of objects that stay, and Python would search them all for cycles
    # again and again.
    gc.set_threshold(200_000)
    return main()
