"""A file that comes again: which of its rows an earlier import already brought."""
