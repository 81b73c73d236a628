"""Sequences laid end to end, so that no work goes into padding."""

import numpy
import torch


class Packing:
    """Moves between a padded batch and one matrix of its real tokens, sequence after sequence."""

    def __init__(self, mask: torch.Tensor) -> None:
        self.mask = mask
        self.lengths = mask.sum(dim=1)
        self._indices = mask.flatten().nonzero().squeeze(1)
        # Sequence k has the rows from bounds[k] up to bounds[k + 1].
        self.bounds = numpy.concatenate([[0], self.lengths.cpu().numpy().cumsum()])

    def pack(self, padded: torch.Tensor) -> torch.Tensor:
        return padded.flatten(0, 1).index_select(0, self._indices)

    def unpack(self, packed: torch.Tensor) -> torch.Tensor:
        """Padding is zero."""
        padded = packed.new_zeros(self.mask.numel(), packed.size(1))
        return padded.index_copy_(0, self._indices, packed).view(*self.mask.shape, packed.size(1))


def suits_kernels(tensor: torch.Tensor) -> bool:
    """The kernels compute in float32 on a CPU. Anything else goes to the stock layers."""
    return tensor.device.type == "cpu" and tensor.dtype != torch.float64
