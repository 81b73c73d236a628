"""The second step: from candidate pairs to a probability for each."""
