"""Trainers, losses, and fitting the threshold during training."""

from allennlp_dgot.modules.loss import Loss
from allennlp_dgot.training._run_config import train_once
from allennlp_dgot.training.cross_entropy import CrossEntropyLoss
from allennlp_dgot.training.distillation import DistillationLoss
from allennlp_dgot.training.domain_losses import CoralLoss, GroupDroLoss, IrmLoss
from allennlp_dgot.training.fit_link import FitLink
from allennlp_dgot.training.fit_threshold import FitThreshold
from allennlp_dgot.training.fitting_trainer import FittingTrainer
from allennlp_dgot.training.ranking import RankingLoss, ranking_loss
from allennlp_dgot.training.term_trainer import TermTrainer
from allennlp_dgot.training.threshold_trainer import ThresholdTrainer

__all__ = [
    "CoralLoss",
    "CrossEntropyLoss",
    "DistillationLoss",
    "FitLink",
    "FitThreshold",
    "FittingTrainer",
    "GroupDroLoss",
    "IrmLoss",
    "Loss",
    "RankingLoss",
    "TermTrainer",
    "ThresholdTrainer",
    "ranking_loss",
    "train_once",
]
