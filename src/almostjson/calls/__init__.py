"""Tool calls, in each model family's format."""
