"""Running a grid of experiments, and reporting on its records."""

from allennlp_dgot.experiments._draws import on_draw
from allennlp_dgot.experiments._grid import Benchmark
from allennlp_dgot.experiments._protocols import Protocol, protocol_named
from allennlp_dgot.experiments._records import Record, load_records
from allennlp_dgot.experiments._report import Report
from allennlp_dgot.experiments._shift import Shift, measure_shift

__all__ = [
    "Benchmark",
    "Protocol",
    "Record",
    "Report",
    "Shift",
    "load_records",
    "measure_shift",
    "on_draw",
    "protocol_named",
]
