"""Explaining pairs, and saving the explanations."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Union

from allennlp_dgot._files import PathLike, replacing
from allennlp_dgot.errors import InputError
from allennlp_dgot.inference._explanation import Explanation
from allennlp_dgot.inference._load import CalibrationLike, ModelLike, load
from allennlp_dgot.inference._page import page
from allennlp_dgot.inference._picture import picture
from allennlp_dgot.inference._progress import progress
from allennlp_dgot.inputs import as_pairs

_MOST_PAIRS = {"png": 20, "svg": 20, "html": 1000, "txt": None}


def explain(
    text1: str,
    text2: str,
    model: ModelLike = None,
    *,
    calibration: CalibrationLike = None,
    device: int = -1,
) -> Explanation:
    """Show which words of two texts match, and what the score is made of.

    Args:
        text1: One text.
        text2: The other.
        model: Anything that `load` takes. The default is `fast`.
        calibration: The result of `calibrate`, or its file. It replaces the threshold.
        device: The number of a GPU, or -1 for the CPU.

    Returns:
        An explanation, which can be printed or given to `save_explanations`.

    Raises:
        InputError: A text is empty or too long, or the model gives no alignment.

    Examples:
        >>> found = explain("How do I pay?", "How can I pay?")
        >>> found.paraphrase, len(found.words1)
        (True, 5)
    """
    return explain_pairs([(text1, text2)], model, calibration=calibration, device=device)[0]


def explain_pairs(
    pairs: Iterable[Any],
    model: ModelLike = None,
    *,
    calibration: CalibrationLike = None,
    device: int = -1,
) -> list[Explanation]:
    """Explain several pairs at once.

    Args:
        pairs: Pairs of texts, as `Scorer.score` takes them.
        model: Anything that `load` takes. The default is `fast`.
        calibration: The result of `calibrate`, or its file. It replaces the threshold.
        device: The number of a GPU, or -1 for the CPU.

    Returns:
        An explanation for each pair.

    Raises:
        InputError: A pair cannot be read, or the model gives no alignment.

    Examples:
        >>> [each.paraphrase for each in explain_pairs([("It rains.", "Who won?")])]
        [False]
    """
    checked = as_pairs(pairs)
    scorer = load(model, calibration=calibration, device=device)
    return [
        Explanation.of((pair.text1, pair.text2), prediction, scorer.threshold)
        for pair, prediction in zip(checked, scorer.predict(checked, True), strict=True)
    ]


def explanation_format(path: PathLike, pairs: int) -> str:
    ending = Path(path).suffix.lower().lstrip(".")
    format = "html" if ending == "htm" else ending
    if format not in _MOST_PAIRS:
        raise InputError(f"end the name in .{', .'.join(_MOST_PAIRS)}", path)
    if not 0 < pairs <= (_MOST_PAIRS[format] or pairs):
        raise InputError(f"this holds 1 to {_MOST_PAIRS[format]} pairs, not {pairs}", path)
    return format


def as_text(explanations: Sequence[Explanation]) -> str:
    if len(explanations) == 1:
        return f"{explanations[0]}\n"
    return "\n".join(f"Pair {each.id}\n{each}\n" for each in explanations)


def save_explanations(
    explanations: Union[Explanation, Sequence[Explanation]], path: PathLike
) -> None:
    """Write explanations as a picture, a page or text.

    Args:
        explanations: One explanation, or several.
        path: A name that ends in .png, .svg, .html or .txt.

    Raises:
        InputError: The ending is another, or there are too many pairs for that format.

    Examples:
        >>> save_explanations(explain("How do I pay?", "How can I pay?"), "why.html")
    """
    listed = [explanations] if isinstance(explanations, Explanation) else explanations
    format = explanation_format(path, len(listed))
    if format == "html":
        with progress("Drawing", "pairs", len(listed), iterable=listed) as counted:
            content = page(counted).encode()
    else:
        content = as_text(listed).encode() if format == "txt" else picture(listed, format)
    with replacing(path) as temporary:
        temporary.write_bytes(content)
