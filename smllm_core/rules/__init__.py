"""The checks, one module a topic, and their catalogue."""
