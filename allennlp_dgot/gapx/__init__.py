"""GAPX (Zhou et al. 2022): rules over three generators and a discriminator.

These names need no torch. `gapx.model`, `gapx.generator` and `gapx.trainer` register with AllenNLP.
"""

from allennlp_dgot.gapx import paper
from allennlp_dgot.gapx._detector import Detector
from allennlp_dgot.gapx._ensemble import (
    PART_OUTPUTS,
    PARTS,
    Ensemble,
    centred,
    part_config,
    part_numbers,
)
from allennlp_dgot.gapx._kept import KeptPart, pairs_key
from allennlp_dgot.gapx._source_fit import SourceFit

__all__ = [
    "PARTS",
    "PART_OUTPUTS",
    "Detector",
    "Ensemble",
    "KeptPart",
    "SourceFit",
    "centred",
    "pairs_key",
    "paper",
    "part_config",
    "part_numbers",
]
