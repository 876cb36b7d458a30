"""Backups of the embedded store, and their way back into SQLite or PostgreSQL."""
