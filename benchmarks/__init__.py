"""The speed and memory targets, each measured as a ratio within one run. All data is simulated."""
