"""Turns a result document into something to read. Pages show the same sections as reports."""
