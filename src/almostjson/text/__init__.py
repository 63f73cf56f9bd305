"""Edits, positions and strict JSON, with no knowledge of any dialect."""
