"""Repair loops: how each one went, and whether they converge. Nothing here loads numpy."""
