"""A package, so that the browser and the shared servers end with its last test."""
