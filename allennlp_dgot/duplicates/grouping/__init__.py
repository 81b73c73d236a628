"""The third step: from scored pairs to groups, or to a partner for each row."""
