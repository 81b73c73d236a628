"""A released import path."""

from allennlp_dgot.gapx import part_config as part_config
from allennlp_dgot.gapx.trainer import GapxTrainer as GapxTrainer
