"""The last step: from the final groups to the rows that stay, and why each other one went."""
