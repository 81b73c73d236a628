"""The first step: from the rows of a list to the pairs that are worth scoring."""
