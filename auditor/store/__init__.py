"""The database: models, the ingest path, job state and queries."""
