"""Inspect AI's logs, read without Inspect."""
