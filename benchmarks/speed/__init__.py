"""The table of docs/performance.md: each feature's time and peak memory, beside its peer's."""
