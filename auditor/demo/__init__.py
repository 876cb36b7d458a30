"""A simulated agent platform, so that every page has something to show. No model was called."""
