"""Retention by age: a daily pass removes the traces that are old and that nothing needs."""
