"""The database engine of the embedded store."""
