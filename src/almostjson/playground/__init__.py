"""One local page for trying inputs, dialects and grammar modules."""
