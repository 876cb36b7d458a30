"""Commands that need no database, and so start without loading Django."""
