"""Trials: an advisory judge beside the live decision."""
