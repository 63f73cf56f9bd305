"""Finds the mistakes in a user's module, and shows each at its own line and column."""
