"""Numbers, quantities, times and dates in the spelling that models from `fast@3` on read."""

from allennlp_dgot.text.frozen._calendar import standard_dates, standard_times
from allennlp_dgot.text.frozen._numbers import in_digits, may_hold_a_value, standard_numbers
from allennlp_dgot.text.frozen._quantities import standard_quantities


def standard_values(text: str) -> str:
    """The text with each value in one spelling, so that equal values are equal words.

    >>> standard_values("Bring 1000ml at 15:00 on the 1st of Mar.")
    'Bring 1 l at 3 pm on March 1.'
    >>> standard_values("twenty-five percent of 1,500,000 dollars")
    '25% of $1.5 million'
    """
    if not may_hold_a_value(text):
        return text
    text = in_digits(text)
    text = standard_dates(text)
    text = standard_times(text)
    text = standard_quantities(text)
    return standard_numbers(text)
