"""A text that reaches the model as a string."""

from allennlp.data import Field

from allennlp_dgot.text import tidy


class RawTextField(Field):
    """White space and Unicode composition are made uniform. A batch is a list of strings."""

    __slots__ = ["text"]

    def __init__(self, text: str) -> None:
        self.text = tidy(text)

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> str:
        return self.text

    def batch_tensors(self, tensor_list: list[str]) -> list[str]:
        return tensor_list

    def empty_field(self) -> "RawTextField":
        return RawTextField("")

    def human_readable_repr(self) -> str:
        return self.text

    def __len__(self) -> int:
        """Characters, which samplers take as the length."""
        return len(self.text)
