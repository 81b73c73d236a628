"""What can count as a duplicate. The commands read this without loading any library."""

LEVELS = ("same", "topic", "exact", "near")
