"""Rows and their groups, kept from one run to the next and searched."""
