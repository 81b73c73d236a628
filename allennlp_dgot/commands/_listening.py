"""Arguments of the commands that answer over HTTP."""

import argparse
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from allennlp_dgot.web import Access


def add_listening_arguments(parser: argparse.ArgumentParser, port: int) -> None:
    add = parser.add_argument
    add("--port", type=int, metavar="N", help=f"default: {port}; 0 takes any free port")
    add("--host", metavar="ADDRESS", help="default: 127.0.0.1; others need a token in DGOT_TOKEN")
    add(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="another name by which clients reach this server",
    )


def access_of(arguments: argparse.Namespace) -> "Access":
    from allennlp_dgot.web import Access

    token = os.environ.get("DGOT_TOKEN") or None
    return Access(arguments.host or "127.0.0.1", token, arguments.allow_host)
