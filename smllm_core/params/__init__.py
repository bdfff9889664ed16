"""Whether a pattern or a schema loads, and whether a value passes it."""
