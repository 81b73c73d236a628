"""Token states of many texts, stored without padding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import torch

from allennlp_dgot.modules.backbones import TokenStates
from allennlp_dgot.modules.backbones.spelling import Spelling


class EncodedTexts:
    """What `Scorer.encode` returns. States are kept in float16: about 1 KB a word for `fast`."""

    summaries: np.ndarray
    """One float32 vector for each text, for a nearest-neighbour index."""

    def __init__(self, size: int, batches: Iterable[tuple[Sequence[int], TokenStates]]) -> None:
        """`batches` hold the texts' numbers with their states, in any order."""
        self.lengths = np.zeros(size, np.int64)
        """Each text's number of tokens."""
        self._starts = np.zeros(size, np.int64)
        self._text_keys = torch.zeros(size, dtype=torch.long)
        columns: dict[str, _Column] = defaultdict(_Column)
        stored = 0
        for numbers, states in batches:
            rows, mask = list(numbers), states.mask
            lengths = self.lengths[rows] = mask.sum(dim=1).cpu().numpy()
            self._starts[rows] = stored + lengths.cumsum() - lengths
            assert states.summary is not None
            if not stored:
                self.summaries = np.zeros((size, states.summary.shape[1]), np.float32)
            stored += int(lengths.sum())
            self.summaries[rows] = states.summary.cpu().numpy()
            by_token = {"vectors": states.vectors}
            if states.get_word_vectors() is not states.vectors:
                by_token["word_vectors"] = states.get_word_vectors()
            if states.spelling is not None:
                by_token.update(keys=states.spelling.keys, kinds=states.spelling.kinds)
                self._text_keys[rows] = states.spelling.text_keys.cpu()
            for name, values in by_token.items():
                columns[name].extend(values[mask].cpu())
        self._by_token = {name: column.finished() for name, column in columns.items()}

    def __len__(self) -> int:
        return len(self.lengths)

    def states(self, numbers: np.ndarray, device: torch.device) -> TokenStates:
        """A padded batch of the texts with these numbers."""
        lengths = self.lengths[numbers][:, None]
        steps = np.arange(lengths.max())
        # Padding reads the last row, which is all zero.
        places = np.where(steps < lengths, self._starts[numbers][:, None] + steps, -1)
        rows = torch.from_numpy(places.ravel() % len(self._by_token["vectors"]))
        taken = {}
        for name, values in self._by_token.items():
            chosen = values.index_select(0, rows).view(*places.shape, *values.shape[1:]).to(device)
            taken[name] = chosen.float() if chosen.is_floating_point() else chosen
        spelling = None
        if "keys" in taken:
            spelling = Spelling(taken["keys"], taken["kinds"], self._text_keys[numbers].to(device))
        return TokenStates(
            taken["vectors"],
            torch.from_numpy(places >= 0).to(device),
            taken.get("word_vectors"),
            torch.from_numpy(self.summaries[numbers]).to(device),
            spelling,
        )


class _Column:
    """Rows in a buffer that grows in place. Joining tensors would take twice the memory."""

    def __init__(self) -> None:
        self._bytes = bytearray()

    def extend(self, rows: torch.Tensor) -> None:
        rows = rows.half() if rows.is_floating_point() else rows
        self._zeros = rows.new_zeros(1, *rows.shape[1:])
        self._bytes += rows.numpy().tobytes()

    def finished(self) -> torch.Tensor:
        """The rows, and one more of zeros."""
        self.extend(self._zeros)
        whole = torch.frombuffer(self._bytes, dtype=self._zeros.dtype)
        return whole.view(-1, *self._zeros.shape[1:])
