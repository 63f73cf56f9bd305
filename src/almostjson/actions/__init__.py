"""From a reading's plans to edits."""
