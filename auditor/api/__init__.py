"""The HTTP API. A key selects the project."""
