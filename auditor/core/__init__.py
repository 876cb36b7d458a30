"""The analysis itself: no Django, no I/O and no clock."""
