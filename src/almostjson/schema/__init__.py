"""Holding a value to a JSON Schema or a pydantic type."""
