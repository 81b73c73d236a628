"""The fourth step: what a person has said of pairs, and has changed in a result."""
