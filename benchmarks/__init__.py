"""Every figure of the manual. `make bench` measures speed, and results/README.md names the rest."""
