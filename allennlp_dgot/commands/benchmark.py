"""Train and test models with each domain held out in turn.

Finished runs are kept, so the same command resumes. The report goes to standard output and to OUT.
"""

import argparse
import sys

from allennlp_dgot.commands._arguments import add_scheduler_argument, device, names
from allennlp_dgot.errors import InputError


def _devices(text: str) -> list[int]:
    return [device(name) for name in names(text)]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--protocol",
        choices=("dgot", "gapx", "shortcut"),
        default="dgot",
        help="dgot: DG-OT's Table 3 (default); gapx: GAPX's Tables 3 and 4, from each source to "
        "every target; shortcut: dgot with a planted cue word",
    )
    add(
        "--models",
        type=names,
        metavar="A,B",
        help="names, or paths of your own configs (default: those that `dgot prepare --own` "
        "wrote, or else the paper's main models)",
    )
    add("--heldout", type=names, default=[], metavar="C,Q", help="letters or names (default: all)")
    add("--sources", type=names, default=[], metavar="N,T", help="default: all other domains")
    add("--seeds", type=int, default=1, metavar="N", help="use seeds 0 to N-1 (default: 1)")
    add("--data", default="data", metavar="DIR", help="made by `dgot prepare` (default: data)")
    add("--out", required=True, metavar="DIR", help="for records, results.jsonl and reports")
    add(
        "--split",
        choices=("test", "validation"),
        default="test",
        help="the split to score; choose designs on validation (default: test)",
    )
    add(
        "--budget",
        choices=("paper", "cpu"),
        help="cpu reads fewer pairs (default: paper, but cpu for gapx without GPUs)",
    )
    add("--work", metavar="DIR", help="for trained models, which grids share (default: OUT/work)")
    add("--jobs", type=int, metavar="N", help="runs at a time (default: one for each device)")
    add("--devices", type=_devices, default="cpu", metavar="0,1", help="GPUs (default: cpu)")
    add_scheduler_argument(parser)
    add(
        "--include-package",
        action="append",
        default=[],
        metavar="NAME",
        help="a package that registers parts of your configs",
    )


def run(arguments: argparse.Namespace) -> int:
    from dataclasses import fields
    from pathlib import Path

    from allennlp_dgot.corpora import own_models
    from allennlp_dgot.experiments import Benchmark, Report, load_records, protocol_named

    if arguments.scheduler is not None and arguments.jobs is not None:
        raise InputError("a cluster runs one job on each worker; leave out --jobs")
    if arguments.models is None:
        protocol = protocol_named(arguments.protocol)
        written = [] if protocol.subfolder else list(own_models(Path(arguments.data)))
        arguments.models = ["overlap", *written] if written else protocol.default_models
    benchmark = Benchmark(**{key.name: getattr(arguments, key.name) for key in fields(Benchmark)})
    jobs = len(arguments.devices) if arguments.jobs is None else arguments.jobs
    failures = benchmark.run(jobs, arguments.devices, arguments.scheduler)
    if load_records(arguments.out):
        report = Report.load(arguments.out).with_intervals()
        report.write(arguments.out)
        print(report.markdown())
    for failure in failures:
        print(f"dgot: {failure}", file=sys.stderr)
    return 1 if failures else 0
