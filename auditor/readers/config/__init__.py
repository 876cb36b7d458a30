"""Reads configuration files, keeping the line of everything in them."""
