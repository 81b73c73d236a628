"""A released import path."""

from allennlp_dgot.gapx import PART_OUTPUTS, PARTS, centred, part_numbers
from allennlp_dgot.gapx.model import Gapx

__all__ = ["PARTS", "PART_OUTPUTS", "Gapx", "centred", "part_numbers"]
