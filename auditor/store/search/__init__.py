"""The index by which traces are searched. A job builds it from the events."""
