"""Bytes to events and configurations, one module a format."""
