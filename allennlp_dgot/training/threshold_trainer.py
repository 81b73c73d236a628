"""A trainer for models with nothing to learn but the threshold."""

from allennlp.training import Trainer
from allennlp.training.util import evaluate

from allennlp_dgot.training.fit_threshold import set_fitting
from allennlp_dgot.training.fitting_trainer import FittingTrainer


@Trainer.register("threshold_only")
class ThresholdTrainer(FittingTrainer):
    """One pass over the validation data, as for the Word Mover's Distance."""

    def fit(self) -> dict[str, float]:
        set_fitting(self.model.to(self.cuda_device), True)
        try:
            return evaluate(self.model, self._validation_data_loader, self.cuda_device)
        finally:
            set_fitting(self.model, False)
