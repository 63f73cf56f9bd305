"""The `almostjson` command."""
