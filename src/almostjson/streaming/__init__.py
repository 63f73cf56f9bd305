"""Showing a value while its text is still arriving."""
